"""Secrets and prompts are planted in a real run, and every file that comes of it is searched."""

import gzip
import json
import re

import nbformat
import pytest
from report_support import run_into, run_repro
from support import WEATHER, chat_case

import evalkit

pytestmark = pytest.mark.e2e

KEY = "Zq7-planted-key-93kd"
PLANTED = f"{KEY} hf_{'Zq7' * 9} https://bob:Zq7pass@example.com/x http://Zq7.corp/ /home/Zq7/x".replace("Zq7.", "zq7.")


def everything_in(folder):
    """Each file's text, and the same with all that could lie between two tokens taken out."""
    for path in folder.rglob("*"):
        if path.is_file() and path.suffix != ".png":
            data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
            text = re.sub(r"base64,[\w+/=]+|'sha256-[\w+/=]+", "", data.decode())
            yield path, text + re.sub(r'", ?"|",[01]\],\["|"\],\["\w+","', "", text)


def write_notebook(path, text):
    output = nbformat.v4.new_output("stream", text=text)
    path.parent.mkdir(exist_ok=True)
    nbformat.write(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(text, outputs=[output])]), path)


def test_no_planted_secret_is_written_and_the_case_still_reproduces(glm_server, tmp_path, monkeypatch, no_collect_env):
    monkeypatch.setenv("EVALKIT_API_KEY", KEY)
    request = {"messages": [{"role": "user", "content": PLANTED}]}
    expect = {"content": f"{PLANTED} 192.168.1.1", "reasoning": "Other."}
    case = chat_case(f"Hm.</think>{PLANTED} 192.168.1.1", request, title=PLANTED, tags={"from": KEY}, expect=expect)
    folder = run_into(glm_server, tmp_path / "results", case)
    assert not [path for path, text in everything_in(folder) if "zq7" in text.lower()]
    write_notebook(folder / "notebooks" / "own.ipynb", PLANTED)
    out = tmp_path / "out"
    evalkit.write_report(folder, out)
    issue = evalkit.write_issue(folder, "case", out / "issue", shrink=False)
    assert not [path for path, text in everything_in(out) if "zq7" in text.lower()]
    assert "own.ipynb" in (out / "report.html").read_text() and "192.168.1.1" in issue.read_text()
    again = glm_server.run(evalkit.load_cases(issue.with_name("case.yaml")))
    assert set(again.trials["failed_checks"]) == {"expect.reasoning"}


def test_withheld_prompts_are_nowhere_not_even_where_quoted(glm_server, tmp_path, no_collect_env):
    prompt = 'The "merger with Xylophant" closes on Friday,\nand Xylophant does not know it yet.'
    tool = WEATHER | {"function": WEATHER["function"] | {"description": "Asks Xylophant."}}
    asked = {"messages": [{"role": "user", "content": prompt}], "tools": [tool]}
    echoed = {"prompt": prompt * 3, "echo": True, "max_tokens": 20}
    cases = [
        chat_case("</think>No.", asked, expect={"content": "Yes."}),
        chat_case("No.", id="echoed", endpoint="completions", expect={"content": "Yes."}) | {"request": echoed},
        chat_case("No.", {"messages": [{"content": prompt}]}, id="refused"),
    ]
    folder, out = run_into(glm_server, tmp_path / "results", cases), tmp_path / "out"
    assert "Xylophant" in json.dumps(evalkit.load(folder).detail("echoed")["failures"])
    write_notebook(folder / "notebooks" / "own.ipynb", prompt)
    evalkit.write_report(folder, out, withhold_prompts=True)
    for name in ("case", "echoed", "refused"):
        evalkit.write_issue(folder, name, out / name, shrink=False, withhold_prompts=True)
    assert not [path for path, text in everything_in(out) if "Xylo" in text]
    script = out / "case" / "repro.py"
    assert run_repro(script, glm_server.base_url).returncode == 1
    script.write_text(script.read_text().replace("</think>No.", "</think>Yes."))
    assert run_repro(script, glm_server.base_url).returncode == 125  # the fault may have needed the prompt
