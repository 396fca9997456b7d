"""Hardware profiles: the machines that the native backend serves on, and what it serves there."""

import json
import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, NonNegativeInt, PositiveInt, field_validator, model_validator

from evalkit.core import ID_PATTERN, Document, InputError, Options
from evalkit.formats.catalog import id_of_file, locate, portable_name, read_extending
from evalkit.formats.faults import validated

_SECRET_VARIABLE = re.compile(r"(^|_)(TOKEN|KEY|SECRET|PASSWORD)$", re.IGNORECASE)


def _as_typed(value: Any) -> Any:
    """A variable's value is text, also where YAML read a number."""
    return getattr(value, "typed", json.dumps(value)) if isinstance(value, int | float) else value


Text = Annotated[str, BeforeValidator(_as_typed)]
Name = Annotated[str, Field(pattern=r"^[^\s-]\S*$")]  # no command may take it for an option


class Hardware(Document):
    id: str = Field(pattern=ID_PATTERN)
    title: str = ""
    extends: str | None = None
    """A profile whose keys this one takes, unless it sets them."""
    accelerator: Literal["nvidia", "other"] = "nvidia"
    """Only NVIDIA's devices are checked before a start."""
    devices: PositiveInt | Annotated[list[NonNegativeInt], Field(min_length=1)] = 1
    """How many each machine needs, or which of its devices to use."""
    device_memory_gib: float = Field(default=0, ge=0)
    """The least memory that each device must have."""
    tensor_parallel: PositiveInt | None = None
    """By default, all devices of all machines."""
    memory_utilization: float | None = Field(default=None, gt=0, le=1)
    environment: dict[Annotated[str, Field(pattern=r"^[A-Za-z_]\w*$")], Text] = {}
    start_timeout: float = Field(default=1800, gt=0)
    """Seconds, the first download of the weights included."""
    options: Options = {}
    model: str | None = None
    """The model profile whose parsers suit `weights`."""
    weights: str | None = None
    """A Hugging Face name or a folder, in place of the model profile's."""
    speculation: dict[str, dict[str, Any] | None] = {}
    """For each method, the rest of vLLM's `--speculative-config`. The first is the default."""
    image: Name | None = None
    """A container image that holds vLLM. `{build}` stands for the release."""
    container_command: list[Text] = Field(default=["docker"], min_length=1)
    container_options: list[Text] = ["--gpus", "all"]
    peers: list[Name] = []
    """The further machines, as `ssh` names them."""
    address: Name | None = None
    """This machine's address, as the peers reach it."""
    skip_checks: list[Literal["driver", "compilers", "model"]] = []
    """What the preflight leaves unchecked."""

    @field_validator("environment")
    @classmethod
    def _holds_no_secret(cls, environment: dict[str, str]) -> dict[str, str]:
        for name in filter(_SECRET_VARIABLE.search, environment):
            raise ValueError(f"{name} would show in commands and results; export it in the shell instead")
        return environment

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if self.peers and not self.address:
            raise ValueError("peers: `address` must say how they reach this machine")
        if isinstance(self.devices, list) and len(set(self.devices)) < len(self.devices):
            raise ValueError("devices: one is listed twice")
        if (self.tensor_parallel or 0) > self.total_devices:
            raise ValueError(f"tensor_parallel: {self.tensor_parallel} needs more `devices` than {self.total_devices}")
        for method, settings in self.speculation.items():
            for key in {"method", "num_speculative_tokens"} & set(settings or ()):
                raise ValueError(f"speculation.{method}.{key}: this comes from --spec and --spec-method")
        return self

    @property
    def device_count(self) -> int:
        return len(self.devices) if isinstance(self.devices, list) else self.devices

    @property
    def total_devices(self) -> int:
        return self.device_count * (1 + len(self.peers))


def load_hardware(name: str | Path | None) -> Hardware:
    """A profile by its catalog name or path. Without one: a single NVIDIA GPU."""
    if name is None:
        return Hardware(id="default")
    path = locate("hardware", name)
    return validated(Hardware, read_extending("hardware", path, _complete), path)


def _complete(document: dict[str, Any], path: Path) -> None:
    """Makes paths absolute, from the profile's folder. Other values are Hugging Face names."""
    document.setdefault("id", id_of_file(path))
    if isinstance(document.get("model"), str):
        try:
            document["model"] = portable_name("models", document["model"], path.parent)
        except InputError as error:
            raise InputError(f"{path}: model: {error}") from None
    speculation = document.get("speculation")
    drafters = speculation.values() if isinstance(speculation, dict) else ()
    for holder, key in [(document, "weights"), *((each, "model") for each in drafters if isinstance(each, dict))]:
        if isinstance(value := holder.get(key), str):
            target = path.parent / Path(value).expanduser()
            if target.exists() or value.startswith((".", "/", "~")):  # it may lie on the machine that will serve
                holder[key] = str(target.resolve())
