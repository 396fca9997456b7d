"""Lets a real coding agent do a small task against `evalkit serve`. Usage: run_agent.py AGENT PROGRAM FOLDER

It is run in a network namespace of its own, which has only loopback. The traffic is left in FOLDER/traffic.jsonl.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

import evalkit

MODEL, TASK, ANSWER = "qwen3.5", "Tell me what note.txt says.", "It says that the ferry leaves at noon."
READ = "cat note.txt"
CALLS = {
    "codex": ("exec_command", {"cmd": READ}),
    "opencode": ("bash", {"command": READ, "description": "Read the note"}),
    "qwen-code": ("run_shell_command", {"command": READ, "is_background": False}),
    "claude-code": ("Bash", {"command": READ}),
}


def codex(url, home):
    provider = f'{{name="vllm", base_url="{url}/v1", wire_api="responses"}}'
    settings = ["model_provider=vllm", f"model_providers.vllm={provider}", "web_search=disabled"]
    settings += ["analytics.enabled=false", "feedback.enabled=false", "check_for_update_on_startup=false"]
    flags = [word for each in settings for word in ("-c", each)]
    return ["exec", "--skip-git-repo-check", "--sandbox", "danger-full-access", "-m", MODEL, *flags, TASK], {}


def opencode(url, home):
    provider = {"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": f"{url}/v1"}, "models": {MODEL: {}}}
    settings = {"provider": {"vllm": provider}, "autoupdate": False, "share": "disabled", "permission": "allow"}
    off = ("MODELS_FETCH", "AUTOUPDATE", "DEFAULT_PLUGINS", "LSP_DOWNLOAD")
    variables = {f"OPENCODE_DISABLE_{name}": "1" for name in off} | {"OPENCODE_CONFIG_CONTENT": json.dumps(settings)}
    return ["run", "--title", "Note", "-m", f"vllm/{MODEL}", TASK], variables


def qwen_code(url, home):
    settings = {"privacy": {"usageStatisticsEnabled": False}, "general": {"enableAutoUpdate": False}}
    (home / ".qwen").mkdir()
    (home / ".qwen" / "settings.json").write_text(json.dumps(settings | {"telemetry": {"enabled": False}}))
    variables = {"OPENAI_BASE_URL": f"{url}/v1", "OPENAI_API_KEY": "none", "OPENAI_MODEL": MODEL}
    return ["--yolo", "--auth-type", "openai", TASK], variables


def claude_code(url, home):
    variables = {
        "ANTHROPIC_BASE_URL": url,
        "ANTHROPIC_API_KEY": "none",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    }
    return ["-p", TASK, "--model", MODEL, "--allowedTools", "Bash(cat:*)"], variables


def main(agent, program, folder):
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    for own in (home := folder / "home", work := folder / "work"):
        own.mkdir()
    (work / "note.txt").write_text("The ferry leaves at noon.\n")
    name, arguments = CALLS[agent]
    call = {"reasoning": "Read it.", "calls": [{"name": name, "arguments": arguments}]}
    steps = [{"request": {"messages": [{"role": "user", "content": TASK}]}, "script": call}]
    steps += [
        {"continues": True, "script": call},
        {"continues": True, "script": {"reasoning": "So.", "content": ANSWER}},
    ]
    with (
        evalkit.serve("0.36.0", MODEL, play={"id": "note", "model": MODEL, "steps": steps}) as server,
        evalkit.capture(server.base_url, folder / "traffic.jsonl") as proxy,
    ):
        words, variables = globals()[agent.replace("-", "_")](proxy.base_url, home)
        environment = {"HOME": str(home), "PATH": os.environ["PATH"]} | variables
        return subprocess.run(
            [program, *words], cwd=work, env=environment, stdin=subprocess.DEVNULL, timeout=120
        ).returncode


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], sys.argv[2], Path(sys.argv[3])))
