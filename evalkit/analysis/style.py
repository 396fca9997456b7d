"""One look for every table and figure: the Okabe-Ito colours, which stay apart under colour blindness."""

PALETTE = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#F0E442", "#000000")
VERDICT_COLOURS = {
    "pass": "#0072B2",
    "fail": "#D55E00",
    "inconclusive": "#F0E442",
    "unsupported": "#BBBBBB",
    "error": "#CC79A7",
}
VERDICT_SIGNS = {"pass": "✓", "fail": "✗", "inconclusive": "?", "unsupported": "–", "error": "!"}
VERDICT_TINTS = {
    "pass": "#CCE3F0",
    "fail": "#F4C9A6",
    "inconclusive": "#FAF6C0",
    "unsupported": "#E6E6E6",
    "error": "#EBC9DC",
}
