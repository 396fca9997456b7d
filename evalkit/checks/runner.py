"""The checks that no reply settles. `running/runner.py` and `running/schema_tests.py` decide them."""

from evalkit.checks.check import Check, Kind

_TIGHT, _LOOSE = "the grammar blocks a value that fits the schema", "the grammar allows a value that breaks the schema"
_DEATHS = {
    "killed": Kind("the request killed the engine: {error}"),
    "down": Kind("the server answered with an error, and was down afterwards"),
    "hung": Kind("no answer came in time", "no answer comes"),  # only a hunt counts this against the server
}
_BLOCKED = {"blocked": Kind("the grammar blocks a valid instance: it forbids {wanted!r} after {got!r}")}
_ALLOWED = {"allowed": Kind("the grammar lets an invalid instance through: {got:.100}")}

alive = Check(
    "alive",
    0,
    "one request kills the engine",
    "The request killed the engine. Its traceback is kept.",
    _DEATHS,
    "crash",
)
too_tight = Check("too_tight", 36, _TIGHT, f"In a schema suite, {_TIGHT}.", _BLOCKED, is_standing=False)
too_loose = Check("too_loose", 37, _LOOSE, f"In a schema suite, {_LOOSE}.", _ALLOWED, is_standing=False)
