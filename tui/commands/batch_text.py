"""A batch's rows, as people read them. Only gaps, never lengths, are averaged across a study."""

import math
from collections.abc import Iterator, Sequence
from typing import TextIO

from neurotour.engine.batch.runner import Batch, grouped
from neurotour.engine.batch.sources import Skipped
from neurotour.engine.batch.summary import StudyRow, mean
from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.networks.parameters import format_settings, format_value
from neurotour.engine.phrases import counted, listed, percent
from neurotour.engine.runs.result import Result
from neurotour.engine.runs.snapshot import OUTCOMES
from neurotour.tui.commands.batch_chart import sweep_chart
from neurotour.tui.commands.output import min_width, table, width, wrap
from neurotour.tui.text import safe

Cells = dict[str, str]
"""Part of a table's line, by column title."""


def describe(batch: Batch, stream: TextIO) -> str:
    """All that `batch` prints."""
    values: dict[str, set[float]] = {}
    for case in batch.cases:
        for name, value in case.setup.settings.items():
            values.setdefault(name, set()).add(value)
    swept = [name for name in values if len(values[name]) > 1]
    fixed = format_settings({name: min(values[name]) for name in values if name not in swept})
    seeds = batch.seeds
    which = f"seeds {seeds[0]} to {seeds[-1]}" if len(seeds) > 1 else f"seed {seeds[0]}"
    heading = wrap(", ".join(filter(None, [_maps(batch), which, fixed, *batch.events])))
    body = _study(batch, swept) if batch.is_study else _one_set(batch, swept, stream)
    return "\n\n".join(filter(None, ["\n".join([heading, *_readings(batch)]), *body]))


def _maps(batch: Batch) -> str:
    maps, sizes = batch.maps, sorted({len(cities) for cities in batch.maps})
    span = f"{sizes[0]:,} to {sizes[-1]:,}" if len(sizes) > 1 else f"{sizes[0]:,}"
    which = counted(len(maps), "map")
    if not batch.is_study:
        which = f"{which}, {maps[0].name} to {maps[-1].name}" if maps[1:] else maps[0].name
    elif batch.alike > 1:
        which += f" in sets of {batch.alike:,}"
    return f"{which} ({span} cities)"


def _readings(batch: Batch) -> Iterator[str]:
    """How each file was read. A study leaves out TSPLIB files, which cannot be misread."""
    for each in batch.instances:
        reading, tsplib = each.cities.reading, f"(TSPLIB, {each.cities.metric.name})."
        if reading and not batch.is_study:
            yield reading
        elif reading and not reading.endswith(tsplib):
            yield wrap(f"{each.label}: {reading}", rest="  ")


def _one_set(batch: Batch, swept: Sequence[str], stream: TextIO) -> Iterator[str]:
    """The blocks of text for one map, or for like maps that are pooled."""
    rows = batch.rows()
    labels = [_combination(row, swept) for row in rows]
    yield sweep_chart(rows, swept, stream) if swept else ""
    yield _table(labels, [_outcomes(row) for row in rows])
    lengths = [_lengths(row, batch.maps[0]) for row in rows]
    has_gaps = any(row.gaps for row in rows)
    yield _table(labels, lengths if has_gaps else _without(lengths, "mean gap", "best gap"))

    note = (
        "Brackets hold 95% intervals, and iters is the median. Lengths and gaps cover the runs "
        "counted under tours: the converged"
    )
    if any(row.tours > row.converged for row in rows):
        note += ", and ambiguous ones with a read-out"
    if any(row.tours < row.converged + row.ambiguous for row in rows):
        note += ". Ambiguous includes invalid: decided, but no tour"
    case = min(batch.finished, key=lambda case: min(map(_rank, case.results)))
    best = min(case.results, key=_rank)
    watch = "Watch the first run:" if best.tour is None else "Watch the best run:"
    command = safe(batch.setup_of(case, best.seed).command())
    notes = [wrap(f"{note}. {_optimum_note(batch)}"), *_missing_roads(batch)]
    yield "\n".join([*notes, watch, f"  {command}"])


