"""Puts made-up words in what is shown of a log's case: its request, its replies, and the findings that quote them."""

import contextlib
import functools
import json
import re
from typing import Any

from evalkit.core import EvalkitError, Finding, FullRow, Row
from evalkit.models.profile import ModelProfile, load_model
from evalkit.pages.pseudonyms import Replacer
from evalkit.pages.vocabulary import own_words
from evalkit.pages.withholding import RowT

# A quotation may be cut short. A called tool's name is one too.
_QUOTATION = re.compile(r"""("(?:\\.|[^"\\])*+"?|(?<!\w)'(?:\\.|[^'\\])*+'?|[\w.-]+(?=\([{\[]))""", re.DOTALL)
_OF_THE_SERVER = re.compile(r'((?<![\w"])status [1-5]\d\d\b|File "[^"\n]*\.py", line \d+, in \S+)')


@functools.lru_cache(maxsize=16)
def _profile(model: str) -> ModelProfile | None:
    with contextlib.suppress(EvalkitError):  # it may lie on the machine that made the results
        return load_model(model)
    return None


class Disguiser:
    """For one case, given as a document."""

    def __init__(self, case: dict[str, Any]) -> None:
        self._replacer, self._private = Replacer(_profile(case.get("model", ""))), ""
        self._hold(case)

    def _hold(self, value: Any) -> None:
        self._private += json.dumps(value, ensure_ascii=False).lower()

    def holding(self, *rows: Row) -> "Disguiser":
        self._hold([[row.content, row.reasoning, row.tool_calls] for row in rows])
        return self

    def text(self, message: str) -> str:
        """Outside quotation marks, a word that evalkit itself writes is taken to be evalkit's."""

        def is_quoted_from_it(word: str) -> bool:
            return word.lower() in self._private

        def is_named_from_it(word: str) -> bool:
            return len(word) > 1 and word.lower() not in own_words() and is_quoted_from_it(word)

        def replaced(text: str) -> str:
            tests = (is_named_from_it, is_quoted_from_it)
            return "".join(self._replacer.stand_ins.text(e, tests[n % 2]) for n, e in enumerate(_QUOTATION.split(text)))

        return "".join(each if n % 2 else replaced(each) for n, each in enumerate(_OF_THE_SERVER.split(message)))

    def excerpt(self, text: str) -> str:
        return self._replacer.stand_ins.text(text)

    def case(self, document: dict[str, Any]) -> dict[str, Any]:
        return self._replacer.case(document, document["id"]) if document else {}

    def row(self, row: RowT) -> RowT:
        self.holding(row)
        clean: dict[str, Any] = {
            key: text and self.excerpt(text) for key in ("content", "reasoning") for text in [getattr(row, key)]
        }
        clean["tool_calls"] = [{key: self.excerpt(str(text)) for key, text in call.items()} for call in row.tool_calls]
        clean |= {"reason": self.text(row.reason), "not_judged": list(map(self.text, row.not_judged))}
        return row.model_copy(update=clean)

    def trial(self, trial: FullRow) -> FullRow:
        """Tokens and deltas cannot be replaced one by one, so they are left out."""
        gone: dict[str, Any] = {"body": None, "prompt": None, "trace": None, "deltas": []}
        clean = self.row(trial)
        exchanges = [each | gone | {"request": self._request(each["request"])} for each in trial.exchanges]
        failures = {check: self.text(words) for check, words in trial.failures.items()}
        findings = list(map(self._finding, trial.findings))
        texts = {"exchanges": exchanges, "failures": failures, "findings": findings}
        return clean.model_copy(update=texts | {"traceback": self.text(trial.traceback)})

    def _request(self, request: dict[str, Any]) -> Any:
        return self._replacer.value({key: value for key, value in request.items() if key != "vllm_xargs"}, "request")

    def _finding(self, finding: Finding) -> Finding:
        values = {name: self._replacer.value(getattr(finding, name), "") for name in ("wanted", "got")}
        return finding._replace(**values, detail=self.text(str(finding.detail)), error=self.text(finding.error))
