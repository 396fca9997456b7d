"""The report must stay usable at 100,000 trials: under 20 MB, and at most 12 times as slow to open as at 10,000.

A few real trials are run once and copied under many ids, to five builds. Needs Chromium on the PATH.
"""

import argparse
import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

import evalkit

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from report_support import multiplied

MOST_BYTES, MOST_RATIO = 20 * 10**6, 12
BUILDS = [f"0.{minor}.0" for minor in range(28, 33)]
FILTER = """() => {
  const start = performance.now();
  const verdict = document.querySelector("[name=verdict]");
  verdict.value = "fail";
  verdict.dispatchEvent(new Event("input", { bubbles: true }));
  document.body.offsetHeight;
  return (performance.now() - start) / 1000;
}"""


def measure(browser: Browser, seed: evalkit.Results, folder: Path, trials: int) -> tuple[float, int]:
    copies = -(-trials // (len(seed) * len(BUILDS)))
    multiplied(seed.path, folder, BUILDS, copies)
    start = time.perf_counter()
    report = evalkit.write_report(folder)
    writing, opening, filtering = time.perf_counter() - start, [], []
    for _ in range(3):
        page = browser.new_page()
        start = time.perf_counter()
        page.goto(report.as_uri(), timeout=0)
        page.wait_for_selector("#matrix td a", timeout=0)
        opening.append(time.perf_counter() - start)
        filtering.append(page.evaluate(FILTER))
        page.close()
    size, opened = report.stat().st_size, statistics.median(opening)
    print(
        f"{copies * len(seed) * len(BUILDS):>7,} trials: {size / 1e6:4.1f} MB, written in {writing:.1f} s, "
        f"opens in {opened:.2f} s, filters in {statistics.median(filtering):.3f} s"
    )
    return opened, size


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=100_000)
    trials = parser.parse_args().trials
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        sys.exit("This benchmark needs Chromium on the PATH. On Debian: sudo apt install chromium")
    seed = evalkit.run(["schema-with-tools", "completions-grammar"], "0.32.0")
    with tempfile.TemporaryDirectory(prefix="evalkit-bench-") as scratch, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, timeout=0)
        small, _ = measure(browser, seed, Path(scratch) / "small", trials // 10)
        large, size = measure(browser, seed, Path(scratch) / "large", trials)
    print(f"ten times the trials take {large / small:.1f} times as long to open (target: at most {MOST_RATIO})")
    print(f"the page is {size / MOST_BYTES:.2f} of 20 MB (target: under 1)")
    return int(large / small > MOST_RATIO or size >= MOST_BYTES)


if __name__ == "__main__":
    sys.exit(main())
