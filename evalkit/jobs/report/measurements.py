"""The sections that only some results folders have: a bisection, invariance, acceptance."""

from typing import NamedTuple

import pandas as pd

from evalkit.analysis.acceptance import acceptance_table
from evalkit.analysis.bisection.record import Bisection
from evalkit.analysis.bugs.survey import Survey
from evalkit.analysis.invariance import invariance_table
from evalkit.analysis.results import Results
from evalkit.analysis.tables import SHARES
from evalkit.core import InputError, counted
from evalkit.core.redaction import redact

_MOST_TRACED_TRIALS = 2000  # each is read from its file


class Section(NamedTuple):
    name: str  # and that of its picture
    title: str
    answer: str
    verdict: str  # of the answer, if it has one
    heading: list[str]
    lines: list[list[str]]
    note: str


def _table(frame: pd.DataFrame) -> tuple[list[str], list[list[str]]]:
    def text(column: str, value: object) -> str:
        if isinstance(value, float):
            return "" if pd.isna(value) else f"{value:.1%}" if column in SHARES else f"{value:.2f}"
        return ("yes" if value else "no") if isinstance(value, bool) else redact(str(value))

    lines = [{str(key): text(str(key), value) for key, value in line.items()} for line in frame.to_dict("records")]
    columns = [column for column in frame.columns if any(line[column] for line in lines)]
    return columns, [[line[column] for column in columns] for line in lines]


def _bisection(survey: Survey, search: Bisection) -> Section:
    frame = search.table().frame
    frame = frame.drop(columns="why", errors="ignore") if survey.hides_text else frame
    return Section("bisection", f"Bisection of {search.case}", search.summary, "", *_table(frame), search.note)


def _invariance(survey: Survey) -> Section | None:
    traced = survey.trials[survey.trials["engine"] != "{}"]
    alike = traced.groupby(["build", "patches", "model", "case"], observed=True)["cell"].transform("nunique")
    traced = traced[alike > 1]
    if not 0 < len(traced) <= _MOST_TRACED_TRIALS:
        return None
    try:
        frame = invariance_table(Results(survey.folder, traced))
    except InputError:  # no request was greedy
        return None
    others = frame[frame.duplicated(["build", "patches", "model"])]  # the first of each is compared with itself
    compared, differ, left = (int(others[column].sum()) for column in ("compared", "differ", "not compared"))
    if others.empty:
        return None
    answer = f"{differ:,} of {compared:,} greedy replies differ" if differ else f"All {compared:,} greedy replies match"
    answer += f" {'from ' if differ else ''}the plainest server's, on {counted(len(others), 'other server')}."
    answer = (answer if compared else "No reply could be compared.") + (f" Not compared: {left:,}." if left else "")
    frame = frame.astype(object)
    frame.loc[frame.index.difference(others.index), ["compared", "not compared", "differ"]] = ""
    same = [axis for axis in ("build", "patches", "model") if frame[axis].nunique() == 1]
    note = "Backend: runner. " + "".join(f"{axis.capitalize()}: {frame[axis].iloc[0]}. " for axis in same)
    note += "A line is a server, with what its engine really did. Each is compared, token by token, with the first."
    first = ["what occurred", "compared", "differ", "not compared", "first difference"]
    frame = frame[[*first, *(column for column in frame.columns if column not in (*first, *same))]]
    frame = frame.drop(columns="first difference") if survey.hides_text else frame
    verdict = "fail" if differ else "pass" if compared and not left else "inconclusive"
    return Section("invariance", "Does scheduling change a reply?", answer, verdict, *_table(frame), redact(note))


def _acceptance(drafted: Results) -> Section:
    note = "Rate: accepted over drafted tokens, by vLLM's own counters. The mean length counts the step's own token."
    return Section("acceptance", "Acceptance of drafts", "", "", *_table(acceptance_table(drafted).frame), note)


def sections(survey: Survey, bisection: Bisection | None) -> list[Section]:
    found = [bisection and _bisection(survey, bisection), _invariance(survey)]
    found.append(_acceptance(survey.drafted) if len(survey.drafted) else None)
    return [section for section in found if section]
