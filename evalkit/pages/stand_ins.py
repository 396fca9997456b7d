"""Made-up words for somebody's own.

A stand-in has its word's length and capitals, and is the same wherever the word stands. It is drawn in the order in
which words appear, so it holds nothing else of the word.
"""

import itertools
import random
import re
from collections import defaultdict
from collections.abc import Callable, Iterable

_ESCAPED = r"\\+u[0-9a-fA-F]{4}"
# Other escapes, and a number's exponent, are matched only to be passed over.
PIECE = re.compile(
    rf"\\+[nrtbf]|(?<=[0-9])[eE][-+]?[0-9]{{1,3}}(?!\w)|(?P<digits>[0-9]+)|(?P<word>(?:[A-Za-z]|[^\0-\x7f]|{_ESCAPED})+)"
)
_UNIT = re.compile(rf"{_ESCAPED}|.", re.DOTALL)
_COMMON = """
a i o an at by do go he if in it me my no of on or so to up us we air bay cup dew elm fig fox gem hat ice ink jam key
log map net oak owl pen red sea sun tea web yew barn bell boat cake clay corn deer door fern fish frog gate hill kite
lake lamp leaf milk moon moss nest pear pond rain road rope sand snow tent wave wind wool apple beach bread brook
chair cloud daisy eagle field grape horse lemon maple night ocean otter piano river robin stone tiger water whale
wheat anchor basket bridge candle carpet castle cherry forest garden hammer island kettle ladder meadow mirror orange
pebble pencil rabbit silver summer valley window winter balloon blanket cabbage chimney compass dolphin evening
feather harbour kitchen lantern morning orchard penguin pumpkin rainbow sparrow thunder village weather aircraft
backpack calendar cinnamon daylight elephant festival fountain hedgehog hillside mountain mushroom notebook sandwich
squirrel umbrella windmill woodland afternoon blueberry butterfly chocolate dandelion fireplace landscape moonlight
newspaper pineapple riverbank saxophone sunflower telescope waterfall blackberry chalkboard lighthouse playground
strawberry watermelon woodpecker grasshopper marshmallow caterpillar countryside wheelbarrow thunderstorm
"""
# Consonants and vowels, by their size in UTF-8.
_LETTERS = {1: ("bdfgklmnprstvz", "aeiou"), 2: ("çčďğķļñřšž", "áéíóú"), 3: ("かさたなはまらわ", "あいうえお")}
_MOST_DRAWS, _MOST_ORDERED_DIGITS = 200, 18


class StandIns:
    def __init__(self, kept: Iterable[str]) -> None:
        self.words = {word: word for word in kept}
        self._taken, self._random = {word.lower() for word in self.words}, random.Random(0)
        self._unused: dict[int, list[str]] = defaultdict(list)
        for word in self._random.sample(common := _COMMON.split(), len(common)):
            self._unused[len(word)].append(word)

    def reserve(self, words: Iterable[str]) -> None:
        """No stand-in will be one of these. The numbers among them keep their order, so a bound still holds."""
        self._taken |= {word.lower() for word in words}
        numbers = (w for w in self._taken if re.fullmatch(rf"[1-9][0-9]{{1,{_MOST_ORDERED_DIGITS - 1}}}", w))
        for size, group in itertools.groupby(sorted(set(numbers) - self.words.keys(), key=int), len):
            own, span = list(group), range(10 ** (size - 1), 10**size)
            drawn = list(map(str, self._random.sample(span, min(len(span), 2 * len(own)))))
            chosen = sorted(sorted(drawn, key=self._taken.__contains__)[: len(own)])
            self.words |= dict(zip(own, chosen, strict=True))
            self._taken.update(chosen)

    def text(self, text: str, is_private: Callable[[str], bool] = bool) -> str:
        """It keeps its length, its punctuation and its white space."""

        def replaced(found: re.Match[str]) -> str:
            if not found.lastgroup:
                return found[0]
            units = _UNIT.findall(found[0])
            plain = "".join(chr(int(unit[-4:], 16)) if unit[1:] else unit for unit in units)
            runs = ("".join(run) for _, run in itertools.groupby(plain, str.isalpha))
            new = "".join(self._of(run) if not run.isascii() or is_private(run) else run for run in runs)
            return "".join(f"{u[:-4]}{ord(c):04x}" if u[1:] else c for u, c in zip(units, new, strict=True))

        return PIECE.sub(replaced, text)

    def _of(self, word: str) -> str:
        if not (word.isalpha() or (word.isascii() and word.isdigit())):
            return "".join(map(_sign, word))
        if word not in self.words:
            draws = (self._drawn(word) for _ in range(_MOST_DRAWS))
            self.words[word] = next((each for each in draws if each.lower() not in self._taken), None) or self._drawn(
                word
            )
            self._taken.add(self.words[word].lower())
        return self.words[word]

    def _drawn(self, word: str) -> str:
        if word.isdigit():  # zeros in front stay, so that a number keeps its form
            zeros = len(word) - len(word.lstrip("0"))
            return "0" * zeros + "".join(self._random.choices("123456789", k=len(word) - zeros))
        if word.isascii() and self._unused[len(word)]:
            letters = list(self._unused[len(word)].pop())
        else:
            sizes = (len(character.encode()) for character in word)
            letters = [self._random.choice(_LETTERS[size][n % 2]) if size < 4 else "𠮷" for n, size in enumerate(sizes)]
        return "".join(new.upper() if old.isupper() else new for old, new in zip(word, letters, strict=True))


def _sign(character: str) -> str:
    code = ord(character)
    if 0xD800 <= code < 0xE000:
        return chr(0xD83D if code < 0xDC00 else 0xDE42)  # the two halves of 🙂
    if code < 0x80 or character.isspace() or character in "…｜▁\ufffd":  # of cuts and markers
        return "7" if character.isdigit() else character
    return {2: "§", 3: "•", 4: "🙂"}[len(character.encode())]
