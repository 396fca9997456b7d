import itertools
import json
import os
import subprocess
import sys
from collections import Counter

import jsonschema
import pytest

from evalkit.formats.catalog import catalog_files
from evalkit.jobs.hunt.generation import Generator
from evalkit.models.profile import load_model
from evalkit.sources.turns.abilities import Abilities
from evalkit.sources.turns.cases import case_of
from evalkit.sources.turns.twists import Repertoire, Twist, kinds_of

CALL = Twist("call")
DEMANDS = ("tool_choice", "allowed_tools", "single_call", "constraints", "max_tokens", "stops", "thinking")


def repertoire(model):
    return Repertoire(Abilities(load_model(model)))


def case(model, *twists):
    return case_of(twists, repertoire(model), model)


@pytest.fixture(scope="module")
def examples():
    return list(itertools.islice(Generator(repertoire("hermes"), "0"), 700))


def test_the_right_arguments_fit_the_tools_schema_on_every_endpoint(examples):
    checked = Counter()
    for each in filter(None, (case("hermes", *example) for example in examples)):
        tools = each.api.demands(each.request).tools
        for call in each.expect.tool_calls or []:
            jsonschema.validate(call.arguments, tools[call.name].input.value)
            checked[each.endpoint] += 1
    assert min(checked[name] for name in ("chat", "responses", "messages")) > 10


@pytest.mark.parametrize("endpoint", ["responses", "messages"])
def test_a_translated_request_demands_and_says_what_the_chat_request_does(examples, endpoint):
    compared = 0
    for example in (each for each in examples if not kinds_of(each) & {"responses", "messages", "completions"}):
        chat, other = case("hermes", *example), case("hermes", Twist(endpoint), *example)
        if chat and other:
            first, second = (each.api.demands(each.request) for each in (chat, other))
            for name in DEMANDS:
                assert getattr(first, name) == getattr(second, name), (name, example)
            assert list(first.tools) == list(second.tools)
            said = [[each.text for each in one.api.said(one.request) if each.text] for one in (chat, other)]
            assert said[0] == said[1]
            compared += 1
    assert compared > 50


def test_a_seed_gives_the_same_examples_in_another_process_and_leaves_no_files(examples, tmp_path):
    program = """
import itertools
from evalkit.models.profile import load_model
from evalkit.sources.turns import abilities, twists
from evalkit.jobs.hunt import generation
hermes = twists.Repertoire(abilities.Abilities(load_model("hermes")))
for seed in (0, 1):
    print(ascii(list(itertools.islice(generation.Generator(hermes, str(seed)), 20))))
"""
    environment = os.environ | {"PYTHONHASHSEED": "7", "CI": "true"}
    done = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, env=environment, cwd=tmp_path
    )
    same, other = done.stdout.splitlines()
    assert same == ascii(examples[:20]) != other
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "model", [name for name, file in catalog_files("models").items() if file.parent.name == "models"]
)
def test_every_value_of_every_twist_makes_a_case_or_is_left_out(model):
    kinds = repertoire(model)
    shape = (CALL,) if "call" in kinds.kinds else ()
    made = [
        case_of((*shape, Twist(name, value)), kinds, model)
        for name, kind in kinds.kinds.items()
        for value in (kind.values[0], kind.values[-1])
    ]
    assert sum(each is not None for each in made) > 0.8 * len(made)


@pytest.mark.parametrize(
    "twists",
    [
        (Twist("integer", 7), Twist("untyped")),
        (Twist("literal-string", "7"), Twist("union", "integer")),
        (Twist("literal-string", "null"), Twist("nullable", "anyOf")),
    ],
)
def test_a_type_that_only_the_spelling_could_tell_is_left_out_where_strings_are_bare(twists):
    assert case("glm", CALL, *twists) is None
    assert case("hermes", CALL, *twists) is not None


def test_a_schema_with_one_reading_settles_a_bare_value():
    made = case("glm", CALL, Twist("integer", 7), Twist("ref", "$defs"))
    assert "<arg_value>7</arg_value>" in made.script[0]
    assert made.expect.tool_calls[0].arguments == {"city": 7}


def test_a_calls_own_marker_stands_in_a_value_only_where_strings_are_quoted():
    assert "</tool_call>" in repertoire("hermes").abilities.quotable_markers
    assert "</tool_call>" not in repertoire("glm").abilities.quotable_markers
    assert "</think>" in repertoire("glm").abilities.quotable_markers


def test_pieces_that_join_into_a_marker_are_left_out():
    assert case("glm", Twist("prose-near-marker", ("</think", "end")), Twist("prose-punctuation", (">", "end"))) is None


def test_json_is_no_answer_where_it_reads_as_a_call():
    answer = (Twist("json-answer", "json_object"), Twist("tools-offered", "auto"))
    assert case("llama3", *answer) is None
    assert json.loads(case("hermes", *answer).expect.content) == {"city": "Oslo"}


def test_a_family_gets_no_twists_for_what_it_lacks():
    assert not {"prose", "thinking-off", "reasoning-quote"} & repertoire("llama3").kinds.keys()
    only_prose = load_model("llama3").model_copy(update={"spelling": "{{ content }}"})
    assert "call" not in Repertoire(Abilities(only_prose)).kinds


def test_a_value_that_the_template_cannot_write_is_left_out():
    assert case("lfm2.5", CALL, Twist("value-backslash", ("\\n", "middle"))) is None  # it quotes, and escapes nothing
    assert case("seed-oss", CALL, Twist("no-parameters")) is None  # the template itself raises an error
    assert case("seed-oss", CALL) is not None


def test_prose_that_a_template_writes_as_reasoning_is_left_out():
    assert "prose" not in repertoire("gpt-oss-120b").kinds
    assert "prose" in repertoire("qwen3").kinds


def test_a_model_that_is_told_not_to_think_writes_no_reasoning():
    made = case("deepseek-v3.1", Twist("thinking-off"), Twist("history", "answer"))
    assert "Let me see" not in made.script[0] and made.expect.reasoning is None


def test_a_marker_inside_a_value_is_no_leak_when_the_turn_is_cut():
    made = case("hermes", CALL, Twist("value-marker", ("</think>", "middle")), Twist("limit", 30))
    assert "markers" in made.waive


def test_a_follow_up_carries_on_from_the_servers_own_reply():
    made = case("glm", CALL, Twist("responses"), Twist("stored-follow-up"))
    assert [step.continues for step in made.steps] == ["previous_response_id"]
