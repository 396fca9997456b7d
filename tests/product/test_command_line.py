import json
import subprocess
import sys

import jsonschema
import pytest
from support import chat_case, cli, exported_rows

import evalkit
from evalkit.core.paths import NOTEBOOKS, PACKAGE
from evalkit.core.verdicts import EXIT_STATUS, overall
from evalkit.formats.catalog import catalog_files
from evalkit.formats.documents import read_document
from evalkit.jobs.schemas import schema_files

CONTRACT_COLUMNS = {
    *("case", "build", "patches", "model", "backend", "spec", "stream", "verdict", "failed_checks"),
    *("finish_reason", "content", "reasoning", "tool_calls", "completion_tokens"),
}


@pytest.mark.parametrize(
    ("verdicts", "status"),
    [
        (["pass", "fail", "error"], 2),
        (["pass", "fail", "unsupported"], 1),
        (["pass", "inconclusive", "unsupported"], 125),
        (["pass", "unsupported"], 0),
        (["inconclusive", "unsupported"], 125),
        ([], 125),
    ],
)
def test_exit_status_over_several_trials(verdicts, status):
    assert EXIT_STATUS[overall(verdicts)] == status


def test_help_imports_neither_pandas_nor_torch():
    command = [sys.executable, "-X", "importtime", "-m", "evalkit", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"pandas", "torch", "openai", "matplotlib"}


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["schema-with-tool", "--build", "0.32.0"], "did you mean 'schema-with-tools'"),
        (["schema-with-tools", "--build", "0.32.0", "--model", "gml"], "unknown model 'gml'"),
        (["schema-with-tools", "--build", "0.32.99"], "0.32.99"),
        (["schema-with-tools"], "a build is needed"),
    ],
)
def test_bad_input_gets_one_line_and_leaves_nothing(tmp_path, arguments, words):
    done = cli("run", *arguments, cwd=tmp_path)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1), done.stderr
    assert words in done.stderr
    assert list(tmp_path.iterdir()) == []


@pytest.mark.e2e
def test_a_new_workspace_runs_and_exports(tmp_path):
    assert cli("init", tmp_path).returncode == 0
    (tmp_path / "cases" / "wrong.json").write_text(json.dumps(chat_case("A.</think>B.", expect={"content": "C."})))
    assert cli("run", "cases", "--build", "0.32.0", "--out", "out", cwd=tmp_path).returncode == 1
    rows = exported_rows(tmp_path / "out")
    assert {(row["case"], row["verdict"]) for row in rows} == {("my-case", "pass"), ("case", "fail")}
    assert all(row.keys() >= CONTRACT_COLUMNS for row in rows)
    (call,) = rows[0]["tool_calls"]
    assert (call["name"], json.loads(call["arguments"])) == ("get_weather", {"city": "Oslo"})
    assert (rows[0]["patches"], rows[0]["spec"], rows[0]["backend"]) == ([], 0, "scripted")


def test_init_overwrites_nothing(tmp_path):
    (tmp_path / "sweep.yaml").write_text("mine")
    assert "kept 1" in cli("init", tmp_path).stdout
    assert (tmp_path / "sweep.yaml").read_text() == "mine"
    assert (tmp_path / "notebooks" / "cell.ipynb").exists()


def test_doctor_names_what_is_missing(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    done = cli("doctor")
    assert done.returncode == 1
    assert any(line.split()[:2] == ["missing", "git"] for line in done.stdout.splitlines())


def test_list_names_the_catalog():
    assert "schema-only-on-auto" in cli("list", "patches").stdout


def test_the_published_schemas_are_current():
    published = {file.name: file.read_text() for file in (PACKAGE.parent / "schemas").iterdir()}
    assert published == schema_files(), "run `make schemas`"


@pytest.mark.parametrize(
    ("kind", "name"),
    [("cases", "case"), ("sweeps", "sweep"), ("models", "model"), ("patches", "patch"), ("hardware", "hardware")],
)
def test_a_schema_takes_the_catalog_and_refuses_a_misspelt_key(kind, name):
    validator = jsonschema.Draft202012Validator(json.loads(schema_files()[f"{name}.json"]))
    documents = [read_document(path) for path in catalog_files(kind).values()]
    for document in documents:
        validator.validate(document)
    assert not validator.is_valid(documents[0] | {"titel": "x"})


@pytest.mark.parametrize("notebook", sorted(NOTEBOOKS.glob("*.ipynb")), ids=lambda path: path.stem)
def test_a_notebook_has_parameters_and_no_outputs(notebook):
    cells = json.loads(notebook.read_bytes())["cells"]
    assert sum("parameters" in cell["metadata"].get("tags", []) for cell in cells) == 1
    assert not any(cell.get("outputs") for cell in cells)


def test_every_public_name_is_documented():
    from evalkit import plots

    page = (PACKAGE.parent / "docs" / "api.md").read_text()
    for module in (evalkit, plots):
        assert [name for name in module.__all__ if not getattr(module, name) or f"`{name}" not in page] == []


@pytest.mark.parametrize(
    "arguments",
    [
        ["audit", "log.jsonl", "--model", "qwen3-coder", "--model", "hermes", "--from", "0.32.0", "--to", "0.32.0"],
        ["run", "schema-with-tools", "--build", "0.31.0", "--build=0.32.0"],
        ["run", "schema-with-tools", "--build", "0.32.0", "--option", "max_num_seqs=1", "--option", "max-num-seqs=2"],
        ["report", "results", "--out", "a", "--out", "b"],
        ["cache", "prune", "--dry-run", "--days", "1", "--days", "2"],
    ],
    ids=" ".join,
)
def test_an_option_that_takes_one_value_is_refused_twice(arguments):
    done = cli(*arguments)
    assert done.returncode == 2 and "takes one value" in done.stderr
