"""Has each of the build's parsers read a few turns, to learn which of them suit a model. It gives no verdict.

Usage: `python -m PACKAGE.parser_trials ORDER ANSWER`, both JSON files.
"""

import contextlib
import inspect
import json
import sys
from pathlib import Path
from typing import Any


class Trials:
    def __init__(self, order: dict[str, Any]) -> None:
        from vllm.reasoning import ReasoningParserManager
        from vllm.tokenizers import get_tokenizer
        from vllm.tool_parsers import ToolParserManager

        self._tools, self._samples = order["tools"], order["samples"]
        self._tokenizer = get_tokenizer(order["folder"])
        self.reasoners = _classes(ReasoningParserManager.list_registered(), ReasoningParserManager.get_reasoning_parser)
        self.callers = _classes(ToolParserManager.list_registered(), ToolParserManager.get_tool_parser)

    def score(self, reasoner: str | None, caller: str | None) -> int:
        """A point for each sample's reasoning, content, calls and names of calls that come back as written."""
        points = 0
        for sample in self._samples:
            with contextlib.suppress(Exception):  # most parsers refuse another family's tokenizer or text
                reasoning, content, calls = self._read(sample, reasoner, caller)
                points += (reasoning or "").strip() == sample["reasoning"]
                points += (content or "").strip() == sample["content"]
                points += bool(calls) and calls == sample["calls"]
                points += bool(calls) and [c["name"] for c in calls] == [c["name"] for c in sample["calls"]]
        return points

    def _read(self, sample: dict[str, Any], reasoner: str | None, caller: str | None) -> tuple[Any, Any, list[Any]]:
        from vllm.entrypoints.openai.chat_completion.protocol import ChatCompletionRequest

        settings = sample["settings"]
        request = ChatCompletionRequest(
            model="any", messages=[{"role": "user", "content": ""}], tools=self._tools, chat_template_kwargs=settings
        )
        thinker = reasoner and self.reasoners[reasoner](self._tokenizer, chat_template_kwargs=settings)
        parser = None
        if caller:
            takes_tools = "tools" in inspect.signature(self.callers[caller]).parameters
            parser = self.callers[caller](self._tokenizer, *([request.tools] if takes_tools else []))
        for each in (thinker, parser):
            if hasattr(each, "adjust_request"):
                request = each.adjust_request(request)  # type: ignore[union-attr]
        tokens = self._tokenizer.encode(sample["text"], add_special_tokens=False)
        text = self._tokenizer.decode(tokens, skip_special_tokens=request.skip_special_tokens is not False)
        reasoning, content = thinker.extract_reasoning(text, request) if thinker else (None, text)
        if not parser:
            return reasoning, content, []
        found = parser.extract_tool_calls(content or "", request)
        calls = [{"name": c.function.name, "arguments": json.loads(c.function.arguments)} for c in found.tool_calls]
        return reasoning, found.content, calls


def _classes(names: list[str], load: Any) -> dict[str, Any]:
    classes = {}
    for name in names:
        with contextlib.suppress(Exception):  # some need a package that the build lacks
            classes[name] = load(name)
    return classes


def main(order: Path, answer: Path) -> None:
    """Writes each parser's score beside the best of the other kind; the empty name stands for no parser."""
    trials = Trials(json.loads(order.read_bytes()))
    callers = {name: trials.score(None, name) for name in ["", *trials.callers]}
    reasoners = {name: trials.score(name, max(callers, key=callers.__getitem__)) for name in ["", *trials.reasoners]}
    callers = {name: trials.score(max(reasoners, key=reasoners.__getitem__), name) for name in callers}
    reasoners = {name: trials.score(name, max(callers, key=callers.__getitem__)) for name in reasoners}
    answer.write_text(json.dumps({"tool-call-parser": callers, "reasoning-parser": reasoners}))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
