"""What each column of a list means: by its title if that is known, otherwise by its cells."""

from itertools import pairwise

from neurotour.engine.errors import InputError
from neurotour.engine.files.number_formats import is_number
from neurotour.engine.files.tables.angles import (
    hemispheres,
    refuse_minutes,
    refuse_two_signs,
    settled_hemispheres,
)
from neurotour.engine.files.tables.contents import (
    are_linked,
    could_be_degrees,
    counts_rows,
    distinct_share,
    numbers_cities,
    numeric_columns,
)
from neurotour.engine.files.tables.table import Columns, Table
from neurotour.engine.files.tables.titles import (
    ALSO_SIZES,
    ENDS,
    GLOBE,
    PLANE,
    has_both,
    mentioning,
    titled,
    words_of,
)
from neurotour.engine.files.text import quote

TOO_FEW_NUMBERS = "each city needs two numbers: x and y, or lat and lon."
TITLE_BONUS = 0.25  # a column called name may repeat a few names, and still beat one that does not


def choose_columns(table: Table) -> Columns:
    """The one reading that the table has. If it has two, it is refused."""
    if has_both(table.header, GLOBE) or has_both(table.header, PLANE):
        return _by_title(table)
    if ends := find_ends(table):
        return _pairs(table, ends)
    return _by_contents(table)


def as_degrees(table: Table, plane: Columns | None = None) -> Columns | None:
    """The reading of x and y as latitude and longitude, if their values allow one."""
    x, y = ((plane or table.columns)[word] for word in PLANE)
    lon_first = x in titled(table.header, "lon") or y in titled(table.header, "lat")
    for lat, lon in ((y, x), (x, y)) if lon_first else ((x, y), (y, x)):
        if could_be_degrees(table, lat, lon):
            angles = {"lat": lat, "lon": lon}
            return _named(table, angles | hemispheres(table, angles))
    return None


def find_ends(table: Table) -> tuple[int, int] | None:
    """The two columns that name a road's ends, if the table has a row for each pair."""
    if has_both(table.header, ENDS):
        origin, destination = (titled(table.header, word)[0] for word in ENDS)
        if set(table.cells(origin)) & set(table.cells(destination)):
            return origin, destination
    return next((ends for ends in ((0, 1), (1, 2)) if are_linked(table, *ends)), None)


def _by_title(table: Table) -> Columns:
    pair = GLOBE if has_both(table.header, GLOBE) else PLANE
    chosen = _titled_pair(table, pair)
    titles = [table.title(chosen[word]) for word in pair]
    if (
        pair == GLOBE
        and has_both(table.header, PLANE)
        and ALSO_SIZES & {*words_of(" ".join(titles))}
    ):
        readings = {"a plane": _titled_pair(table, PLANE), "degrees": chosen}
        raise table.ambiguous(f"{' and '.join(map(quote, titles))} could be sizes", readings)
    if pair == GLOBE:
        refuse_minutes(table, chosen)
    if all(titled(table.header, word)[1:] for word in pair):
        raise _side_by_side(table, pair)
    for word in pair:
        if others := titled(table.header, word)[1:]:
            places = chosen[word], others[0]
            readings = {f"column {place + 1}": chosen | {word: place} for place in places}
            cause = f"columns {places[0] + 1} and {places[1] + 1} could both be {word}"
            raise table.ambiguous(cause, readings)
    if any(len(set(table.cells(column))) > 1 for column in titled(table.header, "z")):
        raise table.ambiguous("three-dimensional maps are not supported", {"a flat map": chosen})
    if pair == GLOBE:
        angles = {word: chosen[word] for word in GLOBE}
        chosen = _named(table, angles | settled_hemispheres(table, chosen))
        refuse_two_signs(table, chosen)
    return chosen


def _side_by_side(table: Table, pair: tuple[str, str]) -> InputError:
    readings, names = {}, titled(table.header, "name")
    for at, which in enumerate(("the first", "the second")):
        own = {word: titled(table.header, word)[at] for word in pair}
        own |= hemispheres(table, own) if pair == GLOBE else {}
        readings[which] = own | {"name": names[at]} if names[1:] else _named(table, own)
    cause = (
        f"{' and '.join(pair)} both come twice, as in two tables side by side. "
        "To read both, put one under the other"
    )
    return table.ambiguous(cause, readings)


