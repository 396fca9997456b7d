"""Reproduce, measure, bisect and report faults in how vLLM serves structured outputs and tool calls.

The names here are the public API; every other module may change.
"""

import importlib
from typing import TYPE_CHECKING, Any

from evalkit.core.errors import EvalkitError, InputError, UnsupportedError

if TYPE_CHECKING:
    from evalkit.analysis.bisection import Bisection
    from evalkit.analysis.comparison import Comparison, compare
    from evalkit.analysis.results import Results
    from evalkit.api import Server, bisect, load, run, serve, sweep
    from evalkit.formats.case import Case
    from evalkit.issues.issue import write_issue
    from evalkit.processes.warm import warm_pool
    from evalkit.reports.report import write_report
    from evalkit.running.loading import load_cases

# Imported on first use, so that the command line starts without pandas.
_HOMES = {
    "Bisection": "analysis.bisection",
    "Case": "formats.case",
    "Comparison": "analysis.comparison",
    "Results": "analysis.results",
    "Server": "api",
    "bisect": "api",
    "compare": "analysis.comparison",
    "load": "api",
    "load_cases": "running.loading",
    "run": "api",
    "serve": "api",
    "sweep": "api",
    "warm_pool": "processes.warm",
    "write_issue": "issues.issue",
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
