"""What the native backend will run for a cell. Working it out installs and downloads nothing."""

import math
import os
import re
from typing import Any, NamedTuple

from evalkit.core import Cell, InputError, UnsupportedError
from evalkit.formats import Hardware, load_hardware
from evalkit.models.profile import load_model
from evalkit.servers.builds.build import Build
from evalkit.servers.builds.names import parse_build
from evalkit.servers.serving.frontends import frontend_environment
from evalkit.servers.serving.launch import LOOPBACK, cell_options, only_gpus, per_request_acceptance

_VARIABLE = re.compile(r"\$\{(\w+)\}")
_SPECULATION = "speculative-config"


class NativePlan(NamedTuple):
    hardware: Hardware  # with `${NAME}` and `{build}` filled in
    weights: str
    options: dict[str, Any]
    environment: dict[str, str]

    @property
    def speculation(self) -> dict[str, Any]:
        return self.options.get(_SPECULATION) or {}

    @property
    def all_weights(self) -> list[str]:
        return list(dict.fromkeys(filter(None, [self.weights, self.speculation.get("model")])))

    @property
    def device_count(self) -> int:
        """On each machine. Options may ask for more than the profile does."""
        sizes = [self.options.get(f"{kind}-parallel-size") for kind in ("tensor", "pipeline", "data")]
        ranks = math.prod(int(str(size)) for size in sizes if str(size).isdecimal())
        return max(self.hardware.device_count, ranks // (1 + len(self.hardware.peers)))

    @property
    def unset_variables(self) -> list[str]:
        texts = [*self.hardware.peers, self.hardware.address or "", *self.environment.values()]
        return list(dict.fromkeys(_VARIABLE.findall(" ".join(texts))))

    def options_for(self, build: Build | str | None) -> dict[str, Any]:
        return self.options | (per_request_acceptance(build) if self.speculation else {}) | self.options


def plan_native(cell: Cell) -> NativePlan:
    hardware = _filled_in(load_hardware(cell.hardware), cell.build)
    own = load_model(cell.model).options
    defaults = {
        "tensor-parallel-size": hardware.tensor_parallel or hardware.total_devices,
        "gpu-memory-utilization": hardware.memory_utilization,
        "chat-template": load_model(cell.model).template_option(),
        _SPECULATION: _speculation(cell, hardware),
    }
    if not cell.hardware:  # a serve line says how its model is laid out
        defaults = {name: value for name, value in defaults.items() if name == _SPECULATION or name not in own}
    if hardware.peers:
        defaults |= {"nnodes": 1 + len(hardware.peers), "master-addr": hardware.address}
    options = cell_options(cell, defaults, hardware.options)
    _check_draft_length(cell, options)
    if not cell.spec:  # a sweep's settings for the drafter also reach its cells that do not speculate
        options[_SPECULATION] = None
    environment = load_model(cell.model).environment | {"VLLM_HOST_IP": hardware.address or LOOPBACK}
    environment |= frontend_environment(cell.frontend) if cell.frontend != "python" else {}
    if isinstance(hardware.devices, list):
        environment |= only_gpus(map(str, hardware.devices))
    return NativePlan(hardware, _weights(cell, hardware), options, environment | hardware.environment)


def _filled_in(hardware: Hardware, build: str) -> Hardware:
    def expand(text: str) -> str:
        return _VARIABLE.sub(lambda found: os.environ.get(found[1]) or found[0], text)

    return hardware.model_copy(
        update={
            "image": _image(hardware, build),
            "peers": list(map(expand, hardware.peers)),
            "address": hardware.address and expand(hardware.address),
            "environment": {name: expand(value) for name, value in hardware.environment.items()},
        }
    )


def _image(hardware: Hardware, build: str) -> str | None:
    """Results are labelled with the build, so it must be what the image holds."""
    where = f"hardware profile {hardware.id}"
    if hardware.image and "{build}" not in hardware.image:
        if build:
            raise InputError(f"{where}: image: it holds its own vLLM; leave out the build, or put {{build}} in its tag")
        return hardware.image
    if not build:
        raise InputError(f"{where} needs a build, such as --build 0.32.0 or --build latest")
    name = parse_build(build)
    if hardware.image and (name.kind != "release" or name.overrides):
        raise InputError(f"{where}: image: {{build}} stands for a release, and {build} is not one")
    return hardware.image and hardware.image.replace("{build}", build)


def _weights(cell: Cell, hardware: Hardware) -> str:
    profile = load_model(cell.model)
    if hardware.model and (family := load_model(hardware.model).family) != profile.family:
        raise UnsupportedError(f"the hardware profile {hardware.id} serves {family}, not {profile.family}")
    if weights := hardware.weights or profile.weights:
        return weights
    raise InputError(f"model {profile.id}: the native backend needs `weights`, there or in a hardware profile")


def _speculation(cell: Cell, hardware: Hardware) -> dict[str, Any] | None:
    if not cell.spec:
        return None
    draft_weights = None if hardware.weights else load_model(cell.model).draft_weights
    method = cell.spec_method or next(iter(hardware.speculation), "draft_model" if draft_weights else None)
    drafter = {"model": draft_weights} if method == "draft_model" and draft_weights else {}
    settings = hardware.speculation.get(method or "") or {}
    return ({"method": method} if method else {}) | drafter | settings | {"num_speculative_tokens": cell.spec}


def _check_draft_length(cell: Cell, options: dict[str, Any]) -> None:
    """Results are labelled with --spec, so no option may say otherwise."""
    config = options.get(_SPECULATION) or {}
    if not isinstance(config, dict):
        raise InputError(f"option {_SPECULATION}: expected a JSON object")
    if (length := config.get("num_speculative_tokens", cell.spec)) != cell.spec:
        raise InputError(f"option {_SPECULATION}: give the draft length as --spec {length}")
    if cell.spec and not (config.get("method") or config.get("model")):
        raise InputError("the native backend needs --spec-method (such as mtp, eagle3, dflash or ngram) with --spec")
