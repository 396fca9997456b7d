"""One module for each check."""

from evalkit.checks.check import Check, Stage
from evalkit.core import discovered

CHECKS: dict[str, Check] = {each.name: each for each in sorted(discovered(__name__, Check), key=lambda each: each.rank)}
WAIVABLE = [name for name, check in CHECKS.items() if check.is_standing]


def checks_at(stage: Stage) -> list[Check]:
    return [check for check in CHECKS.values() if check.stage == stage]