def _study(batch: Batch, swept: Sequence[str]) -> Iterator[str]:
    """The blocks of text for a study."""
    rows, maps = batch.study, {each.label: each.cities for each in batch.instances}
    by_map = {row.map: row for row in rows}
    baselines = [_baselines(row, maps[row.map]) for row in by_map.values()]
    yield _table([{"map": label} for label in by_map], baselines)

    labels = [{"map": row.map} | _combination(row, swept) for row in rows]
    lines = [_study_figures(row, maps[row.map]) for row in rows]
    unneeded = [title for title in lines[0] if all(line[title] == "-" for line in lines)]
    if all(row.tours == row.runs == rows[0].runs for row in rows):
        unneeded.append("tours")
    whole = _table(labels, _without(lines, *unneeded))
    is_split = "\n\n" in whole
    yield _table(labels, _without(lines, *unneeded, "best")) if is_split else whole
    yield "\n".join(_skipped(batch))
    yield _overall(rows, swept)

    note = (
        "The baselines are the nearest-neighbour tour, and that tour after 2-opt. conv is the "
        "share that converged. Lengths and gaps cover the runs with a tour, read-outs included."
    )
    if any(row.tours > 1 for row in rows):
        note += " sd is their standard deviation, as a share of the optimum or else of the mean."
    if batch.alike > 1:
        note += " A row pools the set that starts with its map."
    if unknown := [row.map for row in by_map.values() if row.optimum is None]:
        note += f" No optimum is known for {listed(unknown, 'maps')}; --optima FILE gives them."
    yield "\n".join([wrap(note), *_missing_roads(batch)])


def _table(labels: Sequence[Cells], figures: Sequence[Cells]) -> str:
    """The figures beside their labels, split into as many tables as the screen's width needs."""
    lead = "".join({"map": "~", "net": "<"}.get(title, ">") for title in labels[0])

    def layout(titles: list[str]) -> tuple[list[list[str]], str]:
        pairs = zip(labels, figures, strict=True)
        rows = [[*label.values(), *(line[title] for title in titles)] for label, line in pairs]
        return [[*labels[0], *titles], *rows], lead + ">" * len(titles)

    parts: list[list[str]] = [[]]
    for title in figures[0]:
        if parts[-1] and min_width(*layout([*parts[-1], title])) > width():
            parts.append([])
        parts[-1].append(title)
    return "\n\n".join(table(*layout(titles)) for titles in parts)


def _without(lines: Sequence[Cells], *titles: str) -> list[Cells]:
    return [{key: cell for key, cell in line.items() if key not in titles} for line in lines]


def _combination(row: StudyRow, swept: Sequence[str]) -> Cells:
    given = {name: format_value(value) for name, value in row.settings.items()}
    return {"net": row.net} | {name: given.get(name, "") for name in swept}


def _outcomes(row: StudyRow) -> Cells:
    cells = {"runs": f"{row.runs:,}"}
    for outcome in OUTCOMES:
        low, high = map(_points, row.interval(outcome))
        cells[outcome] = f"{_points(row.share(outcome))}% ({low}-{high})"
    return cells


def _lengths(row: StudyRow, cities: CityMap) -> Cells:
    return {
        "tours": f"{row.tours:,}",
        "mean": _length(cities, row.mean_length),
        "best": _length(cities, row.best_length),
        "mean gap": _gap(row.mean_gap),
        "best gap": _gap(row.best_gap),
        "iters": f"{row.median_iterations:,.0f}",
        "ms/run": _milliseconds(row.mean_seconds),
    }


def _baselines(row: StudyRow, cities: CityMap) -> Cells:
    return {
        "cities": f"{row.cities:,}",
        "optimum": _length(cities, row.optimum),
        "nearest": _length(cities, row.nearest_length),
        "nearest gap": _gap(row.nearest_gap),
        "2-opt": _length(cities, row.two_opt_length),
        "2-opt gap": _gap(row.two_opt_gap),
    }


