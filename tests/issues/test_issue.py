import ast
import json
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
from markdown_it import MarkdownIt
from report_support import multiplied, run_into, run_repro
from support import WEATHER, chat_case, cli

import evalkit
from evalkit.core.store.folder import ROWS_FILE
from evalkit.formats.catalog import catalog_files
from evalkit.jobs.issue.issue_text import MOST_BYTES

pytestmark = pytest.mark.e2e

GITHUB = MarkdownIt("commonmark").enable("table")


def blocks(issue, language):
    return [each.content for each in GITHUB.parse(issue.read_text()) if (each.type, each.info) == ("fence", language)]


def first_screen(text):
    """Without the environment's fold, up to the next."""
    return re.sub(r"(?s)<details>.*?</details>", "", text, count=1).partition("<details>")[0]


def test_a_founding_fault_is_shrunk_reported_and_shown_fixed(glm_server, tmp_path):
    """The user's own patch is the fix, so the issue's folder must hold all that the maintainer needs."""
    diff = catalog_files("patches")["completions-skip-gate"].with_suffix("") / "from-0.18.diff"
    fix = shutil.copy(diff, tmp_path / "my fix.diff")
    cases = [
        case.replace(controls=[])
        for case in evalkit.load_cases(["completions-grammar", "completions-grammar-open-think"])
    ]
    cases[0] = cases[0].replace(request=cases[0].request | {"temperature": 0.5, "echo": False})
    folder = run_into(glm_server, tmp_path / "results", cases)
    with evalkit.serve("0.32.0", "glm", patches=fix, out=folder) as fixed:
        fixed.run(cases)
        done = cli("issue", folder, "completions-grammar")
        assert (done.returncode, done.stdout) == (0, f"{folder}/issue/issue.md\n"), done.stderr
        issue = folder / "issue" / "issue.md"
        assert run_repro(issue.with_name("repro.py"), fixed.base_url).returncode == 0
    assert run_repro(issue.with_name("repro.py"), glm_server.base_url).returncode == 1
    text = issue.read_text()
    screen = first_screen(text)
    assert re.search(r"(?s)current environment.*vLLM Version : 0\.32\.0.*Describe the bug", text)
    assert text.startswith(
        "# [Bug]: The grammar is not enforced when the prompt is plain text (/v1/completions, glm45 parser)\n"
    )
    for part in (
        "### Your current environment",
        "### 🐛 Describe the bug",
        "`scripted` backend",
        "| expected | got, plain |",
    ):
        assert part in screen
    assert len(text.encode()) < 8000 and screen.count("\n") <= 36
    assert len(re.findall(r"\(https://github.com/vllm-project/vllm/blob/v0.32.0/vllm/\S+#L\d+\)", screen)) == 3
    assert "No grammar was on" in issue.with_name("trace.md").read_text()
    environment = issue.with_name("environment.txt").read_text()
    assert re.search(r"vLLM Version +: 0\.32\.0", environment) and "[pip3] torch" in environment
    assert blocks(issue, "bash")[0].startswith("evalkit serve --build 0.32.0 --model glm\n")
    assert blocks(issue, "python") == [issue.with_name("repro.py").read_text()]
    (small,) = evalkit.load_cases(issue.with_name("case.yaml"))
    assert set(small.request) == {"prompt", "max_tokens", "structured_outputs"}
    assert len(small.script) == 2
    section = issue.with_name("pull-request.md")
    assert "**1 got worse**" in section.read_text() and "- [ ] AI assistance was used" in section.read_text()
    after = shlex.split(blocks(section, "bash")[1].splitlines()[1])
    assert after[-2] == "--patch" and issue.with_name(after[-1]).is_file()
    assert issue.with_name(after[-1]).with_suffix(".diff").read_text() == diff.read_text()


def test_a_parsers_fault_gets_its_function_named_and_a_test_that_needs_no_server(tmp_path, no_collect_env):
    fault = Path(__file__).parents[2] / "benchmarks/planted/hermes/greedy-call-pattern.diff"
    calls = [{"name": "weather", "arguments": {"city": city}} for city in ("Oslo", "Lima")]
    case = chat_case([{"reasoning": "Hm.", "calls": calls}], {"tools": [WEATHER]}, expect={"tool_calls": calls})
    for patches in ([fault], []):
        evalkit.run(case | {"model": "hermes"}, "0.32.0", patches=patches, out=tmp_path)
    issue = evalkit.write_issue(tmp_path, "case", shrink=False, explain=True)
    screen = first_screen(issue.read_text())
    assert "in `Hermes2ProToolParser.extract_tool_calls`" in screen and "/blob/" not in screen
    source = issue.with_name("test_case.py").read_text()
    assert "evalkit" not in source and "from vllm.parser import ParserManager" in source


