"""From a MAP argument, or an array, to a map."""

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from neurotour.engine.errors import InputError, unknown_name
from neurotour.engine.files.text import Document, quote
from neurotour.engine.maps import checks
from neurotour.engine.maps.checks import LARGEST, check_count, check_latlon, tidy_names
from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.maps.generators import GENERATORS, Recipe
from neurotour.engine.maps.metrics import GREAT_CIRCLE, PLAIN
from neurotour.engine.maps.read_options import ReadOptions
from neurotour.engine.phrases import clean, counted


def load_map(
    source: str | Path,
    *,
    columns: str | Iterable[str] | None = None,
    encoding: str | None = None,
    average: bool = False,
) -> CityMap:
    """A generated map such as random:20, a file, or standard input for "-".

    `columns` has a word for each column of a table, such as "name,-,lat,lon". `encoding` is the
    file's code page. `average` takes the mean of the two directions of a matrix.
    """
    options = ReadOptions.of(columns, encoding, average)
    if source == "-":
        return _read(source, None, options)
    path = Path(os.path.expanduser(source))
    if isinstance(source, str) and (recipe := _recipe(source, path)):
        if options.columns:
            raise InputError(f"--columns is for a table, and {source} is a generated map.")
        return recipe.make()
    stem = Path(path.stem).stem if path.suffix.lower() == ".gz" else path.stem
    is_reserved = str(path).lower().partition(":")[0] in (*GENERATORS, "-")
    argument = f"./{path}" if is_reserved else str(path)
    cities = replace(_read(path, clean(stem), options), source=argument)
    for suffix in (".opt.tour", ".opt.tour.gz"):
        if os.path.isfile(beside := path.with_name(stem + suffix)):
            from neurotour.engine.files.tours import with_known_optimum

            return with_known_optimum(cities, beside)
    return cities


def make_map(
    coordinates: ArrayLike | None = None,
    names: Iterable[object] | None = None,
    *,
    latlon: bool = False,
    distances: ArrayLike | None = None,
    average: bool = False,
    name: str = "cities",
) -> CityMap:
    """A map from a row of (x, y) per city, or of (latitude, longitude), or from `distances`.

    In that square matrix inf means no road, and one triangle is enough. `average` takes the mean of
    the two directions.
    """
    name = clean(name) or "cities"
    error = Document(name, "").error
    if (coordinates is None) == (distances is None):
        raise error("give either coordinates or distances=matrix.")
    if (latlon and coordinates is None) or (average and distances is None):
        raise error("latlon goes with coordinates, and average with distances.")
    try:
        rows = np.array(coordinates if distances is None else distances, np.float64, order="C")
    except (TypeError, ValueError, OverflowError) as cause:
        raise error(f"the coordinates or distances must be rows of numbers ({cause}).") from cause
    if rows.ndim != 2 or rows.shape[1] != (2 if distances is None else len(rows)):
        shapes = "coordinates of shape (cities, 2), or distances=matrix of shape (cities, cities)"
        raise error(f"give {shapes}, not {rows.shape}.")
    check_count(len(rows), error, matrix=distances is not None)
    labels = [] if names is None else list(names)
    if names is not None and len(labels) != len(rows):
        raise error(f"there are {len(labels)} names for {len(rows)} cities.")
    tidy = tidy_names(labels)
    if distances is None:
        if not (usable := (abs(rows) <= LARGEST).all(axis=1)).all():
            raise error(f"city {usable.argmin() + 1} needs finite coordinates within ±{LARGEST:g}.")
        if latlon:
            check_latlon(rows, lambda city, cause: error(f"for city {city + 1}, {cause}"))
        return CityMap(name, rows, GREAT_CIRCLE if latlon else PLAIN, tidy)

    np.fill_diagonal(rows, 0)
    rows = np.where(np.isnan(rows), rows.T, rows)  # NaN is a file's empty cell
    if len(unusable := np.argwhere(~(abs(rows) <= LARGEST) & ~np.isinf(rows))):
        road = checks.road_name(tidy, *unusable[0])
        raise error(f"{road} needs a distance of up to {LARGEST:g}, or inf if there is no road.")
    cities = checks.table_map(
        rows, lambda _a, _b, why: error(why.replace("--average", "average=True")), tidy, average
    )
    return replace(cities, name=name)


def _read(source: str | Path, name: str | None, options: ReadOptions) -> CityMap:
    # The readers load here, so that the app's first frame on a generated map need not wait.
    from neurotour.engine.files.tables.read import read_table
    from neurotour.engine.files.tsplib import read_tsplib

    document = Document.read(source, options.encoding)
    if not document.is_tsplib:
        cities = read_table(document, name or "cities", options)
    elif options.columns:
        raise document.error("--columns is for a table, and this is a TSPLIB file.")
    else:
        cities = read_tsplib(document, name, options.average)
    parts = [f"Read {len(cities):,} cities {cities.reading}"]
    if document.sheet:
        parts.append(f"took the sheet {quote(document.sheet)}")
    if options.average and cities.matrix is not None:
        parts.append("took the mean of the two directions")
    if cities.matrix is not None and cities.has_missing_roads:
        pairs = counted(int((cities.matrix >= cities.penalty).sum()) // 2, "pair")
        marked = f" (marked {cities.marker:.12g})" if cities.marker < np.inf else ""
        parts.append(f"no road for {pairs}{marked}")
    if document.code_page:
        parts.append(f"took the letters for {document.code_page}, which --encoding changes")
    reading, certain = "; ".join(parts) + ".", document.is_tsplib and len(parts) == 1
    return replace(cities, reading=reading, reading_is_certain=certain, options=options)


def _recipe(source: str, path: Path) -> Recipe | None:
    try:
        recipe = Recipe.parse(source)
    except InputError:
        if os.path.isfile(path):
            return None
        raise
    kind, _, size = source.partition(":")
    if not recipe and kind.isalpha() and size[:1].isdigit() and not os.path.isfile(path):
        raise unknown_name("kind of map", kind, GENERATORS)
    return recipe
