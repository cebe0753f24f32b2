"""A batch's rows, as people read them. Only gaps, never lengths, are averaged across a study."""

import math
from collections.abc import Iterator, Sequence
from functools import partial

from neurotour.engine.batch.differences import Difference
from neurotour.engine.batch.runner import Batch, grouped
from neurotour.engine.batch.summary import StudyRow, mean
from neurotour.engine.batch.sweep import GAP, MEASURES, TIME, Sweep, sweep_of
from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.networks.parameters import format_value
from neurotour.engine.phrases import counted, percent
from neurotour.engine.runs.result import Result
from neurotour.engine.runs.snapshot import OUTCOMES
from neurotour.tui.commands.output import min_width, prose_width, table, width, wrap
from neurotour.tui.text import safe

Cells = dict[str, str]
"""A table's line, by column title."""

BASELINE_COLUMNS = ["cities", "optimum", "nearest", "nearest gap", "2-opt", "2-opt gap"]
OUTCOME_COLUMNS = ["runs", *OUTCOMES]
LENGTH_COLUMNS = ["tours", "mean", "best", "mean gap", "best gap", "iters", "ms/run"]
STUDY_COLUMNS = ["conv", "tours", "mean", "mean gap", "sd", "ms/run"]
UNKNOWN = "-"
CHART_HEIGHT = 11
MARKERS = "ox*#@%&$+=~^"
_gap = partial(percent, unknown=UNKNOWN)


def describe(batch: Batch) -> str:
    """All that `batch` prints."""
    rows, maps = batch.study, {each.label: each.cities for each in batch.instances}
    lines = [_cells(row, maps[row.map]) for row in rows]
    labels = ["net", *(f"{name}=" for name in batch.settings if name not in batch.fixed)]
    blocks = [
        "\n".join(_heading(batch)),
        _table(list({line["map"]: line for line in lines}.values()), ["map"], BASELINE_COLUMNS),
    ]
    if batch.is_study:
        blocks += [_table(lines, ["map", *labels], STUDY_COLUMNS), _overall(rows, labels)]
    else:
        blocks += [_sweep_chart(sweep)] if (sweep := sweep_of(batch)) else []
        blocks += [_table(lines, labels, OUTCOME_COLUMNS), _table(lines, labels, LENGTH_COLUMNS)]
    blocks += [_paired(differences)] if (differences := batch.differences) else []
    blocks += ["\n".join(_skipped(batch)), "\n".join(_notes(batch, rows))]
    return "\n\n".join(filter(None, blocks))


def _heading(batch: Batch) -> Iterator[str]:
    """What ran, and how each file was read. A study leaves out the readings that are certain."""
    yield wrap(batch.describe())
    for each in batch.instances:
        if each.cities.reading and not (batch.is_study and each.cities.reading_is_certain):
            yield wrap(f"{each.label}: {each.cities.reading}", rest="  ")


def _cells(row: StudyRow, cities: CityMap) -> Cells:
    """Every figure of the row that a table may show."""

    def length(value: float | None) -> str:
        return UNKNOWN if value is None else cities.format_length(value)

    deviation, milliseconds = row.sd_gap, 1000 * row.mean_seconds
    if deviation is None and row.maps == 1 and row.sd_length and row.mean_length:
        deviation = row.sd_length / row.mean_length
    cells = _combination(row) | {
        "map": row.map,
        "cities": f"{row.cities:,}",
        "optimum": length(row.optimum),
        "nearest": length(row.nearest_length),
        "nearest gap": _gap(row.nearest_gap),
        "2-opt": length(row.two_opt_length),
        "2-opt gap": _gap(row.two_opt_gap),
        "runs": f"{row.runs:,}",
        "conv": f"{_percentage(row.share('converged'))}%",
        "tours": f"{row.tours:,}",
        "mean": length(row.mean_length),
        "best": length(row.best_length),
        "mean gap": _gap(row.mean_gap),
        "best gap": _gap(row.best_gap),
        "sd": _gap(deviation),
        "iters": f"{row.median_iterations:,.0f}",
        "ms/run": f"{milliseconds:.1f}" if milliseconds < 10 else f"{milliseconds:,.0f}",
    }
    for outcome in OUTCOMES:
        low, high = map(_percentage, row.interval(outcome))
        cells[outcome] = f"{_percentage(row.share(outcome))}% ({low}-{high})"
    return cells


def _combination(row: StudyRow) -> Cells:
    """A parameter's title ends in =, so that no name can clash with a figure's."""
    return {"net": row.net} | {f"{name}=": format_value(v) for name, v in row.settings.items()}


def _table(lines: Sequence[Cells], labels: list[str], titles: Sequence[str]) -> str:
    """The columns that hold any figure, beside the labels, in as many tables as the width needs."""

    def layout(columns: list[str]) -> tuple[list[list[str]], str]:
        rows = [[line.get(title, "") for title in columns] for line in lines]
        align = "".join({"map": "~", "net": "<"}.get(title, ">") for title in columns)
        return [[title.removesuffix("=") for title in columns], *rows], align

    parts: list[list[str]] = []
    for title in titles:
        if any(line[title] != UNKNOWN for line in lines):
            if not parts or min_width(*layout([*parts[-1], title])) > width():
                parts.append(list(labels))
            parts[-1].append(title)
    return "\n\n".join(table(*layout(columns)) for columns in parts)


