from pathlib import Path
from typing import Annotated

import typer

from evalkit.core import EvalkitError

_PLACES = {
    "report.html": "everything, in one page",
    "matrix.png": "the verdict matrix",
    "tokens.png": "a token blowup, against the control's tokens",
    "acceptance.png": "acceptance by draft position, with and without a grammar",
    "notebooks": "the executed notebooks",
    "issues": "four issue drafts, each with its repro.py",
}


def command(out: Annotated[Path, typer.Option(help="The results folder.")] = Path("results/demo")) -> None:
    """Reproduce the four founding bugs on official vLLM releases, with no GPU, and report on them."""
    from evalkit.api import load
    from evalkit.cli.output import print_verdicts
    from evalkit.jobs.demo import FRONT_ENDS_FOLDER, run_demo

    headlines, checks = run_demo(out)
    print()
    print_verdicts(headlines, by_case=True)
    print("\nvLLM's two front ends, Python and Rust, differ on this case:")
    print_verdicts(load(out / FRONT_ENDS_FOLDER).where(control=False), by_case=True)
    print("\nExit status of each repro.py (1: the fault is there; 0: it is gone):")
    for check in checks:
        report = check.report
        print(f"  {report.case:<24}{check.broken} on {report.build}, {check.patched} with {report.patch}")
    print("\nWhere to look:")
    for name, what in _PLACES.items():
        print(f"  {out / name!s:<{len(str(out)) + 17}}{what}")
    if headlines.verdict == "error" or not all(check.holds for check in checks):
        raise EvalkitError("the demo did not reproduce every fault and its fix; see above")
