import pytest
from checkpoints import TEMPLATE

from evalkit.core import InputError, UnsupportedError
from evalkit.formats import Turn
from evalkit.models.templates.deriving import Deriver
from evalkit.models.templates.markup import ReasoningBlock
from evalkit.models.templates.prompt import Prompt
from evalkit.models.templates.sandbox import jinja_renderer

CALL = {"name": "find", "arguments": {"days": None, "on": True}}
ANSWER = Turn(reasoning="Hm.", content="Yes.")


def chat(assistant, opening=""):
    return (
        "{% for m in messages %}<|role|>{{ m.role }}:{% if m.role == 'assistant' %}"
        + assistant
        + "{% else %}{{ m.content }}{% endif %}<|done|>{% endfor %}"
        + "{% if add_generation_prompt %}<|role|>assistant:"
        + opening
        + "{% endif %}"
    )


def spell(template, turn, block=None, prompt=None):
    return Deriver(jinja_renderer(template, {}), ("<|done|>", "<|wait|>"), block=block).spell(turn, prompt or Prompt())


def test_a_turn_is_what_the_template_adds_to_the_prompt():
    assert spell(TEMPLATE, Turn(reasoning="Hm.", calls=[CALL])) == (
        "Hm.</think><tool_call>\n<function=find>\n<parameter=days>\nNone\n</parameter>\n"
        "<parameter=on>\nTrue\n</parameter>\n</function>\n</tool_call>",
        "",
    )


def test_a_prompt_that_closes_the_reasoning_leaves_it_out():
    assert spell(TEMPLATE, ANSWER, prompt=Prompt(settings={"enable_thinking": False})) == ("Yes.", "")


def test_reasoning_that_history_drops_is_put_back_and_called_a_guess():
    opened = spell(chat("{{ m.content }}", "<think>\n"), ANSWER)
    unopened = spell(chat("{{ m.content }}"), ANSWER, ReasoningBlock("<think>", "</think>"))
    assert (opened.text, unopened.text) == ("Hm.</think>Yes.", "<think>\nHm.\n</think>Yes.")
    assert opened.guess and unopened.guess
    assert spell(chat("{{ m.content }}"), ANSWER) == ("Yes.", "")


def test_other_keys_for_reasoning_and_arguments_as_text_are_tried():
    template = chat(
        "({{ m.thinking }}){% for c in m.tool_calls %}{{ c.function.name + c.function.arguments }}{% endfor %}"
    )
    assert spell(template, Turn(reasoning="Hm.", calls=[CALL])).text == '(Hm.)find{"days": null, "on": true}'


def test_a_stop_token_other_than_the_end_of_sequence_is_written():
    assert spell(chat("{{ m.content }}<|wait|>more"), ANSWER).text == "Yes.<|wait|>"


@pytest.mark.parametrize(
    ("assistant", "opening", "cause"),
    [
        ("{{ m.content }}", "", "leaves out a call"),
        ("{{ m.tool_calls | tojson }}", "", "leaves out the text beside a call"),
        ("{{ raise_exception('one at a time') }}", "", "one at a time"),
        ("{{ m.content }}", "Sure:", "the prompt ends with 'Sure:'"),
        ("{{ m.thinking or m.content }}{{ m.tool_calls | tojson }}", "", "as reasoning"),
        ("{{ m.__class__.__mro__ }}", "", "unsafe"),
    ],
)
def test_a_turn_that_cannot_be_derived_is_unsupported(assistant, opening, cause):
    with pytest.raises(UnsupportedError, match=cause):
        spell(chat(assistant, opening), Turn(content="Yes.", calls=[CALL]))


def test_a_template_that_is_not_jinja_is_bad_input():
    with pytest.raises(InputError, match="not valid Jinja: line 2"):
        jinja_renderer("\n{% if %}", {})


@pytest.mark.parametrize(
    "request_",
    [
        {"input": [{"type": "function_call_output", "output": "1"}]},
        {"messages": [{"role": "user", "content": [{"type": "tool_result"}]}]},
    ],
)
def test_another_endpoints_conversation_can_end_in_a_result(request_):
    assert [message["role"] for message in Prompt.of(request_, is_chat=False).messages] == ["user", "assistant", "tool"]
