"""evalkit must reach 75% of the requests a second that a bare asyncio client gets from the same server.

Both send the same requests to one scripted vLLM: BFCL's, plain and streamed, and each reply's calls back as history.
The bare client only reads the bytes; evalkit also has each request traced, and parses, judges, redacts and stores
each reply.
"""

import argparse
import asyncio
import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

import httpx2

import evalkit

TARGET = 0.75


def sent_bodies(results: evalkit.Results) -> list[dict[str, Any]]:
    bodies = []
    for case, stream in results.trials[["case", "stream"]].itertuples(index=False):
        detail = results.detail(case, stream=stream)
        bodies += [each["request"] for each in [*detail["exchanges"], detail.get("sent_back")] if each]
    return bodies


async def send_bare(base_url: str, bodies: list[dict[str, Any]], concurrency: int) -> None:
    waiting = iter(bodies)
    limits = httpx2.Limits(max_connections=None, max_keepalive_connections=None)
    async with httpx2.AsyncClient(base_url=base_url, trust_env=False, timeout=300, limits=limits) as client:

        async def send_in_turn() -> None:
            for body in waiting:
                (await client.post("/v1/chat/completions", json=body)).raise_for_status()

        await asyncio.gather(*(send_in_turn() for _ in range(concurrency)))


def rate(name: str, requests: int, send: Callable[[], object]) -> float:
    start, cpu_start = time.perf_counter(), time.process_time()
    send()
    seconds, cpu = time.perf_counter() - start, time.process_time() - cpu_start
    print(f"{name:<8}{requests / seconds:7.1f} requests/s, {cpu / requests * 1000:5.1f} ms of client CPU each")
    return requests / seconds


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", default="0.32.0")
    parser.add_argument("--cases", type=int, default=300)
    parser.add_argument("--concurrency", type=int, default=16)
    parser.add_argument("--rounds", type=int, default=11)
    given = parser.parse_args()
    cases = [case for case in evalkit.load_cases("suite:bfcl", limit=given.cases, model="glm") if case.script]
    with evalkit.serve(given.build, "glm") as server:
        bodies = sent_bodies(server.run(cases, concurrency=given.concurrency))  # also fills the server's caches

        def bare() -> None:
            asyncio.run(send_bare(server.base_url, bodies, given.concurrency))

        def judged() -> None:
            trials = server.run(cases, concurrency=given.concurrency).trials
            if not trials["status"].eq(200).fillna(False).all():
                sys.exit("some of evalkit's requests went unanswered, so its rate means nothing")

        ratios = [rate("evalkit", len(bodies), judged) / rate("bare", len(bodies), bare) for _ in range(given.rounds)]
    ratio = statistics.median(ratios)
    print(f"evalkit / bare: {ratio:.2f}, the median of {given.rounds} rounds (target: at least {TARGET})")
    return int(ratio < TARGET)


if __name__ == "__main__":
    sys.exit(main())