def _titled_pair(table: Table, pair: tuple[str, str]) -> Columns:
    return _named(table, {word: titled(table.header, word)[0] for word in pair})


def _pairs(table: Table, ends: tuple[int, int]) -> Columns:
    numeric = [column for column in numeric_columns(table) if column not in ends]
    measures = (
        [column for column in titled(table.header, "distance") if column in numeric]
        or [column for column in numeric if column > ends[0] or not counts_rows(table, column)]
        or numeric
    )
    readings = {
        f"column {column + 1}": {"from": ends[0], "to": ends[1], "distance": column}
        for column in measures[:4]
    }
    if not readings:
        raise table.document.error("each pair of cities needs a distance.", table.body[0].line)
    if len(readings) > 1:
        raise table.ambiguous("there is a row for each pair, with several measures", readings)
    return readings.popitem()[1]


def _by_contents(table: Table) -> Columns:
    """Two columns of numbers, and perhaps the cities' numbers and names."""
    numeric, first_line = numeric_columns(table), table.body[0].line
    if len(numeric) == 3 and numbers_cities(table, *numeric):
        del numeric[0]
    elif len(numeric) == 3 and counts_rows(table, numeric[2]):
        del numeric[2]
    if len(numeric) < 2 or (numeric[1] > numeric[0] + 1 and counts_rows(table, numeric[0])):
        raise table.document.error(TOO_FEW_NUMBERS, first_line)
    if len(numeric) > 2:
        raise _too_many_numbers(table, numeric)
    plane = _named(table, dict(zip(PLANE, numeric, strict=True)))
    globe = as_degrees(table, plane)
    if globe and not any(is_number(row.cell(numeric[0])) for row in table.body):
        raise table.ambiguous("these are angles, not x and y", {"degrees": globe})
    if table.header:
        readings = {"a plane": plane} | ({"degrees": globe} if globe else {})
        for present, absent in (GLOBE, GLOBE[::-1], PLANE, PLANE[::-1]):
            if set(titled(table.header, present)) & set(numeric):
                cause = f"there is a column for {present} but none for {absent}"
                raise table.ambiguous(cause, readings)
        if globe:
            titles = " and ".join(quote(table.title(column)) for column in numeric)
            raise table.ambiguous(f"{titles} are not known titles, and could be degrees", readings)
    return plane


def _too_many_numbers(table: Table, numeric: list[int]) -> InputError:
    cause = f"cannot tell which of {len(numeric)} columns of numbers are x and y"
    first = table.body[0]
    # Coordinates stand side by side, and are likelier than a count to have fractions.
    pairs = sorted(pairwise(numeric), key=lambda pair: sum(first.cell(c).isdigit() for c in pair))
    planes = [_named(table, {"x": x, "y": y}) for x, y in pairs[:2]]
    readings = {f"columns {each['x'] + 1} and {each['y'] + 1}": each for each in planes}
    if len(numeric) == 3 and distinct_share(table, numeric[0]) < 1:
        readings["a row for each pair"] = dict(zip((*ENDS, "distance"), numeric, strict=True))
    elif len(numeric) == len(table.body):
        readings["distances"] = {"name": 0, "matrix": numeric[0]} if numeric[0] else {"matrix": 0}
    elif len(numeric) > 3:
        cause += f", and a matrix would have as many rows, not {len(table.body):,}"
    if globe := as_degrees(table, planes[0]):
        readings["degrees"] = globe
    return table.ambiguous(cause, readings)


def _named(table: Table, columns: Columns) -> Columns:
    """These columns, and as names the one that best tells the cities apart."""
    numeric, called = numeric_columns(table), mentioning(table.header, "name")
    width = len(table.header.cells) if table.header else len(table.body[0].cells)
    others = [column for column in range(min(width, 500)) if column not in columns.values()]
    best = titled(table.header, "name")
    scores = {
        column: distinct_share(table, column) + TITLE_BONUS * (column in called)
        for column in sorted(others, key=lambda column: column not in best)
        if column not in numeric or (column in best and not counts_rows(table, column))
    }
    candidates = [
        *sorted((each for each in scores if scores[each] > 0.5), key=lambda each: -scores[each]),
        *(each for each in titled(table.header, "id") if not counts_rows(table, each)),
        *best,
    ]
    name = next((column for column in candidates if column in others), None)
    return columns if name is None else columns | {"name": name}
