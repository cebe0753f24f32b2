"""Text that the commands, the report and the readers must all treat alike."""

import re

# Control characters, line breaks, the marks that reverse what follows them, and stray surrogates.
UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufeff]")


def percent(share: float | None, digits: int = 2, *, unknown: str = "") -> str:
    return unknown if share is None else f"{share:z.{digits}%}"


def counted(count: float, noun: str) -> str:
    return f"{count:,.0f} {noun}{'s' * (count != 1)}"
