"""Choosing the columns of a list: by their titles if those are known, otherwise by their cells."""

from itertools import combinations, pairwise

from neurotour.engine.files.number_formats import is_number
from neurotour.engine.files.tables.angles import likely_hemispheres, refuse_minutes, settle_angles
from neurotour.engine.files.tables.table import (
    ENDS,
    GLOBE,
    PLANE,
    SAMPLE_COLUMNS,
    SAMPLE_ROWS,
    Columns,
    InputTable,
    UnclearTable,
    words_of,
)
from neurotour.engine.maps.checks import FEWEST_CITIES

ALSO_SIZES = {"breite", "länge"}  # width and length, as well as latitude and longitude
TITLE_BONUS = 0.25  # a column called name may repeat a few names, and still beat one that does not


def choose_columns(table: InputTable) -> Columns:
    """The one reading that the table has. If it has several or none, it is an UnclearTable."""
    for pair in (GLOBE, PLANE):
        if table.header.has_both(pair):
            return _by_title(table, pair)
    if ends := find_ends(table):
        readings = _pair_readings(table, ends)
        if len(readings) == 1:
            return readings.popitem()[1]
        cause = "there is a row for each pair, with several measures" if readings else ""
        raise UnclearTable(readings, cause)
    numeric = list(table.numeric_columns)
    # With no titles to go by, a few rows may be faulty, but most must be of one shape.
    sample = table.body[:SAMPLE_ROWS]
    odd_rows = sum(row.values - len(numeric) not in (0, 1) for row in sample)
    if odd_rows > max(1, len(sample) / 3):
        raise UnclearTable(possible_readings(table))
    if len(numeric) == 3 and _numbers_cities(table, *numeric):
        del numeric[0]
    elif len(numeric) == 3 and table.counts_rows(numeric[2]):
        del numeric[2]
    if len(numeric) != 2 or (numeric[1] > numeric[0] + 1 and table.counts_rows(numeric[0])):
        raise UnclearTable(possible_readings(table))
    plane = _with_names(table, dict(zip(PLANE, numeric, strict=True)))
    # Angles such as 48°N are no x, and one known title without its partner is a doubt.
    half_titled = [at for word in (*GLOBE, *PLANE) for at in table.header.titled(word)]
    if set(half_titled) & set(numeric) or not any(map(is_number, table.cells(numeric[0]))):
        raise UnclearTable({"a plane": plane} | in_either_order(table, plane))
    return plane


def _by_title(table: InputTable, pair: tuple[str, str]) -> Columns:
    header, readings = table.header, {}
    first, second = map(header.titled, pair)
    for which, end in (("the first", 0), ("the last", -1)):
        readings[which] = {pair[0]: first[end], pair[1]: second[end]}
        if len(first) > 1 and len(second) > 1 and len(header.titled("name")) > 1:
            readings[which]["name"] = header.titled("name")[end]
    chosen = _with_names(table, readings["the first"])
    if pair == GLOBE:
        refuse_minutes(table, chosen)
    if len(first) > 1 or len(second) > 1:
        cause = f"several columns could be {pair[0] if len(first) > 1 else pair[1]}"
        for what, each in readings.items():
            readings[what] = _with_names(table, each | likely_hemispheres(table, each))
        raise UnclearTable(readings, cause, header.line)
    words = {*words_of(header.cell(first[0])), *words_of(header.cell(second[0]))}
    if pair == GLOBE and header.has_both(PLANE) and ALSO_SIZES & words:
        plane = _with_names(table, {word: header.titled(word)[0] for word in PLANE})
        cause = "Länge and Breite could be sizes"
        raise UnclearTable({"a plane": plane, "degrees": chosen}, cause, header.line)
    heights = set(header.titled("z")).intersection(table.numeric_columns)
    if any(len(set(table.cells(column))) > 1 for column in heights):
        cause = "three-dimensional maps are not supported"
        raise UnclearTable({"a flat map": chosen}, cause, header.line)
    if pair == GLOBE:
        return _with_names(table, readings["the first"] | settle_angles(table, chosen))
    return chosen


