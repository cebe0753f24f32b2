"""Tour files, in and out."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from neurotour.engine.arrays import Ints
from neurotour.engine.errors import InputError
from neurotour.engine.files.text import Document, quote
from neurotour.engine.files.tsplib_sections import Sections, is_tsplib
from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.phrases import clean

MOST_EXCHANGES_TRIED = 500_000


def read_tour(path: str | Path, cities: CityMap) -> Ints:
    """A TSPLIB tour, or a bare list of city numbers from 1, as indices from 0."""
    data, n = _tour_section(Document.read(path), cities), len(cities)
    lines: dict[int, int] = {}
    last_line, closed, ended = data.first_line, False, False
    for last_line, match in data.find(r"[^\s,;\[\]]+"):
        word = match[0]
        if word == "-1":
            ended = True
            continue
        if ended:
            raise data.error("a second tour starts here; give one tour a file.", last_line)
        city = int(word) if re.fullmatch(r"\d{1,12}", word) else 0
        if not 1 <= city <= n:
            cause = f"{quote(word)} is not a city of {cities.name}, which are numbered 1 to {n}."
            raise data.error(cause, last_line)
        if city in lines:
            # Many programs show the way home by ending with the first city.
            if not closed and len(lines) == n and city == next(iter(lines)):
                closed = True
                continue
            raise data.error(
                f"city {city} is visited twice, first on line {lines[city]}.", last_line
            )
        lines[city] = last_line
    if len(lines) < n:
        missing = next(city for city in range(1, n + 1) if city not in lines)
        cause = f"the tour misses city {missing}: it has {len(lines):,} of the {n:,} cities."
        raise data.error(cause, last_line)
    return np.array(list(lines), dtype=np.intp) - 1


def _tour_section(document: Document, cities: CityMap) -> Document:
    if not is_tsplib(document):
        return document
    sections = Sections(document)
    if "TOUR_SECTION" not in sections:
        raise document.error("there is no TOUR_SECTION, so this is not a tour file.")
    if sections.dimension not in (None, len(cities)):
        cause = f"DIMENSION is {sections.dimension}, but {cities.name} has {len(cities)} cities."
        raise sections.error("DIMENSION", cause)
    return sections["TOUR_SECTION"].data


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


def with_known_optimum(cities: CityMap, path: Path) -> CityMap:
    """Take the tour at `path` as optimal, unless it plainly is not: the map may have changed."""
    try:
        tour = read_tour(path, cities)
    except InputError as error:
        return replace(cities, warning=f"Ignored the optimal tour. {error}")
    if _can_be_shortened(cities, tour):
        cause = f"{clean(str(path))}: reversing part of it gives a shorter tour."
        return replace(cities, warning=f"Ignored the optimal tour. {cause}")
    return replace(cities, known_optimum=cities.tour_length(tour), optimal_tour=tour)


def _can_be_shortened(cities: CityMap, tour: Ints) -> bool:
    """Tries every 2-opt move on up to 1,000 cities, and the shorter ones beyond that."""
    following = np.roll(tour, -1)
    edges = cities.between(tour, following)
    for apart in range(2, min(len(tour) // 2, MOST_EXCHANGES_TRIED // len(tour)) + 1):
        joins = cities.between(tour, np.roll(tour, -apart))
        if (joins + np.roll(joins, -1) < (edges + np.roll(edges, -apart)) * (1 - 1e-9)).any():
            return True
    return False
