"""JSONSchemaBench: schemas from the real world. It states no licence, so it is fetched and never shipped."""

import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import Field

from evalkit.core import Document, InputError
from evalkit.formats import Case, read_json_lines, validated
from evalkit.sources.suites.fetching import from_git
from evalkit.sources.suites.json_schema import schema_request
from evalkit.sources.suites.selection import Selection, safe_id

REPOSITORY = "https://github.com/guidance-ai/jsonschemabench.git"
COMMIT = "ba103c73756198dd9b149ddc7db7867da7a077f6"
COPY_VARIABLE = "EVALKIT_JSONSCHEMABENCH"
_CREDIT = "JSONSchemaBench (Geng et al., arXiv:2501.10868)"
# A longer schema would overflow a small model's context, and so hide whether the server accepts it.
_LONGEST_SHOWN = 8000


class _Line(Document):
    split: str
    id: str
    schema_: Any = Field(alias="schema")


def cases(selection: Selection) -> Iterator[Case]:
    schemas = _schemas()
    splits = selection.parts_among(split for split, _ in schemas)
    wanted = ((safe_id(f"jsonschemabench-{key[0]}-{key[1]}"), key) for key in schemas if key[0] in splits)
    for id_, key in selection.sample(wanted):
        found = schemas[key]
        schema = _read_schema(found) if isinstance(found, Path) else found
        text = json.dumps(schema, ensure_ascii=False)
        shown = f" It must fit this schema:\n{text}" if len(text) <= _LONGEST_SHOWN else ""
        yield Case.model_validate(
            {
                "id": id_,
                "model": selection.model,
                "request": schema_request(schema, f"Write one short JSON value.{shown}"),
                "improvise": True,
                "schema_test": {},
                "tags": {"suite": "jsonschemabench", "split": key[0]},
            }
        )


def _schemas() -> dict[tuple[str, str], Any]:
    """By split and id: each schema, or its file."""
    if copy := os.environ.get(COPY_VARIABLE):
        source = Path(copy).expanduser()
    else:
        source = from_git(REPOSITORY, COMMIT, "data", _CREDIT, f"{COPY_VARIABLE} can name a local copy")
    found: dict[tuple[str, str], Any]
    if source.is_dir():
        data = source / "data" if (source / "data").is_dir() else source
        found = {(file.parent.name, file.stem): file for file in sorted(data.glob("[!.]*/[!.]*.json"))}
    else:
        lines = (validated(_Line, line, f"{source}, line {number}") for number, line in read_json_lines(source))
        found = {(line.split, line.id): line.schema_ for line in lines}
    if not found:
        raise InputError(f"{source} holds no schemas: expected data/SPLIT/ID.json, or JSON Lines")
    return found


def _read_schema(path: Path) -> Any:
    """Some of these files repeat a key, which a case file may not."""
    try:
        return json.loads(path.read_bytes())
    except ValueError as error:
        raise InputError(f"{path}: {error}") from None
