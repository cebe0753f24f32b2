"""Words joined into a command that this platform's shell splits into the same words."""

import re
import shlex
import sys
from collections.abc import Iterable

SPECIAL = r"[^\w./\\:=+-]"  # to cmd.exe or to PowerShell


def command_line(words: Iterable[str]) -> str:
    return " ".join(map(_for_windows if sys.platform == "win32" else shlex.quote, words))


def _for_windows(word: str) -> str:
    """Double quotes are all that cmd.exe and PowerShell have in common."""
    if re.search(r"%.+%|\$", word):
        # Even in quotes they expand %NAME%, $NAME and $(code), unless a quote follows the sign.
        return re.sub(rf"(\\*(?!\${SPECIAL}){SPECIAL})+", lambda found: _quoted(found[0]), word)
    return _quoted(word) if re.search(SPECIAL, word) or not word else word


def _quoted(text: str) -> str:
    """A backslash is an escape only before a quote."""
    return '"' + re.sub(r'(\\+)("|\Z)', r"\1\1\2", text).replace('"', '""') + '"'
