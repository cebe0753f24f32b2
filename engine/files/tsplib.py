"""Symmetric problems in TSPLIB's format."""

import re
from dataclasses import replace
from functools import partial
from itertools import islice

import numpy as np

from neurotour.engine.arrays import Bools, Floats
from neurotour.engine.errors import InputError
from neurotour.engine.files.number_formats import parse_numbers
from neurotour.engine.files.text import Document, quote
from neurotour.engine.maps import checks
from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.maps.metrics import EXPLICIT, TSPLIB_METRICS, Metric
from neurotour.engine.phrases import clean

COORDINATES, WEIGHTS, DISPLAY = "NODE_COORD_SECTION", "EDGE_WEIGHT_SECTION", "DISPLAY_DATA_SECTION"
# Whether row i lists column j. A triangle by columns is the opposite triangle by rows.
LAYOUTS = {
    "FULL_MATRIX": lambda i, j: i + j >= 0,
    "UPPER_ROW": np.less, "LOWER_COL": np.less,
    "LOWER_ROW": np.greater, "UPPER_COL": np.greater,
    "UPPER_DIAG_ROW": np.less_equal, "LOWER_DIAG_COL": np.less_equal,
    "LOWER_DIAG_ROW": np.greater_equal, "UPPER_DIAG_COL": np.greater_equal,
}  # fmt: skip
# TSPLIB has no field for names, so a saved map keeps them in comments.
NAME_COMMENT = "city {} is called {}"
MAX_KEYWORDS = checks.MAX_CITIES + 1000
_NEEDS_NO_COLON = r"(?<=_SECTION)|(?<=\bDIMENSION)|(?<=\bTYPE)|(?<=_TYPE)|(?<=_FORMAT)"
_KEYWORD = rf"(?i)^[ \t]*([a-z]\w*)\b(?:[ \t]*[:=]|{_NEEDS_NO_COLON}|(?<=\bEOF)[ \t]*$)(.*)"
_LINE_OF_NUMBERS = r"(?<=\n)[ \t]*[-+.\d][-+.\deE \t]*$"
_PIECE = re.compile(r"\S.{0,50000}\S*", re.DOTALL)


class Sections(dict[str, Document]):
    """The text that follows each keyword of a TSPLIB file, whatever their order and letter case."""

    def __init__(self, document: Document) -> None:
        found = list(islice(document.find(_KEYWORD), MAX_KEYWORDS + 1))
        if len(found) > MAX_KEYWORDS:
            raise document.error("there are too many keyword lines.", found[-1][0])
        ends = [match.start() for _, match in found[1:]] + [len(document.text)]
        for (line, match), end in zip(found, ends, strict=False):
            keyword = match[1].upper()
            if keyword == "EOF":
                break
            part = Document(document.where, document.text[match.start(2) : end], line)
            earlier = self.setdefault(keyword, part)
            if keyword != "COMMENT" and earlier.text.strip() != part.text.strip():
                cause = f"{quote(keyword)} was already given on line {earlier.first_line}."
                raise document.error(cause, line)
            if "_SECTION" not in keyword and (stray := next(part.find(_LINE_OF_NUMBERS), None)):
                cause = f"numbers outside any section. Put {COORDINATES} above the cities."
                raise document.error(cause, stray[0])

    def error(self, keyword: str, cause: str) -> InputError:
        return self[keyword].error(cause, self[keyword].first_line)

    def value(self, keyword: str) -> str:
        """The rest of the keyword's line, or nothing if the keyword is absent."""
        return self[keyword].text.partition("\n")[0].strip() if keyword in self else ""

    def word(self, keyword: str) -> str:
        """The value's first word, in capitals: some files follow it with a remark."""
        return next(iter(self.value(keyword).upper().split(maxsplit=1)), "")

    @property
    def dimension(self) -> int | None:
        word = self.word("DIMENSION")
        if "DIMENSION" in self and not (word.isdecimal() and len(word) < 100):
            raise self.error("DIMENSION", f"DIMENSION must be a whole number, not {quote(word)}.")
        return int(word) if word else None


def read_tsplib(document: Document, name: str | None, average: bool) -> CityMap:
    """The file's map. `name` overrides its NAME, which is often that of another file."""
    sections = Sections(document)
    metric = _metric(document, sections)
    name = name or clean(sections.value("NAME")[:80]) or "cities"
    if (n := sections.dimension) is not None:
        checks.check_count(n, partial(sections.error, "DIMENSION"), matrix=metric == EXPLICIT)
    needed = WEIGHTS if metric == EXPLICIT else COORDINATES
    if needed not in sections:
        raise sections.error("EDGE_WEIGHT_TYPE", f"{metric.name} needs a section called {needed}.")
    if metric == EXPLICIT:
        cities, kind = _matrix(document, sections, average), "from a matrix of distances"
        shown = [_places(sections, each) for each in (DISPLAY, COORDINATES) if each in sections]
        cities = replace(cities, name=name, display=next(iter(shown), None))
    elif WEIGHTS in sections:
        raise sections.error(WEIGHTS, "a matrix needs EDGE_WEIGHT_TYPE : EXPLICIT.")
    else:
        places = _places(sections, COORDINATES, on_globe=metric.angles is not None)
        cities = CityMap(name, places, metric, _names(document, len(places)))
        kind = "on the globe" if metric.angles else "on a plane"
    return replace(cities, reading=f"{kind} (TSPLIB, {metric.name})")


