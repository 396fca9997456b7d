import dataclasses
import json
import subprocess

import pytest

import evalkit
from evalkit.checks.accepted_calls import unaccepted
from evalkit.protocol.endpoints.reply import ToolCall
from evalkit.sources.suites import bfcl, fetching, jsonschemabench


def ids(source, **settings):
    return [case.id for case in evalkit.load_cases(source, **settings)]


def test_a_sample_depends_on_its_seed_and_grows_by_adding():
    small, large = (ids("suite:bfcl/simple,parallel", limit=limit, seed=1) for limit in (10, 30))
    assert (len(small), len(large)) == (10, 30)
    assert set(small) < set(large)
    assert small != ids("suite:bfcl/simple,parallel", limit=10, seed=2)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("suite:bfc", "did you mean 'bfcl'"),
        ("suite:bfcl/paralel", "did you mean 'parallel'"),
        ("suite:", "choose from"),
    ],
)
def test_a_misspelt_suite_is_named(source, message):
    with pytest.raises(evalkit.InputError, match=message):
        ids(source)


def test_every_scripted_bfcl_answer_is_an_accepted_one():
    cases = evalkit.load_cases("suite:bfcl")
    assert (len(cases), sum(bool(case.needs_weights) for case in cases)) == (3491, 22)
    for case in cases:
        if case.script and case.expect.accepted_calls:
            calls = [ToolCall(call.name, json.dumps(call.arguments)) for call in case.script[0].calls]
            assert unaccepted(case.expect.accepted_calls, calls) is None, case.id


def test_the_json_schema_suite_leaves_out_schemas_that_refer_elsewhere():
    cases = evalkit.load_cases("suite:json-schema")
    assert len(cases) == 1204
    assert not {"refRemote", "vocabulary"} & {case.tags["keyword"] for case in cases}


def test_an_archive_with_another_checksum_is_refused_and_not_kept(monkeypatch, tmp_path):
    monkeypatch.setenv("EVALKIT_CACHE", str(tmp_path))
    with pytest.raises(evalkit.EvalkitError, match=r"cannot fetch bfcl-eval.*Expected sha256"):
        fetching.from_pypi(dataclasses.replace(bfcl.ARCHIVE, sha256="0" * 64))
    assert not any(path.is_dir() for path in (tmp_path / "suites").iterdir())


def test_jsonschemabench_comes_from_its_pinned_commit_or_a_copy(monkeypatch, tmp_path):
    def git(*arguments):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
        return subprocess.check_output(["git", "-C", upstream, *identity, *arguments], text=True).strip()

    upstream = tmp_path / "upstream"
    (upstream / "data" / "Easy").mkdir(parents=True)
    git("init", "--quiet")
    for name in ("pinned", "later"):
        (upstream / "data" / "Easy" / f"{name}.json").write_text('{"type": "integer"}')
        git("add", ".")
        git("commit", "--quiet", "--message", name)
    monkeypatch.setenv("EVALKIT_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("EVALKIT_JSONSCHEMABENCH", raising=False)
    monkeypatch.setattr(jsonschemabench, "COMMIT", git("rev-parse", "HEAD~"))
    monkeypatch.setattr(jsonschemabench, "REPOSITORY", (tmp_path / "absent").as_uri())
    with pytest.raises(evalkit.EvalkitError, match="EVALKIT_JSONSCHEMABENCH can name a local copy"):
        ids("suite:jsonschemabench")
    monkeypatch.setattr(jsonschemabench, "REPOSITORY", upstream.as_uri())
    assert ids("suite:jsonschemabench") == ["jsonschemabench-Easy-pinned"]
    monkeypatch.setenv("EVALKIT_JSONSCHEMABENCH", str(upstream))
    assert ids("suite:jsonschemabench/Easy") == ["jsonschemabench-Easy-later", "jsonschemabench-Easy-pinned"]
    (tmp_path / "copy.jsonl").write_text('{"split": "Hard", "id": "one", "schema": {}}')
    monkeypatch.setenv("EVALKIT_JSONSCHEMABENCH", str(tmp_path / "copy.jsonl"))
    assert ids("suite:jsonschemabench") == ["jsonschemabench-Hard-one"]
