from datetime import datetime, timedelta
from typing import Annotated

import typer

from evalkit.cli.parsing import StrictCommand
from evalkit.core import InputError

_STALE_DAYS = 30
command = typer.Typer(help="List or prune the cached builds, patched copies and models.", rich_markup_mode=None)


@command.callback(invoke_without_command=True)
def _without_a_verb(context: typer.Context) -> None:
    if context.invoked_subcommand is None:
        show()


@command.command("list")
def show() -> None:
    """List the entries, with their size and last use."""
    from rich.filesize import decimal

    from evalkit.core.paths import cache_root
    from evalkit.servers.builds.cache import entries

    found, total = entries(), 0
    counted: set[int] = set()
    for entry in found:
        total += (size := entry.size(counted))
        state = "in use" if entry.is_in_use() else "" if entry.is_complete else "unfinished"
        print(f"{decimal(size):>10}  {entry.last_used:%Y-%m-%d %H:%M}  {entry.name}  {state}".rstrip(), flush=True)
    print(f"{decimal(total):>10}  in {cache_root()}")


@command.command(cls=StrictCommand)
def prune(
    names: Annotated[
        list[str] | None,
        typer.Argument(help="Entries or kinds as listed, or releases with all that derives from them."),
    ] = None,
    days: Annotated[
        int | None, typer.Option(min=0, max=36500, help="Only what was not used for so long. 30 if nothing is named.")
    ] = None,
    everything: Annotated[bool, typer.Option("--all", help="Every entry, however recent.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Says what would go, and removes nothing.")] = False,
) -> None:
    """Remove entries, but none that a running evalkit uses. They are made again when needed."""
    from evalkit.servers.builds.cache import entries

    found = entries()
    for name in names or []:
        if not any(entry.is_called(name) for entry in found):
            raise InputError(f"the cache has no entry {name!r} (see `evalkit cache list`)")
    if days is None:
        days = 0 if names or everything else _STALE_DAYS
    cutoff = datetime.now() - timedelta(days=days)
    named = [entry for entry in found if not names or any(map(entry.is_called, names))]
    chosen = [entry for entry in named if not days or entry.last_used < cutoff or not entry.is_complete]
    for entry in chosen:
        is_free = not entry.is_in_use() if dry_run else entry.remove()
        print(f"{'Would remove' if dry_run else 'Removed'} {entry.name}" if is_free else f"Kept {entry.name}: in use")
    if not chosen:
        print(f"Nothing to remove: all of it was used in the last {days} days" if named else "Nothing to remove")
