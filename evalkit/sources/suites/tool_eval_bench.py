"""tool-eval-bench, in an environment of its own. Each of its scenarios is a case, which it runs and scores itself."""

import json
import os
import subprocess
from collections.abc import Iterator
from typing import Any

from evalkit.core import EvalkitError
from evalkit.core.scratch import scratch_folder
from evalkit.formats import Case
from evalkit.sources.suites.fetching import installed_alone
from evalkit.sources.suites.selection import Selection

PACKAGE, VERSION = "tool-eval-bench", "3.0.0"
_SHA256 = "bdae8901c3ff11a69ffe8e804819f63a0804a98e2bd90f838697793fca3f1f50"
_OF_OTHER_SERVERS = ("TOOL_EVAL_", "OPENAI_", "ANTHROPIC_", "VLLM_API_KEY")
_CREDIT = "tool-eval-bench (SeraphimSerapis, MIT)"


def run_tool(*arguments: str, api_key: str = "", timeout: float | None = None) -> Any:
    """What `tool-eval-bench run` reports. The user's own settings for it are kept out, as they name other servers."""
    python = installed_alone(PACKAGE, VERSION, _SHA256, _CREDIT)
    environment = {name: value for name, value in os.environ.items() if not name.startswith(_OF_OTHER_SERVERS)}
    environment["TOOL_EVAL_API_KEY"] = api_key  # a command line would show it
    environment["no_proxy"] = f"127.0.0.1,localhost,{os.environ.get('no_proxy') or os.environ.get('NO_PROXY', '')}"
    with scratch_folder() as folder:  # it leaves a database where it runs
        (folder / ".env").touch()  # it would look for one in every folder above
        command = [str(python), "-I", "-m", "tool_eval_bench", "run", "--json", *arguments]
        try:
            done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, timeout=timeout)
        except subprocess.TimeoutExpired:
            raise EvalkitError(f"{PACKAGE} did not finish in {timeout:.0f} s") from None
    try:
        return json.loads(done.stdout)
    except ValueError:
        raise EvalkitError(f"{PACKAGE} failed: {' '.join(done.stderr.split())[-300:]}") from None


def cases(selection: Selection) -> Iterator[Case]:
    listing = run_tool("--dry-run")
    labels = {letter: category["label"] for letter, category in listing["categories"].items()}
    letters = selection.parts_among(labels)
    scenarios = ((f"{PACKAGE}-{each['id']}", each) for each in listing["scenarios"] if each["category"] in letters)
    for id_, scenario in selection.sample(scenarios):
        yield Case(
            id=id_,
            title=scenario["title"],
            model=selection.model,
            request={"messages": []},
            scenario=scenario["id"],
            needs_weights=f"{PACKAGE} scores what a model chooses to do",
            tags={"suite": PACKAGE, "category": labels[scenario["category"]]},
        )
