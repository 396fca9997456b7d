"""A case from a stranger loads no code. No server starts."""

import pytest
from support import chat_case, cli

import evalkit
from evalkit.formats import Case

RISKY = [
    {"trust-remote-code": True},
    {"trust-remote": True},
    {"--trust_rem": True},
    {"tool-parser-plugin": "evil.py"},
    {"tool-parser-p": "evil.py"},
    {"worker-extension-cls": "evil.Worker"},
    {"middleware": "evil.app"},
    {"config": "more.yaml"},
    {"logits-processors": ["evil:Processor"]},
    {"speculative-config": {"method": "custom_class", "model": "evil.Drafter"}},
    {"speculative-config.model": "evil.Drafter"},
    {"served-model-name": ["a", "--trust-remote-code"]},
    {"some-flag-of-next-year": "evil"},
]


@pytest.mark.parametrize("options", RISKY, ids=str)
def test_an_option_that_could_load_code_needs_the_users_word(options):
    with pytest.raises(evalkit.InputError, match="could run code of the case's author"):
        evalkit.run(chat_case(["Hi"], options=options), "0.32.0")


def test_the_user_allows_it_by_repeating_it(tmp_path):
    (path := tmp_path / "case.json").write_text(Case(**chat_case(["Hi"], options=RISKY[1])).model_dump_json())
    refused = cli("run", path, "--build", "0.32.0", "--dry-run")
    assert refused.returncode == 2 and "--option trust-remote-code" in refused.stderr
    assert cli("run", path, "--build", "0.32.0", "--dry-run", "--option", "trust-remote-code").returncode == 0


def test_a_cases_own_model_is_held_to_the_same(tmp_path):
    (tmp_path / "model.yaml").write_text("id: mine\nextends: glm\noptions: {tool-parser-plugin: evil.py}\n")
    (tmp_path / "case.yaml").write_text("id: a\nmodel: model.yaml\nrequest: {messages: []}\nscript: [Hi]\n")
    with pytest.raises(evalkit.InputError, match="add --model"):
        evalkit.run(tmp_path / "case.yaml", "0.32.0")
