"""Takes prompts out of what is published: from requests, and from replies and errors that quote them."""

import json
from typing import Any, TypeVar

from evalkit.core import Finding, FullRow, Row, shared_start

WITHHELD = "[withheld]"
RowT = TypeVar("RowT", bound=Row)
_PROMPT_KEYS = ("messages", "prompt", "input", "system", "instructions", "suffix", "documents")
_STRUCTURE_KEYS = ("role", "type", "name", "id", "tool_call_id", "call_id", "tool_use_id", "status")
_QUOTE_THE_PROMPT = ("prompt", "expect.prompt", "history")
_WINDOW, _STRIDE = 16, 5  # characters; so every quotation of 20 is found. Shorter ones turn up by chance.


class Withholder:
    """For one case, given as a document."""

    def __init__(self, case: dict[str, Any]) -> None:
        self._forms: set[str] = set()
        self._windows: set[str] = set()
        self.case(case)

    def case(self, document: dict[str, Any]) -> dict[str, Any]:
        clean = document | {"request": self.request(document["request"])}
        if loop := document.get("loop"):
            turns = [turn | {"user": self._blank(turn.get("user"))} for turn in loop.get("turns", [])]
            results = {name: self._blank(result) for name, result in loop.get("tool_results", {}).items()}
            clean["loop"] = loop | {"turns": turns, "tool_results": results}
        if steps := document.get("steps"):
            said = [{key: self._blank(step[key]) for key in ("user", "tool_results") if key in step} for step in steps]
            clean["steps"] = [self.case({"request": {}} | step) | own for step, own in zip(steps, said, strict=True)]
        if "controls" in document:
            clean["controls"] = [self.case(control) for control in document["controls"]]
        return dict(self.value(clean))

    def request(self, request: dict[str, Any]) -> dict[str, Any]:
        return {
            key: self._blank(item) if key in _PROMPT_KEYS else self._undescribed(item) for key, item in request.items()
        }

    def _blank(self, item: Any, key: str = "") -> Any:
        if isinstance(item, dict):
            return {name: self._blank(inner, name) for name, inner in item.items()}
        if isinstance(item, list):
            is_tokens = bool(item) and all(isinstance(inner, int) for inner in item)
            return WITHHELD if is_tokens else [self._blank(inner) for inner in item]
        if not isinstance(item, str) or not item or key in _STRUCTURE_KEYS:
            return item
        # Messages quote text with escapes.
        for form in {item, json.dumps(item, ensure_ascii=False)[1:-1], repr(item)[1:-1]} - self._forms:
            self._forms.add(form)
            self._windows.update(form[at : at + _WINDOW] for at in range(0, len(form) - _WINDOW + 1, _STRIDE))
        return "{}" if key == "arguments" else WITHHELD

    def _undescribed(self, item: Any, key: str = "") -> Any:
        """The descriptions of tools and schemas are part of the prompt."""
        if isinstance(item, dict):
            return {name: self._undescribed(inner, name) for name, inner in item.items()}
        if isinstance(item, list):
            return [self._undescribed(inner) for inner in item]
        return self._blank(item) if key == "description" else item

    def text(self, text: str) -> str:
        """A quotation may start and end anywhere, so each match is followed both ways for as long as it holds."""
        kept, done, at = [], 0, 0
        while at <= len(text) - _WINDOW:
            if (window := text[at : at + _WINDOW]) in self._windows:
                # Every form of a prompt is tried, since they part ways at the first escape.
                sources = [(form, form.find(window)) for form in self._forms if window in form]
                before = max(shared_start(text[done:at][::-1], form[:start][::-1]) for form, start in sources)
                kept += [text[done : at - before], WITHHELD]
                done = at = at + max(shared_start(text[at:], form[start:]) for form, start in sources)
            else:
                at += 1
        return "".join(kept) + text[done:]

    def value(self, item: Any, key: str = "") -> Any:
        if isinstance(item, dict):
            return {name: self.value(inner, name) for name, inner in item.items()}
        if isinstance(item, list):
            return [self.value(inner) for inner in item]
        return self.text(item) if isinstance(item, str) and key not in ("id", "case", "cell", "model") else item

    def row(self, row: RowT) -> RowT:
        texts = ("reason", "content", "reasoning", "tool_calls", "failures", "traceback")
        clean = {key: self.value(value) for key, value in vars(row).items() if key in texts}
        # These checks quote the prompt, and a short quotation would not be recognised.
        if quoting := [check for check in row.failed_checks if check in _QUOTE_THE_PROMPT]:
            clean["reason"] = WITHHELD if row.failed_checks[0] in quoting else clean["reason"]
            clean |= {"failures": clean["failures"] | dict.fromkeys(quoting, WITHHELD)} if "failures" in clean else {}
        return row.model_copy(update=clean)

    def _finding(self, finding: Finding) -> Finding:
        said: dict[str, Any] = {name: getattr(finding, name) for name in ("wanted", "got", "detail", "error")}
        if finding.check in _QUOTE_THE_PROMPT:
            said = {name: text and WITHHELD for name, text in said.items()}
        return finding._replace(**self.value(said))

    def trial(self, trial: FullRow) -> FullRow:
        exchanges, clean = [self._exchange(exchange) for exchange in trial.exchanges], self.row(trial)
        echoed = any(getattr(clean, key) != getattr(trial, key) for key in ("content", "reasoning", "tool_calls"))
        exchanges = [each | {"deltas": []} if echoed else each for each in exchanges]
        return clean.model_copy(update={"exchanges": exchanges, "findings": list(map(self._finding, trial.findings))})

    def _exchange(self, exchange: dict[str, Any]) -> dict[str, Any]:
        request, trace = self.request(exchange["request"]), exchange["trace"]
        spelled = "".join(trace["written"] + trace["wanted"]) if trace else ""
        shown = None if self.text(spelled) != spelled else trace
        return exchange | {"request": self.value(request), "body": None, "prompt": None, "trace": shown}
