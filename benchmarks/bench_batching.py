"""On the cpu backend, 8 requests at once must give at least 3 times the tokens a second of one.

Each request has its own prompt and writes a fixed number of tokens. The time is the client's, so reading the
prompts counts. The two loads take turns, and the medians are compared.
"""

import argparse
import itertools
import statistics
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import httpx2

import evalkit

TARGET = 3.0
BATCH = 8
_numbers = itertools.count(1)


def tokens_a_second(server: evalkit.Server, requests: int, tokens: int) -> float:
    def complete(number: int) -> int:
        body = {"model": server.model_name, "prompt": f"{number}. Once upon a time", "max_tokens": tokens}
        reply = client.post("/v1/completions", json=body | {"temperature": 0, "ignore_eos": True})
        return int(reply.raise_for_status().json()["usage"]["completion_tokens"])

    with httpx2.Client(base_url=server.base_url, trust_env=False, timeout=900) as client:
        start = time.perf_counter()
        with ThreadPoolExecutor(requests) as pool:
            written = sum(pool.map(complete, itertools.islice(_numbers, requests)))
        return written / (time.perf_counter() - start)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", default="0.32.0")
    parser.add_argument("--tokens", type=int, default=64)
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    rates: dict[int, list[float]] = {1: [], BATCH: []}
    with evalkit.serve(arguments.build, "smollm2", backend="cpu") as server:
        tokens_a_second(server, BATCH, 2)  # the first passes allocate
        for _, requests in itertools.product(range(arguments.rounds), rates):
            rates[requests].append(tokens_a_second(server, requests, arguments.tokens))
            print(f"{requests} at once: {rates[requests][-1]:6.1f} tokens/s")
    ratio = statistics.median(rates[BATCH]) / statistics.median(rates[1])
    print(f"{BATCH} at once against one: {ratio:.2f}x (target {TARGET:g}x)")
    return int(ratio < TARGET)


if __name__ == "__main__":
    sys.exit(main())
