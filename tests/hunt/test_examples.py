import itertools
import json
import os
import subprocess
import sys

import jsonschema
import pytest

from evalkit.formats.catalog import catalog_files
from evalkit.hunt.abilities import Abilities
from evalkit.hunt.examples import case_of
from evalkit.hunt.generation import generate
from evalkit.hunt.twists import Repertoire, Twist
from evalkit.models.profile import load_model
from evalkit.paths import digest

CALL = Twist("call")


def repertoire(model):
    return Repertoire(Abilities.of(load_model(model)))


def case(model, *twists):
    return case_of(twists, repertoire(model), model)


@pytest.fixture(scope="module")
def examples():
    return list(itertools.islice(generate(repertoire("hermes"), seed=0), 100))


def test_the_right_arguments_fit_the_tools_schema(examples):
    checked = 0
    for each in (case("hermes", *example) for example in examples):
        schemas = {tool["function"]["name"]: tool["function"]["parameters"] for tool in each.request.get("tools", [])}
        for call in each.expect.tool_calls or []:
            jsonschema.validate(call.arguments, schemas[call.name])
            checked += 1
    assert checked > 30


def test_no_example_comes_twice(examples):
    assert len({digest(case("hermes", *example).as_document()) for example in examples}) == len(examples)


def test_a_seed_gives_the_same_examples_in_another_process_and_leaves_no_files(examples, tmp_path):
    program = """
import itertools
from evalkit.models.profile import load_model
from evalkit.hunt import abilities, generation, twists
hermes = twists.Repertoire(abilities.Abilities.of(load_model("hermes")))
for seed in (0, 1):
    print(ascii(list(itertools.islice(generation.generate(hermes, seed), 20))))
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
    # From 100 on, Hypothesis mixes in literals of whatever modules are loaded.
    assert all(len(kind.values) < 100 for kind in kinds.kinds.values())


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
    assert "call" not in Repertoire(Abilities.of(only_prose)).kinds
