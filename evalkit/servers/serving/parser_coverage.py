"""Which of a build's parsers no catalog profile names. vLLM's tables are read as text, so nothing is imported."""

import ast
from pathlib import Path
from typing import NamedTuple

from evalkit.core import EvalkitError
from evalkit.core.paths import CATALOG
from evalkit.formats import catalog_files, read_document, read_extending
from evalkit.servers.builds.build import Build

_TABLES = {"tool-call-parser": "tool_parsers/__init__.py", "reasoning-parser": "reasoning/__init__.py"}


class Coverage(NamedTuple):
    option: str
    class_count: int
    uncovered: dict[str, str]  # a class's names, and why it has no profile if that is known


def parser_coverage(build: Build) -> list[Coverage]:
    """Names that share a class count as one parser."""
    files = catalog_files("models").values()
    options = [read_extending("models", path, lambda *_: None).get("options", {}) for path in files]
    reasons = read_document(CATALOG / "uncovered-parsers.yaml")
    found = []
    for option, table in _TABLES.items():
        named, classes = {each.get(option) for each in options}, _names_by_class(build.package / table)
        uncovered = [names for names in classes.values() if named.isdisjoint(names)]
        why = {", ".join(names): reasons[option].get(names[0], "") for names in uncovered}
        found.append(Coverage(option, len(classes), why))
    return found


def parser_classes(package: Path) -> dict[str, dict[str, str]]:
    """For each of the two options, the class behind each of its values."""
    return {
        option: {name: place[1] for place, names in _names_by_class(package / table).items() for name in names}
        for option, table in _TABLES.items()
    }


def _names_by_class(file: Path) -> dict[tuple[str, str], list[str]]:
    classes: dict[tuple[str, str], list[str]] = {}
    for node in ast.parse(file.read_bytes()).body:
        if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]).endswith("_PARSERS_TO_REGISTER"):
            for name, place in ast.literal_eval(node.value).items():
                classes.setdefault(place, []).append(name)
    if not classes:
        raise EvalkitError(f"{file} holds no table of parsers")
    return classes
