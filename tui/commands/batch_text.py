"""A batch's rows, as people read them. Only gaps, never lengths, are averaged across a study."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence

from neurotour.engine.batch.runner import Batch, grouped
from neurotour.engine.batch.summary import StudyRow, mean
from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.networks.parameters import format_settings, format_value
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
MARKERS = "ox*#@%&$"
CONVERGED = "converged %"
FIGURES: dict[str, Callable[[StudyRow], float | None]] = {
    CONVERGED: lambda row: 100 * row.share("converged"),
    "ms/run": lambda row: 1000 * row.mean_seconds,
    "mean gap %": lambda row: row.mean_gap and 100 * row.mean_gap,
    "mean length": lambda row: row.mean_length,
}


def describe(batch: Batch) -> str:
    """All that `batch` prints."""
    values: dict[str, set[float]] = {}
    for case in batch.cases:
        for name, value in case.setup.settings.items():
            values.setdefault(name, set()).add(value)
    swept = {name: sorted(values[name]) for name in values if len(values[name]) > 1}
    fixed = {name: min(values[name]) for name in values if name not in swept}
    rows, maps = batch.study, {each.label: each.cities for each in batch.instances}
    lines = [_cells(row, maps[row.map]) for row in rows]
    labels = ["net", *(f"{name}=" for name in swept)]
    blocks = [
        "\n".join(_heading(batch, format_settings(fixed))),
        _table(list({line["map"]: line for line in lines}.values()), ["map"], BASELINE_COLUMNS),
    ]
    if batch.is_study:
        blocks += [_table(lines, ["map", *labels], STUDY_COLUMNS), _overall(rows, labels)]
    else:
        blocks += [_sweep_chart(rows, swept)] if swept else []
        blocks += [_table(lines, labels, OUTCOME_COLUMNS), _table(lines, labels, LENGTH_COLUMNS)]
    blocks += ["\n".join(_skipped(batch)), "\n".join(_notes(batch, rows))]
    return "\n\n".join(filter(None, blocks))


def _heading(batch: Batch, settings: str) -> Iterator[str]:
    """What ran, and how each file was read. A study leaves out TSPLIB's, which is never misread."""
    seeds = batch.seeds
    which = f"seeds {seeds[0]} to {seeds[-1]}" if len(seeds) > 1 else f"seed {seeds[0]}"
    parts = [counted(len(batch.maps), "map"), which, settings, *batch.events]
    yield wrap(", ".join(filter(None, parts)))
    for each in batch.instances:
        reading, tsplib = each.cities.reading, f"(TSPLIB, {each.cities.metric.name})."
        if reading and not (batch.is_study and reading.endswith(tsplib)):
            yield wrap(f"{each.label}: {reading}", rest="  ")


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
    """Each combination's mean gap over its maps and, if those differ, over the ones all share."""
    with_gaps = [row for row in rows if row.mean_gap is not None]
    groups = grouped(with_gaps, lambda row: (row.net, *row.settings.items())).values()
    by_map = grouped(with_gaps, lambda row: row.map)
    shared = {name for name in by_map if len(by_map[name]) == len(groups)}
    titles = ["maps", "mean gap", "nearest", "2-opt", f"on the {len(shared):,} shared"]
    lines = []
    for group in groups:
        on_shared = mean(row.mean_gap for row in group if row.map in shared)
        figures = [
            f"{len(group):,}",
            _gap(mean(row.mean_gap for row in group)),
            _gap(mean(row.nearest_gap for row in group)),
            _gap(mean(row.two_opt_gap for row in group)),
            _gap(on_shared) if len(shared) < len(by_map) else UNKNOWN,
        ]
        lines.append(_combination(group[0]) | dict(zip(titles, figures, strict=True)))
    return _table(lines, labels, titles)


def _sweep_chart(rows: Sequence[StudyRow], swept: Mapping[str, list[float]]) -> str:
    """Two charts against the parameter with the most values, with a curve for each other choice."""
    import plotext

    across = max(swept, key=lambda name: len(swept[name]))
    rows = [row for row in rows if across in row.settings]

    def curve_name(row: StudyRow) -> str:
        rest = {k: v for k, v in row.settings.items() if k in swept and k != across}
        return f"{row.net} {format_settings(rest)}".strip()

    def panel(title: str) -> list[str]:
        heights = [y for y in map(FIGURES[title], rows) if y is not None]
        if not heights:
            return [""] * CHART_HEIGHT
        plotext.clear_figure()
        plotext.limit_size(False, False)
        plotext.plot_size((prose_width() - 2) // 2, CHART_HEIGHT)
        for marker, curve in zip(MARKERS, curves.values(), strict=False):
            by_x = {swept[across].index(row.settings[across]): FIGURES[title](row) for row in curve}
            xs = sorted(x for x in by_x if by_x[x] is not None)
            plotext.plot(xs, [by_x[x] for x in xs], marker=".")
            plotext.scatter(xs, [by_x[x] for x in xs], marker=marker)
        low, high = (0, 100) if title == CONVERGED else (min(heights), max(heights))
        high = max(high, low + (abs(low) or 1) / 100)
        plotext.title(f"{title} by {across}")
        plotext.xlim(-0.3, len(swept[across]) - 0.7)
        plotext.xticks(range(len(swept[across])), list(map(format_value, swept[across])))
        plotext.ylim(low, high)
        levels = [low, (low + high) / 2, high]
        digits = max(0, 1 - math.floor(math.log10(high - low)))
        plotext.yticks(levels, [f"{y:.{digits}f}" if digits < 7 else f"{y:.6g}" for y in levels])
        return plotext.uncolorize(plotext.build()).splitlines()

    curves = grouped(rows, curve_name)
    if not 0 < len(curves) <= len(MARKERS):
        return ""
    left = panel("ms/run" if all(row.converged == row.runs for row in rows) else CONVERGED)
    right = panel("mean gap %" if any(row.gaps for row in rows) else "mean length")
    picture = [f"{a}  {b}".rstrip() for a, b in zip(left, right, strict=True)]
    key = "   ".join(f"{marker} {name}" for marker, name in zip(MARKERS, curves, strict=False))
    return "\n".join([*picture, wrap(key, "  ")])


def _skipped(batch: Batch) -> Iterator[str]:
    """What could not run. One network's maps share a paragraph if their reasons start alike."""
    causes = grouped(batch.skipped, lambda s: (s.net or s.map, s.reason.partition(", and ")[0]))
    for group in causes.values():
        net = group[0].net
        where = f"{net} on {', '.join(each.map for each in group)}: " if net else ""
        yield wrap(f"Skipped {where}{group[0].reason}", rest="  ")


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


def _gap(gap: float | None) -> str:
    return percent(gap, unknown=UNKNOWN)


def _percentage(share: float) -> str:
    """With enough digits that only none reads 0, and only all reads 100."""
    texts = (f"{100 * share:.{digits}f}" for digits in range(12))
    return next(text for text in texts if share in (0, 1) or 0 < float(text) < 100)
