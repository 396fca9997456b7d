"""Take the place, by name, of what the checks import from outside the standard library."""

import re
from typing import Any

from evalkit.validation.judge import UnjudgedError


class Record(dict[str, Any]):
    """A mapping whose keys read as attributes. One that is left out reads as None."""

    def __getattr__(self, key: str) -> Any:
        if key == "parts":
            return [self, *(Record(self, **step) for step in self.get("steps", []))]
        value = ENDPOINTS[self["endpoint"]] if key == "api" else self.get(key)
        if isinstance(value, list):
            return [Record(item) if isinstance(item, dict) else item for item in value]
        return Record(value) if isinstance(value, dict) else value

    def __getitem__(self, key: str) -> Any:
        value = super().__getitem__(key)
        return Record(value) if isinstance(value, dict) else value

    def model_copy(self, update: dict[str, Any]) -> "Record":
        return Record(self, **update)

    def states(self, key: str) -> bool:
        return key in self


TextMatch = Record
Turn = type(NotImplemented)  # scripts are spelled already, so no line is one
CHECKS: list[Any] = []
ENDPOINTS: dict[str, Any] = {}
API_RULES: dict[str, Any] = {}
SHORT_ANSWER: dict[str, Any] = {}


def checks_at(stage: str) -> list[Any]:
    return [check for check in CHECKS if check.stage == stage]


def worker_instructions(case: Any, profile: Any, script: Any, repeat: int, server: Any) -> dict[str, Any]:
    return dict(script)


class regex:
    @staticmethod
    def search(pattern: str, text: str, timeout: float | None = None) -> Any:
        return regex.compile(pattern).search(text)

    @staticmethod
    def fullmatch(pattern: str, text: str, partial: bool) -> Any:
        found = regex.compile(pattern).fullmatch(text)
        if partial and not found:
            raise UnjudgedError("the text was cut short, and `re` cannot match a part")
        return found

    @staticmethod
    def compile(pattern: str) -> re.Pattern[str]:
        try:
            if "[:" not in pattern:  # `re` would read a POSIX class as something else
                return re.compile(pattern)
        except re.error:
            pass
        raise UnjudgedError(f"`re` cannot read the pattern {pattern!r}")


class Judge:
    """`known` holds evalkit's verdicts on the texts that the validators here cannot judge."""

    def __init__(self, validators: dict[str, Any], known: list[Any]) -> None:
        self.validators, self.known = validators, known

    def problem(self, kind: str, constraint: Any, text: str, cut: bool = False) -> Any:
        for *question, answer in self.known:
            if question == [kind, constraint, text, cut]:
                return answer
        if kind not in self.validators:
            raise UnjudgedError(f"this script cannot judge a {kind} constraint")
        return self.validators[kind](constraint, text, cut)
