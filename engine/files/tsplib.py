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
from neurotour.engine.files.tsplib_sections import Sections
from neurotour.engine.maps.checks import (
    MOST_CITIES,
    check_count,
    check_latlon,
    matrix_map,
    tidy_names,
)
from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.maps.metrics import EXPLICIT, TSPLIB_METRICS, Metric
from neurotour.engine.phrases import clean

COORDINATES, WEIGHTS, DISPLAY = "NODE_COORD_SECTION", "EDGE_WEIGHT_SECTION", "DISPLAY_DATA_SECTION"
OTHER_PROBLEMS = {
    "ATSP": "asymmetric problems (ATSP) are not supported.",
    "TOUR": "this is a tour, not a map.",
}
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


def read_tsplib(document: Document, name: str | None, average: bool) -> CityMap:
    """The file's map. `name` overrides its NAME, which is often that of another file."""
    sections = Sections(document)
    _refuse_other_problems(sections)
    metric = _metric(sections)
    name = name or clean(sections["NAME"].value[:80] if "NAME" in sections else "") or "cities"
    if (n := sections.dimension) is not None:
        check_count(
            n, partial(document.error, line=sections["DIMENSION"].line), matrix=metric == EXPLICIT
        )
    needed = WEIGHTS if metric == EXPLICIT else COORDINATES
    if needed not in sections:
        raise sections.error("EDGE_WEIGHT_TYPE", f"{metric.name} needs a section called {needed}.")
    if metric == EXPLICIT:
        cities = _matrix(sections, name, average)
        shown = [_places(sections, each) for each in (DISPLAY, COORDINATES) if each in sections]
        cities = replace(cities, display=next(iter(shown), None))
    elif WEIGHTS in sections:
        raise sections.error(
            WEIGHTS, f"a matrix needs EDGE_WEIGHT_TYPE : EXPLICIT, not {metric.name}."
        )
    else:
        places = _places(sections, COORDINATES, on_globe=metric.angles is not None)
        cities = CityMap(name, places, metric, _names(sections, len(places)))
    kind = "on the globe" if metric.angles else "on a plane"
    kind = "from a matrix of distances" if metric == EXPLICIT else kind
    return replace(cities, reading=f"{kind} (TSPLIB, {metric.name})")


def _refuse_other_problems(sections: Sections) -> None:
    if (kind := sections.word("TYPE")) not in (None, "TSP", "STSP"):
        other = f"TYPE {quote(kind or '')} is not supported; only symmetric TSP is."
        raise sections.error("TYPE", OTHER_PROBLEMS.get(kind or "", other))
    for keyword in sections:
        if keyword == "FIXED_EDGES_SECTION":
            raise sections.error(keyword, f"fixed edges ({keyword}) are not supported.")
        if keyword.endswith("_SECTION") and keyword not in (COORDINATES, WEIGHTS, DISPLAY):
            raise sections.error(keyword, f"{quote(keyword)} is not supported in a map.")


def _metric(sections: Sections) -> Metric:
    kind = sections.word("EDGE_WEIGHT_TYPE")
    if kind is None:
        likely = "EXPLICIT" if WEIGHTS in sections else "EUC_2D"
        line = next((sections[each].line for each in (WEIGHTS, COORDINATES) if each in sections), 1)
        cause = (
            f'EDGE_WEIGHT_TYPE is missing. Add the line "EDGE_WEIGHT_TYPE : {likely}" above this.'
        )
        raise sections.document.error(cause, line)
    if kind not in TSPLIB_METRICS:
        cause = f"EDGE_WEIGHT_TYPE {quote(kind)} is not supported. Use {', '.join(TSPLIB_METRICS)}."
        if kind == "GEOM":
            cause += (
                " GEO would misread its decimal degrees as minutes, "
                "so give the cities as a table with the header lat,lon."
            )
        raise sections.error("EDGE_WEIGHT_TYPE", cause)
    return TSPLIB_METRICS[kind]


