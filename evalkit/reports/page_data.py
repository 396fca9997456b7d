"""What the page's script reads: every trial in brief, and as many in full as a page can carry."""

import json
from collections import defaultdict
from typing import Any

from evalkit.core import BY_WEIGHT, FullRow
from evalkit.endpoints import ENDPOINTS
from evalkit.redaction import redactor
from evalkit.reports.markdown import clipped, json_text
from evalkit.reports.sentences import trace_summary
from evalkit.reports.survey import Brief, Survey
from evalkit.reports.withholding import Withholder
from evalkit.worker.settings import REQUEST_KEY

MOST_FULL_PAIRS = 1500
_MOST_FULL_BYTES = 10 * 2**20
_MOST_TEXTS = 10_000  # distinct reasons
_TEXT, _TOKENS, _DELTAS = 4000, 400, 200  # the most that one trial shows


def _chosen(survey: Survey) -> list[list[Brief]]:
    """Pairs to show in full: one for each way in which a case ended on a server, then the repeats."""
    firsts: list[list[Brief]] = []
    repeats: list[list[Brief]] = []
    for case in survey.cases:
        pairs: dict[tuple[str, int], list[Brief]] = defaultdict(list)
        for trial in case.trials:
            pairs[trial.cell, trial.repeat].append(trial)
        seen = set()
        for pair in pairs.values():
            outcome = (pair[0].cell, *((trial.verdict, trial.checks) for trial in pair))
            (repeats if outcome in seen else firsts).append(pair)
            seen.add(outcome)
    if len(firsts) > MOST_FULL_PAIRS:
        firsts.sort(key=lambda pair: all(trial.verdict == "pass" for trial in pair))
    return (firsts + repeats)[:MOST_FULL_PAIRS]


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


def _in_full(trial: FullRow, has_twin: bool) -> dict[str, Any]:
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
        if not trial.stream or not has_twin:
            request = dict(exchange["request"])
            further = dict(request.pop("vllm_xargs", None) or {})
            full["script"] = clipped(further.pop(REQUEST_KEY, ""), _TEXT)
            full["request"] = clipped(json_text(request | ({"vllm_xargs": further} if further else {})), _TEXT)
    return full


def _details(survey: Survey) -> dict[tuple[str, int], dict[str, Any]]:
    """By cell and line."""
    pairs, folder, clean = _chosen(survey), survey.folder, redactor()
    wanted = {(trial.cell, trial.line) for pair in pairs for trial in pair}
    stored = {}
    for key in {cell for cell, _ in wanted}:
        documents = folder.cases(key) if survey.withhold_prompts else {}
        for line, row in enumerate(folder.rows([key])):
            if (key, line) in wanted:
                stored[key, line] = row, documents.get(row.case_hash)
    details, size = {}, 0
    for pair in pairs:
        for trial in pair:
            row, document = stored[trial.cell, trial.line]
            detail = folder.detail(row)
            whole = row.with_detail(detail | {"exchanges": detail["exchanges"][-1:]}).redacted(clean)
            whole = Withholder(document).trial(whole) if document else whole
            details[trial.cell, trial.line] = full = _in_full(whole, has_twin=len(pair) > 1)
            size += len(json.dumps(full))
        if size > _MOST_FULL_BYTES:
            break
    return details


def page_data(survey: Survey) -> dict[str, Any]:
    texts, cells = {"": 0}, {key: index for index, key in enumerate(survey.columns)}
    details, full = _details(survey), list[dict[str, Any]]()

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
        {
            "column": survey.headings.index(heading),
            "model": survey.cells[key].model,
            "backend": survey.cells[key].backend,
        }
        for key, heading in survey.columns.items()
    ]
    labels = {"verdicts": BY_WEIGHT, "headings": survey.headings, "texts": list(texts)}
    return labels | {"cells": servers, "cases": cases, "full": full}
