"""A batch's summary, as people read it."""

import math
from collections.abc import Iterator, Sequence
from typing import TextIO

from neurotour.engine.batch.runner import Batch
from neurotour.engine.batch.summary import Summary, summarise
from neurotour.engine.networks.parameters import format_settings, format_value
from neurotour.engine.phrases import counted, percent
from neurotour.engine.runs.result import Result
from neurotour.engine.runs.setup import Setup
from neurotour.engine.runs.snapshot import OUTCOMES, Outcome
from neurotour.tui.commands.batch_chart import sweep_chart
from neurotour.tui.commands.output import table, width, wrap
from neurotour.tui.text import safe

Rows = Sequence[tuple[Setup, Summary]]


def describe(batch: Batch, stream: TextIO) -> str:
    rows = [(combination, summarise(results)) for combination, results in batch.finished()]
    values: dict[str, set[float]] = {}
    for combination in batch.combinations:
        for name, value in combination.settings.items():
            values.setdefault(name, set()).add(value)
    swept = [name for name in values if len(values[name]) > 1]
    fixed = {name: min(values[name]) for name in values if name not in swept}
    summaries = [summary for _, summary in rows]
    blocks = [
        f"{_heading(batch, fixed)}\n{batch.maps[0].reading}".rstrip(),
        sweep_chart(rows, swept, stream) if swept else "",
        _labelled(rows, swept, _outcomes(summaries)),
        _labelled(rows, swept, _lengths(batch, summaries)),
        "\n".join(_notes(batch, summaries)),
    ]
    return "\n\n".join(filter(None, blocks))


def _heading(batch: Batch, fixed: dict[str, float]) -> str:
    maps, seeds = batch.maps, batch.seeds
    where = (
        maps[0].name if len(maps) == 1 else f"{len(maps):,} maps, {maps[0].name} to {maps[-1].name}"
    )
    parts = [
        f"{where} ({len(maps[0]):,} cities)",
        f"seeds {seeds[0]} to {seeds[-1]}" if len(seeds) > 1 else f"seed {seeds[0]}",
        format_settings(fixed),
        *batch.events,
    ]
    return wrap(", ".join(filter(None, parts)))


def _labelled(rows: Rows, swept: Sequence[str], figures: Sequence[Sequence[str]]) -> str:
    """`figures` beside each row's network and values, split into tables that fit the screen."""
    labels = [["net", *swept]]
    for combination, summary in rows:
        given = {name: format_value(value) for name, value in combination.settings.items()}
        labels.append([summary.net, *(given.get(name, "") for name in swept)])

    def part(first: int, last: int) -> str:
        lines = [[*label, *row[first:last]] for label, row in zip(labels, figures, strict=True)]
        return table(lines, "<" + ">" * (len(lines[0]) - 1))

    parts, first = [], 0
    for last in range(2, len(figures[0]) + 1):
        if max(map(len, part(first, last).splitlines())) > width():
            parts.append(part(first, last - 1))
            first = last - 1
    return "\n\n".join([*parts, part(first, len(figures[0]))])


def _outcomes(summaries: Sequence[Summary]) -> list[list[str]]:
    rows = [[f"{each.runs:,}", *(_share(each, kind) for kind in OUTCOMES)] for each in summaries]
    return [["runs", *OUTCOMES], *rows]


def _share(summary: Summary, outcome: Outcome) -> str:
    share, (low, high) = summary.share(outcome), summary.interval(outcome)
    return f"{_points(share)}% ({_points(low)}-{_points(high)})"


def _points(share: float) -> str:
    """A percentage with enough digits that only none reads 0, and only all reads 100."""
    texts = (f"{100 * share:.{digits}f}" for digits in range(12))
    return next(text for text in texts if share in (0, 1) or 0 < float(text) < 100)


def _lengths(batch: Batch, summaries: Sequence[Summary]) -> list[list[str]]:
    def length(value: float | None) -> str:
        return "-" if value is None else batch.maps[0].format_length(value)

    columns = {
        "tours": [f"{each.tours:,}" for each in summaries],
        "mean": [length(each.mean_length) for each in summaries],
        "best": [length(each.best_length) for each in summaries],
        "mean gap": [percent(each.mean_gap, unknown="-") for each in summaries],
        "best gap": [percent(each.best_gap, unknown="-") for each in summaries],
        "iters": [f"{each.median_iterations:,.0f}" for each in summaries],
        "ms/run": [_milliseconds(each.mean_seconds) for each in summaries],
    }
    if not any(each.gaps for each in summaries):
        del columns["mean gap"], columns["best gap"]
    return [list(columns), *map(list, zip(*columns.values(), strict=True))]


def _milliseconds(seconds: float) -> str:
    return f"{1000 * seconds:,.{int(seconds < 0.01)}f}"


def _notes(batch: Batch, summaries: Sequence[Summary]) -> Iterator[str]:
    read_outs = any(each.tours > each.converged for each in summaries)
    tourless = any(each.tours < each.converged + each.ambiguous for each in summaries)
    yield wrap(
        "Brackets hold 95% intervals, and iters is the median. Lengths and gaps cover the runs "
        f"counted under tours: the converged{', and ambiguous ones with a read-out' * read_outs}. "
        + "Ambiguous includes invalid: decided, but no tour. " * tourless
        + _optimum_note(batch)
    )
    if needing := [result for result in batch.runs if result.missing_roads]:
        marked = needing[0].length is not None
        ending = "which counts at its marked length" if marked else "and so has no length"
        yield wrap(f"In {counted(len(needing), 'run')} the tour needs a missing road, {ending}.")
    combination, results = min(batch.finished(), key=lambda group: min(map(_rank, group[1])))
    best = min(results, key=_rank)
    cities = next(each for each in batch.maps if best.map in (each.source, each.name))
    yield "Watch the best run:" if best.tour is not None else "Watch the first run:"
    yield "  " + safe(batch.setup(combination, cities, best.seed).command())


def _rank(result: Result) -> tuple[float, float]:
    gap, length = result.gap, result.length
    return (math.inf if gap is None else gap, math.inf if length is None else length)


def _optimum_note(batch: Batch) -> str:
    known = [optimum for optimum in batch.optima if optimum]
    if not known:
        return "The optimum is unknown, so there are no gaps."
    if len(batch.maps) == 1:
        return f"The optimum ({known[0].origin}) is {batch.maps[0].format_length(known[0].length)}."
    if len(known) == len(batch.maps):
        return "Each gap is to its own map's proven optimum."
    return f"Gaps cover only the {counted(len(known), 'map')} whose optimum was proved."