def possible_readings(table: InputTable) -> dict[str, Columns]:
    """The readings that are worth trying on a table of no known shape."""
    numeric, first, readings = table.numeric_columns, table.body[0], {}
    if len(numeric) <= max(4, len(table.body) // 2):  # Otherwise it is a faulty matrix.
        # Coordinates stand side by side, and are likelier than a count to have fractions.
        pairs = sorted(pairwise(numeric), key=lambda xy: sum(first.cell(c).isdigit() for c in xy))
        planes = [_with_names(table, {"x": x, "y": y}) for x, y in pairs[:2]]
        readings = {f"columns {each['x'] + 1} and {each['y'] + 1}": each for each in planes}
        readings |= in_either_order(table, planes[0]) if planes else {}
    for a, b in combinations(range(min(len(first.cells), 4)), 2):
        repeats = len(set(table.cells(a))) < len(table.body)
        if _are_linked(table, a, b) or (numeric == [0, 1, 2] and repeats and b == 1):
            readings = _pair_readings(table, (a, b)) | readings
            break
    if len(numeric) == len(table.body):
        readings["a matrix"] = {"name": 0, "matrix": numeric[0]} if numeric[0] else {"matrix": 0}
    return readings


def in_either_order(table: InputTable, plane: Columns) -> dict[str, Columns]:
    """The readings of x and y as degrees, in each order that their titles allow."""
    x, y, readings = plane["x"], plane["y"], {}
    for what, lat, lon in (("latitude first", x, y), ("longitude first", y, x)):
        if lat not in table.header.titled("lon") and lon not in table.header.titled("lat"):
            angles = {"lat": lat, "lon": lon}
            readings[what] = _with_names(table, angles | likely_hemispheres(table, angles))
    return readings


def find_ends(table: InputTable) -> tuple[int, int] | None:
    """The two columns that name a road's ends, if the table has a row for each pair."""
    if table.header.has_both(ENDS):
        origin, destination = (table.header.titled(word)[0] for word in ENDS)
        if set(table.cells(origin)) & set(table.cells(destination)):
            return origin, destination
    return next((ends for ends in ((0, 1), (1, 2)) if _are_linked(table, *ends)), None)


def _pair_readings(table: InputTable, ends: tuple[int, int]) -> dict[str, Columns]:
    """A reading for each column of numbers that could be the distance between the ends."""
    numeric = [at for at in table.numeric_columns if at not in (*ends, *table.header.titled("id"))]
    measures = [at for at in numeric if at > ends[0] or not table.counts_rows(at)] or numeric
    pair = dict(zip(ENDS, ends, strict=True))
    return {f"distances in column {at + 1}": pair | {"distance": at} for at in measures[:4]}


def _are_linked(table: InputTable, first: int, second: int) -> bool:
    """Whether two columns name the same places again and again, as the ends of roads do."""
    numeric = {first, second}.intersection(table.numeric_columns)
    if len(table.body[-1].cells) < 3 or len(numeric) == 1:
        return False
    origins, destinations = table.cells(first), table.cells(second)
    places = {*origins, *destinations}
    if not FEWEST_CITIES <= len(places) <= len(origins) or "" in places:
        return False
    if not numeric:  # With one number a row it is no list of places, so less evidence will do.
        shared = len(set(origins) & set(destinations))
        return 3 * shared >= len(places) or (shared > 0 and len(table.numeric_columns) == 1)
    # Numbers could be the points of a lattice, unless each pair is there and none is with itself.
    needed = len(places) * (len(places) - 1) // 2
    if needed > len(origins) or len(places) == FEWEST_CITIES or table.counts_rows(0):
        return False
    pairs = {frozenset(pair) for pair in zip(origins, destinations, strict=True)}
    return len(pairs) == needed and min(map(len, pairs)) == 2


def _numbers_cities(table: InputTable, column: int, *others: int) -> bool:
    """Whether a column of distinct whole numbers is the cities' numbers, and no coordinate."""
    numbers, count = table.whole_numbers(column), len(table.body)
    if len(set(numbers)) < count:
        return False
    is_set_apart = others[0] > column + 1  # by the names
    if is_set_apart or column in table.header.titled("id") + table.header.titled("name"):
        return True
    gaps, steps = max(numbers) - min(numbers) + 1 - count, {b - a for a, b in pairwise(numbers)}
    if steps == {1} or (min(numbers) in (0, 1) and gaps <= count // 4):
        return True
    beside_fractions = not any(map(table.whole_numbers, others))
    return beside_fractions and (gaps <= count or len(steps) == 1)


def _with_names(table: InputTable, columns: Columns) -> Columns:
    """These columns, and as names the one that best tells the cities apart."""
    header, sample = table.header, table.body[:: len(table.body) // SAMPLE_ROWS + 1]
    width = min(len(header.cells or table.body[0].cells), SAMPLE_COLUMNS)
    others = [column for column in range(width) if column not in columns.values()]
    called, mentioned, scores = header.titled("name"), header.titled("name", loosely=True), {}
    for column in sorted(others, key=lambda column: column not in called):
        if column not in table.numeric_columns or (
            column in called and not table.counts_rows(column)
        ):
            distinct = len({row.cell(column) for row in sample} - {""}) / len(sample)
            scores[column] = distinct + (TITLE_BONUS if column in mentioned else 0)
    candidates = [
        *sorted((each for each in scores if scores[each] > 0.5), key=lambda each: -scores[each]),
        *(each for each in header.titled("id") if not table.counts_rows(each)),
        *called,
    ]
    name = next((column for column in candidates if column in others), None)
    return columns if name is None else {"name": name} | columns
