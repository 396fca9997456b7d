"""The checks that no reply settles. Their modules in `running/` decide them."""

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

cost = Check(
    "cost",
    94,
    "a request costs far too much CPU time",
    "It costs vLLM far more CPU time than its smaller or plainer twin, or keeps other requests waiting.",
    {
        "grows": Kind("it costs vLLM {got:.0f} times the CPU time of its twin, where {wanted:g} is allowed: {detail}"),
        "stalls": Kind(
            "another request took {got:.0f} times as long beside it, where {wanted:g} is allowed: {detail}",
            "one request stalls the others",
        ),
    },
    "cosmetic",
)
log = Check(
    "log",
    95,
    "the server logs an error",
    "The reply is right, but the engine logs an error, or the API server does so for a whole and well-formed turn.",
    {"error": Kind("the server logs an error in {place}: {error:.300}")},
    "cosmetic",
)
