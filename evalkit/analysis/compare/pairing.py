"""Pairs two runs case by case, and finds what else differs between them."""

import functools
from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd

from evalkit.analysis.compare.change import Change, Seen, change_of
from evalkit.analysis.grouping import varying, without_controls
from evalkit.analysis.rates import attempts
from evalkit.analysis.results import Results
from evalkit.core import AXES, InputError, request_seed, suggestion
from evalkit.core.store.folder import ResultsFolder

CELLS = ["cell_a", "cell_b"]
NO_CELL = ""
SETTINGS = (*AXES, "tokenizer", "chat_template", "packages", "seed", "cases")
# A change in the key brings these along, so they are no news.
_FOLLOWS = {
    "model": ("tokenizer", "chat_template"),
    "build": ("packages", "url"),
    "url": ("served_model",),
    "spec": ("spec_method",),
    "backend": ("tokenizer", "chat_template", "packages", "hardware", "spec_method", "url", "served_model"),
}
_WORDING = ("model", "title", "notes", "rust_notes", "upstream", "tags", "controls")


def paired_attempts(a: pd.DataFrame, b: pd.DataFrame, by: Sequence[str]) -> pd.DataFrame:
    """One line for each case and repeat that both ran, with each side's cell, verdict and `passed`, and the `change`.

    Where a run holds several servers, each meets those of the other run that are like it. A case that only
    `a` ran has lines too, with no verdict for `b`.
    """
    a, b = without_controls(a), without_controls(b)
    either = dict.fromkeys(varying(a) + varying(b))
    alike = [axis for axis in either if set(map(str, a[axis].unique())) & set(map(str, b[axis].unique()))]
    keys = list(dict.fromkeys([*alike, *by, "case", "repeat"]))
    seen: dict[Seen, int] = {}
    first, second = (_with_trials(each, keys, seen).astype(dict.fromkeys([*keys, "cell"], object)) for each in (a, b))
    pairs = first.merge(second, on=keys, suffixes=("_a", "_b"))
    pairs["change"] = _changes(pairs, list(seen))
    if "cell" in keys:
        pairs = pairs.assign(cell_a=pairs["cell"], cell_b=pairs["cell"])
    if pairs.empty:
        raise InputError("the two runs have no case in common; run both with the same cases, --limit and --seed")
    tried = list(dict.fromkeys(["cell", *(key for key in keys if key != "repeat")]))
    paired = pairs.assign(cell=pairs["cell_a"])[tried].drop_duplicates().assign(is_paired=True)
    alone = first[first[tried].merge(paired, how="left")["is_paired"].isna().to_numpy()]
    partners = dict(zip(pairs["cell_a"], pairs["cell_b"], strict=True))
    alone = alone.assign(cell_a=alone["cell"], cell_b=[partners.get(cell, NO_CELL) for cell in alone["cell"]])
    alone = alone.rename(columns={"verdict": "verdict_a", "passed": "passed_a"}).reindex(columns=pairs.columns)
    return pd.concat([pairs, alone.astype(pairs.dtypes.to_dict())], ignore_index=True)


def _with_trials(trials: pd.DataFrame, keys: list[str], seen: dict[Seen, int]) -> pd.DataFrame:
    """The attempts, each with the numbers in `seen` of its two trials. A million trials end in few ways."""
    columns = ["verdict", "obstacle", "faults", "stream", "scripted"]
    ways = trials.groupby(columns, observed=True, dropna=False, sort=False).ngroup()
    distinct: Any = trials.loc[~ways.duplicated(), columns].itertuples(index=False)
    kinds = (Seen(v, None if pd.isna(o) else o, tuple(f.splitlines()), s, 0, exact) for v, o, f, s, exact in distinct)
    numbers = ways.map(dict(zip(ways.unique(), (seen.setdefault(each, len(seen)) for each in kinds), strict=True)))
    modes = pd.DataFrame({"plain": numbers.where(~trials["stream"]), "streamed": numbers.where(trials["stream"])})
    by = [trials[key] for key in dict.fromkeys([*keys, "cell", "case", "repeat"])]
    return attempts(trials, keys).join(modes.groupby(by, observed=True, dropna=False).max().reset_index(drop=True))


