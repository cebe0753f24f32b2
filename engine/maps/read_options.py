"""What a user may say about a map's file that the file does not say itself."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from neurotour.engine.errors import InputError, unknown_name

SKIP = "-"
# The columns that make each kind of table, and those that it may have besides.
KINDS = {
    ("x", "y"): ("name",),
    ("lat", "lon"): ("name", "ns", "ew"),
    ("from", "to", "distance"): (),
    ("matrix",): ("name",),
}
WORDS = dict.fromkeys(word for kind in KINDS.items() for words in kind for word in words)
SYNONYMS = {"latitude": "lat", "longitude": "lon", "lng": "lon", "long": "lon", "id": SKIP}


@dataclass(frozen=True)
class ReadOptions:
    columns: tuple[str, ...] = ()
    """A word for each column from the left."""
    encoding: str | None = None
    average: bool = False

    @classmethod
    def of(cls, columns: str | Iterable[str] | None, encoding: str | None, average: bool) -> Self:
        if isinstance(columns, str):
            columns = re.split(r"\s*,\s*|\s+", columns.strip()) if columns.strip() else ()
        words = tuple(SYNONYMS.get(word.lower(), word.lower()) or SKIP for word in columns or ())
        used = [word for word in words if word != SKIP]
        for word in used:
            if word not in WORDS:
                raise unknown_name("kind of column", word, [*WORDS, SKIP])
        fits = any({*needed} <= {*used} <= {*needed, *more} for needed, more in KINDS.items())
        if words and (not fits or len(set(used)) < len(used) or "matrix" in words[:-1]):
            kinds = "x and y; lat and lon; from, to and distance; or matrix, last"
            rule = f"Use each word once, and {SKIP} for a column to skip"
            raise InputError(f"--columns needs one of: {kinds}. {rule}, as in name,{SKIP},lat,lon.")
        return cls(words, encoding or None, average)

    @property
    def arguments(self) -> list[str]:
        """These options on a command line."""
        columns = ["--columns", ",".join(self.columns)] if self.columns else []
        encoding = ["--encoding", self.encoding] if self.encoding else []
        average = ["--average"] if self.average else []
        return columns + encoding + average
