"""Choosing the columns of a list: by their titles if those are known, otherwise by their cells."""

from itertools import combinations, pairwise, permutations

from neurotour.engine.files.number_formats import is_number
from neurotour.engine.files.tables.angles import check_angles, find_hemispheres
from neurotour.engine.files.tables.table import GLOBE, PLANE, Columns, InputTable, UnclearTable
from neurotour.engine.maps.checks import MIN_CITIES

ENDS = ("from", "to")
ALSO_SIZES = ("breite", "länge")  # width and length, as well as latitude and longitude
TITLE_BONUS = 0.25  # a column called name may repeat a few names, and still beat one that does not


def choose_columns(table: InputTable) -> Columns:
    """The one reading that the table has. If it has several or none, it is an UnclearTable."""
    if titled := _titled_readings(table):
        return _settle_titles(table, titled)
    if ends := find_ends(table):
        readings = _pair_readings(table, ends)
        if len(readings) != 1:
            cause = "there is a row for each pair, with several measures" if readings else ""
            raise UnclearTable(table, cause)
        return readings[0]
    numeric, sample = list(table.numeric_columns), table.sample
    # With no titles to go by, a few rows may be faulty, but most must be of one shape.
    odd_rows = sum(row.values - len(numeric) not in (0, 1) for row in sample)
    if len(numeric) == 3 and _numbers_cities(table, *numeric):
        del numeric[0]
    elif len(numeric) == 3 and table.counts_rows(numeric[2]):
        del numeric[2]
    if len(numeric) != 2 or odd_rows > max(1, len(sample) / 3):
        raise UnclearTable(table)
    x, y = numeric
    # Neither a count before the names nor 48°N is an x, and x has no known title if y has none.
    is_no_x = (y > x + 1 and table.counts_rows(x)) or not any(map(is_number, table.cells(x)))
    if is_no_x or any({x, y}.intersection(table.header.titled(word)) for word in (*GLOBE, *PLANE)):
        raise UnclearTable(table)
    return _with_names(table, {"x": x, "y": y})


def _titled_readings(table: InputTable) -> list[Columns]:
    """The columns that are called lat and lon, or x and y: the first of each, and the last."""
    header, readings = table.header, []
    for pair in filter(header.has_both, (GLOBE, PLANE)):
        first, last = ({word: header.titled(word)[end] for word in pair} for end in (0, -1))
        names = header.titled("name")
        if names and all(first[word] != last[word] for word in pair):  # two tables side by side
            first["name"], last["name"] = names[0], names[-1]
        readings += [first] if first == last else [first, last]
    return readings


def _settle_titles(table: InputTable, readings: list[Columns]) -> Columns:
    """The first of these readings, unless the table's other columns put it in doubt."""
    chosen, header = readings[0], table.header
    if "lat" in chosen:
        check_angles(table, chosen)
        titles = (header.cell(chosen[word]).lower() for word in GLOBE)
        if "x" in readings[-1] and any(size in title for title in titles for size in ALSO_SIZES):
            raise UnclearTable(table, "Länge and Breite could be sizes")
    if len(readings) > 1 and readings[1].keys() - {"name"} <= chosen.keys():
        raise UnclearTable(table, "several columns could be the same coordinate")
    heights = set(header.titled("z")).intersection(table.numeric_columns)
    if any(len(set(table.cells(column))) > 1 for column in heights):
        raise UnclearTable(table, "three-dimensional maps are not supported")
    return _with_names(table, chosen | find_hemispheres(table, chosen)[0])


