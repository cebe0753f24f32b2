"""A batch's summary, as people read it."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import TextIO

from neurotour.engine.batch.runner import Batch
from neurotour.engine.batch.summary import Summary, summarise
from neurotour.engine.networks.parameters import format_settings, format_value
from neurotour.engine.phrases import counted, percent
from neurotour.engine.runs.result import Result
from neurotour.engine.runs.snapshot import OUTCOMES, Outcome
from neurotour.tui.commands.batch_chart import sweep_chart
from neurotour.tui.commands.output import fitted_tables, wrap
from neurotour.tui.text import safe

Labels = list[list[str]]


def describe(batch: Batch, stream: TextIO) -> str:
    """For one map, or like maps that are pooled."""
    rows = [(combination, summarise(results)) for combination, results in batch.finished()]
    summaries, maps = [summary for _, summary in rows], batch.maps
    labels = labels_for(batch, [(summary.net, each.settings) for each, summary in rows])
    where = f"{len(maps):,} maps, {maps[0].name} to {maps[-1].name}" if maps[1:] else maps[0].name
    swept = labels[0][1:]
    blocks = [
        f"{heading(batch, f'{where} ({len(maps[0]):,} cities)')}\n{maps[0].reading}".rstrip(),
        sweep_chart(rows, swept, stream) if swept else "",
        fitted_tables(labels, _outcomes(summaries)),
        fitted_tables(labels, _lengths(batch, summaries)),
        "\n".join(_notes(batch, summaries)),
    ]
    return "\n\n".join(filter(None, blocks))


def _values(batch: Batch) -> dict[str, set[float]]:
    values: dict[str, set[float]] = {}
    for combination in batch.combinations:
        for name, value in combination.settings.items():
            values.setdefault(name, set()).add(value)
    return values


def heading(batch: Batch, where: str) -> str:
    fixed = {name: min(values) for name, values in _values(batch).items() if len(values) == 1}
    seeds = batch.seeds
    which = f"seeds {seeds[0]} to {seeds[-1]}" if len(seeds) > 1 else f"seed {seeds[0]}"
    return wrap(", ".join(filter(None, [where, which, format_settings(fixed), *batch.events])))


def labels_for(batch: Batch, rows: Sequence[tuple[str, Mapping[str, float]]]) -> Labels:
    """Titles, then each row's network and its values of the parameters that are swept."""
    swept = [name for name, values in _values(batch).items() if len(values) > 1]
    labels = [["net", *swept]]
    for net, given in rows:
        labels.append([net, *(format_value(given[key]) if key in given else "" for key in swept)])
    return labels


def _outcomes(summaries: Sequence[Summary]) -> list[list[str]]:
    rows = [[f"{each.runs:,}", *(_share(each, kind) for kind in OUTCOMES)] for each in summaries]
    return [["runs", *OUTCOMES], *rows]


def _share(summary: Summary, outcome: Outcome) -> str:
    share, (low, high) = summary.share(outcome), summary.interval(outcome)
    return f"{points(share)}% ({points(low)}-{points(high)})"


def points(share: float) -> str:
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
        "ms/run": [milliseconds(each.mean_seconds) for each in summaries],
    }
    if not any(each.gaps for each in summaries):
        del columns["mean gap"], columns["best gap"]
    return [list(columns), *map(list, zip(*columns.values(), strict=True))]


def milliseconds(seconds: float) -> str:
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
    yield from missing_roads_note(batch)
    combination, results = min(batch.finished(), key=lambda group: min(map(_rank, group[1])))
    best = min(results, key=_rank)
    cities = next(each for each in batch.maps if best.map in (each.source, each.name))
    yield "Watch the best run:" if best.tour is not None else "Watch the first run:"
    yield "  " + safe(batch.setup(combination, cities, best.seed).command())


def missing_roads_note(batch: Batch) -> Iterator[str]:
    if needing := [result for result in batch.runs if result.missing_roads]:
        marked = needing[0].length is not None
        ending = "which counts at its marked length" if marked else "and so has no length"
        yield wrap(f"In {counted(len(needing), 'run')} the tour needs a missing road, {ending}.")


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
        origin = "proven " * all(each.origin == "proven" for each in known)
        return f"Each gap is to its own map's {origin}optimum."
    return f"Gaps cover only the {counted(len(known), 'map')} whose optimum is known."