def _metric(document: Document, sections: Sections) -> Metric:
    """The problem's metric. Any problem but a plain symmetric TSP is refused."""
    if (kind := sections.word("TYPE")) not in ("", "TSP", "STSP"):
        raise sections.error("TYPE", f"TYPE {quote(kind)} is not a map of a symmetric TSP.")
    for keyword in sections:
        if keyword.endswith("_SECTION") and keyword not in (COORDINATES, WEIGHTS, DISPLAY):
            raise sections.error(keyword, f"{quote(keyword)} is not supported in a map.")
    if "EDGE_WEIGHT_TYPE" not in sections:
        line = f"EDGE_WEIGHT_TYPE : {'EXPLICIT' if WEIGHTS in sections else 'EUC_2D'}"
        raise document.error(f'EDGE_WEIGHT_TYPE is missing. Add the line "{line}" here.', 1)
    if (kind := sections.word("EDGE_WEIGHT_TYPE")) not in TSPLIB_METRICS:
        cause = f"EDGE_WEIGHT_TYPE {quote(kind)} is not supported. Use {', '.join(TSPLIB_METRICS)}."
        advice = "GEO is in degrees and minutes, so give decimal degrees as a lat,lon table."
        raise sections.error("EDGE_WEIGHT_TYPE", f"{cause} {advice}")
    return TSPLIB_METRICS[kind]


def _places(sections: Sections, keyword: str, *, on_globe: bool = False) -> Floats:
    """The coordinates in a section whose lines are "number x y", in any order."""
    data, n = sections[keyword], sections.dimension
    lines, cells = [], []
    for line, match in islice(data.find(r"^[^\S\n]*[^\s#].*"), (n or checks.MAX_CITIES) + 1):
        fields = match[0].split(maxsplit=3)
        if len(fields) != 3:
            cause = f"expected a city's number, x and y, but found {quote(match[0])}."
            raise data.error(cause, line)
        lines.append(line)
        cells += fields
    if n is not None and len(lines) != n:
        found = "more" if len(lines) > n else f"{len(lines):,}"
        raise sections.error("DIMENSION", f"DIMENSION is {n:,}, but {keyword} has {found} cities.")
    checks.check_count(len(lines), partial(sections.error, keyword))
    table = parse_numbers(cells, lambda at, cause: data.error(cause, lines[at // 3]))
    numbers, places = table[::3], table.reshape(-1, 3)[:, 1:]
    _, firsts = np.unique(numbers, return_index=True)
    rows = np.arange(len(lines))
    if len(wrong := np.flatnonzero(~np.isin(numbers, rows + 1) | ~np.isin(rows, firsts))):
        rule = f"number the cities from 1 to {len(lines):,}, each once"
        raise data.error(f"{quote(cells[3 * wrong[0]])} is out of place: {rule}.", lines[wrong[0]])
    if on_globe:
        checks.check_latlon(places, lambda row, cause: data.error(cause, lines[row]))
    return places[firsts]


def _matrix(document: Document, sections: Sections, average: bool) -> CityMap:
    data, n, layout = sections[WEIGHTS], sections.dimension, sections.word("EDGE_WEIGHT_FORMAT")
    if n is None:
        raise sections.error(WEIGHTS, 'DIMENSION is missing. Add a line such as "DIMENSION : 20".')
    if layout not in LAYOUTS:
        raise sections.error(WEIGHTS, f"EDGE_WEIGHT_FORMAT must be one of {', '.join(LAYOUTS)}.")
    everyone = np.arange(n, dtype=np.int16)
    listed: Bools = LAYOUTS[layout](everyone[:, None], everyone)  # type: ignore[operator]
    count = int(listed.sum())
    weights, done = np.empty(count), 0

    def bad_number(index: int, cause: str, offset: int = 0) -> InputError:
        line, _ = next(islice(data.find(r"\S+"), offset + index, None))
        return data.error(cause, line)

    def bad_entry(a: int, b: int, cause: str) -> InputError:
        a, b = (a, b) if listed[a, b] else (b, a)
        return bad_number(int(listed.flat[: a * n + b].sum()), cause)

    # Pieces save memory, but it takes all the numbers to tell what a comma in one of them means.
    for piece in [data.text] if "," in data.text else _PIECE.findall(data.text):
        cells = piece.split(maxsplit=count)
        start, done = done, done + len(cells)
        if done > count:
            break
        weights[start:done] = parse_numbers(cells, partial(bad_number, offset=start), infinite=True)
    if done != count:
        found = "more" if done > count else f"{done:,}"
        cause = f"{layout} with DIMENSION {n:,} takes {count:,} numbers, but there are {found}."
        raise sections.error(WEIGHTS, cause)
    distances = np.zeros((n, n))
    distances.T[listed] = weights
    distances[listed] = weights
    return checks.matrix_map("", distances, bad_entry, _names(document, n), average)


def _names(document: Document, n: int) -> checks.Names:
    comment = "^COMMENT : " + NAME_COMMENT.format(r"(\d{1,6})", "(.+)")
    names = {int(match[1]): match[2] for _, match in document.find(comment)}
    return checks.tidy_names(names.get(city + 1, "") for city in range(n)) if names else None