def _places(sections: Sections, keyword: str, *, on_globe: bool = False) -> Floats:
    """The coordinates in a section whose lines are "number x y", in any order."""
    data, n = sections[keyword].data, sections.dimension
    lines, cells = [], []
    for line, match in islice(data.find(r"^[^\S\n]*[^\s#].*"), (n or MOST_CITIES) + 1):
        fields = match[0].split(maxsplit=3)
        if len(fields) != 3:
            cause = f"expected a city's number, x and y, but found {quote(match[0])}."
            raise data.error(cause, line)
        lines.append(line)
        cells += fields
    if n is not None and len(lines) != n:
        found = "more" if len(lines) > n else f"{len(lines):,}"
        raise sections.error("DIMENSION", f"DIMENSION is {n:,}, but {keyword} has {found} cities.")
    check_count(len(lines), partial(data.error, line=sections[keyword].line))
    table = parse_numbers(cells, lambda at, cause: data.error(f"{cause}.", lines[at // 3]), ".")
    numbers, places = table[::3], table.reshape(-1, 3)[:, 1:]
    _, firsts = np.unique(numbers, return_index=True)
    faulty = (numbers < 1) | (numbers > len(lines)) | (numbers % 1 != 0)
    repeated = ~np.isin(np.arange(len(lines)), firsts)
    if (faulty | repeated).any():
        row = (faulty | repeated).argmax()
        fault = f"is not from 1 to {len(lines):,}" if faulty[row] else "is used twice"
        raise data.error(f"the city number {quote(cells[3 * row])} {fault}.", lines[row])
    if on_globe:
        check_latlon(places, lambda row, cause: data.error(cause, lines[row]))
    return places[firsts]


def _matrix(sections: Sections, name: str, average: bool) -> CityMap:
    data, n, layout = (
        sections[WEIGHTS].data,
        sections.dimension,
        sections.word("EDGE_WEIGHT_FORMAT"),
    )
    if n is None:
        raise sections.error(WEIGHTS, 'DIMENSION is missing. Add a line such as "DIMENSION : 20".')
    if layout not in LAYOUTS:
        keyword = WEIGHTS if layout is None else "EDGE_WEIGHT_FORMAT"
        raise sections.error(keyword, f"EDGE_WEIGHT_FORMAT must be one of {', '.join(LAYOUTS)}.")
    everyone = np.arange(n, dtype=np.int16)
    listed: Bools = LAYOUTS[layout](everyone[:, None], everyone)  # type: ignore[operator]
    count = int(listed.sum())
    weights = _weights(data, count + 1)
    if len(weights) != count:
        found = "more" if len(weights) > count else f"{len(weights):,}"
        cause = f"{layout} with DIMENSION {n:,} takes {count:,} numbers, but there are {found}."
        raise sections.error(WEIGHTS, cause)
    distances = np.zeros((n, n))
    distances.T[listed] = weights
    distances[listed] = weights

    def error(a: int, b: int, cause: str) -> InputError:
        a, b = (a, b) if listed[a, b] else (b, a)
        line, _ = next(islice(data.find(r"\S+"), int(listed.flat[: a * n + b].sum()), None))
        return data.error(f"{cause}.", line)

    return matrix_map(name, distances, error, _names(sections, n), average=average)


def _weights(data: Document, enough: int) -> Floats:
    """The section's numbers, read a few thousand at a time until there are `enough`."""
    batches, count = [np.empty(0)], 0
    for line, match in data.find(r"(?s)\S.{0,50000}\S*"):
        batch = Document(data.where, match[0], line)

        def error(index: int, cause: str, batch: Document = batch) -> InputError:
            return batch.error(f"{cause}.", next(islice(batch.find(r"\S+"), index, None))[0])

        batches.append(parse_numbers(batch.text.split(), error, ".", infinite=True))
        if (count := count + len(batches[-1])) >= enough:
            break
    return np.concatenate(batches)


def _names(sections: Sections, n: int) -> tuple[str, ...] | None:
    pattern = re.compile(NAME_COMMENT.format(r"(\d{1,6})", "(.+)"))
    matches = filter(None, map(pattern.fullmatch, sections.comments))
    names = {int(match[1]): match[2] for match in matches}
    return tidy_names(names.get(city + 1, "") for city in range(n)) if names else None
