"""vLLM's recipes as a model source, from a source tree that the test writes."""

import pytest
from recipe_support import HERMES, write_recipe

from evalkit import InputError
from evalkit.jobs.board.entries import entries_of
from evalkit.models.profile import load_model
from evalkit.models.sources import recipes
from evalkit.models.sources.naming import profile_file, recipe_document
from evalkit.models.sources.recipes import find_recipe, recipes_in
from evalkit.running.sweeps.sweep import plan_sweep


@pytest.fixture
def no_hub(monkeypatch):
    monkeypatch.setattr(recipes, "_has_own_files", lambda model: False)


def profile_of(name, root):
    return load_model(profile_file(recipe_document(name, root)))


def test_a_recipe_gives_its_flags_variables_front_end_and_default_features(tmp_path, no_hub):
    drafts = ["--speculative-config.method", "mtp", "--speculative-config.num_speculative_tokens", 3]
    features = {
        "reasoning": {"args": ["--reasoning-parser", "qwen3"]},
        "spec_decoding": {
            "default_mode": "mtp",
            "modes": {"other": {"args": ["--spec-tokens", 9]}, "mtp": {"args": drafts}},
        },
        "text_only": {"args": ["--language-model-only"]},
    }
    model = {
        "default_frontend": "rust",
        "base_args": ["--trust-remote-code", "--block_size=64"],
        "base_env": {"VLLM_X": 1},
    }
    write_recipe(tmp_path, "Maker/Big", model, features, opt_in_features=["spec_decoding", "text_only", "reasoning"])
    profile = profile_of("recipe:maker/big", tmp_path)
    parsers = {"tool-call-parser": "hermes", "reasoning-parser": "qwen3", "enable-auto-tool-choice": True}
    assert profile.options == parsers | {"block-size": 64}
    assert (profile.frontend, profile.environment, profile.spec) == ("rust", {"VLLM_X": "1"}, 0)
    assert (profile.like, profile.dropped) == ("qwen3", ["--trust-remote-code"])
    assert find_recipe("Maker/Big", tmp_path).draft_tokens == 3


def test_the_models_own_files_are_used_where_they_can_be_fetched(tmp_path):
    write_recipe(tmp_path, "ibm-granite/granite-4.0-350m")
    [entry] = entries_of(recipes_in(tmp_path).values(), are_named=False)
    assert entry.stand_in == "" and load_model(entry.server).tokenizer == "ibm-granite/granite-4.0-350m"


def test_recipes_that_differ_in_hardware_share_a_server_but_not_a_line(tmp_path, no_hub):
    reasoning = {"reasoning": {"args": ["--reasoning-parser", "qwen3"]}}
    write_recipe(tmp_path, "A/One", features=reasoning)
    write_recipe(tmp_path, "A/Same", features=reasoning)
    write_recipe(tmp_path, "A/Wide", {"base_args": ["-tp", 8, "--max-model-len", 262144]}, reasoning)
    write_recipe(tmp_path, "B/Short", {"base_args": ["--max-model-len", 8192]}, reasoning)
    one, same, wide, short = entries_of(recipes_in(tmp_path).values(), are_named=False)
    assert one.line == same.line != wide.line
    assert one.server == same.server == wide.server != short.server


def test_a_recipe_that_cannot_be_served_is_listed_with_its_reason(tmp_path, no_hub):
    write_recipe(tmp_path, "A/Embedder", features={"tool_calling": {"args": []}})
    write_recipe(tmp_path, "B/Novel", features={"tool_calling": {"args": [*HERMES[:-1], "novel"]}})
    write_recipe(tmp_path, "C/Broken").write_text("model: {base_args: 7}")
    reasons = [entry.not_judged for entry in entries_of(recipes_in(tmp_path).values(), are_named=False)]
    assert reasons[0] == "it names no tool parser" and "no profile of its family" in reasons[1]
    assert "Broken.yaml" in reasons[2]


def test_a_wrong_name_gets_the_right_one(tmp_path):
    write_recipe(tmp_path, "Maker/Big")
    with pytest.raises(InputError, match=r"no recipe 'Maker/Bug'.*Maker/Big"):
        find_recipe("Maker/Bug", tmp_path)


def test_each_family_names_a_profile_of_the_catalog():
    for family in recipes._families().values():
        assert load_model(family["like"]).options["tool-call-parser"]


def test_a_sweep_writes_a_suite_from_its_builds_own_recipe(tmp_path, no_hub, monkeypatch):
    write_recipe(tmp_path, "Maker/Unreleased")
    monkeypatch.setattr("evalkit.servers.cells.recipes_root", lambda build: {"0.36.0": tmp_path}[build])
    [job] = plan_sweep({"builds": "0.36.0", "models": "recipe:Maker/Unreleased", "cases": "suite:features/required"})
    assert {case.model for case in job.plan.asked} == {job.cell.model}
