"""JSON Schemas of the formats that users write, for editors. `python -m evalkit.jobs.schemas FOLDER` writes them."""

import json
import sys
from pathlib import Path
from typing import Any

from evalkit.checks import WAIVABLE
from evalkit.core.paths import write_atomically
from evalkit.formats import Case, Hardware, Patch
from evalkit.models.profile import ModelProfile
from evalkit.running.sweeps.sweep_file import PLURALS, SweepFile

_DIALECT = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
_TEXT_OR_NUMBER = {"type": ["string", "number"]}


def _one_or_many(item: dict[str, Any]) -> dict[str, Any]:
    return {"anyOf": [item, {"type": "array", "items": item}]}


def _with_shorthands(axes: dict[str, Any]) -> None:
    """A sweep takes short forms that its validators expand, and that the types therefore do not show."""
    keys = axes["properties"]
    items = {
        "builds": _TEXT_OR_NUMBER,
        "patches": _one_or_many({"type": ["string", "null"]}),
        "spec": {"anyOf": [{"type": "integer"}, {"enum": ["off", False, None]}, {"$ref": "#/$defs/Speculation"}]},
    }
    for name, key in keys.items():
        for form in key.get("anyOf", [key]):
            if form.get("type") == "array":
                described = {"description": key["description"]} if "description" in key else {}
                keys[name] = described | _one_or_many(items.get(name, form["items"]))
    keys |= {singular: keys[plural] for singular, plural in PLURALS.items()}


def _sweep_schema() -> dict[str, Any]:
    schema = SweepFile.model_json_schema()
    _with_shorthands(schema)
    _with_shorthands(schema["$defs"]["GridAxes"])
    speculation = schema["$defs"]["Speculation"]["properties"]
    speculation["tokens"] = _one_or_many(speculation["tokens"])
    return schema


def _inheritable(schema: dict[str, Any]) -> dict[str, Any]:
    """With `extends`, any key may come from the other file."""
    for part in [schema, *schema.get("$defs", {}).values()]:
        part.pop("required", None)
    return schema


def schema_files() -> dict[str, str]:
    """Each schema's text, by file name."""
    hardware = _inheritable(Hardware.model_json_schema())
    hardware["properties"]["environment"] = {"type": "object", "additionalProperties": _TEXT_OR_NUMBER}
    case = Case.model_json_schema()
    case["$defs"]["Case"]["properties"]["waive"]["propertyNames"] = {"enum": WAIVABLE}
    case["$defs"]["Case"]["required"].remove("request")  # a first step may hold it
    schemas = {
        "case": case,
        "sweep": _sweep_schema(),
        "model": _inheritable(ModelProfile.model_json_schema()),
        "patch": Patch.model_json_schema(),
        "hardware": hardware,
    }
    return {f"{name}.json": json.dumps(_DIALECT | schema, indent=1) + "\n" for name, schema in schemas.items()}


if __name__ == "__main__":
    for file_name, text in schema_files().items():
        write_atomically(Path(sys.argv[1], file_name), text)
