"""CSV that is safe to open in a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable

_FORMULA = re.compile(r"'*(\s*[=+\-@]|[\t\r])")
_SIGNED_NUMBER = re.compile(r"[+-]\d+(\.\d*)?(e[+-]?\d+)?", re.IGNORECASE)


def format_csv(rows: Iterable[Iterable[object]]) -> str:
    """Numbers keep every digit, None is an empty cell, and text never runs as a formula."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(_guard, row) for row in rows)
    return text.getvalue()


def for_excel(text: str) -> str:
    """The text with a byte-order mark if it needs one: Excel reads UTF-8 only after that."""
    return text if text.isascii() else "\ufeff" + text


def unguard(cell: str) -> str:
    """The text that `format_csv` was given for this cell."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell, 1) else cell


def _guard(cell: object) -> object:
    if not isinstance(cell, str):
        return cell
    # Before Python 3.13 the writer leaves a lone carriage return unquoted, which starts a new row.
    text = cell.replace("\r\n", "\n").replace("\r", "\n")
    return f"'{text}" if _FORMULA.match(cell) and not _SIGNED_NUMBER.fullmatch(cell) else text
