"""The exceptions that evalkit raises on purpose. Each message is fit to show to a user as it is."""

from evalkit.core.verdicts import Verdict


class EvalkitError(Exception):
    """evalkit or its set-up failed. A trial that meets one ends as `error`."""

    verdict: Verdict = "error"


class InputError(EvalkitError):
    """A file, name or option that the user gave is wrong."""


class UnsupportedError(EvalkitError):
    """The build lacks a parser, endpoint or option, or a patch does not apply to it."""

    verdict = "unsupported"
