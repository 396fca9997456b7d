"""The command line. Each module in `commands` is one command, and imports what it needs when it runs."""

import importlib
import pkgutil
import signal
import sys
import traceback

import typer

from evalkit.cli import commands
from evalkit.cli.parsing import StrictCommand
from evalkit.core import EXIT_STATUS, EvalkitError
from evalkit.core.redaction import redact

app = typer.Typer(
    help="Reproduce, measure, bisect and report faults in vLLM's structured outputs and tool calls.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for _module in pkgutil.iter_modules(commands.__path__):
    _command = importlib.import_module(f"{commands.__name__}.{_module.name}").command
    if isinstance(_command, typer.Typer):
        app.add_typer(_command, name=_module.name)
    else:
        app.command(_module.name, cls=StrictCommand)(_command)


def main() -> None:
    # SIGINT is set too, since a shell starts a background job with it ignored.
    for ending in (signal.SIGINT, signal.SIGTERM):
        signal.signal(ending, signal.default_int_handler)
    try:
        app(prog_name="evalkit")
    except (EvalkitError, OSError) as error:
        message = f"{error.filename}: {error.strerror}" if isinstance(error, OSError) and error.filename else str(error)
        print(f"evalkit: {redact(message)}", file=sys.stderr)
        sys.exit(EXIT_STATUS[error.verdict if isinstance(error, EvalkitError) else "error"])
    except Exception:  # Python's own status for a crash is 1, which would read as a fault of vLLM's
        print(redact(traceback.format_exc()), file=sys.stderr)
        sys.exit(EXIT_STATUS["error"])
