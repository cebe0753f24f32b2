"""One run's result, as people read it."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from neurotour.engine.arrays import Ints
from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.networks.parameters import format_settings
from neurotour.engine.phrases import percent
from neurotour.engine.reference.optimum import (
    SAME_LENGTH,
    Optimum,
    find_optimum,
    known_gap,
    tour_hidden_by_rounding,
    unless_beaten,
)
from neurotour.engine.runs.comparison import optimum_name, shortest_of
from neurotour.engine.runs.explanation import Explanation, explain
from neurotour.engine.runs.result import Result
from neurotour.engine.runs.snapshot import Snapshot
from neurotour.tui.commands.length import own_length, rounding_note
from neurotour.tui.commands.output import matrix, solver_silenced, table, warn, wrap
from neurotour.tui.text import safe

MAX_STOPS_SHOWN, STOPS_AT_EACH_END = 60, 8
MAX_REASONS = 4


def describe(
    last: Snapshot, result: Result, at_hand: Mapping[str, Ints], written: Sequence[str]
) -> str:
    """All that `run` prints. `written` has a sentence for each file that it wrote."""
    cities, why, tours = last.network.cities, explain(last, result.reference), dict(at_hand)
    optimal = tours.pop(optimum_name(result.reference), None)
    lengths = {name: cities.tour_length(tour) for name, tour in tours.items()}
    result = replace(result, reference=unless_beaten(result.reference, lengths.values()))
    warn_if_beaten(cities.name, result.reference, lengths.values())
    blocks: list[Iterable[str]] = [
        [cities.reading],
        _opening(last, why),
        [_lengths(cities, result, tours), *_not_optimal(cities, result)],
        [*_averaging(cities, at_hand), *_rounding(cities, result, at_hand)],
        _routes(cities, result, optimal if result.reference else None),
        [] if result.state is None else _state(last),
        [] if last.outcome == "converged" else _advice(why),
        map(wrap, written),
    ]
    return "\n\n".join(filter(None, ("\n".join(block) for block in blocks)))


def warn_if_beaten(name: str, optimum: Optimum | None, lengths: Iterable[float | None]) -> None:
    """Point out a given optimum that is longer than a tour of the map, and so cannot be one."""
    shortest = min((each for each in lengths if each is not None), default=math.inf)
    if optimum and optimum.is_beaten_by(shortest):
        warn(
            f"Warning: on {name} a tour of {shortest:.10g} beats the given optimum, "
            f"{optimum.length:.10g}, so that figure and the gaps are wrong."
        )


def _opening(last: Snapshot, why: Explanation) -> Iterator[str]:
    """What ran, how it ended, and the first few reasons."""
    network = last.network
    parts = [
        f"{network.name} on {network.cities.name} ({network.n:,} cities)",
        f"seed {last.seed}",
        format_settings(last.setup.settings),
        *map(str, last.setup.events),
        f"{last.seconds:.2f} s" if last.seconds >= 0.01 else f"{1000 * last.seconds:.1f} ms",
    ]
    yield wrap(", ".join(filter(None, parts)))
    yield wrap(why.headline)
    yield from (wrap(f"{reason}.", "  ") for reason in why.reasons[:MAX_REASONS])
    if hidden := why.reasons[MAX_REASONS:]:
        yield f"  And {len(hidden)} more like these."


def _lengths(cities: CityMap, result: Result, tours: Mapping[str, Ints]) -> str:
    rows, best = [("", "length", "gap" if result.optimum else "")], result.reference
    if result.tour is None:
        rows.append((result.net, "no tour", ""))
    for name, tour in tours.items():
        length = cities.tour_length(tour)
        rows.append((name, cities.format_length(length), percent(known_gap(length, best))))
    rows.append((optimum_name(best), cities.format_length(best.length) if best else "unknown", ""))
    return table(rows, "<>>")


def _averaging(cities: CityMap, tours: Mapping[str, Ints]) -> Iterator[str]:
    if cities.directed is not None:
        whose = shortest_of(cities, tours)
        yield wrap(
            "These lengths and the optimum are the averaged map's. Each tour is listed the shorter "
            f"way round. By your own distances the best of them is {whose}, "
            f"{own_length(cities, tours[whose])}, and a shorter one may exist."
        )


def _rounding(cities: CityMap, result: Result, tours: Mapping[str, Ints]) -> Iterator[str]:
    exact = cities.unrounded
    if exact is None or not tours:
        return
    shortest = tours[shortest_of(cities, tours)]
    proved = result.reference is not None and result.reference.origin == "proven"
    with solver_silenced():
        other = tour_hidden_by_rounding(cities, shortest, prove=proved)
    if other is not None:
        yield wrap(
            f"{cities.metric.name}'s rounding decides which tour is shortest. Unrounded, the best "
            f"of these measures {exact.tour_length(shortest):.5g}, and another only "
            f"{exact.tour_length(other):.5g}. To avoid rounding, give the cities as a table, "
            "headed x,y or lat,lon."
        )


def _not_optimal(cities: CityMap, result: Result) -> Iterator[str]:
    """A sentence, if a proof or a shorter tour has set aside the tour in the map's .opt.tour."""
    claimed, best = find_optimum(cities, prove=False), result.reference
    disproved = claimed and best and best.origin == "proven" and claimed.is_beaten_by(best.length)
    if claimed and claimed.on_trust and (disproved or best is None):
        length = cities.format_length(claimed.length)
        yield wrap(f"The tour in {cities.name}.opt.tour, of length {length}, is not optimal.")


def _routes(cities: CityMap, result: Result, optimal: Ints | None) -> Iterator[str]:
    if result.tour is not None:
        yield _route(cities, result.tour, "Tour: ")
        if note := rounding_note(cities, result.tour):
            yield wrap(note)
    if result.polished:
        yield _route(cities, result.polished.tour, "Polished: ")
    own = math.inf if result.tour is None else cities.tour_length(result.tour)
    if optimal is not None and cities.tour_length(optimal) < own * (1 - SAME_LENGTH):
        yield _route(cities, optimal, "Optimal: ", "--route")


def _route(cities: CityMap, tour: Ints, heading: str, whole: str = "--tour-out or --json") -> str:
    stops = list(map(cities.label, tour))
    if len(stops) > MAX_STOPS_SHOWN:
        stops[STOPS_AT_EACH_END:-STOPS_AT_EACH_END] = ["…"]
        stops[-1] += f" ({whole} gives all {len(tour):,})"
    return wrap((" → " if cities.names else " ").join(stops), heading)


def _state(last: Snapshot) -> list[str]:
    family = last.network.family
    state = family.table(last.network, last.state)
    heading = f"Final {family.values_name}, a row per {state.row} (--json gives every digit):"
    return [heading, matrix(state.rows())]


def _advice(why: Explanation) -> Iterator[str]:
    for advice in why.advice:
        yield wrap(f"{advice.text}:")
        yield "  " + safe(advice.setup.command("run"))
