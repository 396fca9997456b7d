"""Has tool-eval-bench run one of its scenarios, and takes its result as a trial."""

import json
from typing import Any

from evalkit.core import EvalkitError, Finding
from evalkit.protocol.endpoints import Exchange, Reply
from evalkit.running.trial import Trial
from evalkit.servers.backends.protocol import Server
from evalkit.sources.suites.tool_eval_bench import PACKAGE, run_tool

_OWN_TOKEN_LIMIT = 16384  # what it asks for, whatever the model's context
_MOST_REQUESTS = 20  # in one scenario: its turns, follow-ups and probes
_NOT_THE_MODELS = ("timeout", "connection_error", "server_error", "model_crash", "evaluator_error")


def _token_limit(server: Server) -> int:
    models = json.loads(server.get("/v1/models") or "{}").get("data", [])
    contexts = [model["max_model_len"] for model in models if model.get("max_model_len")]
    return int(min([_OWN_TOKEN_LIMIT, *(context // 2 for context in contexts)]))


def run_scenario(trial: Trial, server: Server, first_seed: int | None, timeout: float) -> None:
    seed = None if first_seed is None else first_seed + trial.repeat
    extra = {"max_tokens": _token_limit(server)}
    arguments = [
        *("--base-url", server.base_url, "--model", server.model_name, "--scenarios", str(trial.case.scenario)),
        *(() if seed is None else ("--seed", str(seed))),
        *("--timeout", str(timeout), "--backend-kwargs", json.dumps(extra)),
        *("--backend", "vllm", "--no-live", "--no-warmup", "--no-preflight", "--no-probe-engine"),
    ]
    report = run_tool(*arguments, api_key=server.api_key, timeout=timeout * _MOST_REQUESTS)
    results = (report.get("scores") or {}).get("scenario_results")
    if not results:
        raise EvalkitError(f"{PACKAGE} gave no result: {json.dumps(report.get('error') or report)[:300]}")
    record_result(trial, results[0], {"scenario": trial.case.scenario, "seed": seed} | extra)


def record_result(trial: Trial, result: dict[str, Any], request: dict[str, Any]) -> None:
    """Only full marks pass. The whole result, with its log of the conversation, is kept as the reply's body."""
    kind, summary = result.get("failure_kind"), result["summary"]
    exchange = Exchange(
        trial.case.api,
        request,
        body=result,
        reply=Reply(prompt_tokens=result.get("prompt_tokens"), completion_tokens=result.get("completion_tokens")),
        transport="timeout" if kind == "timeout" else None,
        seconds=result["duration_seconds"],
        first_token_seconds=result["ttft_ms"] / 1000 if "ttft_ms" in result else None,
    )
    trial.exchanges = [exchange]
    if kind == "server_error" and "HTTP 400" in summary:
        trial.set_aside("lacking", summary[:300])
    elif kind in _NOT_THE_MODELS:
        trial.set_aside(
            "timeout" if kind == "timeout" else "failed", f"{PACKAGE} could not score it ({kind}): {summary[:300]}"
        )
    else:
        if result["status"] != "pass":
            trial.fail(f"scenario.{kind or result['status']}", Finding("scored", detail=summary))
        trial.outcome = {"pass": "full_marks", "partial": "half_marks"}.get(result["status"], "no_marks")