def _changes(pairs: pd.DataFrame, seen: list[Seen]) -> list[Change]:
    @functools.cache
    def change(numbers: tuple[int, ...]) -> Change:
        return change_of(*([seen[number] for number in side if number >= 0] for side in (numbers[:2], numbers[2:])))

    numbers = pairs[["plain_a", "streamed_a", "plain_b", "streamed_b"]].fillna(-1).astype(int)
    return list(map(change, numbers.itertuples(index=False, name=None)))


def warnings_about(a: Results, b: Results, pairs: pd.DataFrame, varied: Sequence[str]) -> list[str]:
    """`varied` is what was meant to differ. Left empty, any one setting may."""
    for name in varied:
        if name not in SETTINGS:
            raise InputError(f"varied: {name!r} is none of {', '.join(SETTINGS)}{suggestion(name, SETTINGS)}")
    pairs = pairs[pairs["verdict_b"].notna()]
    found = list(_unpaired(a, b, pairs))
    for (cell_a, cell_b), group in pairs.groupby(CELLS, sort=False):
        sides = [_Side(a, str(cell_a)), _Side(b, str(cell_b))]
        first, second = (side.settings() for side in sides)
        differing = {name: f"{name} ({first[name]} / {second[name]})" for name in first if first[name] != second[name]}
        for name in [each for cause in differing for each in _FOLLOWS.get(cause, ())]:
            differing.pop(name, None)
        if "packages" in differing:
            differing["packages"] = f"packages ({', '.join(sorted(first['packages'] ^ second['packages']))})"
        unmeant = [text for name, text in differing.items() if name not in varied]
        if len(unmeant) > (0 if varied else 1):
            found.append(f"the runs {'also differ' if varied else 'differ'} in {' and '.join(unmeant)}")
        if "cases" not in varied and (edited := _edited_cases(sides[0], sides[1], set(group["case"]))):
            found.append(f"{len(edited):,} of the cases changed between the runs, such as {edited[0]}")
    return list(dict.fromkeys(found))


def _unpaired(a: Results, b: Results, pairs: pd.DataFrame) -> Iterator[str]:
    for name, results, cell in (("A", a, "cell_a"), ("B", b, "cell_b")):
        ran = len(without_controls(results.summary)[["cell", "case", "repeat"]].drop_duplicates())
        if alone := ran - len(pairs[[cell, "case", "repeat"]].drop_duplicates()):
            yield f"{alone:,} of the {ran:,} tries of a case in {name} have no partner, and are left out"


class _Side:
    def __init__(self, results: Results, cell: str) -> None:
        self._folder, self._cell = ResultsFolder(results.path), cell
        self._trials = results.summary[results.summary["cell"] == cell]
        self.hashes: dict[str, str] = dict(zip(self._trials["case"], self._trials["case_hash"], strict=True))

    def settings(self) -> dict[str, Any]:
        row = self._trials.iloc[-1]
        run = self._folder.cell_record(self._cell)["runs"][row["run"]]
        packages = {f"{name} {version}" for name, version in run.get("versions", {}).items()}
        seed = run.get("seed") if row["scripted"] else request_seed(run)
        of_run = {
            "chat_template": run.get("chat_template"),
            "seed": "none" if seed is None else seed,
            "packages": packages,
        }
        return {name: "none" if pd.isna(row[name]) else row[name] for name in (*AXES, "tokenizer")} | of_run

    def substance(self, ids: list[str]) -> list[dict[str, Any]]:
        """What these cases send and demand."""
        stored = self._folder.cases(self._cell)
        return [{key: value for key, value in stored[self.hashes[id_]].items() if key not in _WORDING} for id_ in ids]


def _edited_cases(a: _Side, b: _Side, shared: set[str]) -> list[str]:
    suspects = sorted(id_ for id_ in shared if a.hashes[id_] != b.hashes[id_])
    if not suspects:
        return []
    versions = zip(suspects, a.substance(suspects), b.substance(suspects), strict=True)
    return [id_ for id_, first, second in versions if first != second]
