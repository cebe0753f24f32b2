"""A TSPLIB file as its keywords, each with a value or a section of data."""

from dataclasses import dataclass
from itertools import islice

from neurotour.engine.errors import InputError
from neurotour.engine.files.text import Document, quote
from neurotour.engine.maps.checks import MOST_CITIES

_NEEDS_NO_COLON = r"(?<=_SECTION)|(?<=\bDIMENSION)|(?<=\bTYPE)|(?<=_TYPE)|(?<=_FORMAT)"
_KEYWORD = rf"(?i)^[ \t]*([a-z]\w*)\b(?:[ \t]*[:=]|{_NEEDS_NO_COLON}|(?<=\bEOF)[ \t]*$)(.*)"
_LINE_OF_NUMBERS = r"^[ \t]*[-+.\d][-+.\deE \t]*$"
MAX_KEYWORDS = MOST_CITIES + 1000


@dataclass(frozen=True)
class Entry:
    """What follows a keyword: a value on its line, and the data up to the next keyword."""

    line: int
    value: str
    data: Document

    @property
    def word(self) -> str:
        """The value's first word, in capitals: some files follow it with a remark."""
        return next(iter(self.value.upper().split(maxsplit=1)), "")


class Sections(dict[str, Entry]):
    """A TSPLIB file's entries by keyword. They may come in any order and letter case."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self.comments: list[str] = []
        found = list(islice(document.find(_KEYWORD), MAX_KEYWORDS + 1))
        if len(found) > MAX_KEYWORDS:
            raise document.error("there are too many keyword lines.", found[-1][0])
        ends = [match.start() for _, match in found[1:]] + [len(document.text)]
        for (line, match), end in zip(found, ends, strict=False):
            keyword = match[1].upper()
            if keyword == "EOF":
                break
            is_section = keyword.endswith("_SECTION")
            data = document.text[match.start(2) if is_section else match.end() : end]
            entry = Entry(line, match[2].strip(), Document(document.where, data, line))
            self._add(keyword, entry, is_section)

    def _add(self, keyword: str, entry: Entry, is_section: bool) -> None:
        if keyword == "COMMENT":
            self.comments.append(entry.value)
        elif keyword in self and (is_section or self[keyword].value != entry.value):
            cause = f"{quote(keyword)} was already given on line {self[keyword].line}."
            raise self.document.error(cause, entry.line)
        if not is_section and (stray := next(entry.data.find(_LINE_OF_NUMBERS), None)):
            cause = "numbers outside any section. Put NODE_COORD_SECTION above the cities."
            raise self.document.error(cause, stray[0])
        self[keyword] = entry

    def error(self, keyword: str, cause: str) -> InputError:
        return self.document.error(cause, self[keyword].line)

    def word(self, keyword: str) -> str | None:
        return self[keyword].word if keyword in self else None

    @property
    def dimension(self) -> int | None:
        if (word := self.word("DIMENSION")) is None:
            return None
        if not (word.isdecimal() and len(word) < 100):
            raise self.error("DIMENSION", f"DIMENSION must be a whole number, not {quote(word)}.")
        return int(word)
