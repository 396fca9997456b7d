"""What a run ends in: a report to read, and an issue to post."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from evalkit.reports.issue import write_issue
    from evalkit.reports.report import write_report

__all__ = ["write_issue", "write_report"]


def __getattr__(name: str) -> Any:
    """Imported on first use, so that the shrinker comes without pandas."""
    import evalkit

    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(evalkit, name)
