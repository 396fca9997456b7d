"""From a sweep file to its cells, each with the cases that it runs."""

import dataclasses
import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from evalkit.builds.resolve import expand_builds
from evalkit.core.errors import InputError
from evalkit.core.options import merge_options
from evalkit.formats.case import Case
from evalkit.formats.documents import portable_name
from evalkit.formats.patches import portable_patch
from evalkit.progress import say
from evalkit.running.loading import load_cases, with_controls
from evalkit.running.plan import Assignment, assign
from evalkit.sweeps.sweep_file import Axes, Speculation, SweepFile

MAX_POINTS = 5_000  # of all grids together, before `exclude`
MAX_TRIALS = 10_000_000
_OFF = Speculation(tokens=0)


@dataclass(frozen=True)
class _Point:
    """One value from each axis but `cases`, under the axis's name."""

    builds: str | None = None
    patches: tuple[str, ...] = ()
    models: str | None = None
    backends: str | None = None
    hardware: str | None = None
    url: str | None = None
    spec: Speculation = _OFF
    options: dict[str, Any] = dataclasses.field(default_factory=dict)
    prompt_tokens: int = 0

    def with_backend(self, among_several: bool) -> "_Point":
        """In a sweep over several backends, each ignores the axes that are there for the others."""
        backend = self.backends or ("url" if self.url else "native" if self.hardware else "scripted")
        point = dataclasses.replace(self, backends=backend)
        if not among_several:
            return point
        if backend == "url":
            return _Point(models=self.models, backends=backend, url=self.url, prompt_tokens=self.prompt_tokens)
        spec = Speculation(tokens=self.spec.tokens) if backend == "scripted" else self.spec
        return dataclasses.replace(point, url=None, hardware=self.hardware if backend == "native" else None, spec=spec)


