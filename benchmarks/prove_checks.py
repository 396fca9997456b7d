"""Shows that the checks catch spoiled replies: it takes right ones from a real server, and spoils each in one way.

Exits 1 unless 98% of the mutants that break the API or the request fail, no right reply does, and none crashes evalkit.
"""

import argparse
import contextlib
import dataclasses
import random
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from prove_checks_cases import right_cases
from prove_checks_harm import why_harmless
from prove_checks_mutations import mutants_of, read_events, title_of, written
from prove_checks_replay import Relay, Slot, Tape

from evalkit import Case
from evalkit.core import RunSettings
from evalkit.running.runner import Runner
from evalkit.servers.backends import backend_of
from evalkit.servers.cells import make_cell

TARGET = 0.98
CRASH = "crash"


@dataclass(frozen=True)
class Outcome:
    case: Case
    stream: bool
    change: str  # empty for a right reply
    harmless: str | None
    verdict: str
    reason: str

    def __str__(self) -> str:
        said = f" ({self.reason[:160]})" if self.reason else ""
        mode = "streamed" if self.stream else "plain"
        return f"{self.case.id}, {mode}: {self.change or 'unspoiled'}: {self.verdict}{said}"


def judged(runner: Runner, relay: Relay, case: Case, tape: Tape) -> tuple[str, str]:
    """The case's verdict and its reason. Both modes count, since a difference between them is laid on the stream."""
    relay.load(case, tape)
    try:
        [pair] = runner.run([case])
    except Exception as error:
        return CRASH, repr(error)
    worst = max(pair, key=lambda trial: (trial.verdict not in ("pass", "fail"), trial.verdict == "fail"))
    return worst.verdict, worst.reason


def outcomes_of(runner: Runner, relay: Relay, case: Case, tape: Tape, seed: int) -> Iterator[Outcome]:
    for slot in (Slot(stream=False), Slot(stream=True)):
        right = read_events(tape[slot].body, slot.stream)

        def verdict_on(body: bytes, slot: Slot = slot) -> tuple[str, str]:
            return judged(runner, relay, case, tape | {slot: dataclasses.replace(tape[slot], body=body)})

        unspoiled = Outcome(case, slot.stream, "", None, *verdict_on(written(right, slot.stream)))
        yield unspoiled
        if unspoiled.verdict != "pass":  # its mutants would fail for nothing
            continue
        for mutant in mutants_of(right, slot.stream, random.Random(f"{seed} {case.id}")):
            change = f"{mutant.kind} of event {mutant.place} ({title_of(right[mutant.place])}) {mutant.detail}".strip()
            verdict = verdict_on(written(mutant.events, slot.stream))
            yield Outcome(case, slot.stream, change, why_harmless(right, mutant), *verdict)


def measure(build: str, model: str, seed: int) -> list[Outcome]:
    cell = make_cell(build=build, model=model)
    cases = right_cases(model)
    tapes: dict[str, Tape] = {case.id: {} for case in cases}
    with contextlib.ExitStack() as resources:
        with backend_of(cell).server(cell) as server:
            relay = resources.enter_context(Relay(server))
            runner = resources.enter_context(contextlib.closing(Runner(relay, cell, RunSettings())))
            for case in cases:
                judged(runner, relay, case, tapes[case.id])  # fills its tape
        print(f"Recorded {len(cases)} cases on vLLM {build} with {model}, scripted. Now spoiling them.", flush=True)
        return [outcome for case in cases for outcome in outcomes_of(runner, relay, case, tapes[case.id], seed)]


def show(title: str, lines: list[Outcome] | list[str]) -> None:
    print(f"\n{title}", *(f"  {line}" for line in lines or ["none"]), sep="\n")


def report(outcomes: list[Outcome]) -> bool:
    """Returns whether every target is met."""
    unspoiled = [each for each in outcomes if not each.change]
    harmless = [each for each in outcomes if each.harmless]
    breaking = [each for each in outcomes if each.change and not each.harmless]
    survivors = [each for each in breaking if each.verdict != "fail"]
    refused = [each for each in unspoiled if each.verdict != "pass"]
    crashes = [each for each in outcomes if each.verdict == CRASH]
    show("Survivors", survivors)
    show("Harmless mutants", [f"{count:4} {why}" for why, count in Counter(each.harmless for each in harmless).items()])
    show("Harmless mutants that did not pass", [each for each in harmless if each.verdict != "pass"])
    show("Right replies that did not pass", refused)
    show("Crashes", crashes)
    totals, missed = (Counter((e.case.endpoint, e.stream) for e in group) for group in (breaking, survivors))
    rows = [f"{key[0]:12}{'streamed' if key[1] else 'plain':9}{n - missed[key]:5} of {n}" for key, n in totals.items()]
    show("Breaking mutants that fail", rows)
    caught = len(breaking) - len(survivors)
    share = caught / max(len(breaking), 1)
    print(
        f"\n{caught:,} of {len(breaking):,} breaking mutants fail ({share:.1%}; the target is {TARGET:.0%}). "
        f"{len(unspoiled) - len(refused)} of {len(unspoiled)} right replies pass. {len(crashes)} crashes."
    )
    return share >= TARGET and not refused and not crashes


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--build", default="0.35.0")
    parser.add_argument("--model", default="glm")
    parser.add_argument(
        "--seed", type=int, default=0, help="picks which event has a field changed, and which character"
    )
    arguments = parser.parse_args()
    sys.exit(0 if report(measure(arguments.build, arguments.model, arguments.seed)) else 1)
