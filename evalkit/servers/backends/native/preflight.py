"""Finds what would stop a native server: before its build is downloaded, and again before its weights are."""

import json
import shlex
from pathlib import Path

from evalkit.core import EvalkitError, InputError, UnsupportedError
from evalkit.core.paths import COMPLETE_MARK, GIB, PACKAGE, cache_root
from evalkit.core.progress import say
from evalkit.formats import Hardware
from evalkit.models.weights import bytes_to_download, check_disk, hub_cache, login_file
from evalkit.servers.backends.native import toolchain
from evalkit.servers.backends.native.container import run_engine
from evalkit.servers.backends.native.devices import Device, devices_on
from evalkit.servers.backends.native.machines import Peer, complaint_of, name_of, run_on
from evalkit.servers.backends.native.placement import Placement
from evalkit.servers.backends.native.plan import NativePlan
from evalkit.servers.builds.build import Build
from evalkit.servers.builds.install import base_python
from evalkit.servers.builds.names import parse_build
from evalkit.servers.builds.uv import uv_environment

Devices = dict[Peer, list[Device]]
_FIRST_BUILD_BYTES = 10 * GIB  # mostly CUDA's libraries, which further builds share
_OFFICIAL_IMAGE = "vllm/vllm-openai:v{}"
_MODEL_PROBE = PACKAGE / "servers" / "worker" / "model_support.py"


def before_the_build(plan: NativePlan, build: str) -> Devices:
    """Raises the first obstacle, or returns the devices that the server will use."""
    hardware = plan.hardware
    if plan.unset_variables:
        raise InputError(f"the hardware profile {hardware.id} needs you to export {', '.join(plan.unset_variables)}")
    name = parse_build(build) if build else None
    is_installed_here = not hardware.image and name and (name.base or name).kind != "python"
    devices: Devices = {}
    if hardware.accelerator == "nvidia":
        devices = {peer: devices_on(peer, plan) for peer in (None, *hardware.peers)}
        is_release = name and name.kind == "release" and not any("torch" in each for each in name.overrides)
        if name and is_release and hardware.image in (None, _OFFICIAL_IMAGE.format(build)):
            _check_drivers(hardware, devices, build, toolchain.cuda_of_release(name.target))
            if not hardware.image and not {"UV_EXTRA_INDEX_URL", "UV_INDEX", "UV_TORCH_BACKEND"} & {*uv_environment()}:
                toolchain.check_torch_has_cuda(name.target)  # a further index may have a torch that PyPI lacks
        if is_installed_here:
            variables = map("=".join, plan.environment.items())
            found = toolchain.read_toolchain(None, ["env", *variables, *toolchain.probe_command(base_python())])
            toolchain.check_compilers(hardware, None, found)
    if hardware.image:
        run_engine(hardware, "version")
    cache = hub_cache(plan.environment)
    needs = [(weights, cache, bytes_to_download(weights, cache)) for weights in plan.all_weights]
    if is_installed_here and not any(cache_root().glob(f"native/*/{COMPLETE_MARK}")):
        needs.append(("vLLM's environment", cache_root(), _FIRST_BUILD_BYTES))
    check_disk(needs)
    return devices


def _check_drivers(hardware: Hardware, devices: Devices, build: str, cuda: str) -> None:
    for peer, own in devices.items():
        for device in own:
            toolchain.check_driver(hardware, peer, device.driver, build, cuda)


def check_peers_have(hardware: Hardware, paths: list[str]) -> None:
    """A peer that lacked the patched copy would run the unpatched vLLM, and say nothing."""
    for peer in hardware.peers:
        for path in paths:
            if run_on(peer, ["test", "-e", path]).returncode:
                copy = shlex.join(["rsync", "-aR", path, f"{peer}:/"])
                raise EvalkitError(f"the peer {peer} lacks {path}; share the folder, or copy it: {copy}")


def surveyed(placement: Placement, build: Build, devices: Devices) -> Placement:
    """Looks at each machine from where the server will run. Adds the peers' addresses and logins."""
    hardware, addresses = placement.hardware, dict[str, str]()
    for peer in (None, *hardware.peers):
        probe = toolchain.probe_command(str(build.python), hardware.address if peer else None)
        command = placement.short_command(build.python.parent, peer, probe)
        found = toolchain.read_toolchain(peer, command, hardware.start_timeout)  # a peer may have to pull the image
        if hardware.accelerator == "nvidia":
            if not found.cuda:
                raise EvalkitError(f"the build {build.name} has a torch without CUDA, which cannot use a GPU")
            _check_drivers(hardware, {peer: devices[peer]}, build.name, found.cuda)
            if not hardware.image:  # its maker may have built every kernel
                toolchain.check_compilers(hardware, peer, found)
        if peer:
            if not found.address:
                raise EvalkitError(f"{name_of(peer)} has no route to this machine's `address`, {hardware.address}")
            addresses[peer] = found.address
    login = ["test", "-f", str(login_file(placement.environment))]
    logged_in = [peer for peer in hardware.peers if hardware.image and not run_on(peer, login).returncode]
    return placement._replace(addresses=addresses, logged_in=(*placement.logged_in, *logged_in))


def check_model(placement: Placement, build: Build, serve: list[str]) -> None:
    """Asks the build itself whether it can serve the model, which takes only its configuration."""
    if "model" in placement.hardware.skip_checks:
        return
    probe = [str(build.python), "-c", _MODEL_PROBE.read_text(encoding="utf-8"), placement.hardware.accelerator, *serve]
    done = run_on(None, placement.short_command(build.python.parent, None, probe), placement.hardware.start_timeout)
    if done.returncode:  # the start will tell more, in vLLM's own words
        say(f"Note: could not ask vLLM {build.version} whether it knows the model: {complaint_of(done)}")
    elif objection := json.loads(done.stdout.splitlines()[-1]):
        raise UnsupportedError(f"vLLM {build.version} cannot serve {Path(serve[2]).name}: {objection}")
