import pytest

import evalkit
from evalkit.core import EvalkitError
from evalkit.formats import Turn, catalog_files
from evalkit.models.profile import load_model
from evalkit.models.templates import published
from evalkit.servers.builds.resolve import ensure_build
from evalkit.servers.serving.parser_coverage import parser_coverage


@pytest.mark.parametrize(
    "name", [name for name, file in catalog_files("models").items() if file.parent.name != "models"]
)
def test_a_profile_loads_without_a_download(name, monkeypatch):
    monkeypatch.setattr("evalkit.models.profile.template_file", None)
    profile = load_model(name)
    assert profile.id == name and profile.title and profile.markers and profile.options["tool-call-parser"]
    assert profile.spelling or profile.is_rendered_by_vllm or published.is_published(profile.chat_template)


def test_an_archive_that_is_not_the_pinned_one_is_refused(monkeypatch, tmp_path):
    monkeypatch.setenv("EVALKIT_CACHE", str(tmp_path))
    monkeypatch.setattr("evalkit.core.download.fetch", lambda *_: b"another file")
    with pytest.raises(EvalkitError, match="not the file that was pinned"):
        published.template_file("trl:qwen3.jinja")


def test_a_published_template_differs_from_our_stand_in_as_known():
    turn = Turn(reasoning="Hm.", calls=[{"name": "f", "arguments": {"a": None}}])
    assert "\nNone\n" in load_model("qwen3.5").spell(turn) and "\nnull\n" in load_model("qwen3-coder").spell(turn)
    assert load_model("qwen3").spell(turn).startswith("<think>") and load_model("hermes").spell(turn).startswith("Hm.")


@pytest.mark.e2e
def test_the_parsers_that_no_profile_names_are_listed():
    tools, reasoning = parser_coverage(ensure_build("0.19.0"))
    assert "jamba" in tools.uncovered and "hermes" not in tools.uncovered
    assert "token ids" in reasoning.uncovered["hunyuan_a13b"]


@pytest.mark.e2e
@pytest.mark.slow
@pytest.mark.parametrize("model", ["deepseek-v3.2", "ministral-3-reasoning"])
def test_vllms_own_renderer_spells_the_turns_of_a_model_without_jinja(model):
    build = "0.32.0 with mistral-common==1.12.0"  # it allows later ones, whose grammars it cannot call
    trials = evalkit.run("suite:round-trip/chat,answer,two-calls", build, model=model).trials
    assert list(trials["verdict"]) == ["pass"] * 4
    assert set(trials["chat_template"]) == {"vLLM's own renderer"}
