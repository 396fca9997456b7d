"""Tries what could mend each cause, on the user's own requests. Only what works and breaks nothing else is kept."""

import contextlib
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from evalkit.analysis.compare.change import changes_by_mode, failures_of
from evalkit.analysis.frames import build_order
from evalkit.core import EvalkitError, Row, as_arguments
from evalkit.core.paths import write_atomically
from evalkit.core.progress import doing
from evalkit.formats import Case, catalog_files, load_patch
from evalkit.formats.diffs import without_tests
from evalkit.jobs.audit.client_changes import CLIENT_CHANGES, changed
from evalkit.jobs.audit.result import Remedy
from evalkit.jobs.replaying import Replayed, Replayer, Side
from evalkit.pages.shell import shell_line
from evalkit.sources.catalog_bugs import bugs_sharing, parsers_of, published_verdicts
from evalkit.sources.traits import traits_of

FOLDER = "remedies"
_MOST_PATCHES, _MOST_EXAMPLES = 2, 3  # for one cause
# Parsers that read the same markup.
_SIBLINGS = {
    "tool-call-parser": [
        ("qwen3_coder", "qwen3_xml"),
        ("glm45", "glm47"),
        ("pythonic", "llama4_pythonic"),
        ("llama3_json", "llama4_json"),
    ],
    "reasoning-parser": [("qwen3", "deepseek_r1"), ("glm45", "deepseek_r1")],
}
_DOCKERFILE = """\
FROM vllm/vllm-openai:v{version}
RUN command -v patch || (apt-get update && apt-get install -y patch)
COPY {name}.diff /tmp/fix.diff
RUN patch -p1 -i /tmp/fix.diff \\
    -d "$(python3 -c 'import importlib.metadata as m; print(m.distribution("vllm").locate_file(""))')"
"""


class Ailment(NamedTuple):
    """A cause, with the trials that show it: each a case's id, and whether it was streamed."""

    trials: list[tuple[str, bool]]
    known_bug: str


class _Try(NamedTuple):
    kind: str
    what: str
    side: Side
    patch: str = ""

    def case(self, case: Case) -> Case:
        return changed(case, self.what) if self.kind == "client" else case


