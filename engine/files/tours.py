"""Tours as files: TSPLIB tours and lists of cities, and the route as a table to travel by."""

import re
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np

from neurotour.engine.arrays import Ints
from neurotour.engine.errors import InputError
from neurotour.engine.files.number_formats import is_number
from neurotour.engine.files.spreadsheet import for_excel, format_csv, unguard
from neurotour.engine.files.tables.table import SPACES, InputRow, find_header, split_rows
from neurotour.engine.files.text import MAX_LINE_LENGTH, Document, quote
from neurotour.engine.files.tsplib import Sections
from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.phrases import clean

MAX_EXCHANGES_TRIED = 500_000
ROOM_FOR_A_STOP = 30  # characters besides its name, in a tour that is all on one line
END = "-1"
_BETWEEN_STOPS = re.compile(r"[,;\t\[\]]|→|-+>|\s-\s")

Stop = tuple[int, str]
"""A line's number, and what it calls a city."""


def read_tour(path: str | Path, cities: CityMap) -> Ints:
    """A TSPLIB tour, or a list of cities by name or by number from 1 or 0, as indices from 0."""
    document, n = Document.read(path), len(cities)
    labels = list(map(_key, cities.labels))
    document.check_size(MAX_LINE_LENGTH + sum(len(label) + ROOM_FOR_A_STOP for label in labels))
    data = _tour_section(document, cities)
    stops = _column(data, n) or _listed(data, set(labels), n)
    if len(stops) == n + 1 and _key(stops[0][1]) == _key(stops[-1][1]):
        stops.pop()  # Many programs show the way home by ending with the first city.
    spellings = [list(map(str, range(1, n + 1))), labels, list(map(str, range(n)))]
    words = {_key(word) for _, word in stops}
    spelling = max(spellings, key=lambda each: len(words.intersection(each)))
    numbers, namesakes = {word: city for city, word in enumerate(spelling)}, Counter(spelling)

    def called(city: int) -> str:
        return quote(cities.label(city)) if spelling is labels else f"city {spelling[city]}"

    lines: dict[int, int] = {}
    line = data.first_line
    for line, word in stops:
        if (city := numbers.get(key := _key(word))) is None:
            span = "" if spelling is labels else f", numbered {spelling[0]} to {spelling[-1]}"
            raise data.error(f"{quote(word)} is not a city of {cities.name}{span}.", line)
        if namesakes[key] > 1:
            raise data.error(f"several cities are called {quote(word)}. Use numbers.", line)
        if city in lines:
            raise data.error(f"{called(city)} is visited twice, first on line {lines[city]}.", line)
        lines[city] = line
    if len(lines) < n:
        missing = called(next(city for city in range(n) if city not in lines))
        raise data.error(f"the tour misses {missing}: it has {len(lines):,} of {n:,} cities.", line)
    return np.array(list(lines), dtype=np.intp)


def _key(word: str) -> str:
    """The form in which stops are compared: a name in lower case, or a number spelt one way."""
    if word[:1].isdigit():
        with suppress(ValueError):
            return repr(float(word)).removesuffix(".0")
    return clean(unguard(word.strip().strip('"')).strip("'")).casefold()


def _column(data: Document, n: int) -> list[Stop]:
    """From a table with a row for each stop, the column that its header calls the city."""

    def columns(row: InputRow) -> list[int]:
        return [] if row.values or len(row.cells) < 2 else row.titled("name") + row.titled("id")

    header, separator = find_header(data, columns)
    if separator == SPACES:
        return []
    rows = (row for row in split_rows(data, separator) if row.line > header.line and row.cells[1:])
    table = list(islice(rows, 2 * n + 2))
    # Of two such columns, the one that tells the stops apart.
    best = max(columns(header), key=lambda column: len({row.cell(column) for row in table}))
    return [(row.line, row.cell(best)) for row in table]


