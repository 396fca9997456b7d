"""Figures of results, and the tables behind them. Each names its sample size and backend."""

from evalkit.analysis.acceptance import acceptance_table
from evalkit.analysis.context import context_drops
from evalkit.analysis.invariance import invariance_table
from evalkit.analysis.plots.acceptance import acceptance
from evalkit.analysis.plots.bisection import bisection
from evalkit.analysis.plots.comparison import changes
from evalkit.analysis.plots.context import context_rates
from evalkit.analysis.plots.costs import cost, prefix_reuse
from evalkit.analysis.plots.distributions import latency, token_distribution
from evalkit.analysis.plots.matrix import verdict_matrix
from evalkit.analysis.plots.rates import failure_kinds, outcomes, validity
from evalkit.analysis.plots.tokens import token_use
from evalkit.analysis.tokens import token_table

__all__ = [
    "acceptance",
    "acceptance_table",
    "bisection",
    "changes",
    "context_drops",
    "context_rates",
    "cost",
    "failure_kinds",
    "invariance_table",
    "latency",
    "outcomes",
    "prefix_reuse",
    "token_distribution",
    "token_table",
    "token_use",
    "validity",
    "verdict_matrix",
]  # fmt: skip


def __dir__() -> list[str]:
    return __all__
