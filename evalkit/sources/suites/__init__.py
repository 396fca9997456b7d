"""Suites: public data sets as cases."""

import importlib

from evalkit.core import InputError, suggestion
from evalkit.formats import Case
from evalkit.sources.suites.selection import Selection

PREFIX = "suite:"
TITLES = {
    "agents": "Conversations as Codex, Claude Code, opencode and Qwen Code hold them, with their prefix cache",
    "bfcl": "Berkeley Function Calling Leaderboard: its single-turn categories",
    "cost": "Ten times the output, prompt, turns, tools or schema must not cost far more than ten times as much",
    "features": "tool_choice, constraints with and without reasoning, the four APIs, and drafts",
    "json-schema": "JSON Schema Test Suite: is the grammar too loose, or too tight?",
    "jsonschemabench": "JSONSchemaBench: real-world schemas",
    "known-bugs": "The catalog's bugs in a model's parsers, written for that model",
    "round-trip": "What a model's template writes, its parser must read back",
    "tool-eval-bench": "tool-eval-bench: agent scenarios, for real weights",
}


def suite_cases(name_and_parts: str, model: str, limit: int | None, seed: int) -> list[Case]:
    """The cases of `NAME`, or of `NAME/PART,PART`."""
    name, _, parts = name_and_parts.partition("/")
    if name not in TITLES:
        raise InputError(f"unknown suite {name!r}{suggestion(name, TITLES) or ': choose from ' + ', '.join(TITLES)}")
    selection = Selection(name, model, limit, seed, tuple(filter(None, map(str.strip, parts.split(",")))))
    return list(importlib.import_module(f"{__name__}.{name.replace('-', '_')}").cases(selection))
