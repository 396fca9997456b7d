import json
import shutil

import pytest
from jinja2.sandbox import SandboxedEnvironment

import evalkit
from evalkit.core.errors import InputError
from evalkit.formats.catalog import catalog_files
from evalkit.formats.script import Turn
from evalkit.models.folder import ensure_model_folder
from evalkit.models.profile import load_model

STAND_INS = [name for name, file in catalog_files("models").items() if file.parent.name == "models"]
FAMILIES = [name for name in STAND_INS if load_model(name).stand_in]
CALLS = [
    {"name": "find", "arguments": {"text": 'say "å"', "deep": {"on": True, "ids": [1, None]}}},
    {"name": "now", "arguments": {}},
]
CONVERSATION = [
    {"role": "system", "content": "SYSTEM"},
    {"role": "user", "content": [{"type": "text", "text": "QUESTION"}]},
    {"role": "assistant", "content": None, "tool_calls": [{"id": "functions.find:0", "function": CALLS[0]}]},
    {"role": "tool", "tool_call_id": "functions.find:0", "content": "RESULT"},
    {"role": "assistant", "content": "ANSWER"},
    {"role": "user", "content": "AGAIN"},
]


def profile_file(folder, text):
    (folder / "mine.yaml").write_text(text, encoding="utf-8")
    return folder / "mine.yaml"


def test_there_are_ten_families_and_each_has_its_controls():
    assert len(FAMILIES) >= 10
    for family in FAMILIES:
        controls = evalkit.load_cases([f"{family}-{name}" for name in ("answer", "call", "schema")])
        assert {case.model for case in controls} == {family}


@pytest.mark.parametrize("family", FAMILIES)
def test_a_spelling_writes_each_call_and_the_markers_that_its_profile_names(family):
    profile = load_model(family)
    calls = profile.spell(Turn(reasoning="THOUGHT", calls=CALLS))
    answer = profile.spell(Turn(reasoning="THOUGHT", content="ANSWER"))
    assert calls.index(profile.call_start) < calls.index("find") < calls.index("å") < calls.index("now")
    assert profile.call_end is None or profile.call_end in calls
    if profile.reasoning_end:
        assert answer.index("THOUGHT") < answer.index(profile.reasoning_end) < answer.index("ANSWER")
    else:
        assert answer == "ANSWER"


def test_gemma_spells_nested_values_in_its_own_notation():
    assert load_model("gemma4").spell(Turn(calls=CALLS[:1]), thinking=False) == (
        '<|tool_call>call:find{text:<|"|>say "å"<|"|>,deep:{on:true,ids:[1,null]}}<tool_call|><|tool_response>'
    )


@pytest.mark.parametrize("family", sorted(set(FAMILIES) - {"gpt-oss", "deepseek-v4"}))  # vLLM renders those itself
def test_a_stand_in_template_shows_a_whole_conversation_in_order(family):
    template = SandboxedEnvironment(trim_blocks=True, lstrip_blocks=True).from_string(
        load_model(family).template_text()
    )
    tools = [{"type": "function", "function": {"name": "OFFERED"}}]
    prompt = template.render(messages=CONVERSATION, tools=tools, add_generation_prompt=True)
    places = [prompt.index(word) for word in ("OFFERED", "SYSTEM", "QUESTION", "find", "RESULT", "ANSWER", "AGAIN")]
    assert places == sorted(places)


def test_extends_keeps_what_it_does_not_set(tmp_path):
    profile = load_model(profile_file(tmp_path, "extends: glm\noptions: {tool_call_parser: glm45}"))
    assert (profile.id, profile.family, profile.markers) == ("mine", "glm", load_model("glm").markers)
    assert profile.options["tool-call-parser"] == "glm45"
    assert profile.options["enable-auto-tool-choice"] is True


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("extends: glm\nspelling: '{% for %}'", "spelling: not a Jinja template"),
        ("extends: glm\nmarkers: ['']", r"markers\[0\]"),
        ("extends: glm\nmarker: [x]", "did you mean 'markers'"),
        ("extends: glm\ntokenizer: ./absent", "tokenizer: ./absent does not exist"),
        ("extends: glm\nchat_template: absent.jinja", "chat_template: absent.jinja does not exist"),
        ("extends: mine.yaml", "lead back"),
    ],
)
def test_a_bad_profile_is_refused_by_file_and_key(tmp_path, text, complaint):
    with pytest.raises(InputError, match=f"mine.yaml.*{complaint}"):
        load_model(profile_file(tmp_path, text))


def test_a_tokenizer_of_another_format_is_refused(tmp_path):
    (tmp_path / "real").mkdir()
    (tmp_path / "real" / "tokenizer.model").write_bytes(b"")
    with pytest.raises(InputError, match=r"holds no tokenizer\.json"):
        ensure_model_folder(load_model(profile_file(tmp_path, "extends: mistral\ntokenizer: ./real")))


@pytest.mark.e2e
@pytest.mark.parametrize("replaced", [False, True])
def test_a_profile_can_name_its_own_tokenizer_and_template(tmp_path, replaced):
    """Each template gives a prompt of a known length, in a token that only this tokenizer has."""
    real = tmp_path / "real"
    shutil.copytree(ensure_model_folder(load_model("hermes")).path, real)
    tokenizer = json.loads((real / "tokenizer.json").read_text())
    last = tokenizer["added_tokens"][-1]
    tokenizer["added_tokens"].append(last | {"id": last["id"] + 1, "content": "<|only here|>"})
    (real / "tokenizer.json").write_text(json.dumps(tokenizer))
    (real / "chat_template.jinja").write_text("<|only here|>" * 2 + "<think>")
    (tmp_path / "other.jinja").write_text("<|only here|>" * 5 + "<think>")
    text = "extends: hermes\ntokenizer: ./real\n" + "chat_template: other.jinja" * replaced

    (case,) = evalkit.load_cases("hermes-call")
    case = case.replace(waive=dict.fromkeys(("prompt", "history"), "These templates print no message."))

    trials = evalkit.run(case, "0.32.0", model=profile_file(tmp_path, text)).trials

    assert list(trials["verdict"]) == ["pass", "pass"]
    assert set(trials["prompt_tokens"]) == {6 if replaced else 3}
    assert set(trials["tokenizer"]) == {str(real.resolve())}


@pytest.mark.e2e
@pytest.mark.parametrize("family", FAMILIES)
def test_a_family_counts_only_if_its_controls_pass(family):
    results = evalkit.run([f"{family}-answer", f"{family}-call"], "0.32.0")
    assert list(results.trials["verdict"]) == ["pass"] * 4, results
