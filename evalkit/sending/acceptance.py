"""How many draft tokens vLLM accepted, by its own counters."""

import itertools
from dataclasses import dataclass, field
from typing import Any

from prometheus_client.parser import text_string_to_metric_families

from evalkit.backends.protocol import Server
from evalkit.core import as_count
from evalkit.endpoints import as_mapping

_PREFIX = "vllm:spec_decode_num_"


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


def read_counters(server: Server) -> Acceptance | None:
    """The totals since the server started, over all its engines; None if it does not speculate."""
    lines = [line for line in (server.get("/metrics") or "").splitlines() if line.startswith(_PREFIX)]
    totals: dict[tuple[str, int], int] = {}
    try:
        for family in text_string_to_metric_families("\n".join(lines)):
            for sample in family.samples:
                key = (sample.name.removeprefix(_PREFIX), int(sample.labels.get("position", 0)))
                totals[key] = totals.get(key, 0) + int(sample.value)
    except (ValueError, OverflowError):  # a counter that is no number
        return None
    if not totals:
        return None
    by_position = [total for (name, _), total in sorted(totals.items()) if name == "accepted_tokens_per_pos_total"]
    return Acceptance(totals.get(("drafts_total", 0), 0), totals.get(("draft_tokens_total", 0), 0), by_position)
