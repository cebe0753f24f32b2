"""Text that the commands, the report and the readers must all treat alike."""

import re
import unicodedata
from collections.abc import Sequence

# Control characters, line breaks, the marks that reverse what follows them, and stray surrogates.
UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufeff]")
_COLOUR_CODES = re.compile(r"\x1b\[[0-9;]*m")
MAX_NAMED = 5


def clean(text: str) -> str:
    """One line that is safe to show: no control characters, and single spaces."""
    if not text.isprintable():
        text = UNPRINTABLE.sub(" ", _COLOUR_CODES.sub("", text))
    return unicodedata.normalize("NFC", " ".join(text.split()))


def percent(share: float | None, digits: int = 2, *, unknown: str = "") -> str:
    return unknown if share is None else f"{share:z.{digits}%}"


def counted(count: float, noun: str) -> str:
    return f"{count:,.0f} {noun}{'' if count == 1 else 's'}"


def listed(names: Sequence[str], kind: str) -> str:
    if len(names) > MAX_NAMED:
        return f"{', '.join(names[: MAX_NAMED - 2])} and {len(names) - MAX_NAMED + 2} more {kind}"
    return f"{', '.join(names[:-1])} and {names[-1]}" if len(names) > 1 else names[0]


def short_number(value: float) -> str:
    text = f"{value:z.2g}" if abs(value) < 100 or abs(value) >= 1e5 else f"{value:.0f}"
    return text.replace("e-0", "e-").replace("e+0", "e").replace("e+", "e")
