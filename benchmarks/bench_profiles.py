"""What a further profile adds to a start once its files are cached: all that evalkit does for it, in a new process."""

import resource
import statistics
import subprocess
import sys

BUILD, ROUNDS, TARGET_SECONDS = "0.35.0", 3, 1
BASELINE = "glm"
SOURCES = {
    "a published template": "qwen3.5",
    "a long template": "k2-horizon",
    "a Hugging Face name, parsers detected": "ibm-granite/granite-4.0-350m",
    "a serve line": "vllm serve ibm-granite/granite-4.0-350m -tp 4 --tool-call-parser hermes",
}
_START = """
import sys
from evalkit.api import plan_run
from evalkit.servers.backends.scripted import BACKEND
from evalkit.models.profile import load_model
from evalkit.running.sending.instructions import worker_instructions

request = {"messages": [{"role": "user", "content": "Hello."}]}
case = {"id": "greeting", "model": "glm", "request": request, "script": {"reasoning": "Greet.", "content": "Hello."}}
(plan,) = plan_run(case, None, {"build": sys.argv[1], "model": sys.argv[2]})
plan.fingerprint, BACKEND.launch(plan.cell)
worker_instructions(plan.asked[0], load_model(plan.cell.model), plan.asked[0].script)
"""


def processor_seconds(source):
    """Not the clock's, which other work on the machine would stretch."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run([sys.executable, "-c", _START, BUILD, source], check=True, capture_output=True)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def main():
    def median(source):
        return statistics.median([processor_seconds(source) for _ in range(ROUNDS + 1)][1:])  # the first fills caches

    baseline = median(BASELINE)
    added = {name: median(source) - baseline for name, source in SOURCES.items()}
    for name, seconds in added.items():
        print(f"{name:<40}{seconds:+6.2f} s")
    print(f"against {baseline:.2f} s for {BASELINE} (target: under {TARGET_SECONDS} s more); median of {ROUNDS}")
    return max(added.values()) < TARGET_SECONDS


if __name__ == "__main__":
    sys.exit(not main())
