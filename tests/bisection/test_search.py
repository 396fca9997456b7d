import random

import pytest
from local_index import commit, git

from evalkit import InputError
from evalkit.analysis.bisection.candidates import candidates_between
from evalkit.analysis.bisection.search import MOST_REPEATS, bracket, next_position, repeats_needed


def search(truth):
    truth = [each == truth[-1] if each in ("pass", "fail") else None for each in truth]
    seen = {0: truth[0], len(truth) - 1: truth[-1]}
    while (position := next_position(seen)) is not None:
        assert position not in seen
        seen[position] = truth[position]
    return seen


def test_the_search_is_as_exact_as_the_builds_that_run_allow():
    chance = random.Random(0)
    for _ in range(2000):
        count, broken_share = chance.randint(2, 60), chance.choice([0, 0, 0.2, 0.8])
        change, (before, after) = chance.randrange(1, count), chance.sample(["pass", "fail"], 2)
        truth = [before] * change + [after] * (count - change)
        for position in range(1, count - 1):
            if chance.random() < broken_share:
                truth[position] = chance.choice(["error", "unsupported", "inconclusive"])
        seen = search(truth)
        last_same = max(position for position, verdict in enumerate(truth) if verdict == before)
        assert bracket(seen) == (last_same, truth.index(after))
        assert broken_share or len(seen) <= 2 + (count - 2).bit_length()


def test_a_long_stretch_of_broken_builds_is_left_quickly():
    assert len(search(["pass"] * 300 + ["error"] * 400 + ["pass"] * 100 + ["fail"] * 200)) <= 16


def test_a_rarer_fault_gets_more_repeats():
    assert [repeats_needed(failed, 10) for failed in (10, 5, 1)] == [2, 8, 49]
    assert repeats_needed(1, 1000) == MOST_REPEATS


def labels(start, end):
    return [candidate.label for candidate in candidates_between(start, end)]


def test_releases_and_a_dependencys_versions_are_walked_either_way(host):
    assert labels("0.30.0", "latest") == ["0.30.0", "0.31.0", "0.31.1", "0.32.0"]
    assert labels("0.32.0", "0.31.0") == ["0.32.0", "0.31.1", "0.31.0"]
    assert candidates_between("0.31.0 with helper", "0.32.0 with helper")[1].build == "0.31.1 with helper==1.0"
    middle = candidates_between("0.32.0 with xgrammar==0.2.6", "0.32.0 with xgrammar==0.2.8")[1]
    assert (middle.build, middle.label) == ("0.32.0 with xgrammar==0.2.7", "xgrammar==0.2.7")


def test_commits_lead_from_a_release_branch_over_main_to_the_working_tree(host, checkout):
    fork = git(checkout, "rev-parse", "HEAD")
    git(checkout, "checkout", "-qb", "release")
    picked = commit(checkout, "Pick", {"vllm/picked.py": ""})
    git(checkout, "checkout", "-q", "main")
    first = commit(checkout, "First", {"vllm/first.py": ""})
    commit(checkout, "Only words", {"docs/index.md": ""})
    head = commit(checkout, "Needs", {"requirements/common.txt": "xgrammar"})
    way = [*(each[:10] for each in (picked, fork, first, head)), "working tree"]
    assert labels(f"{checkout}@release", checkout) == way
    assert labels(checkout, f"{checkout}@v0.32.0")[::4] == ["working tree", fork[:10]]


def test_ends_with_no_way_between_them_are_refused(host, checkout):
    for start, end in [("0.31.0", checkout), ("0.31.0", "0.32.0 with helper"), ("0.32.0", "0.32.0 with helper")]:
        with pytest.raises(InputError, match="nothing leads from"):
            candidates_between(start, end)
    with pytest.raises(InputError, match="both ends"):
        candidates_between("0.32.0", "latest")