@pytest.mark.slow
def test_a_bisection_crosses_the_suspects_with_what_changed(tmp_path, no_collect_env):
    evalkit.bisect("schema-with-tools", "0.31.0", "0.32.0", out=tmp_path)
    text = evalkit.write_issue(tmp_path, "schema-with-tools").read_text()
    assert "_apply_structural_tag`, which differs from 0.31.0" in text


@pytest.mark.slow
def test_options_that_the_fault_does_not_need_go(tmp_path, no_collect_env):
    evalkit.run("completions-grammar", "0.32.0", spec=2, options={"max-num-seqs": 8}, out=tmp_path)
    issue = evalkit.write_issue(tmp_path, "completions-grammar")
    assert blocks(issue, "bash")[0].startswith("evalkit serve --build 0.32.0 --model glm\n")


@pytest.mark.slow
def test_a_dead_engine_brings_its_traceback(tmp_path, no_collect_env):
    evalkit.run("json-object-false", "0.19.0", out=tmp_path)
    issue = evalkit.write_issue(tmp_path, "json-object-false")
    assert issue.read_text().startswith("# [Bug]: One request kills the engine")
    assert issue.with_name("traceback.txt").read_text().startswith("Traceback (most recent call last):")


@pytest.mark.parametrize("name", ["issue.md", "pull-request.md", "report.md"])
def test_hostile_text_stays_text_in_markdown(small_results, tmp_path, no_collect_env, name):
    if name == "report.md":
        evalkit.write_report(small_results, tmp_path)
    else:
        evalkit.write_issue(small_results, "hostile", tmp_path, shrink=False)
    text = (tmp_path / name).read_text()
    assert "window.owned" in text and "\x1b" not in text and "\u202e" not in text
    tokens = GITHUB.parse(text)
    inline = [child for token in tokens for child in token.children or []]
    markup = "".join(token.content for token in [*tokens, *inline] if token.type.startswith("html"))
    assert set(re.findall(r"<(\w+|!)", markup)) <= {"details", "summary", "code"}
    assert markup.count("<details>") == markup.count("</details>")
    assert not any(re.search("@octocat|#123", token.content) for token in inline if token.type == "text")
    assert [token.tag for token in tokens if token.type == "heading_open"].count("h1") == 1
    if name != "report.md":  # a pipe that split the cell would cut its text short
        assert any(
            token.type == "code_inline" and "/C calc" in token.content and "| a | b |" in token.content
            for token in inline
        )


def test_hostile_text_stays_text_in_python_and_the_shell(small_results, glm_server, tmp_path, hostile, no_collect_env):
    issue = evalkit.write_issue(small_results, "hostile", tmp_path, shrink=False)
    source = ast.parse(issue.with_name("repro.py").read_text())
    assert sum(node.value == hostile for node in ast.walk(source) if isinstance(node, ast.Constant)) == 1
    done = run_repro(issue.with_name("repro.py"), glm_server.base_url)
    assert done.returncode == 1 and "\x1b" not in done.stdout
    assert evalkit.load_cases(issue.with_name("case.yaml"))[0].title == hostile
    command = (
        issue.with_name("request.sh")
        .read_text()
        .replace("-s http://127.0.0.1:8000", f"-s --noproxy '*' {glm_server.base_url}")
    )
    reply = subprocess.run(["bash", "-c", command], capture_output=True, cwd=tmp_path, check=True).stdout
    assert json.loads(reply)["choices"][0]["message"]["content"] == hostile
    assert not (tmp_path / "owned").exists()


