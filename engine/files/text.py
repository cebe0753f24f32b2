"""Text from a file or standard input, and errors that say where in it the trouble is."""

import gzip
import os
import re
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from neurotour.engine.errors import InputError
from neurotour.engine.phrases import clean

MAX_MEGABYTES = 64
MAX_LINES = 1_100_000  # A spreadsheet may save all of its 1,048,576 rows, however empty.
MAX_LINE_LENGTH = 100_000
MAX_CELLS = 4_100_000  # enough for the largest matrix and its labels
GZIP = b"\x1f\x8b"
WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
# Mac Roman has a letter for every byte, so the numbers of a file in any code page survive.
ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252", "mac_roman"]
# How files begin that are given by mistake.
BINARY_FORMATS = {
    WORKBOOKS: "a workbook or an archive",
    (GZIP,): "compressed with gzip",
    (b"BZh91", b"\xfd7zXZ", b"7z\xbc\xaf", b"Rar!"): "a compressed archive",
    (b"MATLAB 5.0 MAT", b"MATLAB 7.3 MAT"): "a MATLAB file",
    (b"\x93NUMPY",): "a NumPy array",
    (b"%PDF-",): "a PDF",
    (b"\x89PNG", b"\xff\xd8\xff", b"GIF89a"): "a picture",
}
TEXT_FORMATS = {
    r'[\s\[]*\{\s*"': "JSON",
    r"(?is)\s*(?=<).*<gpx\b": "GPX",
    r"(?is)\s*(?=<).*<kml\b": "KML",
    r"(?i)\s*<(!doctype html|html)": "a web page",
    r"\s*<\?xml": "XML",
    r"\{\\rtf": "rich text (RTF)",
}
_TSPLIB = re.compile(
    r"^[ \t]*(?:(?:NODE_COORD|EDGE_WEIGHT|EDGE_DATA|TOUR)_SECTION\b|EDGE_WEIGHT_TYPE[ \t]*:)",
    re.IGNORECASE | re.MULTILINE,
)


def quote(text: str) -> str:
    """A short piece of the user's file, for a message."""
    text = text.strip()
    return repr(text if len(text) <= 40 else text[:37] + "...")


def describe(source: str | Path) -> str:
    return "standard input" if source == "-" else clean(str(source))


def read_text(source: str | Path) -> str:
    return _as_document(_read_bytes(source), describe(source), None).text


def _read_bytes(source: str | Path) -> bytes:
    with open_bytes(source) as file:
        content = file.read(MAX_MEGABYTES * 2**20 + 1)
    if len(content) > MAX_MEGABYTES * 2**20:
        cause = f"the file is larger than the limit of {MAX_MEGABYTES} MB."
        raise InputError(f"{describe(source)}: {cause}")
    return content


def _as_document(content: bytes, where: str, encoding: str | None) -> "Document":
    """The decoded text, with every line ending in a bare newline."""
    guess = "" if encoding else guess_encoding(content, where)
    try:
        text = content.decode(encoding or guess)
    except (LookupError, ValueError) as error:
        advice = "Give another --encoding, such as utf-8, cp1250, cp1251, gbk or shift_jis."
        cause = f"cannot decode the file ({clean(str(error))})"
        raise InputError(f"{where}: {cause}. {advice}") from error
    text = text.replace("\r\n", "\n").replace("\r", "\n").strip("\ufeff\x1a")
    is_plain = text.isascii() or guess.startswith("utf")
    return Document(where, text, code_page="" if is_plain else guess)


@contextmanager
def open_bytes(source: str | Path) -> Iterator[Any]:
    """A binary stream: standard input for "-", and unpacked for a gzip file."""
    try:
        if source == "-":
            yield sys.stdin.buffer
        else:
            with Path(source).open("rb") as file:
                yield gzip.GzipFile(fileobj=file) if file.peek().startswith(GZIP) else file
    except InputError:
        raise
    except (OSError, ValueError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        if os.path.isdir(source):  # Windows would blame the permissions
            cause = "Is a directory"
        raise InputError(f"Cannot read {describe(source)}: {cause}.") from error


def guess_encoding(content: bytes, where: str) -> str:
    """The text's encoding. Anything that is not text is refused, by name if it is known."""
    from charset_normalizer import from_bytes

    for starts, kind in BINARY_FORMATS.items():
        if content.startswith(starts):
            raise InputError(f"{where}: this is {kind}, not text. Save what it holds as CSV.")
    # Letter statistics misjudge a table of numbers, so sample nothing: the first that fits wins.
    match = from_bytes(content, steps=1, chunk_size=0, cp_isolation=ENCODINGS).best()
    if match is None or str(match).count("\0") > 2:
        cause = "this is binary data, not text in a known encoding. Save it as CSV in UTF-8."
        raise InputError(f"{where}: {cause}")
    return match.encoding


@dataclass(frozen=True)
class Document:
    """A file's text, or a stretch of it."""

    where: str
    text: str
    first_line: int = 1
    code_page: str = ""
    """The encoding, if it had to be guessed."""
    sheet: str = ""
    """The name of the sheet, if the text is the CSV of one in a workbook."""

    @staticmethod
    def read(source: str | Path, encoding: str | None = None) -> "Document":
        """A file of data, or standard input for "-". A workbook gives its first sheet."""
        where, content = describe(source), _read_bytes(source)
        if content.startswith(WORKBOOKS):
            from neurotour.engine.files.workbook import first_sheet

            sheet, text = first_sheet(content, where)
            return Document(f"{where}, sheet {quote(sheet)}", text, sheet=sheet)
        document = _as_document(content, where, encoding)
        if not document.text or document.text.isspace():
            raise document.error("the file is empty.")
        for start, kind in TEXT_FORMATS.items():
            if re.match(start, document.text[:2000]):
                raise document.error(f"this is {kind}, not a table. Save what it holds as CSV.")
        return document

    @property
    def is_tsplib(self) -> bool:
        return _TSPLIB.search(self.text) is not None

    def error(self, cause: str, line: int | None = None) -> InputError:
        place = f"{self.where}, line {line}" if line else self.where
        return InputError(f"{place}: {cause.removesuffix('.')}.")

    def check_size(self, max_line_length: int = MAX_LINE_LENGTH) -> None:
        """Refuse too many lines, or too long a line, before any work is done on each."""
        if self.text.count("\n") > MAX_LINES:
            raise self.error(f"the file has more than {MAX_LINES:,} lines.")
        if too_long := next(self.find(f"^.{{{max_line_length + 1}}}"), None):
            cause = f"the line is longer than {max_line_length:,} characters."
            raise self.error(cause, too_long[0])

    def find(self, pattern: str) -> Iterator[tuple[int, re.Match[str]]]:
        """Each match with its line number, lazily, so that a huge file can be refused early."""
        line, counted = self.first_line, 0
        for match in re.finditer(pattern, self.text, re.MULTILINE):
            line += self.text.count("\n", counted, match.start())
            counted = match.start()
            yield line, match
