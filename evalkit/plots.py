"""Figures of results, and the tables behind them. Each names its sample size and backend."""

from evalkit.analysis.plot_acceptance import acceptance, acceptance_table
from evalkit.analysis.plot_bisection import bisection
from evalkit.analysis.plot_comparison import changes
from evalkit.analysis.plot_context import context_drops, context_rates
from evalkit.analysis.plot_distributions import latency, token_distribution
from evalkit.analysis.plot_matrix import verdict_matrix
from evalkit.analysis.plot_rates import failure_kinds, outcomes, validity
from evalkit.analysis.plot_tokens import token_table, token_use

__all__ = [
    "acceptance",
    "acceptance_table",
    "bisection",
    "changes",
    "context_drops",
    "context_rates",
    "failure_kinds",
    "latency",
    "outcomes",
    "token_distribution",
    "token_table",
    "token_use",
    "validity",
    "verdict_matrix",
]