def test_a_large_case_moves_to_attachments_and_the_next_draft_keeps_the_users_files(
    glm_server, tmp_path, no_collect_env
):
    prompt = " ".join(f"wörd{number}" for number in range(8000))
    large = chat_case("</think>No.", {"messages": [{"role": "user", "content": prompt}]}, expect={"content": "Yes."})
    run_into(glm_server, tmp_path, [large, chat_case("</think>No.", id="small", expect={"content": "Yes."})])
    issue = evalkit.write_issue(tmp_path, "case", shrink=False)
    assert len(issue.read_bytes()) <= MOST_BYTES and "Attached: `repro.py`" in issue.read_text()
    assert prompt in issue.with_name("request.sh").read_text()
    issue.with_name("notes.txt").write_text("mine")
    evalkit.write_issue(tmp_path, "small", shrink=False)
    assert prompt not in issue.with_name("request.sh").read_text() and issue.with_name("notes.txt").exists()
    (tmp_path / "case.yaml").write_text("mine")
    with pytest.raises(evalkit.InputError, match="would be lost"):
        evalkit.write_issue(tmp_path, "small", tmp_path, shrink=False)


@pytest.fixture
def three_builds(small_results, tmp_path):
    """The stored trials under three names, with those of the oldest set to pass."""
    folder = multiplied(small_results, tmp_path / "builds", ["0.9.0", "0.10.0", "0.11.0"], copies=1)
    rows = folder / "cells" / "0.9.0" / ROWS_FILE
    rows.write_text(rows.read_text().replace('"verdict": "fail"', '"verdict": "pass"'))
    for path in folder.glob(f"cells/*/{ROWS_FILE}"):
        path.write_text(re.sub(r'("case": "[\w-]+)-0"', r'\1"', path.read_text()))
    return folder


def test_the_first_bad_build_comes_from_the_rows_or_a_bisection(three_builds, no_collect_env):
    text = evalkit.write_issue(three_builds, "completions-grammar", shrink=False).read_text()
    assert "On vLLM 0.11.0," in text and "**First bad build: 0.10.0**, of those tried; 0.9.0 passes." in text
    steps = [{"build": "commit:abc", "label": "abc", "verdict": "fail"}]
    found = {"case": "completions-grammar", "first_different": "commit:abc", "summary": "It changed.", "steps": steps}
    (three_builds / "bisect.json").write_text(json.dumps(found))
    text = evalkit.write_issue(three_builds, "completions-grammar", build="0.10.0", shrink=False).read_text()
    assert "On vLLM 0.10.0," in text and "**First bad build: commit:abc**, by bisection." in text


def test_a_failure_by_address_is_shrunk_only_when_the_address_is_given(glm_server, tmp_path):
    case = chat_case("</think>No.", {"top_p": 1}, expect={"content": "Yes."})
    evalkit.run(case, url=glm_server.base_url, out=tmp_path)
    assert "top_p" in evalkit.write_issue(tmp_path, "case").read_text()
    text = evalkit.write_issue(tmp_path, "case", url=glm_server.base_url).read_text()
    assert "top_p" not in text and "`url` backend" in text
    assert "No `vllm collect-env` output" in (tmp_path / "issue/environment.txt").read_text()


@pytest.mark.parametrize(
    ("case", "settings", "said"),
    [
        ("hostil", {}, "did you mean 'hostile'"),
        ("called", {}, "no failure to report: pass on 0.32.0"),
        ("hostile", {"build": "0.1"}, "no such build"),
        ("hostile", {"url": "http://127.0.0.1:1"}, "--url goes with"),
    ],
)
def test_bad_input_is_refused_and_writes_nothing(small_results, tmp_path, case, settings, said):
    with pytest.raises(evalkit.InputError, match=said):
        evalkit.write_issue(small_results, case, tmp_path / "issue", **settings)
    assert not (tmp_path / "issue").exists()


def test_a_draft_names_its_trigger_and_likely_duplicates_and_a_fix_brings_its_test(tmp_path, no_collect_env):
    for patches in ([], ["hy3-resolve-types"]):
        evalkit.run("hy3-object-behind-ref", "0.36.0", patches=patches, out=tmp_path)
    issue = evalkit.write_issue(tmp_path, "hy3-object-behind-ref", shrink=False)
    text, pull = issue.read_text(), issue.with_name("pull-request.md").read_text()
    assert text.startswith("# [Bug]: An argument turns from an object into text when a tool's schema has \\$ref")
    assert "**Possible duplicates.** vllm-project/vllm#46924" in text
    assert "+++ b/tests/tool_parsers/test_hy_v3_tool_parser.py" in issue.with_name("fix.diff").read_text()
    assert "- [x] AI assistance was used" in pull and "### Modifications" in pull
