"""The stored form of a trial: a flat row, and the raw detail behind it."""

from typing import Any

from evalkit.core import Cell, Detail, Provenance, Row, short_name
from evalkit.formats import load_patches
from evalkit.models.profile import load_model
from evalkit.protocol.endpoints import Exchange, Reply, spent_tokens
from evalkit.running.sending.acceptance import Acceptance
from evalkit.running.trial import Trial
from evalkit.running.wording import sentences
from evalkit.servers.backends import BACKENDS

_ORIGINS = ("tokenizer", "tokenizer_revision", "tokenizer_sha256", "chat_template", "chat_template_sha256")
_STORED = ("request", "status", "body", "deltas", "prompt")


def cell_columns(cell: Cell, provenance: Provenance) -> dict[str, Any]:
    """The part of a row that is the same for all of a cell's trials."""
    source = BACKENDS[provenance.get("worker") or cell.backend]
    return vars(cell) | {
        "build": cell.build or provenance.get("versions", {}).get("vllm") or "unknown",
        "patches": [patch.id for patch in load_patches(cell.patches)],
        "model": load_model(cell.model).id,
        "hardware": cell.hardware and short_name(cell.hardware),
        "frontend": provenance.get("frontend", cell.frontend),
        "scripted": source.follows_scripts,
        **{name: provenance.get(name) for name in _ORIGINS},
        "engine": provenance.get("engine", {}),
        "cell": cell.key,
    }


def trial_row(trial: Trial, columns: dict[str, Any]) -> Row:
    case, exchanges = trial.case, trial.exchanges
    first, last = (exchanges[0], exchanges[-1]) if exchanges else (None, None)
    reply = last.reply if last else Reply()
    acceptance = trial.acceptance or Acceptance()
    constraint = case.api.demands(case.request).constraint
    reuses = [exchange.reuse for exchange in exchanges if exchange.reuse]
    values = {
        "case": case.id,
        "endpoint": case.endpoint,
        "constraint": constraint.kind if constraint else None,
        "stream": trial.stream,
        "repeat": trial.repeat,
        "verdict": trial.verdict,
        "outcome": trial.outcome,
        "obstacle": trial.obstacle,
        "reason": trial.reason,
        "failed_checks": trial.failed_checks,
        "faults": trial.faults,
        "known_faults": trial.known_faults,
        "not_judged": list(trial.not_judged),
        "status": last.status if last else None,
        "transport": last.transport if last else None,
        "finish_reason": reply.finish_reason,
        "content": reply.content,
        "reasoning": reply.reasoning,
        "tool_calls": [{"name": call.name, "arguments": call.arguments} for call in reply.tool_calls],
        "turns": len(exchanges),
        "prompt_tokens": first.reply.prompt_tokens if first else None,
        "completion_tokens": spent_tokens(exchanges),
        "control_tokens": trial.control_tokens,
        "blowup": trial.blowup,
        "seconds": round(sum(exchange.seconds for exchange in exchanges), 5) if exchanges else None,
        "first_token_seconds": first.first_token_seconds if first else None,
        "cpu_seconds": trial.cpu_seconds,
        "twin_cpu_seconds": trial.twin_cpu_seconds,
        "cached_share": min((each.share for each in reuses), default=None),
        "recomputed_tokens": sum(each.lost for each in reuses) if reuses else None,
        "draft_accuracy": case.drafts.accuracy if columns["scripted"] and acceptance.drafts else None,
        "drafts": acceptance.drafts,
        "draft_tokens": acceptance.draft_tokens,
        "accepted_tokens": acceptance.accepted_tokens,
        "accepted_by_position": acceptance.accepted_by_position,
        "tags": case.tags,
    }
    return Row.model_validate(columns | values)


def trial_detail(trial: Trial) -> Detail:
    detail = Detail(
        findings=[finding._asdict() for finding in trial.findings],
        failures=sentences(trial.findings),
        traceback=trial.traceback,
        exchanges=list(map(_stored, trial.exchanges)),
    )
    return detail | {"sent_back": _stored(trial.sent_back)} if trial.sent_back else detail


def _stored(exchange: Exchange) -> dict[str, Any]:
    """The trace is the first choice's. The body or the deltas hold them all."""
    trace = exchange.trace and {
        name: value for name, value in vars(exchange.trace).items() if name not in ("prompt", "prompt_ids")
    }
    reuse = {"reuse": exchange.reuse._asdict()} if exchange.reuse else {}
    return {name: getattr(exchange, name) for name in _STORED} | {"trace": trace} | reuse
