"""Which packages a build gets: those of its release's day, or those of a `pip freeze`."""

import bisect
import re
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

from packaging.utils import canonicalize_name

from evalkit.core import InputError
from evalkit.core.progress import say
from evalkit.formats import read_text
from evalkit.servers.builds.install import base_python, is_for_gpus
from evalkit.servers.builds.uv import UvError, run_uv

PACKAGES_FILE = "packages-of.txt"  # in a build's folder: the day, or the freeze
_BEFORE_THE_OLDEST = date(2026, 1, 1)
_PIN = re.compile(r"^[ \t]*([\w.-]+)(?:==| +)(\d[\w.!]*)(?:\+[\w.]+)?[ \t]*(?:[#;\\].*)?$", re.MULTILINE)


def day_options(release: str, folder: Path) -> list[str]:
    """uv is asked for the release as of several days, so that this works with any index that uv can read."""
    (wanted := folder / "wanted.in").write_text(f"vllm=={release}")

    def is_out(days: int) -> bool:
        cutoff = f"{_BEFORE_THE_OLDEST + timedelta(days)}T23:59:59Z"
        try:
            run_uv(
                "pip",
                "compile",
                "--no-deps",
                "--only-binary",
                "vllm",
                "--python",
                base_python(),
                "--exclude-newer",
                cutoff,
                wanted,
            )
        except UvError as error:
            if not error.found_no_match:
                raise
            return False
        return True

    span = range((datetime.now(UTC).date() - _BEFORE_THE_OLDEST).days + 2)
    if (days := bisect.bisect_left(span, True, key=is_out)) not in span[1:]:
        say(f"Note: the package index does not tell when vLLM {release} came out, so it gets today's packages")
        (folder / PACKAGES_FILE).write_text(str(date.today()))
        return []
    (folder / PACKAGES_FILE).write_text(day := str(_BEFORE_THE_OLDEST + timedelta(days)))
    return ["--exclude-newer", f"{day}T23:59:59Z"]


def pins_in(freeze: Path) -> dict[str, str]:
    """Of `pip freeze` or `pip list`. A local version such as `+cu129` is on no public index, and is left off."""
    pins = {str(canonicalize_name(name)): version for name, version in _PIN.findall(read_text(freeze))}
    if "vllm" not in pins:
        raise InputError(f"{freeze}: as a build, a file is a `pip freeze` with a line vllm==VERSION, which it lacks")
    return pins


def freeze_options(freeze: Path, folder: Path, native: bool) -> list[str | Path]:
    """As constraints, which install nothing by themselves."""
    lines = [f"{name}=={version}\n" for name, version in pins_in(freeze).items() if native or not is_for_gpus(name)]
    (folder / "pins.txt").write_text("".join(lines))
    (folder / PACKAGES_FILE).write_text(freeze.name)
    return ["--constraints", folder / "pins.txt"]
