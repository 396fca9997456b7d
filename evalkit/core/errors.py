"""The exceptions that evalkit raises on purpose. Each message is fit to show to a user as it is."""

from evalkit.core.notebook import with_parameters
from evalkit.core.redaction import redact
from evalkit.core.verdicts import OBSTACLES, Obstacle, Verdict


class EvalkitError(Exception):
    """evalkit or its set-up failed. A trial that meets one ends as `error`."""

    obstacle: Obstacle = "failed"

    @property
    def verdict(self) -> Verdict:
        return OBSTACLES[self.obstacle].verdict

    def _render_traceback_(self) -> list[str]:
        """IPython shows this in place of a traceback through evalkit."""
        return [f"{type(self).__name__}: {with_parameters(redact(str(self)))}"]


class InputError(EvalkitError):
    """A file, name or option that the user gave is wrong."""


class UnsupportedError(EvalkitError):
    """The build lacks a parser, endpoint or option, or a patch does not apply to it."""

    obstacle: Obstacle = "unavailable"


class LackingError(UnsupportedError):
    """vLLM itself says that it lacks something."""

    obstacle = "lacking"


class BrokenCommitError(EvalkitError):
    """A commit of vLLM cannot be installed or started. `git bisect run` must skip it, and not count it as bad."""

    obstacle = "no_start"
