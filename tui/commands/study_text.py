"""A study, as people read it. Lengths stay with their maps; only gaps are averaged across them."""

from collections.abc import Iterator, Sequence

from neurotour.engine.batch.runner import Batch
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
from neurotour.tui.commands.output import fitted_tables, table, width, wrap

LONGEST_NAME = 20


def describe_study(batch: Batch) -> str:
    rows, maps = batch.study, dict(zip(batch.labels, batch.maps, strict=True))
    nets = labels_for(batch, [(row.net, row.settings) for row in rows])
    sizes = sorted({len(cities) for cities in batch.maps})
    span = f"{sizes[0]:,}" + f" to {sizes[-1]:,}" * (len(sizes) > 1)
    sets = f" in sets of {batch.alike:,}" * (batch.alike > 1)
    title = heading(batch, f"{counted(len(maps), 'map')}{sets} ({span} cities)")
    names = _short_names([row.map for row in rows])
    blocks = [
        "\n".join([title, *_readings(maps)]),
        _baselines(rows, maps, names),
        _runs(rows, maps, names, nets),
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


def _short_names(labels: Sequence[str]) -> dict[str, str]:
    end = LONGEST_NAME // 2
    short = {s: s if len(s) <= LONGEST_NAME else f"{s[: end - 1]}…{s[-end:]}" for s in labels}
    return short if len(set(short.values())) == len(short) else {each: each for each in labels}


def _length(cities: CityMap, length: float | None) -> str:
    return "-" if length is None else cities.format_length(length)


def _gap(gap: float | None) -> str:
    return percent(gap, unknown="-")


def _baselines(rows: Sequence[Row], maps: dict[str, CityMap], names: dict[str, str]) -> str:
    labels, figures = [["map"]], [["cities", "optimum", "nearest", "gap", "2-opt", "gap"]]
    for label, row in {row.map: row for row in rows}.items():
        labels.append([names[label]])
        lengths = (row.optimum, row.nearest_length, row.two_opt_length)
        best, nearest, two_opt = (_length(maps[label], each) for each in lengths)
        gaps = _gap(row.nearest_gap), _gap(row.two_opt_gap)
        figures.append([f"{row.cities:,}", best, nearest, gaps[0], two_opt, gaps[1]])
    return fitted_tables(labels, figures)


def _runs(
    rows: Sequence[Row], maps: dict[str, CityMap], names: dict[str, str], nets: Labels
) -> str:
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
    places = ["map", *(names[row.map] for row in rows)]
    labels = [[place, *net] for place, net in zip(places, nets, strict=True)]
    cells = [[title, *values] for title, values in columns.items() if set(values) != {"-"}]
    whole = table(map(list.__add__, labels, map(list, zip(*cells, strict=True))), "<" * 99)
    if max(map(len, whole.splitlines())) > width():  # one table reads better than two
        cells = [column for column in cells if column[0] != "best"]
    return fitted_tables(labels, list(zip(*cells, strict=True)), words=2)


def _skipped(batch: Batch) -> Iterator[str]:
    """One network's maps share a paragraph if the reason starts the same way."""
    groups: dict[tuple[str | None, str], list[str]] = {}
    for each in batch.skipped:
        rule = each.reason.partition(", and ")[0] if each.net else each.reason
        groups.setdefault((each.net, rule), []).append(each.map)
    for (net, rule), labels in groups.items():
        first = next(each for each in batch.skipped if each.net == net and rule in each.reason)
        where = f"{net} on {', '.join(dict.fromkeys(labels))}: " if net else ""
        yield wrap(f"Skipped {where}{first.reason}", rest="  ")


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
        "conv is the share that converged. Lengths and gaps cover the runs with a tour, read-outs "
        "included. sd is their standard deviation, over the optimum or else over the mean."
    )
    if batch.alike > 1:
        yield "A row pools the set that starts with its map."
    if unknown := list({row.map: None for row in rows if row.optimum is None}):
        yield f"No optimum is known for {listed(unknown, 'maps')}; --optima FILE gives them."
