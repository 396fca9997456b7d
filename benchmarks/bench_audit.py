"""An audit of 100,000 logged requests, against one with --all.

It must take under 1 GB, be 20 times as fast, judge 98% of the requests, and find the one line that has a marker in an
argument. --all would take hours, so it replays the start of the same log, and its time is scaled up.
"""

import argparse
import itertools
import resource
import sys
import tempfile
import time
from pathlib import Path

from audit_logs import Traffic, line, write_log

import evalkit

SPEED_UP, MOST_BYTES, JUDGED = 20, 1e9, 0.98
MODEL, BUILDS = "qwen3-coder", ("0.32.0", "0.35.0")


def timed(log: Path, replay_all: bool) -> tuple[dict, float]:
    start = time.monotonic()
    found = evalkit.audit(log, MODEL, *BUILDS, out=log.with_suffix(""), replay_all=replay_all, known_bugs=False)
    return found.findings, time.monotonic() - start


def log_of(folder: Path, count: int) -> Path:
    rare = line("rare", *Traffic(1).call("write_note", {"text": "It ends on </think> here.", "labels": ["late"]}))
    lines = Traffic().varied(count - 1)
    return write_log(folder / f"{count}.jsonl", itertools.chain(itertools.islice(lines, count * 3 // 4), [rare], lines))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--requests", type=int, default=100_000)
    parser.add_argument("--all-of", type=int, nargs=2, default=[200, 1200], help="the two lengths that --all replays")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as name, evalkit.warm_pool():
        for build in BUILDS:
            evalkit.run("qwen3-coder-answer", build)  # installs and imports
        log = log_of(Path(name), given.requests)
        size, (found, sampled) = log.stat().st_size, timed(log, replay_all=False)
        memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
        short, long = (timed(log_of(Path(name), count), replay_all=True)[1] for count in given.all_of)
    # The difference leaves out the starts and the probes, which do not grow with the log.
    every_one = long + (long - short) / (given.all_of[1] - given.all_of[0]) * (given.requests - given.all_of[1])
    judged, is_found = 1 - len(found["unjudged"]) / found["requests"], "rare" in found["broken"]
    print(f"{found['requests']:,} requests in {size / 1e6:.0f} MB: {found['replayed']:,} replayed")
    print(f"sampled {sampled:.0f} s; --all {short:.0f} s and {long:.0f} s for {given.all_of}: {every_one:,.0f} s")
    print(f"ratio {every_one / sampled:.0f} (target: {SPEED_UP}); peak {memory / 1e6:.0f} MB, without the servers")
    print(f"judged {judged:.2%} (target: {JUDGED:.0%}); the rare line is {'found' if is_found else 'MISSED'}")
    return int(every_one / sampled < SPEED_UP or memory >= MOST_BYTES or judged < JUDGED or not is_found)


if __name__ == "__main__":
    sys.exit(main())
