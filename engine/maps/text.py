"""Text from a file or standard input, and errors that say where in it the trouble is."""

import gzip
import re
import sys
import unicodedata
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from neurotour.engine.errors import InputError

MOST_MEGABYTES = 64
ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
_COLOUR_CODES = re.compile(r"\x1b\[[0-9;]*m")
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufeff]")


def clean(text: str) -> str:
    """One line that is safe to show: no control characters, and single spaces."""
    if not text.isprintable():
        text = _CONTROLS.sub(" ", _COLOUR_CODES.sub("", text))
    return unicodedata.normalize("NFC", " ".join(text.split()))


def quote(text: str) -> str:
    """A short piece of the user's file, for a message."""
    text = text.strip()
    return repr(text if len(text) <= 40 else text[:37] + "...")


def describe(source: str | Path) -> str:
    return "standard input" if source == "-" else clean(str(source))


def read_text(source: str | Path, most_megabytes: int = MOST_MEGABYTES) -> str:
    """The file, or standard input for "-", with every line ending in a bare newline."""
    from charset_normalizer import from_bytes

    where, most = describe(source), most_megabytes * 2**20
    try:
        content = _read_bytes(source, most + 1)
    except (OSError, ValueError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"Cannot read {where}: {cause}.") from error
    if len(content) > most:
        raise InputError(f"{where}: the file is larger than the limit of {most_megabytes} MB.")
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise InputError(f"{where}: this is a workbook or an archive. Save the sheet as CSV.")
    # Letter statistics misjudge a table of numbers, so sample nothing: the first that fits wins.
    decoded = from_bytes(content, steps=1, chunk_size=0, cp_isolation=ENCODINGS).best()
    if decoded is None:
        raise InputError(f"{where}: this is not text in a known encoding. Save it as UTF-8.")
    return str(decoded).replace("\r\n", "\n").replace("\r", "\n").strip("\ufeff\x1a")


def _read_bytes(source: str | Path, count: int) -> bytes:
    if source == "-":
        return sys.stdin.buffer.read(count)
    path = Path(source)
    with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
        return file.read(count)


@dataclass(frozen=True)
class Document:
    """A file's text, or a stretch of it."""

    where: str
    text: str
    first_line: int = 1

    @classmethod
    def read(cls, source: str | Path, most_megabytes: int = MOST_MEGABYTES) -> "Document":
        document = cls(describe(source), read_text(source, most_megabytes))
        if not document.text or document.text.isspace():
            raise document.error("the file is empty.")
        return document

    def error(self, cause: str, line: int | None = None) -> InputError:
        return InputError(
            f"{self.where}, line {line}: {cause}" if line else f"{self.where}: {cause}"
        )

    def find(self, pattern: str) -> Iterator[tuple[int, re.Match[str]]]:
        """Each match with its line number, lazily, so that a huge file can be refused early."""
        line, counted = self.first_line, 0
        for match in re.finditer(pattern, self.text, re.MULTILINE):
            line += self.text.count("\n", counted, match.start())
            counted = match.start()
            yield line, match