def _overall(rows: Sequence[StudyRow], labels: list[str]) -> str:
    """Each combination's mean gap over its maps."""
    with_gaps = [row for row in rows if row.mean_gap is not None]
    titles, lines = ["maps", "mean gap", "nearest", "2-opt"], []
    for group in grouped(with_gaps, lambda row: (row.net, *row.settings.items())).values():
        columns = zip(*((r.mean_gap, r.nearest_gap, r.two_opt_gap) for r in group), strict=True)
        figures = [f"{len(group):,}", *(_gap(mean(column)) for column in columns)]
        lines.append(_combination(group[0]) | dict(zip(titles, figures, strict=True)))
    return _table(lines, labels, titles)


def _paired(differences: Sequence[Difference]) -> str:
    """Each combination's paired difference from the first, in percentage points."""
    heading = f"Mean gap less that of {differences[0].against}, map by map, in percentage points:"
    rows = [["net", "maps", "difference", "95% interval"]]
    for each in differences:
        centre, low, high = (f"{100 * (x or 0):+z.2f}" for x in (each.mean, each.low, each.high))
        rows.append([each.name, f"{len(each.by_map):,}", centre, f"{low} to {high}"])
    return f"{wrap(heading)}\n{table(rows, '~>>>')}"


def _sweep_chart(sweep: Sweep) -> str:
    """The sweep's first and last panels, side by side."""
    import plotext

    def panel(title: str) -> list[str]:
        plotext.clear_figure()
        plotext.limit_size(False, False)
        plotext.plot_size((prose_width() - 2) // 2, CHART_HEIGHT)
        for marker, curve in zip(MARKERS, sweep.curves.values(), strict=False):
            means = {sweep.values.index(x): MEASURES[title](curve[x])[0] for x in curve}
            points = {x: y for x, y in means.items() if y is not None}
            plotext.plot([*points], [*points.values()], marker=".")
            plotext.scatter([*points], [*points.values()], marker=marker)
        plotext.title(f"{title} by {sweep.parameter}")
        plotext.xlim(-0.3, len(sweep.values) - 0.7)
        plotext.xticks(range(len(sweep.values)), list(map(format_value, sweep.values)))
        plotext.ylim(*{GAP: (None, None), TIME: (0, None)}.get(title, (0, 100)))
        plotext.yfrequency(3)
        return plotext.uncolorize(plotext.build()).splitlines()

    if len(sweep.curves) > len(MARKERS):
        return ""
    panels = map(panel, dict.fromkeys([sweep.panels[0], sweep.panels[-1]]))
    picture = ["  ".join(parts).rstrip() for parts in zip(*panels, strict=True)]
    key = [f"{marker} {name}" for marker, name in zip(MARKERS, sweep.curves, strict=False)]
    return "\n".join([*picture, wrap("   ".join([*key, sweep.constants]), "  ")])


def _skipped(batch: Batch) -> Iterator[str]:
    """Say what could not run. The maps that break one limit of a network share a paragraph."""
    for first, *rest in grouped(batch.skipped, lambda s: (s.net, s.limit or s.reason)).values():
        where = f"{first.net} on {', '.join(s.map for s in (first, *rest))}: " if first.net else ""
        reason = f"{first.limit}." if rest and first.limit else first.reason
        yield wrap(f"Skipped {where}{reason}", rest="  ")


def _notes(batch: Batch, rows: Sequence[StudyRow]) -> Iterator[str]:
    notes = ["The baselines are the nearest-neighbour tour, and that tour after 2-opt."]
    notes.append("Lengths and gaps cover the runs counted under tours, read-outs included.")
    if batch.is_study:
        notes.append("conv is the share that converged. sd is the lengths' standard deviation,")
        notes.append("as a share of the optimum or else of the mean.")
    else:
        notes.append("Brackets hold 95% intervals, and iters is the median.")
        notes.append("Ambiguous includes invalid: decided, but no tour.")
    if batch.alike > 1:
        notes.append(f"A row pools {batch.alike:,} maps from the one named, and gives their means.")
    if any(row.optimum is None for row in rows):
        notes.append("A map with no known optimum has no gaps; see --optimum and --optima.")
        notes.append("Charts and differences measure it from the shortest tour found.")
    if count := sum(bool(run.missing_roads) for run in batch.runs):
        notes.append(f"In {counted(count, 'run')} the tour needs a missing road: it has no length.")
    yield wrap(" ".join(notes))
    if not batch.is_study:
        case = min(batch.finished, key=lambda case: min(map(_rank, case.results)))
        best = min(case.results, key=_rank)
        yield "Watch the first run:" if best.tour is None else "Watch the best run:"
        yield "  " + safe(batch.setup_of(case, best.seed).command())


def _rank(result: Result) -> list[float]:
    return [math.inf if figure is None else figure for figure in (result.gap, result.length)]


def _percentage(share: float) -> str:
    """With enough digits that only none reads 0, and only all reads 100."""
    texts = (f"{100 * share:.{digits}f}" for digits in range(12))
    return next(text for text in texts if share in (0, 1) or 0 < float(text) < 100)
