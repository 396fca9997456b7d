"""Figures of results. Each function returns a matplotlib figure that names its sample size and backend."""

from evalkit.analysis.plot_rates import failure_kinds, validity

__all__ = ["failure_kinds", "validity"]
