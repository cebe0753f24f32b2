"""A study, as people read it. Lengths stay with their maps; only gaps are averaged across them."""

from collections.abc import Iterator, Sequence

from neurotour.engine.batch.runner import Batch
from neurotour.engine.batch.sources import Skipped
from neurotour.engine.batch.study import Row, mean
from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.phrases import counted, listed, percent
from neurotour.tui.commands.batch_text import (
    Labels,
    heading,
    labels_for,
    milliseconds,
    missing_roads_note,
    points,
)
from neurotour.tui.commands.output import fitted_tables, width, wrap

SHORTEST_NAME = 12


def describe_study(batch: Batch) -> str:
    rows, maps = batch.study, dict(zip(batch.labels, batch.maps, strict=True))
    nets = labels_for(batch, [(row.net, row.settings) for row in rows])
    sizes = sorted({len(cities) for cities in batch.maps})
    span = f"{sizes[0]:,}" + f" to {sizes[-1]:,}" * (len(sizes) > 1)
    sets = f" in sets of {batch.alike:,}" * (batch.alike > 1)
    title = heading(batch, f"{counted(len(maps), 'map')}{sets} ({span} cities)")
    blocks = [
        "\n".join([title, *_readings(maps)]),
        _baselines(rows, maps),
        _runs(rows, maps, nets),
        "\n".join(_skipped(batch)),
        _overall(rows, nets),
        "\n".join([wrap(" ".join(_notes(batch, rows))), *missing_roads_note(batch)]),
    ]
    return "\n\n".join(filter(None, blocks))


def _readings(maps: dict[str, CityMap]) -> Iterator[str]:
    """A table may have been misread, and may not be a map at all. TSPLIB says what it is."""
    for label, cities in maps.items():
        if cities.reading and not cities.reading.endswith(f"(TSPLIB, {cities.metric.name})."):
            yield wrap(f"{label}: {cities.reading}", rest="  ")


def _spare(*parts: Sequence[Sequence[str]]) -> int:
    """The room that the screen has left beside these columns."""
    columns = (column for rows in parts for column in zip(*rows, strict=True))
    return width() - sum(2 + max(map(len, column)) for column in columns)


def _by_map(names: list[str], nets: Labels, figures: Sequence[Sequence[str]]) -> str:
    """Long names lose their middles to keep the table whole, if they still differ then."""
    room = max(SHORTEST_NAME, _spare(nets, figures))
    end = room // 2
    short = [s if len(s) <= room else f"{s[: room - end - 1]}…{s[-end:]}" for s in names]
    places = ["map", *(short if len(set(short)) == len(set(names)) else names)]
    labels = [[place, *net] for place, net in zip(places, nets, strict=True)]
    return fitted_tables(labels, figures, words=1 + bool(nets[0]))


def _length(cities: CityMap, length: float | None) -> str:
    return "-" if length is None else cities.format_length(length)


def _gap(gap: float | None) -> str:
    return percent(gap, unknown="-")


def _baselines(rows: Sequence[Row], maps: dict[str, CityMap]) -> str:
    figures = [["cities", "optimum", "nearest", "gap", "2-opt", "gap"]]
    for label, row in (by_map := {row.map: row for row in rows}).items():
        lengths = (row.optimum, row.nearest_length, row.two_opt_length)
        best, nearest, two_opt = (_length(maps[label], each) for each in lengths)
        gaps = _gap(row.nearest_gap), _gap(row.two_opt_gap)
        figures.append([f"{row.cities:,}", best, nearest, gaps[0], two_opt, gaps[1]])
    return _by_map(list(by_map), [[] for _ in figures], figures)


def _runs(rows: Sequence[Row], maps: dict[str, CityMap], nets: Labels) -> str:
    def spread(row: Row) -> str:
        if row.maps > 1 or row.sd_gap is not None or not (row.sd_length and row.mean_length):
            return _gap(row.sd_gap)
        return _gap(row.sd_length / row.mean_length)

    columns = {
        "conv": [f"{points(row.share('converged'))}%" for row in rows],
        "tours": [f"{row.tours:,}" for row in rows],
        "mean": [_length(maps[row.map], row.mean_length) for row in rows],
        "gap": [_gap(row.mean_gap) for row in rows],
        "sd": list(map(spread, rows)),
        "best": [_gap(row.best_gap) for row in rows],
        "ms/run": [milliseconds(row.mean_seconds) for row in rows],
    }
    if all(row.tours == row.runs == rows[0].runs for row in rows):
        del columns["tours"]
    names = [row.map for row in rows]
    cells = [[title, *values] for title, values in columns.items() if set(values) != {"-"}]
    if _spare(nets, list(zip(*cells, strict=True))) < max(map(len, names)):
        cells = [column for column in cells if column[0] != "best"]
    return _by_map(names, nets, list(zip(*cells, strict=True)))


def _skipped(batch: Batch) -> Iterator[str]:
    """One network's maps share a paragraph if their reasons start the same way."""
    groups: dict[tuple[str | None, str], list[Skipped]] = {}
    for each in batch.skipped:
        rule = each.reason.partition(", and ")[0] if each.net else each.reason
        groups.setdefault((each.net, rule), []).append(each)
    for (net, _), some in groups.items():
        where = f"{net} on {', '.join(each.map for each in some)}: " if net else ""
        yield wrap(f"Skipped {where}{some[0].reason}", rest="  ")


def _overall(rows: Sequence[Row], nets: Labels) -> str:
    """Each map counts once. Where networks toured different maps, only the shared ones compare."""
    groups: dict[tuple[str, ...], list[Row]] = {}
    for row, net in zip(rows, nets[1:], strict=True):
        if row.mean_gap is not None:
            groups.setdefault(tuple(net), []).append(row)
    toured = [{row.map for row in some} for some in groups.values()]
    if not toured:
        return ""
    shared = set.intersection(*toured)
    figures = [["maps", "mean gap", "nearest", "2-opt", f"on the {len(shared):,} shared"]]
    for some in groups.values():
        gaps = zip(*((row.mean_gap, row.nearest_gap, row.two_opt_gap) for row in some), strict=True)
        common = mean(row.mean_gap for row in some if row.map in shared)
        figures.append([f"{len(some):,}", *map(_gap, [*map(mean, gaps), common])])
    if not shared or all(each == shared for each in toured):
        figures = [each[:-1] for each in figures]
    return fitted_tables([nets[0], *map(list, groups)], figures)


def _notes(batch: Batch, rows: Sequence[Row]) -> Iterator[str]:
    yield (
        "The baselines are the nearest-neighbour tour, and that tour after 2-opt. conv is the "
        "share that converged. Lengths and gaps cover the runs with a tour, read-outs included."
    )
    if any(row.tours > 1 for row in rows):
        yield "sd is their standard deviation, as a share of the optimum or else of the mean."
    if batch.alike > 1:
        yield "A row pools the set that starts with its map."
    if unknown := list({row.map: None for row in rows if row.optimum is None}):
        yield f"No optimum is known for {listed(unknown, 'maps')}; --optima FILE gives them."
