"""The CPU time to import 200 requests of 100,000 tokens, against that of evalkit 0.3, taken from git's history."""

import io
import json
import random
import resource
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

SPEED_UP, REQUESTS, TURNS, WORDS_IN_A_TURN = 10, 200, 50, 1500  # a word is about 4/3 of a token
EARLIER, ROOT = "f68c259", Path(__file__).parent.parent


def write_log(path: Path) -> None:
    chance = random.Random(0)
    words = ["".join(chance.choices("etaoinshrdlu", k=chance.randint(2, 7))) for _ in range(5000)] + ["it's", "a:\n"]
    with path.open("w") as log:
        for number in range(REQUESTS):
            texts = (" ".join(chance.choices(words, k=WORDS_IN_A_TURN)) for _ in range(TURNS))
            messages = [{"role": ("assistant", "user")[n % 2], "content": text} for n, text in enumerate(texts)]
            reply = {"choices": [{"index": 0, "message": {"role": "assistant", "content": "Done."}}]}
            print(json.dumps({"id": f"r{number}", "request": {"messages": messages}, "response": reply}), file=log)


def cpu_seconds(source: Path, log: Path, out: Path) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    command = [sys.executable, "-m", "evalkit", "import", log, "--model", "glm", "--out", out]
    subprocess.run(command, cwd=source, check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    if len(list(out.iterdir())) != REQUESTS:
        raise SystemExit(f"{source} did not import every request")
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> int:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        archive = subprocess.run(["git", "archive", EARLIER, "evalkit"], cwd=ROOT, check=True, capture_output=True)
        with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
            files.extractall(folder, filter="data")
        write_log(log := folder / "log.jsonl")
        now, earlier = cpu_seconds(ROOT, log, folder / "now"), cpu_seconds(folder, log, folder / "earlier")
        print(f"{log.stat().st_size / 1e6:.0f} MB: {earlier:.1f} s at {EARLIER}, {now:.1f} s now")
    print(f"ratio {earlier / now:.1f} (target: {SPEED_UP})")
    return int(earlier / now < SPEED_UP)


if __name__ == "__main__":
    sys.exit(main())