def possible_readings(table: InputTable) -> list[Columns]:
    """The readings that are worth trying on an unclear table."""
    if not table.body or "matrix" in table.columns:
        return [table.columns] if table.columns else []
    if titled := _titled_readings(table):
        return [each for columns in titled for each in _completed(table, columns)]
    if ends := find_ends(table):
        return _pair_readings(table, ends)
    numeric, first = table.numeric_columns, table.body[0]
    readings: list[Columns] = []
    for a, b in combinations(range(min(len(first.cells), 4)), 2):
        repeats = len(set(table.cells(a))) < len(table.body)
        if not readings and (_are_linked(table, a, b) or (numeric == [0, 1, 2] and repeats)):
            readings = _pair_readings(table, (a, b))
    if 2 <= len(numeric) <= max(4, len(table.body) // 2):  # With more, it is a faulty matrix.
        # Coordinates stand side by side, and are likelier than a count to have fractions.
        pairs = sorted(pairwise(numeric), key=lambda xy: sum(first.cell(c).isdigit() for c in xy))
        planes = [_with_names(table, {"x": x, "y": y}) for x, y in pairs[:2]]
        planes = [table.columns] if table.columns else planes
        readings += planes + as_degrees(table, planes[0])
    if len(numeric) == len(table.body):
        readings.append({"name": 0, "matrix": numeric[0]} if numeric[0] else {"matrix": 0})
    return readings


def as_degrees(table: InputTable, plane: Columns) -> list[Columns]:
    """The readings of x and y as degrees, in each order that their titles allow."""
    readings = []
    for lat, lon in permutations(column for word, column in plane.items() if word in PLANE):
        if lat not in table.header.titled("lon") and lon not in table.header.titled("lat"):
            readings += _completed(table, {"lat": lat, "lon": lon})
    return readings


def _completed(table: InputTable, axes: Columns) -> list[Columns]:
    """The coordinates with names and hemispheres: with any doubtful ones, and without."""
    sure, doubtful = find_hemispheres(table, axes)
    choices = [sure | doubtful, sure] if doubtful else [sure]
    return [_with_names(table, axes | hemispheres) for hemispheres in choices]


def find_ends(table: InputTable) -> tuple[int, int] | None:
    """The two columns that name a road's ends, if the table has a row for each pair."""
    if table.header.has_both(ENDS):
        origin, destination = (table.header.titled(word)[0] for word in ENDS)
        if set(table.cells(origin)) & set(table.cells(destination)):
            return origin, destination
    return next((ends for ends in ((0, 1), (1, 2)) if _are_linked(table, *ends)), None)


def _pair_readings(table: InputTable, ends: tuple[int, int]) -> list[Columns]:
    """A reading for each column of numbers that could be the distance between the ends."""
    numeric = [at for at in table.numeric_columns if at not in (*ends, *table.header.titled("id"))]
    measures = [at for at in numeric if at > ends[0] or not table.counts_rows(at)] or numeric
    return [{"from": ends[0], "to": ends[1], "distance": at} for at in measures[:4]]


def _are_linked(table: InputTable, first: int, second: int) -> bool:
    """Whether two columns name the same places again and again, as the ends of roads do."""
    numeric = {first, second}.intersection(table.numeric_columns)
    if len(table.body[-1].cells) < 3 or len(numeric) == 1:
        return False
    origins, destinations = table.cells(first), table.cells(second)
    places = {*origins, *destinations}
    if not MIN_CITIES <= len(places) <= len(origins) or "" in places:
        return False
    if not numeric:  # With one number a row it is no list of places, so less evidence will do.
        shared = len(set(origins) & set(destinations))
        return 3 * shared >= len(places) or (shared > 0 and len(table.numeric_columns) == 1)
    # Numbers could be the points of a lattice, unless each pair is there and none is with itself.
    needed = len(places) * (len(places) - 1) // 2
    if needed > len(origins) or len(places) == MIN_CITIES or table.counts_rows(0):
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
    header, sample = table.header, table.body[:: len(table.body) // len(table.sample)]
    width = min(len(header.cells or table.body[0].cells), max(len(r.cells) for r in table.sample))
    others = [column for column in range(width) if column not in columns.values()]
    called, mentioned, scores = header.titled("name"), header.titled("name", loosely=True), {}
    for column in sorted(others, key=lambda column: column not in called):
        if column not in table.numeric_columns or column in called:
            distinct = len({row.cell(column) for row in sample} - {""}) / len(sample)
            scores[column] = distinct + (TITLE_BONUS if column in mentioned else 0)
    telling = sorted((each for each in scores if scores[each] > 0.5), key=lambda at: -scores[at])
    candidates = [each for each in telling + header.titled("id") if not table.counts_rows(each)]
    name = next((column for column in candidates + called if column in others), None)
    return columns if name is None else {"name": name} | columns
