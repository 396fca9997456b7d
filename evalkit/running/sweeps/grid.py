"""From a sweep file to its cells, each with the cases that it runs."""

import itertools
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from evalkit.core import AXES, Cell, InputError, merge_options
from evalkit.core.progress import say
from evalkit.formats import Case, portable_name, portable_patch
from evalkit.models.sources.naming import portable_model
from evalkit.running.plan import Plan, cells_for, make_plans
from evalkit.running.sweeps.sweep_file import GridAxes, SweepFile
from evalkit.servers.backends import BACKENDS, backend_for
from evalkit.servers.builds.resolve import expand_builds
from evalkit.servers.cells import with_its_recipe
from evalkit.sources.loading import load_cases

MAX_POINTS = 5_000  # of all grids together, before `exclude`
MAX_TRIALS = 10_000_000
Point = dict[str, Any]  # one value from each axis but `cases`
_NAMES_A_SERVER = {"build", *(axis for backend in BACKENDS.values() for axis in backend.own_axes[:1])}


def _for_its_backend(point: Point, among_several: bool) -> Point:
    """In a sweep over several backends, each ignores the axes that are there for the others."""
    backend = backend_for(point)
    point = point | {"backend": backend.name}
    if speculation := point.get("spec"):  # left out, it is the model's own, as in a run
        point |= {"spec": speculation.tokens, "spec_method": speculation.method or point.get("spec_method")}
    others = [each.own_axes for each in BACKENDS.values() if each is not backend]
    ignored = {axis for axes in others for axis in (axes if among_several else axes[1:])}
    if among_several and not backend.starts_server:
        ignored |= AXES.keys() - {"model", "backend", *backend.own_axes}
    if among_several and backend.follows_scripts:
        ignored.add("spec_method")
    return {axis: value for axis, value in point.items() if axis not in ignored}


class Grid:
    def __init__(self, sweep: SweepFile, beside: Path) -> None:
        self._sweep, self._beside = sweep, beside
        self._loaded: dict[str, list[Case]] = {}
        self._unused_rules = set(range(len(sweep.exclude)))

    def plans(self) -> list[Plan]:
        sweep, given = self._sweep, self._sweep.given()
        # A file whose top level names no server holds only what its `include` entries share.
        stands_alone = not sweep.include or (sweep.cases and _NAMES_A_SERVER & given.keys())
        _check_size(([given] if stands_alone else []) + [given | each.given() for each in sweep.include])
        top = self._resolved(sweep)
        rules = [self._resolved(rule) for rule in sweep.exclude]
        grids = [(top, rules)] if stands_alone else []
        grids += [(top | self._resolved(each), []) for each in sweep.include]
        _check_size([axes for axes, _ in grids])  # again, now that ranges have become releases
        most = MAX_TRIALS // (2 * sweep.repeat)
        needs = list(itertools.islice(itertools.chain(*itertools.starmap(self._needs, grids)), most + 1))
        if len(needs) > most:
            raise InputError(f"more than the limit of {MAX_TRIALS:,} trials; split the sweep, or set `limit`")
        for index in sorted(self._unused_rules):
            say(f"Note: exclude[{index}] matches nothing")
        if not needs:
            raise InputError("exclude: the rules leave nothing to run")
        return make_plans(needs, sweep.run_settings)

    def _resolved(self, axes: GridAxes) -> dict[str, list[Any]]:
        """The axes with each name in its lasting form, so that a rule and a grid can be compared."""
        given = axes.given()
        inherited = self._sweep.given() | given
        backends = [backend_for(inherited | {"backend": name}) for name in inherited.get("backend", [None])]
        if axes.builds and any(backend.starts_server for backend in backends):  # or else they are only labels
            given["build"] = expand_builds(axes.builds, self._beside)
        if axes.patches:
            given["patches"] = [tuple(portable_patch(name, self._beside) for name in names) for names in axes.patches]
        if "model" in given:
            given["model"] = [name and portable_model(name, self._beside) for name in given["model"]]
        if "hardware" in given:
            given["hardware"] = [name and portable_name("hardware", name, self._beside) for name in given["hardware"]]
        return given

    def _cases(self, sources: list[Any], model: str | None, prompt_tokens: int = 0) -> list[Case]:
        key = repr((sources, model, prompt_tokens))
        if key not in self._loaded and prompt_tokens:
            self._loaded[key] = [case.at_prompt_tokens(prompt_tokens) for case in self._cases(sources, model)]
        elif key not in self._loaded:
            if odd := [each for each in sources if not isinstance(each, str | Path | Case | dict)]:
                raise InputError(f"cases: expected a name, a path or a case, not {odd[0]!r}")
            limit, seed = self._sweep.limit, self._sweep.sample_seed
            self._loaded[key] = load_cases(sources, limit=limit, seed=seed, model=model, beside=self._beside)
        return self._loaded[key]

    def _needs(self, axes: dict[str, list[Any]], rules: list[dict[str, list[Any]]]) -> Iterator[tuple[Cell, Case]]:
        if "cases" not in axes:
            raise InputError("the key 'cases' is missing")
        if not _NAMES_A_SERVER & axes.keys():
            raise InputError("the key 'builds' is missing")
        names = [name for name in axes if name != "cases"]
        for values in itertools.product(*(axes[name] for name in names)):
            point = _for_its_backend(dict(zip(names, values, strict=True)), len(axes.get("backend", [])) > 1)
            cases = self._cases(axes["cases"], _model_at(point), point.get("prompt_tokens", 0))
            kept = cases
            for index, rule in enumerate(rules):
                if removed := self._matching(rule, point, cases):
                    self._unused_rules.discard(index)
                    kept = [case for case in kept if case.id not in removed]
            yield from cells_for(kept, {axis: point.get(axis) for axis in AXES}, self._beside, source="cell")

    def _matching(self, rule: dict[str, list[Any]], point: Point, cases: list[Case]) -> set[str]:
        """The ids of the cases at this point that the rule removes."""
        for axis in rule.keys() - {"cases", "model"}:
            if not any(_is(point, axis, named) for named in rule[axis]):
                return set()
        model = point.get("model")
        if "cases" in rule:
            named = {case.id for case in self._cases(rule["cases"], _model_at(point), point.get("prompt_tokens", 0))}
            cases = [case for case in cases if case.id in named]
        return {case.id for case in cases if "model" not in rule or (model or case.model) in rule["model"]}


def _model_at(point: Point) -> str | None:
    """The one that a suite's cases are made for."""
    return with_its_recipe(point.get("model") or "", None if point.get("url") else point.get("build")) or None


def _is(point: Point, axis: str, named: Any) -> bool:
    """Whether a point's value on an axis is one that a rule names."""
    value = point.get(axis)
    if axis == "patches":
        return set(value or ()) == set(named)
    if axis == "spec":
        return (value or 0) == named.tokens and named.method in (None, point.get("spec_method"))
    if named and isinstance(named, dict):  # the rule may name only some of the options
        return merge_options(value or {}, named) == value
    return (value or None) == (named or None)


def _check_size(grids: list[dict[str, list[Any]]]) -> None:
    points = sum(math.prod(len(values) for axis, values in axes.items() if axis != "cases") for axes in grids)
    if points > MAX_POINTS:
        raise InputError(f"the axes multiply to {points:,} points, past the limit of {MAX_POINTS:,}; split the sweep")
