"""Shows that costs raise no false alarm: a build against itself, 100 times, while the other cores are kept busy.

Each round judges the growth of one part of suite:cost in both modes, and compares that request's CPU time on two
servers of the same build, as an audit does.
"""

import contextlib
import itertools
import os
import subprocess
import sys

import evalkit
from evalkit.analysis.frames import rows_of
from evalkit.jobs.audit.cpu_time import cost_effects

BUILD, MODEL, ROUNDS = "0.36.0", "qwen3.5", 100
SLOWEST = ("answer-6000", "reasoning-6000", "reasoning-under-schema-6000", "argument-6000", "schema-200")


def main() -> int:
    cases = [case for case in evalkit.load_cases("suite:cost", model=MODEL) if not case.cost.stalls]
    quick = itertools.cycle(case for case in cases if not case.id.endswith(SLOWEST))
    alarms, growths, ratios = 0, [], []
    with contextlib.ExitStack() as stack, evalkit.warm_pool():
        servers = [stack.enter_context(evalkit.serve(BUILD, MODEL)) for _ in range(2)]
        for _ in range(max((os.cpu_count() or 1) - 1, 1)):
            stack.callback(subprocess.Popen([sys.executable, "-c", "while True: pass"]).kill)
        for case in itertools.islice(itertools.chain(cases, quick), ROUNDS):
            grown = servers[0].run(case)
            old, new = (rows_of(server.run(case.replace(cost={})).trials) for server in servers)
            alarms += grown.verdict != "pass" or any(cost_effects(old, new))
            growths += [row.cpu_seconds / row.twin_cpu_seconds for row in rows_of(grown.trials)]
            ratios += [b.cpu_seconds / a.cpu_seconds for a, b in zip(old, new, strict=True)]
    print(f"{alarms} false alarms in {ROUNDS} rounds (target: 0); vLLM {BUILD}, scripted")
    print(f"largest growth {max(growths):.1f} (limit {cases[0].cost.at_most:g}); largest ratio {max(ratios):.2f}")
    return int(alarms > 0)


if __name__ == "__main__":
    sys.exit(main())
