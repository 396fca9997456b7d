"""What each side of an audit really ran, and where that is not the user's own server."""

import contextlib
import json

from evalkit.core import EvalkitError, Provenance, listed
from evalkit.core.redaction import redact_value
from evalkit.jobs.audit.result import Tested
from evalkit.jobs.replaying import Side
from evalkit.models.profile import load_model
from evalkit.servers.backends import backend_of
from evalkit.servers.serving.logs import without_log


def tested(side: Side, provenance: Provenance) -> Tested:
    profile, line, cell = load_model(side.model), provenance.get("line", {}), side.cell
    if "not_run" in provenance:
        with contextlib.suppress(EvalkitError):
            provenance = provenance | backend_of(cell).launch(cell).provenance
    tokenizer, notes = provenance.get("tokenizer", ""), []
    if profile.like:
        notes.append(f"The template and tokenizer are those of {profile.like}, and not your model's own.")
    if profile.context and (profile.like or tokenizer.startswith("stand-in")):
        notes.append("A stand-in tokenizer counts more tokens than yours, so it is unsure what fits --max-model-len.")
    if line.get("deprecated"):
        notes.append(f"Deprecated: {listed(line['deprecated'], 20)}.")
    if line.get("unknown"):
        notes.append(f"This build does not read {listed(line['unknown'], 20)}.")
    values = {
        "label": side.label,
        "build": side.build,
        "frontend": provenance.get("frontend", side.frontend),
        "packages": provenance.get("versions", {}),
        "packages_of": provenance.get("packages_of", ""),
        "model": profile.id,
        "template": provenance.get("chat_template", ""),
        "tokenizer": tokenizer,
        "dropped": provenance.get("dropped_options", []),
        "changed": provenance.get("changed_options", []),
        "defaults": line.get("defaults", {}),
        "did_not_start": without_log(provenance.get("not_run", "")),
        "notes": notes,
    }
    return Tested.model_validate(redact_value(values))


def changed_defaults(old: Tested, new: Tested) -> list[str]:
    """Of the flags and variables that bear on replies, and that the user does not set."""
    pairs = ((name, value, new.defaults[name]) for name, value in old.defaults.items() if name in new.defaults)
    return [f"{name} from {json.dumps(was)} to {json.dumps(now)}" for name, was, now in pairs if was != now]
