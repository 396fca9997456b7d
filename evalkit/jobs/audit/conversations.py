"""Finds the requests of a log that continue an earlier one, by their messages, and judges what they keep of it."""

import json
from collections import defaultdict
from collections.abc import Hashable, Iterator
from typing import Any, NamedTuple

from evalkit.checks.prefix import CAUSES, where_and_why
from evalkit.core import FullRow
from evalkit.core.paths import digest
from evalkit.formats import FROM_LOG, Case
from evalkit.jobs.audit.effects import Effect
from evalkit.jobs.audit.probes import OF_THE_SAMPLER
from evalkit.jobs.audit.sampling import SAMPLE, SMALL_LOG
from evalkit.protocol.endpoints.exchange import Reuse
from evalkit.running.sending.conversation import SHORT_ANSWER, for_its_prompt
from evalkit.sources.traffic.cases import CaseMaker
from evalkit.sources.traffic.entries import Logged

_MOST_HELD, _FOR_EACH_REQUEST = 50_000_000, 5000  # characters of requests that wait for their next turn
_BLOCK, _MUCH_LESS = 16, 0.25  # tokens; share


class Continued(NamedTuple):
    case: Case  # the earlier request, and then this one
    members: list[int]  # the requests that it stands for, its own first


class _Open(NamedTuple):
    logged: Logged
    size: int
    texts: int
    setting: int  # stands for its tools and system messages


class Conversations:
    def __init__(self, maker: CaseMaker, every_one: bool) -> None:
        self._maker, self._every_one, self._held = maker, every_one, 0
        self._open: dict[int, _Open] = {}
        self._samples: dict[Hashable, list[Continued]] = defaultdict(list)
        self.count = 0  # of the requests that continue another

    def note(self, number: int, logged: Logged) -> Iterator[Continued]:
        """Yields a pair to replay, unless enough pairs of its kind and size have been."""
        said, chain = logged.api.said(logged.request), [hash(logged.endpoint)]
        for each in (each for each in said if each.kind not in ("system", "reasoning")):  # clients change those
            chain.append(hash((chain[-1], each.text)))
        if logged.api.is_raw or len(chain) == 1:
            return
        setting = hash((json.dumps(logged.request.get("tools")), *(e.text for e in said if e.kind == "system")))
        own = _Open(logged, sum(len(each.text) for each in said), len(said), setting)
        earlier = next((self._open[key] for key in reversed(chain[1:-1]) if key in self._open), None)
        self._hold(chain[-1], own)
        if not earlier:
            return
        self.count += 1
        added, has_tools = frozenset(each.what for each in said[earlier.texts :]), bool(logged.request.get("tools"))
        samples = self._samples[
            logged.endpoint, added, has_tools, earlier.setting == setting, earlier.size.bit_length()
        ]
        if self._every_one or number < SMALL_LOG or len(samples) < SAMPLE:
            samples.append(Continued(self._case(earlier.logged, logged), [number]))
            yield samples[-1]
        else:
            samples[-1].members.append(number)

    def _hold(self, key: int, own: _Open) -> None:
        self._held += own.size + _FOR_EACH_REQUEST
        if replaced := self._open.pop(key, None):
            self._held -= replaced.size + _FOR_EACH_REQUEST
        self._open[key] = own
        while self._held > _MOST_HELD:
            self._held -= self._open.pop(next(iter(self._open))).size + _FOR_EACH_REQUEST

    def _case(self, *turns: Logged) -> Case:
        steps: list[dict[str, Any]] = []
        for logged in turns:
            own = next(iter(self._maker.cases(logged)))
            request = {
                key: value for key, value in for_its_prompt(own.api, own.request).items() if key not in OF_THE_SAMPLER
            }
            request |= (
                {"tool_choice": own.request["tool_choice"]}
                if own.api.demands(own.request).tool_choice == "none"
                else {}
            )
            steps.append({"request": request, "script": SHORT_ANSWER})
        keys = {"model": own.model, "endpoint": own.endpoint, "steps": steps, "tags": FROM_LOG}
        return Case.model_validate({"id": f"turns-{digest([step['request'] for step in steps])}"} | keys)


def reuse_in(rows: list[FullRow]) -> Reuse | None:
    return next((Reuse(**each["reuse"]) for row in rows for each in row.exchanges if "reuse" in each), None)


def cache_effects(old: Reuse | None, new: Reuse) -> Iterator[Effect]:
    told = f"it keeps {new.share:.0%} of the last prompt, so {new.lost:,} tokens are computed again"
    if old and old.share - new.share >= _MUCH_LESS and new.lost - old.lost >= _BLOCK:
        detail = f"{told}, where it keeps {old.share:.0%} today: {where_and_why(new)}"
        yield Effect(
            "costlier", "a turn keeps much less of the prompt before it", detail=detail, tokens=new.lost - old.lost
        )
    if new.share < 0.5 and new.lost >= _BLOCK:
        what = f"a turn loses most of the prompt before it: {CAUSES[new.cause]}"
        yield Effect("uncached", what, detail=f"{told}: {where_and_why(new)}", tokens=new.lost)
