"""The vLLM in a container image, as a build."""

import json
import subprocess
from pathlib import Path

from evalkit.builds.build import INSPECT, Build
from evalkit.core.errors import EvalkitError
from evalkit.formats.hardware import Hardware
from evalkit.paths import cached_folder, digest
from evalkit.progress import say
from evalkit.redaction import redact


def run_engine(hardware: Hardware, *arguments: str) -> str:
    command = [*hardware.container_command, *arguments]
    try:
        done = subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL)
    except OSError as error:
        raise EvalkitError(f"the image {hardware.image} needs {command[0]}: {error.strerror}") from None
    if done.returncode:
        raise EvalkitError(f"{command[0]} {arguments[0]} failed: {redact(' '.join(done.stderr.split())[-400:])}")
    return done.stdout.strip()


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
