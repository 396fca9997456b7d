"""Trials in full, as many as a page can carry."""

import json
from collections import defaultdict
from typing import Any, NamedTuple

from evalkit.analysis.bugs.contrast import contrast
from evalkit.analysis.bugs.outcomes import Outcome, Twin, outcomes_of, twin_of
from evalkit.analysis.bugs.survey import Brief, Survey
from evalkit.analysis.sentences import trace_summary
from evalkit.core import FullRow, Row
from evalkit.core.redaction import redactor
from evalkit.jobs.report.page_data import Details, trial_address
from evalkit.pages.disguising import Disguiser
from evalkit.pages.markdown import json_text
from evalkit.pages.text import clipped
from evalkit.pages.withholding import Withholder
from evalkit.protocol.endpoints import ENDPOINTS
from evalkit.servers.worker.settings import without_instructions

MOST_FULL_PAIRS = 1500
_MOST_FULL_BYTES = 10 * 2**20
_TEXT, _TOKENS, _DELTAS = 4000, 400, 200  # the most that one trial shows


class _Pair(NamedTuple):
    case: str
    trials: list[Brief]


def _chosen(survey: Survey, foremost: set[Brief]) -> list[_Pair]:
    """One pair for each way in which a case ended on a server, then the repeats."""
    ranked = []
    for case in survey.cases:
        pairs: dict[tuple[str, int], list[Brief]] = defaultdict(list)
        for trial in case.trials:
            pairs[trial.cell, trial.repeat].append(trial)
        seen = set()
        for pair in pairs.values():
            outcome = (pair[0].cell, *((trial.verdict, trial.checks) for trial in pair))
            rank = foremost.isdisjoint(pair), outcome in seen, all(trial.verdict == "pass" for trial in pair)
            ranked.append((rank, _Pair(case.id, pair)))
            seen.add(outcome)
    return [pair for _, pair in sorted(ranked, key=lambda each: each[0])[:MOST_FULL_PAIRS]]


def _strip(trace: dict[str, Any]) -> list[Any]:
    """For each token: what was written, whether a grammar was on, and what was wanted if that was something else."""
    tokens: list[Any] = [
        [written, int(grammar)] if wanted == written else [written, int(grammar), wanted]
        for written, grammar, wanted in zip(trace["written"], trace["grammar"], trace["wanted"], strict=True)
    ]
    if len(tokens) > _TOKENS:
        tokens[_TOKENS - 100 : -100] = [len(tokens) - _TOKENS]  # a number stands for that many tokens
    return tokens


def _deltas(endpoint: str, events: list[Any]) -> list[list[str]]:
    pieces = []
    for event in events[:_DELTAS]:
        reply = ENDPOINTS[endpoint].read_alone(event)
        pieces += [[kind, text] for kind in ("reasoning", "content") if (text := getattr(reply, kind))]
        pieces += [["call", call.name + call.arguments] for call in reply.tool_calls]
    more = [["more", f"… {len(events) - _DELTAS:,} more"]] if len(events) > _DELTAS else []
    return [[kind, clipped(text, 200)] for kind, text in pieces if text] + more


def _in_full(trial: FullRow, is_one_of_two: bool) -> dict[str, Any]:
    calls = [f"{call['name']}({call['arguments']})" for call in trial.tool_calls]
    texts = {key: getattr(trial, key) for key in ("reason", "content", "reasoning", "traceback")} | {
        "calls": "\n".join(calls)
    }
    full = {key: text and clipped(text, _TEXT) for key, text in texts.items()}
    full |= {key: getattr(trial, key) for key in ("status", "finish_reason", "turns", "blowup", "failures")}
    for exchange in trial.exchanges[-1:]:
        full["deltas"] = _deltas(trial.endpoint, exchange["deltas"])
        if (trace := exchange["trace"]) and trace["written"]:
            full |= {"strip": _strip(trace), "summary": trace_summary(trace, bool(trial.constraint))}
        if not trial.stream or not is_one_of_two:
            request, script = without_instructions(exchange["request"])
            full |= {"script": clipped(script, _TEXT), "request": clipped(json_text(request), _TEXT)}
    return full


def _twins(survey: Survey, pairs: list[_Pair]) -> dict[Brief, Twin | None]:
    outcomes: dict[str, list[Outcome]] = {}
    twins = {}
    failing = [(trial, case) for case, trials in pairs for trial in trials if trial.verdict == "fail"]
    for trial, case in sorted(failing, key=lambda each: each[0].cell):  # so that a cell's cases are read once
        if case not in outcomes:
            outcomes[case] = outcomes_of(survey, survey.by_id[case])
        twins[trial] = twin_of(survey, trial, outcomes[case])
    return twins


def _stored(survey: Survey, trials: list[Brief]) -> dict[Brief, tuple[Row, dict[str, Any]]]:
    """Each trial's row and case."""
    wanted = {(trial.cell, trial.line): trial for trial in trials}
    return {
        trial: (row, survey.document(trial) if survey.hides_text or trial.verdict == "fail" else {})
        for key in {cell for cell, _ in wanted}
        for line, row in enumerate(survey.folder.rows([key]))
        if (trial := wanted.get((key, line)))
    }


def trials_in_full(survey: Survey, foremost: set[Brief]) -> Details:
    """Those in `foremost` come first, and then failures."""
    pairs, clean = _chosen(survey, foremost), redactor()
    twins = _twins(survey, pairs)
    stored = _stored(survey, [t for pair in pairs for t in pair.trials] + [t.trial for t in twins.values() if t])

    def published(trial: Brief) -> tuple[FullRow, dict[str, Any]]:
        row, document = stored[trial]
        detail = survey.folder.detail(row)
        whole = row.with_detail(detail | {"exchanges": detail["exchanges"][-1:]}).redacted(clean)
        if survey.withhold_prompts:
            withholder = Withholder(document)
            whole, document = withholder.trial(whole), withholder.case(document)
        if survey.disguises(row.tags):
            disguiser = Disguiser(document)
            document, whole = disguiser.case(document), disguiser.trial(whole)
        return whole, document

    details, size = {}, 0
    for _, trials in pairs:
        for trial in trials:
            whole, document = published(trial)
            details[trial.cell, trial.line] = full = _in_full(whole, len(trials) > 1)
            if twin := twins.get(trial):
                other = twin.trial
                full["twin"] = [twin.label, other.verdict, trial_address(twin.case, other)]
                full["contrast"] = contrast(whole, document, published(other)[0], twin.is_control)
            elif trial in twins:
                full["contrast"] = contrast(whole, document, None)
            size += len(json.dumps(full))
        if size > _MOST_FULL_BYTES:
            break
    return details
