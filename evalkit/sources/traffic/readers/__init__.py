"""One module for each format of log. Those here read a JSON record; `files.py` calls those that read a whole file."""

from collections.abc import Callable, Iterable
from typing import Any

from evalkit.sources.traffic.entries import Found
from evalkit.sources.traffic.readers import access_logs, batches, langfuse, litellm, opentelemetry

# Each gives nothing for a record that is not of its format.
READERS: tuple[Callable[[dict[str, Any]], Iterable[Found]], ...] = (
    litellm.read,
    opentelemetry.read,
    langfuse.read,
    batches.read,
    access_logs.read,
)
