"""Refuses an option that takes one value and is given twice. Left alone, the last would win in silence."""

from collections import Counter
from typing import Any

from typer.core import TyperCommand

from evalkit.core import InputError


class StrictCommand(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        given: list[Any] = self.make_parser(ctx).parse_args(list(args))[2]
        for option, count in Counter(given).items():
            if count > 1 and not (option.multiple or option.is_flag):
                raise InputError(f"{option.opts[0]} takes one value, and is given {count} times")
        return super().parse_args(ctx, args)
