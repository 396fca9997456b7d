import pytest
from checkpoints import write_checkpoint

import evalkit
from evalkit.core import InputError
from evalkit.sources.turns.named import EXAMPLES, THOUGHT


def by_turn(model, parts="chat"):
    return {case.tags["part"]: case for case in evalkit.load_cases(f"suite:round-trip/{parts}", model=model)}


def test_every_turn_meets_every_endpoint_that_parses_calls():
    cases = evalkit.load_cases("suite:round-trip", model="glm")
    assert {(case.tags["part"], case.endpoint) for case in cases} == {
        (turn, endpoint) for turn in [*EXAMPLES, "thinking-off"] for endpoint in ("chat", "responses", "messages")
    }


def test_reasoning_is_expected_only_where_the_model_writes_it():
    glm, llama = by_turn("glm"), by_turn("llama3")
    assert (glm["one-call"].expect.reasoning, glm["thinking-off"].expect.reasoning) == (THOUGHT, None)
    assert llama["one-call"].expect.reasoning is None and "thinking-off" not in llama
    assert glm["null"].expect.tool_calls[0].arguments == {"days": None}
    assert glm["null"].tags["spelling"] == "written"


def test_a_server_with_no_reasoning_parser_is_asked_not_to_think(tmp_path):
    cases = by_turn(f"vllm serve {write_checkpoint(tmp_path / 'm')} --tool-call-parser qwen3_coder")
    assert cases["answer"].request["chat_template_kwargs"] == {"enable_thinking": False}
    assert (cases["answer"].expect.reasoning, cases["answer"].tags["spelling"]) == (None, "derived")


def test_parts_choose_turns_and_endpoints():
    assert [case.id for case in by_turn("glm", "messages,null").values()] == ["round-trip-null-messages"]
    with pytest.raises(InputError, match="did you mean 'nested'"):
        by_turn("glm", "nest")
