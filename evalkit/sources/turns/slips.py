"""Turns that break their own format, as models' turns sometimes do. Few have one right reading."""

from evalkit.sources.turns.abilities import Abilities, AmbiguousError
from evalkit.sources.turns.twists import Twist

KEEP_THEIR_CALLS = ("call-in-reasoning", "prose-after")
_GARBLED = "The model breaks its format here, so any reading will do, if it is the same each time."
WAIVED = dict.fromkeys(("markers", "arguments", "history", "usage", "finish_reason", "streaming", "lost"), _GARBLED)


def slipped(text: str, slip: Twist, can: Abilities) -> str:
    stop = next((token for token in can.profile.stop_tokens() if text.endswith(token)), "")
    end = can.profile.reasoning_end or ""
    changed = text.removesuffix(stop)
    if slip.kind == "prose-after":
        changed += "\nThat should do."
    elif slip.kind == "unclosed-reasoning":
        changed = changed.replace(end, "", 1)
    elif slip.kind in ("lost-marker", "break-after-marker"):
        marker = can.call_markers[slip.value % len(can.call_markers)]
        changed = changed.replace(marker, "" if slip.kind == "lost-marker" else f"{marker}\n", 1)
    else:
        return text
    if changed + stop == text:
        raise AmbiguousError
    return changed + stop
