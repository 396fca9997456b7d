from pathlib import Path
from typing import Annotated

import typer

from evalkit.cli import options
from evalkit.core import EXIT_STATUS

_MOST_TRIALS_TO_LIST = 5_000


def command(
    sweep: Annotated[str, typer.Argument(metavar="SWEEP", help="A catalog name or a file.")],
    out: options.Out = None,
    jobs: options.Jobs = None,
    executor: options.Executor = "local",
    dry_run: options.DryRun = False,
) -> None:
    """Run a grid of cells; the same --out resumes. Exits 0 when every cell ran, whatever the verdicts."""
    from evalkit.core.store.folder import ResultsFolder
    from evalkit.running.sweeps.sweep import check_executor, describe_dry_run, plan_sweep, run_sweep

    check_executor(executor, jobs)
    planned = plan_sweep(sweep)
    if dry_run:
        print(describe_dry_run(planned, out))
        return
    folder = ResultsFolder.create(out or options.new_results_path(Path(sweep).stem))
    unfinished = run_sweep(planned, folder, jobs, executor)
    if sum(job.trial_count for job in planned) <= _MOST_TRIALS_TO_LIST:
        from evalkit.analysis.results import Results
        from evalkit.cli.output import print_verdicts

        print_verdicts(Results(folder).where(cell=[job.cell.key for job in planned]))
    print(f"Results: {folder.path}")
    if unfinished:
        print(f"{unfinished:,} of {len(planned):,} cells did not finish; the same --out tries them again")
        raise typer.Exit(EXIT_STATUS["error"])
