"""Reproduce, measure, bisect and report faults in how vLLM serves structured outputs and tool calls.

The names here are the public API; every other module may change.
"""

import importlib
from typing import TYPE_CHECKING, Any

from evalkit.errors import EvalkitError, InputError, UnsupportedError

if TYPE_CHECKING:
    from evalkit.analysis.bisection import Bisection
    from evalkit.analysis.comparison import Comparison, compare
    from evalkit.analysis.results import Results
    from evalkit.api import Server, bisect, load, run, serve, sweep
    from evalkit.cases.case import Case
    from evalkit.cases.loading import load_cases
    from evalkit.reports.issue import write_issue
    from evalkit.reports.report import write_report
    from evalkit.servers.warm import warm_pool

# Imported on first use, so that the command line starts without pandas.
_HOMES = {
    "Bisection": "analysis.bisection",
    "Case": "cases.case",
    "Comparison": "analysis.comparison",
    "Results": "analysis.results",
    "Server": "api",
    "bisect": "api",
    "compare": "analysis.comparison",
    "load": "api",
    "load_cases": "cases.loading",
    "run": "api",
    "serve": "api",
    "sweep": "api",
    "warm_pool": "servers.warm",
    "write_issue": "reports.issue",
    "write_report": "reports.report",
}
__all__ = [
    "Bisection",
    "Case",
    "Comparison",
    "EvalkitError",
    "InputError",
    "Results",
    "Server",
    "UnsupportedError",
    "bisect",
    "compare",
    "load",
    "load_cases",
    "run",
    "serve",
    "sweep",
    "warm_pool",
    "write_issue",
    "write_report",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'evalkit' has no attribute {name!r}")
    return getattr(importlib.import_module(f"evalkit.{_HOMES[name]}"), name)
