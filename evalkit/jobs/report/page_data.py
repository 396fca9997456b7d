"""What the page's script reads, and the addresses that it answers to."""

from typing import Any
from urllib.parse import urlencode

from evalkit.analysis.alike import versions
from evalkit.analysis.bugs.survey import Brief, Survey
from evalkit.core import BY_WEIGHT

_MOST_TEXTS = 10_000  # distinct reasons

Details = dict[tuple[str, int], dict[str, Any]]  # trials in full, by cell and line


def trial_address(case: str, trial: Brief) -> str:
    return "#" + urlencode({"trial": case, "server": trial.cell, "repeat": trial.repeat, "stream": int(trial.stream)})


def page_data(survey: Survey, details: Details) -> dict[str, Any]:
    texts, cells = {"": 0}, {key: index for index, key in enumerate(survey.columns)}
    full: list[dict[str, Any]] = []

    def packed(trial: Brief) -> list[int | None]:
        reason = trial.reason if trial.reason in texts or len(texts) < _MOST_TEXTS else ""
        numbers = [cells[trial.cell], trial.repeat, int(trial.stream), BY_WEIGHT.index(trial.verdict), trial.tokens]
        numbers += [texts.setdefault(text, len(texts)) for text in (trial.checks, reason)]
        if detail := details.get((trial.cell, trial.line)):
            numbers.append(len(full))
            full.append(detail)
        return numbers

    cases = [[case.id, case.title, int(case.control), list(map(packed, case.trials))] for case in survey.cases]
    servers = [
        {"key": key, "column": survey.headings.index(heading)}
        | {axis: getattr(survey.cells[key], axis) for axis in ("model", "backend")}
        for key, heading in survey.columns.items()
    ]
    numbered = survey.trials[["case", "cell"]].assign(version=versions(survey.trials))
    edited = numbered[numbered["version"] > 0].drop_duplicates().itertuples(index=False)
    labels: dict[str, Any] = {"verdicts": BY_WEIGHT, "headings": survey.headings, "texts": list(texts)}
    labels["versions"] = {f"{case} {cell}": version for case, cell, version in edited}
    return labels | {"cells": servers, "cases": cases, "full": full}
