"""The vLLM in a container image, as a build."""

import json
from pathlib import Path

from evalkit.core.paths import cached_folder, digest
from evalkit.core.progress import say
from evalkit.formats import Hardware
from evalkit.servers.builds.build import INSPECT, Build
from evalkit.servers.processes.kept import output_of


def run_engine(hardware: Hardware, *arguments: str) -> str:
    failure = f"{hardware.container_command[0]} {arguments[0]} failed for the image {hardware.image}"
    return output_of([*hardware.container_command, *arguments], failure)


def image_build(hardware: Hardware, with_sources: bool) -> Build:
    """Pulls the image if need be. With `with_sources`, its `vllm` folder is copied out, to be patched."""
    image = str(hardware.image)
    say(f"Looking into {image}, which is pulled on first use")
    inspected = run_engine(hardware, "run", "--rm", "--entrypoint", "python3", image, "-I", "-c", INSPECT)
    package, versions = json.loads(inspected.splitlines()[-1])
    identity = run_engine(hardware, "image", "inspect", "--format", "{{.Id}}", image)

    def copy_out(folder: Path) -> None:
        container = run_engine(hardware, "create", image)
        try:
            run_engine(hardware, "cp", f"{container}:{package}", str(folder / "vllm"))
        finally:
            run_engine(hardware, "rm", container)

    sources = cached_folder("images", digest(identity), copy_out) / "vllm" if with_sources else Path(package)
    return Build(image, Path("python3"), sources, versions, identity)