class Remedies:
    def __init__(
        self, side: Side, others: list[Side], cases: dict[str, Case], seen: Replayed, replayer: Replayer
    ) -> None:
        """`seen` has the trials of `cases` on `side`, which is to be mended, and on the audit's `others`."""
        self._side, self._others, self._cases, self._seen, self._replayer = side, others, cases, seen, replayer
        self._parsers, self._version = parsers_of(side.cell), seen.provenance(side).get("versions", {}).get("vllm")

    def of(self, ailments: list[Ailment], streams: set[bool]) -> list[list[Remedy]]:
        """`streams` has the modes that the log may hold."""
        tries = [list(dict.fromkeys(self._tries(each))) if self._version else [] for each in ailments]
        doing("Trying remedies")
        examples: dict[_Try, list[str]] = defaultdict(list)
        for ailment, own in zip(ailments, tries, strict=True):
            for each in own:
                examples[each] += [case for case, _ in ailment.trials[:_MOST_EXAMPLES]]
        rows = self._run(examples)
        hopeful = [
            [each for each in own if self._mends(rows[each], ailment.trials[:_MOST_EXAMPLES])]
            for ailment, own in zip(ailments, tries, strict=True)
        ]
        rows = self._run({each: list(self._cases) for own in hopeful for each in own})
        harmless = {each for each, own in rows.items() if self._is_harmless(own, streams)}
        return [
            [self._written(each) for each in own if each in harmless and self._mends(rows[each], ailment.trials)]
            + self._by_the_other_mode(ailment, streams)
            for ailment, own in zip(ailments, hopeful, strict=True)
        ]

    def _tries(self, ailment: Ailment) -> Iterator[_Try]:
        side, case = self._side, self._cases[ailment.trials[0][0]]
        for name in self._patches(ailment, case):
            if not (patch := load_patch(name)).variants:
                yield self._with_flags("flag", patch.options)
            elif side.frontend != "rust":
                yield _Try("patch", f"apply the patch {name}", side._replace(patches=(*side.patches, name)), name)
        if case.api.demands(case.request).constraint:
            yield self._with_flags("flag", {"structured-outputs-config": {"backend": "guidance"}})
        for option, own in sorted(self._parsers):
            siblings = (other for pair in _SIBLINGS[option] if own in pair for other in pair if other != own)
            yield from (self._with_flags("parser", {option: other}) for other in siblings)
        history = published_verdicts(side.frontend).get(ailment.known_bug, {})
        later = [b for b, verdict in history.items() if verdict == "pass" and build_order(b) > build_order(side.build)]
        for other in [*self._others, *(side._replace(build=build, patches=()) for build in later[-1:])]:
            yield _Try("release", f"take {other.label}", other)
        yield from (_Try("client", change, side) for change in CLIENT_CHANGES if changed(case, change) is not case)

    def _with_flags(self, kind: str, options: dict[str, Any]) -> _Try:
        return _Try(kind, f"serve with {shell_line(as_arguments(options))}", self._side.with_options(options))

    def _patches(self, ailment: Ailment, case: Case) -> list[str]:
        """Those of its known bug, or else of bugs in these parsers whose shape the request has."""
        traits, ranks = traits_of(case.api, case.request), dict[str, int]()
        bugs = {each.id: each for each in bugs_sharing(self._side.model, self._parsers)}
        for patch in map(load_patch, catalog_files("patches")):
            meant = [bugs[name] for name in patch.mends if name in bugs and ailment.known_bug in ("", name)]
            shapes = [
                own
                for each in meant
                if each.endpoint == case.endpoint and (own := traits_of(each.api, each.request)) <= traits
            ]
            with contextlib.suppress(EvalkitError):  # it has no variant for this release
                patch.diff_for(str(self._version))
                ranks |= {patch.id: max(map(len, shapes))} if shapes and patch.id not in self._side.patches else {}
        return sorted(ranks, key=lambda name: -ranks[name])[:_MOST_PATCHES]

    def _run(self, work: dict[_Try, list[str]]) -> dict[_Try, dict[str, list[Row]]]:
        """By the id of the case as the log has it."""
        cases = {each: {name: each.case(self._cases[name]) for name in names} for each, names in work.items()}
        known = {key: rows for key, rows in self._seen.rows.items() if rows}
        new = ((each.side, [c for c in own.values() if (each.side, c.id) not in known]) for each, own in cases.items())
        rows = known | self._replayer.run(new).rows
        return {each: {name: rows[each.side, case.id] for name, case in own.items()} for each, own in cases.items()}

    def _mends(self, rows: dict[str, list[Row]], trials: list[tuple[str, bool]]) -> bool:
        return all(_passes(rows[case], stream) for case, stream in trials)

    def _is_harmless(self, rows: dict[str, list[Row]], streams: set[bool]) -> bool:
        """A trial that passed must pass, and no other may get worse."""
        for name, after in rows.items():
            before = self._seen.rows[self._side, name]
            for stream, change in changes_by_mode(before, after).items():
                if stream in streams and (change == "worse" or _passes(before, stream) > _passes(after, stream)):
                    return False
        return True

    def _by_the_other_mode(self, ailment: Ailment, streams: set[bool]) -> list[Remedy]:
        if len(modes := {stream for _, stream in ailment.trials}) != 1:
            return []
        mode, own = modes.pop(), ((name, self._seen.rows[self._side, name]) for name in self._cases)
        is_safe = all(_passes(rows, not mode) for name, rows in own if mode in streams and _passes(rows, mode))
        works = all(_passes(self._seen.rows[self._side, case], not mode) for case, _ in ailment.trials)
        return [Remedy(kind="client", what="do not stream" if mode else "stream the replies")] * (is_safe and works)

    def _written(self, each: _Try) -> Remedy:
        files = {}
        if each.patch:
            files[f"{each.patch}.diff"] = without_tests(load_patch(each.patch).diff_for(str(self._version)) or "")
            files[f"{each.patch}.Dockerfile"] = _DOCKERFILE.format(version=self._version, name=each.patch)
        for name, text in files.items():
            write_atomically(Path(self._replayer.folder.path, FOLDER, name), text)
        return Remedy(kind=each.kind, what=each.what, patch=each.patch, files=[f"{FOLDER}/{name}" for name in files])


def _passes(rows: list[Row], stream: bool | None) -> bool:
    """A stream that only differs from a wrong plain reply is right."""
    is_judged = any(row.stream == stream and row.verdict in ("pass", "fail") for row in rows)
    return is_judged and all(failure.stream != stream for failure in failures_of(rows))
