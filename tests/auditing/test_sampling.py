import json

import pytest
from traffic_support import call_reply, logged, saved_log

from evalkit.jobs.audit.sampling import SMALL_LOG, Sampler
from evalkit.jobs.audit.shapes import Shaper
from evalkit.models.profile import load_model
from evalkit.sources.traffic.reading import Log

COUNT, RARE = 400, 333


def shapes(folder, rare):
    cities = [rare if number == RARE else "Oslo" for number in range(COUNT)]
    lines = (logged(n, response=call_reply(arguments=json.dumps({"city": city}))) for n, city in enumerate(cities))
    return list(map(Shaper(load_model("glm")).shape, Log(saved_log(folder, *lines), "glm")))


def taken(sampler, log):
    return [number for number, shape in enumerate(log) if sampler.takes(number, shape)]


@pytest.mark.parametrize(
    "rare", ["a</think>b", "a</arg_value>b", " Oslo", "None", "007", "a\\b", "Tromsø", 7, None, ""]
)
def test_a_rare_reply_is_replayed(tmp_path, rare):
    assert taken(Sampler(every_one=False), shapes(tmp_path, rare)) == [*range(SMALL_LOG), RARE]


def test_other_words_are_not_replayed_unless_all_are(tmp_path):
    log = shapes(tmp_path, "Bonn")
    assert (len(taken(Sampler(False), log)), len(taken(Sampler(True), log))) == (SMALL_LOG, COUNT)


def test_a_group_whose_sample_disagrees_is_split(tmp_path):
    log, sampler = shapes(tmp_path, " Oslo"), Sampler(False)
    outcomes = {number: number == RARE for number in taken(sampler, log)}
    assert sampler.refine(outcomes)
    sampler.start_again()
    taken(sampler, log)
    assert sorted(len(group.members) for group in sampler.groups.values()) == [1, COUNT - 1]
    assert not sampler.refine(outcomes)