def _listed(data: Document, names: set[str], n: int) -> list[Stop]:
    """The words of the file, but for titles above them and a line that counts them."""
    stops: list[Stop] = []
    title: list[Stop] = []
    for line, match in data.find(r"^.*\S"):
        words = [(line, word) for word in _words(match[0], names)]
        if stops or all(_key(word) in names or is_number(word) for _, word in words):
            stops += words
            if len(stops) > 2 * n + 2:
                break
        else:
            title = words
            if match.end() > MAX_LINE_LENGTH:  # No titles are this long.
                break
    while stops and stops[-1][1] == END:
        stops.pop()
    if len(stops) > 1 and stops[0][0] < stops[1][0]:
        (line, count), listed = stops[0], len(stops) - 1
        # One city a line, starting at the last one, looks the same, but is a line shorter.
        in_a_column = len({line for line, _ in stops}) == len(stops)
        if count == str(n):
            return stops if in_a_column and listed < n else stops[1:]
        visited = listed - 1 if stops[1][1] == stops[-1][1] else listed
        if count == str(visited) and not in_a_column:
            raise data.error(f"this is a tour of {count} cities, but the map has {n:,}.", line)
    return stops or title


def _words(text: str, names: set[str]) -> list[str]:
    """The stops on one line. A city's name stays whole, even with spaces or commas in it."""
    if text.isdecimal() or _key(text) in names:
        return [text]
    text = re.sub(r"^[^\W\d]+: (?=\S+[\s,])", "", text)  # as in "Tour: A B C"
    parts = re.split(r"→|-+>", text)
    if not all(_key(part) in names for part in parts if part.strip()):
        parts = [*filter(str.strip, _BETWEEN_STOPS.split(text))]
    return [word for part in parts for word in ([part] if _key(part) in names else part.split())]


def _tour_section(document: Document, cities: CityMap) -> Document:
    if not document.is_tsplib:
        return document
    sections = Sections(document)
    if "TOUR_SECTION" not in sections:
        raise document.error("there is no TOUR_SECTION, so this is not a tour file.")
    if sections.dimension not in (None, len(cities)):
        cause = f"DIMENSION is {sections.dimension}, but {cities.name} has {len(cities)} cities."
        raise sections.error("DIMENSION", cause)
    return sections["TOUR_SECTION"]


def format_tour(cities: CityMap, tour: Ints) -> str:
    lines = [
        f"NAME : {cities.name}.tour",
        f"COMMENT : length {cities.format_length(cities.tour_length(tour))}",
        "TYPE : TOUR",
        f"DIMENSION : {len(tour)}",
        "TOUR_SECTION",
        *(city + 1 for city in tour.tolist()),
        -1,
        "EOF",
    ]
    return "".join(f"{line}\n" for line in lines)


def format_route(cities: CityMap, tour: Ints, whose: str) -> str:
    """CSV with a row for each stop. The last leg leads home, so its total is the tour's length."""
    axes = [] if cities.coordinates is None else cities.axis_names
    rows: list[list[object]] = [["stop", "name", *axes, "leg to next", "running total", "tour by"]]
    legs = cities.legs(tour)
    stops = zip(tour.tolist(), legs.tolist(), np.cumsum(legs).tolist(), strict=True)
    for stop, (city, leg, total) in enumerate(stops, start=1):
        place = [] if cities.coordinates is None else cities.coordinates[city].tolist()
        figures = [leg if leg < np.inf else "no road", total if total < np.inf else None]
        rows.append([stop, cities.label(city), *place, *figures, whose])
    return for_excel(format_csv(rows))


def with_known_optimum(cities: CityMap, path: Path) -> CityMap:
    """Take the tour at `path` as optimal, unless it plainly is not: the map may have changed."""
    try:
        tour = read_tour(path, cities)
        if _can_be_shortened(cities, tour):
            raise InputError(f"{clean(str(path))}: reversing part of it gives a shorter tour.")
    except InputError as error:
        return replace(cities, warning=f"Ignored the optimal tour. {error}")
    return replace(cities, known_optimum=cities.tour_length(tour), optimal_tour=tour)


def _can_be_shortened(cities: CityMap, tour: Ints) -> bool:
    """Whether a 2-opt move shortens the tour. Above 1,000 cities, only short moves are tried."""
    following = np.roll(tour, -1)
    edges = cities.between(tour, following)
    for apart in range(2, min(len(tour) // 2, MAX_EXCHANGES_TRIED // len(tour)) + 1):
        joins = cities.between(tour, np.roll(tour, -apart))
        if (joins + np.roll(joins, -1) < (edges + np.roll(edges, -apart)) * (1 - 1e-9)).any():
            return True
    return False