def _study_figures(row: StudyRow, cities: CityMap) -> Cells:
    deviation = row.sd_gap
    if deviation is None and row.maps == 1 and row.sd_length and row.mean_length:
        deviation = row.sd_length / row.mean_length
    return {
        "conv": f"{_points(row.share('converged'))}%",
        "tours": f"{row.tours:,}",
        "mean": _length(cities, row.mean_length),
        "gap": _gap(row.mean_gap),
        "sd": _gap(deviation),
        "best": _gap(row.best_gap),
        "ms/run": _milliseconds(row.mean_seconds),
    }


def _overall(rows: Sequence[StudyRow], swept: Sequence[str]) -> str:
    """Each combination's mean gap over its maps and, if those differ, over the ones all share."""
    with_gaps = (row for row in rows if row.mean_gap is not None)
    groups = grouped(with_gaps, lambda row: (row.net, *row.settings.items())).values()
    toured = [{row.map for row in group} for group in groups]
    if not toured:
        return ""
    shared, lines = set.intersection(*toured), []
    for group in groups:
        line = {
            "maps": f"{len(group):,}",
            "mean gap": _gap(mean(row.mean_gap for row in group)),
            "nearest": _gap(mean(row.nearest_gap for row in group)),
            "2-opt": _gap(mean(row.two_opt_gap for row in group)),
        }
        if shared and any(each != shared for each in toured):
            gaps = (row.mean_gap for row in group if row.map in shared)
            line[f"on the {len(shared):,} shared"] = _gap(mean(gaps))
        lines.append(line)
    return _table([_combination(group[0], swept) for group in groups], lines)


def _skipped(batch: Batch) -> Iterator[str]:
    """What could not run. One network's maps share a paragraph if their reasons start alike."""

    def cause(each: Skipped) -> tuple[str | None, str]:
        return each.net, each.reason.partition(", and ")[0] if each.net else each.reason

    for (net, _), group in grouped(batch.skipped, cause).items():
        where = f"{net} on {', '.join(each.map for each in group)}: " if net else ""
        yield wrap(f"Skipped {where}{group[0].reason}", rest="  ")


def _missing_roads(batch: Batch) -> Iterator[str]:
    if count := sum(bool(run.missing_roads) for run in batch.runs):
        runs = counted(count, "run")
        yield wrap(f"In {runs} the tour needs a missing road, and so has no length.")


def _optimum_note(batch: Batch) -> str:
    known = [each.optimum for each in batch.instances if each.optimum]
    if not known:
        return "The optimum is unknown, so there are no gaps."
    if len(batch.maps) == 1:
        return f"The optimum ({known[0].origin}) is {batch.maps[0].format_length(known[0].length)}."
    if len(known) == len(batch.maps):
        origin = "proven " if all(each.origin == "proven" for each in known) else ""
        return f"Each gap is to its own map's {origin}optimum."
    return f"Gaps cover only the {counted(len(known), 'map')} whose optimum is known."


def _rank(result: Result) -> tuple[float, float]:
    gap, length = result.gap, result.length
    return (math.inf if gap is None else gap, math.inf if length is None else length)


def _length(cities: CityMap, length: float | None) -> str:
    return "-" if length is None else cities.format_length(length)


def _gap(gap: float | None) -> str:
    return percent(gap, unknown="-")


def _milliseconds(seconds: float) -> str:
    return f"{1000 * seconds:.1f}" if seconds < 0.01 else f"{1000 * seconds:,.0f}"


def _points(share: float) -> str:
    """A percentage with enough digits that only none reads 0, and only all reads 100."""
    texts = (f"{100 * share:.{digits}f}" for digits in range(12))
    return next(text for text in texts if share in (0, 1) or 0 < float(text) < 100)
