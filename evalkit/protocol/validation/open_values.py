"""The values that a cut left unfinished, and what each may still become."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from evalkit.protocol.validation.json_values import is_constant, number_spellings

BROKEN_CHARACTER = "\ufffd"  # what a server sends for the first bytes of a character


class OpenValue:
    """On its own, a value of which nothing is written yet."""

    kind: str | None = None

    def may_become(self, constant: Any) -> bool:
        return True


def may_become(value: Any, constant: Any) -> bool:
    return value.may_become(constant) if isinstance(value, OpenValue) else is_constant(value, constant)


@dataclass(frozen=True)
class OpenString(OpenValue):
    text: str = ""
    half_character: str = ""  # the start of an escape, or BROKEN_CHARACTER
    kind = "string"

    @property
    def least_length(self) -> int:
        return len(self.text) + (1 if self.half_character else 0)

    def may_become(self, constant: Any) -> bool:
        if not isinstance(constant, str) or not constant.startswith(self.text):
            return False
        following = constant[len(self.text) :][:2]
        if self.half_character == BROKEN_CHARACTER:
            return not following[:1].isascii()
        escapes = "\\u" + following.encode("utf-16-be", "surrogatepass").hex(" ", 2).replace(" ", "\\u")
        return len(constant) >= self.least_length and escapes.startswith(self.half_character.lower())


@dataclass(frozen=True)
class OpenNumber(OpenValue):
    """An exponent may yet move its point anywhere, so only its sign and its leading digits are settled."""

    is_negative: bool
    digits: str  # without the point and leading zeros
    kind = "number"

    def may_become(self, constant: Any) -> bool:
        if isinstance(constant, bool) or not isinstance(constant, int | Decimal):
            return False
        if constant == 0:
            return not self.digits
        spellings = ("".join(map(str, each.as_tuple().digits)) for each in number_spellings(constant))
        padded = (each.ljust(len(self.digits), "0") for each in spellings)
        return (constant < 0) == self.is_negative and any(each.startswith(self.digits) for each in padded)


class OpenArray(list[Any], OpenValue):
    """Its last item may be open too."""

    kind = "array"

    def may_become(self, constant: Any) -> bool:
        return isinstance(constant, list) and len(self) <= len(constant) and all(map(may_become, self, constant))


class OpenObject(dict[Any, Any], OpenValue):
    """One of its values may be open too, and so may that value's key."""

    kind = "object"

    def may_become(self, constant: Any) -> bool:
        return isinstance(constant, dict) and all(
            any(may_become(key, name) and may_become(value, constant[name]) for name in constant)
            for key, value in self.items()
        )
