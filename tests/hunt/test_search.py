"""The search alone, with a rule in place of a server. `test_command.py` hunts in a real one."""

from evalkit.hunt.abilities import Abilities
from evalkit.hunt.search import Search
from evalkit.hunt.sending import Outcome, Symptom, Target
from evalkit.hunt.twists import Repertoire, Twist, kinds_of
from evalkit.models.profile import load_model

CALL, REF, QUOTE = Twist("call"), Twist("ref", "$defs"), Twist("value-quote", ('"', "middle"))
NOISE = (Twist("history", "answer"), Twist("reasoning-unicode", ("é", "end")), Twist("further-argument"))
FAIL, PASS = Outcome("fail", "wrong", (Symptom("expect.tool_calls", False),)), Outcome("pass")


class Rule:
    def __init__(self, fails):
        self.fails, self.sent = fails, 0

    def send(self, cases):
        self.sent += len(cases)
        return [FAIL if self.fails(case) else PASS for case in cases]


def search_with(rule):
    return Search(Repertoire(Abilities.of(load_model("hermes"))), "hermes", rule.send)


def has_typed_ref(case):
    return "$ref" in str(case.request) and not isinstance(case.expect.tool_calls[0].arguments["city"], str)


def test_failures_shrink_to_the_twists_that_they_need_and_share_a_cause():
    search = search_with(Rule(has_typed_ref))
    for number, value in enumerate([Twist("boolean", False), Twist("fraction", -0.25)]):
        list(search.explain((CALL, *NOISE, value, Twist("ref", "definitions")), number))
    [cause] = search.causes
    assert cause.example == (CALL, Twist("integer", 7), REF)
    assert cause.examples == 2


def test_a_known_cause_is_not_shrunk_again():
    rule = Rule(has_typed_ref)
    search = search_with(rule)
    list(search.explain((CALL, Twist("null"), REF), 1))
    rule.sent = 0
    assert not list(search.explain((CALL, *NOISE, Twist("null"), REF), 2))
    assert rule.sent == 2


def test_a_known_cause_does_not_hide_another_in_the_same_example():
    search = search_with(Rule(lambda case: "$ref" in str(case.request) or '\\"' in case.script[0]))
    list(search.explain((CALL, REF), 1))
    [hidden] = search.explain((CALL, REF, QUOTE), 2)
    assert kinds_of(hidden.example) == {"call", "value-quote"}


def test_a_twist_that_only_moves_the_cut_is_no_part_of_the_cause():
    search = search_with(Rule(lambda case: case.request["max_tokens"] == 20 + 3 * ("é" in case.script[0])))
    [cause] = search.explain((CALL, Twist("limit", 23), *NOISE), 1)
    assert cause.example == (Twist("limit", 20),)


def test_the_control_is_the_finding_less_one_twist_on_the_same_server():
    search = search_with(Rule(lambda case: case.spec and case.drafts.accuracy == 1))
    control = search.control_for((CALL, Twist("drafts", {})))
    assert (control.spec, control.drafts.accuracy, len(control.expect.tool_calls)) == (7, 0, 1)


def test_a_build_that_fails_everything_has_one_cause_and_no_control():
    search = search_with(Rule(lambda case: True))
    for example in [(), (CALL, REF)]:
        list(search.explain(example, 1))
    assert [cause.example for cause in search.causes] == [()]
    assert search.control_for(()) is None


def test_only_what_the_baseline_passes_can_fail():
    target = Target(Rule(lambda case: case != "fine"), Rule(lambda case: case == "old"))
    assert [each.verdict for each in target.send(["fine", "old", "new"])] == ["pass", "inconclusive", "fail"]
