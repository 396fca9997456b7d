"""The checks that no reply settles. `running/runner.py` and `running/schema_tests.py` decide them."""

from evalkit.checks.check import Check

_TIGHT, _LOOSE = "the grammar blocks a value that fits the schema", "the grammar allows a value that breaks the schema"
alive = Check("alive", 0, "one request kills the engine", "The request killed the engine. Its traceback is kept.")
too_tight = Check("too_tight", 36, _TIGHT, f"In a schema suite, {_TIGHT}.", is_standing=False)
too_loose = Check("too_loose", 37, _LOOSE, f"In a schema suite, {_LOOSE}.", is_standing=False)
