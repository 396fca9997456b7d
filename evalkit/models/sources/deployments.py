"""Finds the command that starts vLLM in a Compose file, Kubernetes manifests or a systemd unit."""

import re
import shlex
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import Any

from evalkit.core import InputError, listed
from evalkit.core.paths import cached_folder, digest, write_atomically
from evalkit.formats import read_document
from evalkit.models.sources.serve_line import IMAGE, ServeLine, read_command, serves, variables_in
from evalkit.protocol.endpoints import as_list, as_mapping

_Start = tuple[str, list[str], ServeLine]  # a service's name, its command, and what is known around that
_IN_COMPOSE = re.compile(r"\$(?:\$|(\w+)|\{(\w+)(?:(:?)([-?+])([^{}]*))?\})")
_ENTRYPOINT = ["vllm", "serve"]  # of the official image


def deployment_in(path: Path, text: str) -> ServeLine | None:
    """None if the file is of another kind."""
    if re.search(r"^\[Service\]", text, re.MULTILINE):
        starts = list(_of_systemd(text, path.parent))
    elif re.search(r"""^(?:services|\{?\s*"services"):|^[\s{-]*"?apiVersion"?:""", text, re.MULTILINE):
        if re.search(r"\{\{-? *(?:\.Values|include|if )", text):
            raise InputError("this is a Helm template; give what `helm template` makes of it")
        documents = list(map(as_mapping, read_document(path, several=True)))
        is_compose = any("services" in each for each in documents[:1])
        starts = list(_of_compose(documents[0], path.parent) if is_compose else _of_kubernetes(documents, path.parent))
    else:
        return None
    lines = {name: read_command(words, line) for name, words, line in starts if serves(words)}
    if not lines:
        raise InputError("nothing in it starts vLLM")
    first, *others = lines.values()
    if any((each.model, each.options, each.image) != (first.model, first.options, first.image) for each in others):
        raise InputError(f"it starts several servers, {listed(list(lines))}; give a copy that has only one")
    return first


def _typed(value: Any) -> str:
    return str(value).lower() if isinstance(value, bool) else str(getattr(value, "typed", value))


def _split(text: str) -> list[str]:
    try:
        return shlex.split(text)
    except ValueError:
        raise InputError("a quote is not closed") from None


def _in_container(image: str, entrypoint: list[str], arguments: list[str]) -> list[str]:
    if entrypoint or not IMAGE.fullmatch(image) or serves(arguments):
        return entrypoint + arguments
    return _ENTRYPOINT + arguments


def _of_compose(document: dict[str, Any], folder: Path) -> Iterator[_Start]:
    known = variables_in(str(folder / ".env"), ServeLine(folder), is_needed=False)

    def value_of(found: re.Match[str]) -> str:
        name, is_set = found[1] or found[2], bool(known.get(found[2])) if found[3] else (found[1] or found[2]) in known
        if found[4] == "+":
            return found[5] * is_set
        return "$" if not name else known[name] if is_set else found[5] if found[4] == "-" else f"${{{name}}}"

    def filled(value: Any) -> str:
        return _IN_COMPOSE.sub(value_of, _typed(value))

    def words(value: Any) -> list[str]:
        return _split(filled(value)) if isinstance(value, str) else list(map(filled, as_list(value)))

    for name, service in ((name, as_mapping(each)) for name, each in as_mapping(document["services"]).items()):
        line = ServeLine(folder, image=filled(service.get("image", "")))
        command = _in_container(line.image, words(service.get("entrypoint")), words(service.get("command")))
        if not serves(command):
            continue
        if "extends" in service:
            raise InputError(f"services.{name}.extends is not followed; give what `docker compose config` prints")
        for file in as_list(service.get("env_file")):
            keys = as_mapping(file) or {"path": file}
            line.variables |= variables_in(filled(keys.get("path")), line, keys.get("required", True))
        given = service.get("environment")
        pairs = (
            given.items() if isinstance(given, dict) else ([*str(e).split("=", 1), None][:2] for e in as_list(given))
        )
        line.variables |= {str(key): filled(f"${{{key}}}" if value is None else value) for key, value in pairs}
        for volume in as_list(service.get("volumes")):
            keys = as_mapping(volume) or dict(zip(("source", "target"), filled(volume).split(":"), strict=False))
            line.mounts |= (
                {filled(keys["target"]): filled(keys["source"])} if {"source", "target"} <= keys.keys() else {}
            )
        yield name, command, line


