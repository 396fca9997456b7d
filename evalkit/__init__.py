"""Reproduce, measure, bisect and report faults in how vLLM serves structured outputs and tool calls.

The names here are the public API; every other module may change.
"""

import importlib
import sys
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from evalkit import plots
    from evalkit.analysis.bisection.record import Bisection
    from evalkit.analysis.compare.runs import Comparison, compare
    from evalkit.analysis.results import Results
    from evalkit.api import Server, bisect, load, run, serve, sweep
    from evalkit.core.errors import EvalkitError, InputError, UnsupportedError
    from evalkit.core.notebook import enter_workspace
    from evalkit.formats.case import Case
    from evalkit.jobs.audit.audit import Audit, audit
    from evalkit.jobs.board.board import Board, board
    from evalkit.jobs.issue.issue import write_issue
    from evalkit.jobs.report.report import write_report
    from evalkit.servers.processes.warm import warm_pool
    from evalkit.sources.loading import load_cases
    from evalkit.sources.traffic.proxy import capture

# Imported on first use, so that the command line and pytest start without pandas.
_HOMES = {
    **dict.fromkeys(("Server", "bisect", "load", "run", "serve", "sweep"), "api"),
    **dict.fromkeys(("EvalkitError", "InputError", "UnsupportedError"), "core.errors"),
    **dict.fromkeys(("Comparison", "compare"), "analysis.compare.runs"),
    **dict.fromkeys(("Audit", "audit"), "jobs.audit.audit"),
    **dict.fromkeys(("Board", "board"), "jobs.board.board"),
    "Bisection": "analysis.bisection.record",
    "Case": "formats.case",
    "Results": "analysis.results",
    "load_cases": "sources.loading",
    "capture": "sources.traffic.proxy",
    "enter_workspace": "core.notebook",
    "warm_pool": "servers.processes.warm",
    "write_issue": "jobs.issue.issue",
    "write_report": "jobs.report.report",
}
__all__ = [
    "Audit", "Bisection", "Board", "Case", "Comparison", "EvalkitError", "InputError", "Results", "Server",
    "UnsupportedError", "audit", "bisect", "board", "capture", "compare", "enter_workspace", "load", "load_cases",
    "plots", "run", "serve", "sweep", "warm_pool", "write_issue", "write_report",
]  # fmt: skip


def __getattr__(name: str) -> Any:
    if name == "plots":
        return importlib.import_module("evalkit.plots")
    if name not in _HOMES:
        raise AttributeError(f"module 'evalkit' has no attribute {name!r}", name=name, obj=sys.modules[__name__])
    return getattr(importlib.import_module(f"evalkit.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
