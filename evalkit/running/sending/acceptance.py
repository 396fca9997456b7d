"""vLLM's own counters: how many draft tokens it accepted, and what its scheduler did."""

import itertools
from dataclasses import dataclass, field
from typing import Any

from prometheus_client.parser import text_string_to_metric_families

from evalkit.core import as_count
from evalkit.protocol.endpoints import as_mapping
from evalkit.servers.backends.protocol import Server

_SPECULATION = "vllm:spec_decode_num_"
_SCHEDULER = {
    "steps": "iteration_tokens_total_count",
    "cached_tokens": "prefix_cache_hits_total",
    "preemptions": "num_preemptions_total",
    "accepted_drafts": "spec_decode_num_accepted_tokens_total",
}


@dataclass(frozen=True)
class Acceptance:
    drafts: int = 0
    draft_tokens: int = 0
    accepted_by_position: list[int] = field(default_factory=list)

    @property
    def accepted_tokens(self) -> int:
        return sum(self.accepted_by_position)

    def plus(self, other: "Acceptance", sign: int = 1) -> "Acceptance":
        pairs = itertools.zip_longest(self.accepted_by_position, other.accepted_by_position, fillvalue=0)
        return Acceptance(
            self.drafts + sign * other.drafts,
            self.draft_tokens + sign * other.draft_tokens,
            [mine + sign * theirs for mine, theirs in pairs],
        )

    @classmethod
    def of_reply(cls, metrics: Any) -> "Acceptance | None":
        """From a reply's `metrics.speculative_decoding`, whose histogram counts steps by tokens accepted."""
        histogram, drafted = (as_mapping(metrics).get(key) for key in ("acceptance_histogram", "num_draft_tokens"))
        if not isinstance(histogram, list) or None in map(as_count, [*histogram, drafted]):
            return None
        by_position = [sum(histogram[accepted:]) for accepted in range(1, len(histogram))]
        return cls(sum(histogram), drafted or 0, by_position)


def _totals(server: Server, prefix: str) -> dict[tuple[str, int], int]:
    """Since the server started, over all its engines, by name and draft position."""
    lines = [line for line in (server.get("/metrics") or "").splitlines() if line.startswith(prefix)]
    totals: dict[tuple[str, int], int] = {}
    try:
        for family in text_string_to_metric_families("\n".join(lines)):
            for sample in family.samples:
                key = (sample.name.removeprefix(prefix), int(sample.labels.get("position", 0)))
                totals[key] = totals.get(key, 0) + int(sample.value)
    except (ValueError, OverflowError):  # a counter that is no number
        return {}
    return totals


def read_scheduler_counters(server: Server) -> dict[str, int]:
    totals = _totals(server, "vllm:")
    return {name: totals[metric, 0] for name, metric in _SCHEDULER.items() if (metric, 0) in totals}


def read_counters(server: Server) -> Acceptance | None:
    """None if the server does not speculate."""
    if not (totals := _totals(server, _SPECULATION)):
        return None
    by_position = [total for (name, _), total in sorted(totals.items()) if name == "accepted_tokens_per_pos_total"]
    return Acceptance(totals.get(("drafts_total", 0), 0), totals.get(("draft_tokens_total", 0), 0), by_position)
