"""The demo and the measuring notebooks, under papermill on real servers."""

import json
import re

import pytest
from nbconvert.filters.strings import clean_html
from support import cli

import evalkit
from evalkit.core.paths import NOTEBOOKS
from evalkit.formats.documents import write_document
from evalkit.jobs.demo import REPORTS
from evalkit.running.sweeps.notebooks import execute_notebook, shipped_notebook

pytestmark = pytest.mark.e2e


def pictures(notebook):
    cells = json.loads(notebook.read_bytes())["cells"]
    return sum("image/png" in output.get("data", {}) for cell in cells for output in cell.get("outputs", []))


def execute(name, tmp_path, **parameters):
    execute_notebook(shipped_notebook(name), tmp_path / "done.ipynb", parameters | {"out": str(tmp_path / "out")})
    assert pictures(tmp_path / "done.ipynb") == 1
    return evalkit.load(tmp_path / "out").trials


def test_the_demo(tmp_path):
    done = cli("demo", cwd=tmp_path)
    assert done.returncode == 0, done.stdout + done.stderr
    out = tmp_path / "results" / "demo"
    assert [pictures(notebook) > 0 for notebook in (out / "notebooks").iterdir()] == [True] * 7
    assert len(list(out.glob("issues/*/repro.py"))) == 4
    assert all((out / name).stat().st_size > 10_000 for name in ("matrix.png", "tokens.png", "acceptance.png"))
    page, text = ((out / name).read_text() for name in ("report.html", "report.md"))
    assert page.count('class="bug"') == page.count('href="issues/') == 4
    assert all(f"{report.patch} fixes it on {report.build}." in page for report in REPORTS)
    assert page.count("<ins>+++ ") >= 4 and str(tmp_path) not in "".join(re.findall('class="command">[^<]*', page))
    assert all(f"(figures/{name}.png)" in text for name in ("validity", "tokens", "acceptance"))
    assert "| no grammar | 5 |" in text and "| grammar | 5 |" in text and "![Token blowups" in text
    loop = evalkit.load(out).where(case="schema-with-tools-loop", stream=False).trials
    assert set(zip(loop["build"], loop["patches"], loop["turns"], strict=True)) == {
        ("0.32.0", "none", 8),
        ("0.31.0", "none", 1),
        ("0.32.0", "schema-only-on-auto", 1),
    }


def test_acceptance(tmp_path):
    trials = execute("acceptance", tmp_path, draft_lengths=[2, 5], repeat=1)
    assert set(trials["verdict"]) == {"pass"}
    assert {len(counts) for counts in trials["accepted_by_position"]} == {2, 5}


@pytest.mark.slow
def test_context_on_real_weights(tmp_path):
    trials = execute("context", tmp_path, lengths=[64, 100], repeat=1)
    assert set(trials["backend"]) == {"cpu"}
    assert set(trials["prompt_tokens"]) == {64, 100}


@pytest.mark.slow
@pytest.mark.parametrize("path", sorted(NOTEBOOKS.glob("*.ipynb")), ids=lambda path: path.stem)
def test_each_runs_where_a_workspace_has_it_and_exports_cleanly(tmp_path, monkeypatch, path):
    cli("init", tmp_path)
    [own] = tmp_path.rglob(path.name)
    monkeypatch.chdir(own.parent)
    short = {"blowup": {"turn_tokens": 100, "token_budget": 300}, "context": {"lengths": [64, 96], "repeat": 2}}
    execute_notebook(own, tmp_path / "done.ipynb", short.get(path.stem, {}))
    outputs = [
        each for cell in json.loads((tmp_path / "done.ipynb").read_bytes())["cells"] for each in cell.get("outputs", [])
    ]
    assert not [each for each in outputs if each.get("name") == "stderr" or "application/json" in each.get("data", {})]
    for html in ("".join(each.get("data", {}).get("text/html", "")) for each in outputs):
        assert clean_html(html).count("&lt;") == html.count("&lt;")
    assert not list(tmp_path.glob("notebooks/**/results"))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "parameters"),
    [
        ("cell", {"cases": ["recall-city"]}),
        ("suite", {"model": "smollm2", "suite": "short.json"}),
        ("context", {"lengths": [64, 96], "repeat": 1, "backend": "url"}),
    ],
)
def test_those_that_take_a_url_on_real_weights(tmp_path, monkeypatch, name, parameters):
    # So small a model may repeat itself up to the suite's limit, which takes a CPU many minutes.
    case = evalkit.load_cases("suite:bfcl")[0]
    write_document(tmp_path / "short.json", case.replace(request=case.request | {"max_tokens": 40}).as_document())
    monkeypatch.chdir(tmp_path)
    with evalkit.serve("0.32.0", "smollm2", backend="cpu") as server:
        own = parameters | {"url": server.base_url, "out": str(tmp_path / "out")}
        execute_notebook(shipped_notebook(name), tmp_path / "done.ipynb", own)
    trials = evalkit.load(tmp_path / "out").trials
    assert set(trials["backend"]) == {"url"} and "error" not in set(trials["verdict"])
