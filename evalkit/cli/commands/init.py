from pathlib import Path
from typing import Annotated

import typer


def command(folder: Annotated[Path, typer.Argument(help="Where the workspace goes.")] = Path()) -> None:
    """Make a workspace: notebooks to edit, a commented case and a sweep. No file is overwritten."""
    import shlex

    from evalkit.jobs.workspace import make_workspace

    written, kept = make_workspace(folder)
    note = f", and kept {len(kept)} that were there" if kept else ""
    print(f"Wrote {len(written)} files in {folder}{note}. Next:")
    if folder != Path():
        print(f"  cd {shlex.quote(str(folder))}")
    print("  evalkit lab\n  evalkit run cases/my-case.yaml --build latest\n  evalkit sweep sweep.yaml")