def _within(value: Any, key: str) -> Iterator[dict[str, Any]]:
    """Each mapping that has the key. A pod lies at another depth in each kind of resource."""
    pending = [value]
    for each in pending:
        if isinstance(each, dict) and key in each:
            yield each
        pending += list(each.values()) if isinstance(each, dict) else each if isinstance(each, list) else []


def _of_kubernetes(documents: list[dict[str, Any]], folder: Path) -> Iterator[_Start]:
    maps = {
        as_mapping(each.get("metadata")).get("name"): {k: _typed(v) for k, v in as_mapping(each.get("data")).items()}
        for each in _within(documents, "kind")
        if each["kind"] == "ConfigMap"
    }

    def data_of(reference: dict[str, Any]) -> dict[str, str]:
        if reference and reference.get("name") not in maps and not reference.get("optional"):
            raise InputError(f"the ConfigMap {reference.get('name')} is not in this file; add it after a line of ---")
        return maps.get(reference.get("name"), {})

    for number, pod in enumerate(_within(documents, "containers"), start=1):
        volumes = {
            each.get("name"): as_mapping(each.get("configMap")) for each in map(as_mapping, as_list(pod.get("volumes")))
        }
        for container in map(as_mapping, as_list(pod["containers"])):
            line = ServeLine(folder, image=str(container.get("image", "")))
            given = (list(map(_typed, as_list(container.get(key)))) for key in ("command", "args"))
            if not serves(command := _in_container(line.image, *given)):
                continue
            for source in map(as_mapping, as_list(container.get("envFrom"))):
                data = data_of(as_mapping(source.get("configMapRef")))
                line.variables |= {f"{source.get('prefix', '')}{key}": value for key, value in data.items()}
            for each in map(as_mapping, as_list(container.get("env"))):
                name, key = str(each.get("name")), as_mapping(as_mapping(each.get("valueFrom")).get("configMapKeyRef"))
                own = f"$({name})" if "valueFrom" in each else _referred(_typed(each.get("value", "")), line)
                line.variables[name] = data_of(key).get(key.get("key", ""), own)
            for mount in map(as_mapping, as_list(container.get("volumeMounts"))):
                if (volume := volumes.get(mount.get("name"))) and volume.get("name") in maps:
                    line.mounts[str(mount.get("mountPath"))] = str(
                        _as_files(volume, data_of(volume)) / mount.get("subPath", "")
                    )
            yield f"{container.get('name')} of pod {number}", [_referred(word, line) for word in command], line


def _referred(text: str, line: ServeLine) -> str:
    return re.sub(r"\$\$|\$\((\w+)\)", lambda found: line.variables.get(found[1], found[0]) if found[1] else "$", text)


def _as_files(volume: dict[str, Any], data: dict[str, str]) -> Path:
    names = {each.get("key"): str(each.get("path")) for each in map(as_mapping, as_list(volume.get("items")))}
    files = {names.get(key, key): text for key, text in data.items() if key in names or not names}

    def fill(folder: Path) -> None:
        for name, text in files.items():
            if not PurePosixPath(name).is_absolute() and ".." not in PurePosixPath(name).parts:
                write_atomically(folder / name, text, private=True)

    return cached_folder("templates", digest(files), fill)


def _of_systemd(text: str, folder: Path) -> Iterator[_Start]:
    text = re.sub(r"\\[ \t]*\n", " ", re.sub(r"(?m)^[ \t]*[#;].*\n", "", text))
    settings, line = re.findall(r"(?m)^[ \t]*(\w+) *= *(.*)$", text), ServeLine(folder)
    for key, value in sorted(settings, key=lambda each: each[0] == "EnvironmentFile"):  # a file's win
        if key == "Environment":
            line.variables |= dict(word.partition("=")[::2] for word in _split(value))
        elif key == "EnvironmentFile":
            name = value.strip().removeprefix("-")
            line.variables |= variables_in(
                name if line.local(name) else Path(name).name, line, not value.startswith("-")
            )
    for command in [value for key, value in settings if key == "ExecStart"][-1:]:
        words = []
        for word in _split(command.lstrip("-@:+!").replace("%%", "%")):
            if word[1:] in line.variables and word.startswith("$"):  # only this form is split into words
                words += _split(line.variables[word[1:]])
            else:
                words.append(
                    re.sub(r"\$\$|\$\{(\w+)\}", lambda m: line.variables.get(m[1], m[0]) if m[1] else "$", word)
                )
        yield "the service", words, line
