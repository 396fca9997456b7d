"""One look for every table and figure: the Okabe-Ito colours, which stay apart under colour blindness."""

from evalkit.core import BY_WEIGHT

PALETTE = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#F0E442", "#000000")
# These go in the order error, fail, inconclusive, pass, unsupported.
VERDICT_COLOURS: dict[str, str] = dict(
    zip(BY_WEIGHT, ["#CC79A7", "#D55E00", "#F0E442", "#0072B2", "#BBBBBB"], strict=True)
)
VERDICT_TINTS: dict[str, str] = dict(
    zip(BY_WEIGHT, ["#EBC9DC", "#F4C9A6", "#FAF6C0", "#CCE3F0", "#E6E6E6"], strict=True)
)
VERDICT_SIGNS = {"pass": "✓", "fail": "✗", "inconclusive": "?", "unsupported": "–", "error": "!"}
