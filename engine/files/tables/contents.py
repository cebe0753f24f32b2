"""What a column's cells say about it. Most of its cells decide, so an odd one changes nothing."""

from collections import Counter
from contextlib import suppress
from itertools import pairwise

from neurotour.engine.files.number_formats import in_degrees, is_value
from neurotour.engine.files.tables.table import Table
from neurotour.engine.files.tables.titles import titled
from neurotour.engine.maps.checks import FEWEST_CITIES, MOST_DEGREES

SAMPLE = 200


def numeric_columns(table: Table) -> list[int]:
    sample = table.body[:SAMPLE]
    counts = Counter(
        c for row in sample for c, cell in enumerate(row.cells[:500]) if is_value(cell)
    )
    return sorted(column for column, count in counts.items() if 2 * count >= len(sample))


def distinct_share(table: Table, column: int) -> float:
    sample = table.body[:: -(-len(table.body) // SAMPLE)]
    return len({row.cell(column) for row in sample} - {""}) / len(sample)


def could_be_degrees(table: Table, lat: int, lon: int) -> bool:
    for row in table.body[:: -(-len(table.body) // (10 * SAMPLE))]:
        for column, compass, most in zip((lat, lon), ("NS", "EW"), MOST_DEGREES, strict=True):
            cell = row.cell(column)
            try:
                if abs(float(in_degrees(cell, compass))) > most:
                    return False
            except ValueError:
                if is_value(cell):
                    return False
    return True


def counts_rows(table: Table, column: int) -> bool:
    numbers, count = _whole_numbers(table, column), len(table.body)
    return any(numbers == list(range(start, start + count)) for start in (0, 1))


def numbers_cities(table: Table, column: int, *others: int) -> bool:
    """Distinct whole numbers: titled so, with few gaps, or in even steps beside fractions."""
    numbers, count = _whole_numbers(table, column), len(table.body)
    if len(set(numbers)) < count:
        return False
    called = column in titled(table.header, "id") + titled(table.header, "name")
    if called or max(numbers) - min(numbers) < 2 * count:
        return True
    even = len({after - before for before, after in pairwise(numbers)}) == 1
    return even and all(len(_whole_numbers(table, other)) < count for other in others)


def are_linked(table: Table, first: int, second: int) -> bool:
    """Whether two columns name the same places again and again, as the ends of roads do."""
    measures = set(numeric_columns(table))
    numeric = {first, second} & measures
    if len(table.body[0].cells) < 3 or len(numeric) == 1:
        return False
    if numeric and distinct_share(table, first) == 1:
        return False
    origins, destinations = table.cells(first), table.cells(second)
    places, count = {*origins, *destinations}, len(origins)
    if not FEWEST_CITIES <= len(places) <= count or "" in places:
        return False
    if not numeric:  # With one number a row it is no list of places, so less evidence will do.
        shared = len(set(origins) & set(destinations))
        return 3 * shared >= len(places) or (shared > 0 and len(measures) == 1)
    # Numbers could be the points of a lattice, unless each pair is there and none is with itself.
    pairs = {frozenset(pair) for pair in zip(origins, destinations, strict=True)}
    complete = 2 * len(pairs) == len(places) * (len(places) - 1) and min(map(len, pairs)) == 2
    return complete and len(places) > FEWEST_CITIES and not counts_rows(table, 0)


def _whole_numbers(table: Table, column: int) -> list[int]:
    """The column's whole numbers, however spelt, down to the first cell that is not one."""
    numbers = []
    with suppress(ValueError):
        for row in table.body:
            if not (number := float(row.cell(column).replace(",", "."))).is_integer():
                break
            numbers.append(int(number))
    return numbers
