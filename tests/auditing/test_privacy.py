"""A canary stands in every position of a request and of its reply. Nothing that is made to be shared holds one."""

import json
import re
import stat

import pytest
from support import cli
from traffic_support import call_reply, logged, saved_log

import evalkit
from evalkit.core.paths import cache_root

pytestmark = pytest.mark.e2e
CANARY = re.compile(r"canary|918273|55\.625|kesson", re.IGNORECASE)
SCHEMA = {
    "type": "object",
    "title": "CanaryTitle",
    "x-canaryextension": {"canarykey": 918273},
    "properties": {
        "canaryproperty": {"type": "string", "description": "Canarydescription", "default": "canarydefault"},
        "pin": {"type": "integer", "maximum": 9182739, "examples": [918273]},
        "detail": {"enum": ["canaryenum", 55.625]},
        "free": {"type": "object", "$ref": "#/$defs/Canarydefinition"},
        "code": {"type": "string", "pattern": "^canarypattern[0-9]+$"},
    },
    "$defs": {"Canarydefinition": {"type": "object"}},
}
ARGUMENTS = {
    "canaryproperty": "    Canaryvalue",  # 0.19.0 strips these spaces
    "pin": 918273,
    "detail": "canaryenum",
    "free": {"canarykey": [55.625, {"type": "canarytype", "role": "canaryrole"}]},
}
CALL = {"id": "canarycall", "type": "function", "function": {"name": "canarytool", "arguments": json.dumps(ARGUMENTS)}}
REQUEST = {
    "messages": [
        {"role": "system", "content": "Canarysystem"},
        {"role": "user", "name": "canaryname", "content": [{"type": "text", "text": "I am Åkesson, 918273."}]},
        {"role": "assistant", "content": "Canarysaid", "reasoning": "Canarythought", "tool_calls": [CALL]},
        {"role": "tool", "tool_call_id": "canarycall", "content": '{"canaryresult": 55.625}'},
    ],
    "tools": [{"type": "function", "function": {"name": "canarytool", "description": "Canary", "parameters": SCHEMA}}],
    "stop": ["canarystop"],
    "seed": 918273,
    "chat_template_kwargs": {"canarykwarg": "canarysetting"},
    "vllm_xargs": {"canaryarg": 918273},
    "user": "canaryuser",
    "metadata": {"canarymeta": "canarydata"},
    "cookie": "canarycookie",
}


def canaries_in(*paths):
    files = [file for path in paths for file in [path, *path.rglob("*")] if file.is_file()]
    assert files
    return {(f.name, found) for f in files for found in CANARY.findall(f.name + f.read_text(errors="replace"))}


@pytest.fixture(scope="module")
def audited(tmp_path_factory):
    folder = tmp_path_factory.mktemp("private")
    reply = call_reply("canarytool", arguments=json.dumps(ARGUMENTS), reasoning="Canaryreasoning.")
    (log := saved_log(folder, logged("visit-1", REQUEST, reply))).chmod(0o600)
    builds = ["--from", "0.31.0", "--to", "0.19.0,0.32.0", "--no-known-bugs"]
    command = ["audit", log, "--model", "glm", *builds, "--out", folder / "out"]
    return folder / "out", command, cli(*command)


def test_builds_are_ranked(audited):
    findings = json.loads((audited[0] / "audit.json").read_text())
    ranks = [(each["build"], each["worse"]) for each in findings["candidates"]]
    assert ranks == [("0.32.0", []), ("0.19.0", ["visit-1"])]
    assert {cause["builds"][0] for cause in findings["causes"] if cause["section"] == "worse"} == {"0.19.0"}


def test_the_answer_and_the_report_have_made_up_words(audited, tmp_path):
    out, _, done = audited
    evalkit.write_report(out, out=tmp_path)
    assert not canaries_in(out / "audit.json", out / "audit.html", tmp_path)
    assert done.returncode == 1 and not CANARY.search(done.stdout + done.stderr)


def test_results_are_as_private_as_the_log_and_the_cache_holds_nothing_of_it(audited):
    out = audited[0]
    assert not [path for path in [out, *out.rglob("*")] if stat.S_IMODE(path.stat().st_mode) & 0o077]
    own = [path for kind in ("cases", "logs") for path in (cache_root() / kind).rglob("*") if path.is_file()]
    assert not [path for path in own if b"canarytool" in path.read_bytes()]


def test_a_draft_holds_none_and_still_fails(audited, tmp_path):
    whole = evalkit.write_issue(audited[0], "visit-1", build="0.19.0", shrink=False, out=tmp_path).parent
    assert not canaries_in(whole)
    assert evalkit.run(whole / "case.yaml", "0.19.0").verdict == "fail"


def test_the_real_text_is_shown_on_request(audited):
    out, command, _ = audited
    cli(*command, "--show-text")
    assert "Canaryvalue" in (out / "audit.html").read_text()