class Grid:
    def __init__(self, sweep: SweepFile, beside: Path) -> None:
        self._sweep, self._beside = sweep, beside
        self._loaded: dict[str, list[Case]] = {}
        self._unused_rules = set(range(len(sweep.exclude)))

    def assignments(self) -> list[Assignment]:
        sweep = self._sweep
        # A file whose top level names no server holds only what its `include` entries share.
        stands_alone = not sweep.include or (sweep.cases and (sweep.builds or sweep.hardware or sweep.url))
        _check_size(
            ([sweep.given()] if stands_alone else []) + [sweep.given() | each.given() for each in sweep.include]
        )
        top = self._resolved(sweep)
        rules = [self._resolved(rule) for rule in sweep.exclude]
        grids = [(top, rules)] if stands_alone else []
        grids += [(top | self._resolved(each), []) for each in sweep.include]
        _check_size([axes for axes, _ in grids])  # again, now that ranges have become releases
        merged: dict[str, Assignment] = {}
        trials = 0
        for each in itertools.chain.from_iterable(itertools.starmap(self._assign, grids)):
            trials += 2 * len(each.cases) * sweep.repeat
            if trials > MAX_TRIALS:
                raise InputError(f"more than the limit of {MAX_TRIALS:,} trials; split the sweep, or set `limit`")
            merged.setdefault(each.cell.key, Assignment(each.cell, [])).cases.extend(each.cases)
        for index in sorted(self._unused_rules):
            say(f"Note: exclude[{index}] matches nothing")
        if not merged:
            raise InputError("exclude: the rules leave nothing to run")
        return [Assignment(each.cell, _each_once(each.cases)) for each in merged.values()]

    def _resolved(self, axes: Axes) -> dict[str, list[Any]]:
        """The axes with each name in its lasting form, so that a rule and a grid can be compared."""
        given = axes.given()
        if axes.builds:
            backends = axes.backends or self._sweep.backends
            only_labels = backends == ["url"] or (not backends and (axes.url or self._sweep.url))
            given["builds"] = axes.builds if only_labels else expand_builds(axes.builds, self._beside)
        if axes.patches:
            given["patches"] = [tuple(portable_patch(name, self._beside) for name in names) for names in axes.patches]
        for axis, noun in (("models", "model"), ("hardware", "hardware profile")):
            if axis in given:
                given[axis] = [portable_name(axis, noun, name, self._beside) for name in given[axis]]
        return given

    def _cases(self, sources: list[Any], model: str | None, prompt_tokens: int = 0) -> list[Case]:
        key = repr((sources, model, prompt_tokens))
        if key not in self._loaded and prompt_tokens:
            self._loaded[key] = [case.at_prompt_tokens(prompt_tokens) for case in self._cases(sources, model)]
        elif key not in self._loaded:
            if odd := [each for each in sources if not isinstance(each, str | Path | Case | dict)]:
                raise InputError(f"cases: expected a name, a path or a case, not {odd[0]!r}")
            limit, seed = self._sweep.limit, self._sweep.seed
            self._loaded[key] = load_cases(sources, limit=limit, seed=seed, model=model, beside=self._beside)
        return self._loaded[key]

    def _assign(self, axes: dict[str, list[Any]], rules: list[dict[str, list[Any]]]) -> Iterator[Assignment]:
        if "cases" not in axes:
            raise InputError("the key 'cases' is missing")
        if not {"builds", "hardware", "url"} & axes.keys():
            raise InputError("the key 'builds' is missing")
        names = [name for name in axes if name != "cases"]
        for values in itertools.product(*(axes[name] for name in names)):
            point = _Point(**dict(zip(names, values, strict=True))).with_backend(len(axes.get("backends", [])) > 1)
            cases = self._cases(axes["cases"], point.models, point.prompt_tokens)
            for index, rule in enumerate(rules):
                if removed := self._matching(rule, point, axes["cases"]):
                    self._unused_rules.discard(index)
                    cases = [case for case in cases if case.id not in removed]
            yield from assign(cases, self._settings(point), self._beside, source="cell")

    def _matching(self, rule: dict[str, list[Any]], point: _Point, sources: list[Any]) -> set[str]:
        """The ids of the cases at this point that the rule removes."""
        for axis, values in rule.items():
            if axis not in ("cases", "models") and not any(_is(axis, getattr(point, axis), each) for each in values):
                return set()
        cases = self._cases(sources, point.models, point.prompt_tokens)
        if "cases" in rule:
            named = {case.id for case in self._cases(rule["cases"], point.models, point.prompt_tokens)}
            cases = [case for case in cases if case.id in named]
        return {case.id for case in cases if "models" not in rule or (point.models or case.model) in rule["models"]}

    def _settings(self, point: _Point) -> dict[str, Any]:
        return {
            "build": point.builds,
            "patches": point.patches,
            "model": point.models,
            "backend": point.backends,
            "hardware": point.hardware,
            "url": point.url,
            "served_model": self._sweep.served_model if point.url else None,
            "spec": point.spec.tokens,
            "spec_method": point.spec.method,
            "options": point.options,
        }


def _is(axis: str, value: Any, named: Any) -> bool:
    """Whether a point's value on an axis is one that a rule names."""
    if axis == "patches":
        return set(value) == set(named)
    if axis == "options":  # the rule may name only some of them
        return merge_options(value, named) == value if named else not value
    if axis == "spec":
        return bool(value.tokens == named.tokens and named.method in (None, value.method))
    return bool(value == named)


def _check_size(grids: list[dict[str, list[Any]]]) -> None:
    points = sum(math.prod(len(values) for axis, values in axes.items() if axis != "cases") for axes in grids)
    if points > MAX_POINTS:
        raise InputError(f"the axes multiply to {points:,} points, past the limit of {MAX_POINTS:,}; split the sweep")


def _each_once(cases: list[Case]) -> list[Case]:
    with_controls(cases)  # refuses two different cases with one id
    return list({case.id: case for case in cases}.values())
