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
from typing import TYPE_CHECKING, Any

from neurotour.engine.errors import InputError
from neurotour.engine.phrases import clean

if TYPE_CHECKING:
    from charset_normalizer import CharsetMatch

MOST_MEGABYTES = 64
GZIP = b"\x1f\x8b"
# Mac Roman has a letter for every byte, so the numbers of a file in any code page survive.
ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252", "mac_roman"]


def quote(text: str) -> str:
    """A short piece of the user's file, for a message."""
    text = text.strip()
    return repr(text if len(text) <= 40 else text[:37] + "...")


def describe(source: str | Path) -> str:
    return "standard input" if source == "-" else clean(str(source))


def read_text(source: str | Path) -> str:
    return _read(source, None).text


def _read(source: str | Path, encoding: str | None) -> "Document":
    """The file, or standard input for "-", with every line ending in a bare newline."""
    where, most = describe(source), MOST_MEGABYTES * 2**20
    with open_bytes(source) as file:
        content = file.read(most + 1)
    if len(content) > most:
        raise InputError(f"{where}: the file is larger than the limit of {MOST_MEGABYTES} MB.")
    if encoding:
        text, guess = _decode_as(content, encoding, where), ""
    else:
        match = decode(content, where)
        text, guess = str(match), "" if match.encoding.startswith("utf") else match.encoding
    text = text.replace("\r\n", "\n").replace("\r", "\n").strip("\ufeff\x1a")
    return Document(where, text, code_page="" if text.isascii() else guess)


def _decode_as(content: bytes, encoding: str, where: str) -> str:
    try:
        return content.decode(encoding)
    except UnicodeError as error:
        line = content.count(b"\n", 0, getattr(error, "start", 0)) + 1
        cause = f"this is not {quote(encoding)} text. Give another --encoding."
        raise InputError(f"{where}, line {line}: {cause}") from error
    except (LookupError, ValueError) as error:
        examples = "utf-8, cp1250, cp1251, gbk or shift_jis"
        raise InputError(
            f"There is no encoding called {quote(encoding)}. Try {examples}."
        ) from error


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


def decode(content: bytes, where: str) -> "CharsetMatch":
    from charset_normalizer import from_bytes

    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise InputError(f"{where}: this is a workbook or an archive. Save the sheet as CSV.")
    if content.startswith(GZIP):
        raise InputError(f"{where}: this is compressed with gzip. Unpack it first.")
    # Letter statistics misjudge a table of numbers, so sample nothing: the first that fits wins.
    match = from_bytes(content, steps=1, chunk_size=0, cp_isolation=ENCODINGS).best()
    if match is None or str(match).count("\0") > 2:
        raise InputError(f"{where}: this is not text in a known encoding. Save it as UTF-8.")
    return match


@dataclass(frozen=True)
class Document:
    """A file's text, or a stretch of it."""

    where: str
    text: str
    first_line: int = 1
    code_page: str = ""
    """The encoding, if it had to be guessed."""

    @staticmethod
    def read(source: str | Path, encoding: str | None = None) -> "Document":
        document = _read(source, encoding)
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
