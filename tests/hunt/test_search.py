"""The search alone, with a rule in place of a server. `test_command.py` hunts in a real one."""

from evalkit.core import Finding
from evalkit.jobs.hunt.oracle import Oracle
from evalkit.jobs.hunt.outcomes import Outcome
from evalkit.jobs.hunt.search import Search
from evalkit.models.profile import load_model
from evalkit.sources.turns.abilities import Abilities
from evalkit.sources.turns.twists import Repertoire, Twist, kinds_of

CALL, REF, QUOTE = Twist("call"), Twist("ref", "$defs"), Twist("value-quote", ('"', "middle"))
NOISE = (Twist("history", "answer"), Twist("reasoning-unicode", ("é", "end")), Twist("further-argument"))
WRONG = Finding("lost", "calls", check="expect.tool_calls")
FAIL, PASS = Outcome(findings=(WRONG,)), Outcome()


def oracle_with(send, baseline=None):
    return Oracle(Repertoire(Abilities(load_model("hermes"))), "hermes", send, baseline)


def search_with(fails, sent=None):
    def send(case):
        (sent if sent is not None else []).append(case)
        return FAIL if fails(case) else PASS

    return Search(oracle_with(send))


def has_typed_ref(case):
    return "$ref" in str(case.request) and not isinstance(case.expect.tool_calls[0].arguments["city"], str)


def test_failures_shrink_to_the_twists_that_they_need_and_share_a_cause():
    search = search_with(has_typed_ref)
    for number, value in enumerate([Twist("boolean", False), Twist("fraction", -0.25)]):
        list(search.explain((CALL, *NOISE, value, Twist("ref", "definitions")), number))
    [cause] = search.causes
    assert cause.example == (CALL, Twist("integer", 7), REF)
    assert cause.examples == 2


def test_a_known_cause_is_not_shrunk_again_and_is_then_stepped_around():
    sent = []
    search = search_with(has_typed_ref, sent)
    list(search.explain((CALL, Twist("null"), REF), 1))
    sent.clear()
    assert search.stepping_around((CALL, Twist("null"), REF)) == (CALL, Twist("null"), REF)
    assert not list(search.explain((CALL, *NOISE, Twist("null"), REF), 2))
    assert len(sent) == 2
    assert search.stepping_around((CALL, Twist("null"), REF, QUOTE)) == (CALL, Twist("null"), QUOTE)


def test_a_known_cause_does_not_hide_another_in_the_same_example():
    search = search_with(lambda case: "$ref" in str(case.request) or '\\"' in case.script[0])
    list(search.explain((CALL, REF), 1))
    [hidden] = search.explain((CALL, REF, QUOTE), 2)
    assert kinds_of(hidden.example) == {"call", "value-quote"}


def test_wrong_usage_in_every_reply_hides_no_fault_and_costs_no_control():
    usage, leak = Finding("missing", check="usage"), Finding("leaked", check="markers", stream=True)

    def send(case):
        return Outcome(findings=(usage,) * ("usage" not in case.waive) + (leak,) * ("tools" not in case.request))

    search = Search(oracle := oracle_with(send))
    assert [cause.symptom.fault for cause in search.explain((), 1)] == [usage.fault, leak.fault]
    assert oracle.outcome((CALL,)).verdict == "pass"


def test_a_twist_that_only_moves_the_cut_is_no_part_of_the_cause():
    search = search_with(lambda case: case.request["max_tokens"] == 20 + 3 * ("é" in case.script[0]))
    [cause] = search.explain((CALL, Twist("limit", 23), *NOISE), 1)
    assert cause.example == (Twist("limit", 20),)


def test_the_control_is_the_finding_less_one_twist_on_the_same_server():
    search = search_with(lambda case: case.spec and case.drafts.accuracy == 1)
    control = search.control_for((CALL, Twist("drafts", {})))
    assert (control.spec, control.drafts.accuracy, len(control.expect.tool_calls)) == (7, 0, 1)


def test_a_build_that_fails_everything_has_one_cause_and_no_control():
    search = search_with(lambda case: True)
    for example in [(), (CALL, REF)]:
        list(search.explain(example, 1))
    assert [cause.example for cause in search.causes] == [()]
    assert search.control_for(()) is None


def test_only_what_gets_worse_than_on_the_baseline_can_fail():
    both = Outcome(findings=(WRONG, streamed := WRONG._replace(stream=True)))
    old = {"answer": PASS, "call": FAIL, "responses": FAIL}
    new = {"answer": FAIL, "call": FAIL, "responses": both}

    def by(outcomes):
        return lambda case: outcomes["call" if "tools" in case.request else case.endpoint.replace("chat", "answer")]

    oracle = oracle_with(by(new), by(old))
    assert [oracle.outcome(each).verdict for each in [(), (CALL,)]] == ["fail", "inconclusive"]
    assert list(oracle.outcome((Twist("responses"),)).symptoms.values()) == [streamed]


def test_a_cut_turn_is_held_to_what_chat_or_the_baseline_replied():
    cut = (Twist("limit", 5), Twist("messages"))

    def replying(text):
        return lambda case: Outcome(reply={"content": f"{text} on {case.endpoint}"})

    assert oracle_with(replying("new")).case(cut).expect.content == "new on chat"
    assert oracle_with(replying("new"), replying("old")).case(cut).expect.content == "old on messages"
    assert not oracle_with(replying("new")).case(cut[:1]).expect.model_fields_set


def test_an_answer_that_only_one_grammar_backend_blocks_must_be_let_through():
    blocked = Outcome("blocked")
    example = (Twist("json-answer", "json_schema"), Twist("beside-guidance"))
    assert oracle_with(lambda case: PASS if case.options else blocked).case(example).schema_test.valid
    assert oracle_with(lambda case: blocked).case(example).schema_test is None


def test_a_wrong_reply_that_becomes_a_crash_is_a_finding():
    crash = Finding("wrong", "status", check="status")
    oracle = oracle_with(lambda case: Outcome(findings=(crash,)), lambda case: FAIL)
    assert list(oracle.outcome((CALL,)).symptoms.values()) == [crash]


def test_a_control_passes_on_the_baseline_too():
    def has_ref(case):
        return "$ref" in str(case.request)

    def old(case):
        return FAIL if "tools" in case.request and not has_ref(case) else PASS

    search = Search(oracle_with(lambda case: FAIL if has_ref(case) else PASS, old))
    assert old(search.control_for((CALL, REF))) is PASS


def test_a_request_that_may_be_refused_is_not_held_to_the_baselines_reply():
    oracle = oracle_with(lambda case: PASS, lambda case: Outcome(reply={"content": "It is sunny."}))
    assert not oracle.case((Twist("odd-field", {"json_object": False}),)).expect.model_fields_set


def test_a_cut_turn_is_not_held_to_the_reply_for_another_text():
    oracle = oracle_with(lambda case: Outcome(written="{"), lambda case: Outcome(reply={"content": "A"}, written="A"))
    assert not oracle.case((Twist("limit", 5),)).expect.model_fields_set
