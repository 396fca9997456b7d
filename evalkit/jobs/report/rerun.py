"""The command that runs a stored case again on the same server."""

import functools
import re
from pathlib import Path
from typing import Any

from evalkit.analysis.bugs.outcomes import Outcome
from evalkit.analysis.bugs.survey import Survey
from evalkit.core import AXES, flag_of, request_seed
from evalkit.core.paths import digest
from evalkit.core.redaction import redact_value
from evalkit.formats import catalog_files, write_document
from evalkit.pages.shell import evalkit_line, option_word, published_path
from evalkit.servers.backends import DEFAULT_BACKEND
from evalkit.sources.loading import load_cases

CASES_FOLDER = "report-cases"
_URL = '--url "${URL:?set URL to the address of the server}"'  # results do not keep it


class Reruns:
    """A case that the catalog does not hold, exactly as it ran, gets a file beside the report."""

    def __init__(self, survey: Survey, target: Path) -> None:
        self._survey, self._target, self._folder = survey, target, target / CASES_FOLDER
        self._catalog, self._models = catalog_files("cases"), catalog_files("models")
        for earlier in self._folder.glob("*.yaml"):  # they may hold prompts that are now to be withheld
            earlier.unlink()

    def command(self, outcome: Outcome) -> str:
        """Empty if the case cannot be published."""
        document = self._survey.document(outcome.telling)
        if outcome.case in self._catalog and _catalog_hash(outcome.case) == outcome.telling.case_hash:
            source = outcome.case
        elif self._survey.withhold_prompts or not document or self._survey.disguises(document.get("tags", {})):
            return ""
        else:
            path = self._folder / f"{outcome.case}.yaml"
            write_document(path, _from_its_file(document, self._folder), self._survey.quotes_a_log)
            source = published_path(path, self._target)
        settings = redact_value(self._survey.record(outcome.telling.cell)["settings"])
        words = self._server_words(settings, document)
        if not outcome.server.scripted or outcome.failed not in (0, outcome.judged):
            tries = 1 + max(trial.repeat for trial in outcome.trials)
            words += ["--repeat", str(tries)] if tries > 1 else []
        seed = request_seed(self._survey.provenance(outcome.telling))
        if seed or (seed is not None and not outcome.server.scripted):
            words += ["--seed", str(seed)]
        return evalkit_line(self._target, "run", source, *words) + (f" {_URL}" if settings.get("url") else "")

    def _server_words(self, settings: dict[str, Any], case: dict[str, Any]) -> list[str]:
        """Without what the case brings itself."""
        implied = {"model": case.get("model"), "backend": "url" if settings.get("url") else DEFAULT_BACKEND.name}
        implied |= {"frontend": "python"} if settings["model"] in self._models or settings.get("url") else {}
        words = []
        for axis in AXES:
            value = settings.get(axis)
            if axis == "options":
                own = case.get("options", {})
                value = [option_word(name, each) for name, each in (value or {}).items() if own.get(name) != each]
            if axis == "spec" and not value and settings["model"] not in self._models and not settings.get("url"):
                value = "0"  # a serve line may turn speculation on
            if value and axis != "url" and value != implied.get(axis):
                words += [
                    word
                    for each in (value if isinstance(value, list) else [value])
                    for word in (flag_of(axis), _from(self._target, str(each)))
                ]
        return words


def _from(start: Path, value: str) -> str:
    """A setting whose path no longer starts at this machine's root."""
    return re.sub(r"^(python:|[\w-]+=)?(/.*)", lambda m: (m[1] or "") + published_path(Path(m[2]), start), value)


def _from_its_file(case: dict[str, Any], folder: Path) -> dict[str, Any]:
    controls = {"controls": [_from_its_file(each, folder) for each in case["controls"]]} if "controls" in case else {}
    return case | {"model": _from(folder, case.get("model", ""))} | controls


@functools.cache
def _catalog_hash(case: str) -> str:
    return digest(load_cases(case)[0].as_document())
