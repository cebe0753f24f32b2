"""One run's result, as people read it."""

import math
from collections.abc import Iterator, Mapping, Sequence

from neurotour.engine.arrays import Ints
from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.networks.parameters import format_settings
from neurotour.engine.phrases import counted, percent
from neurotour.engine.reference.baselines import baselines
from neurotour.engine.reference.optimum import SAME_LENGTH, Optimum, find_optimum, unless_beaten
from neurotour.engine.runs.explanation import Explanation, explain
from neurotour.engine.runs.result import Result, starting_at
from neurotour.engine.runs.snapshot import Snapshot
from neurotour.tui.commands.length import rounding_note
from neurotour.tui.commands.output import table, warn, wrap
from neurotour.tui.text import safe

MOST_CITIES_FOR_BASELINES = 20_000  # up to here they add less than a second
MOST_STOPS_SHOWN, STOPS_AT_EACH_END = 60, 8
MOST_REASONS = 4


def describe(
    last: Snapshot, result: Result, at_hand: Mapping[str, Ints], written: Sequence[str]
) -> str:
    cities, why, tours = last.network.cities, explain(last, result.reference), dict(at_hand)
    optimal = tours.pop(_optimum_name(result.reference), None)
    lengths = {name: cities.tour_length(tour) for name, tour in tours.items()}
    result = result.against(unless_beaten(result.reference, lengths.values()))
    warn_if_beaten([result], lengths)
    blocks = [
        [cities.reading],
        [_heading(last), *_outcome(why)],
        [_lengths(cities, result, tours), *_not_optimal(cities, result)],
        _routes(cities, result, optimal if result.reference else None),
        [] if result.state is None else _state(last),
        [] if last.outcome == "converged" else _advice(why),
        map(wrap, written),
    ]
    return "\n\n".join(filter(None, ("\n".join(block) for block in blocks)))


def reading_json(cities: CityMap) -> dict[str, str]:
    return {"reading": cities.reading} if cities.reading else {}


def warn_if_beaten(
    results: Sequence[Result], others: Mapping[str, float] | None = None, where: str = ""
) -> None:
    """Point out a given optimum that cannot be one. `others` are more lengths on the same map."""
    for result in results:
        lengths = [result.length, result.polished.length if result.polished else None]
        lengths += (others or {}).values()
        shortest = min((each for each in lengths if each is not None), default=None)
        if shortest is not None and result.reference and result.reference.is_beaten_by(shortest):
            warn(
                f"Warning: {where}a tour of {shortest:.10g} beats the given optimum, "
                f"{result.reference.length:.10g}, so that figure and the gaps are wrong."
            )
            return


def _heading(last: Snapshot) -> str:
    network = last.network
    parts = [
        f"{network.name} on {network.cities.name} ({network.n:,} cities)",
        f"seed {last.seed}",
        format_settings(last.setup.settings),
        *map(str, last.setup.events),
        f"{last.seconds:.2f} s" if last.seconds >= 0.01 else f"{1000 * last.seconds:.1f} ms",
    ]
    return wrap(", ".join(filter(None, parts)))


def _outcome(why: Explanation) -> Iterator[str]:
    yield wrap(why.headline)
    shown = why.reasons if len(why.reasons) <= MOST_REASONS else why.reasons[: MOST_REASONS - 1]
    yield from (wrap(f"{reason}.", "  ") for reason in shown)
    if hidden := len(why.reasons) - len(shown):
        yield f"  And {hidden} more like these."


def tours_at_hand(cities: CityMap, result: Result, first: int | None) -> dict[str, Ints]:
    """By whose they are, the network's first. All begin at `first`, or else where that one does."""
    tours, best = {}, result.reference
    if result.tour is not None:
        tours[result.net + " read-out" * (result.outcome == "ambiguous")] = result.tour
    if result.polished:
        tours["polished (2-opt, Or-opt)"] = result.polished.tour
    tours |= baselines(cities) if len(cities) <= MOST_CITIES_FOR_BASELINES else {}
    if best and best.tour is not None:
        tours[_optimum_name(best)] = best.tour
    if first is None:
        first = 0 if result.tour is None else int(result.tour[0])
    return {name: starting_at(first, tour) for name, tour in tours.items()}


def _optimum_name(best: Optimum | None) -> str:
    return f"optimum ({best.origin})" if best else "optimum"


def _lengths(cities: CityMap, result: Result, tours: Mapping[str, Ints]) -> str:
    def row(name: str, length: float, gap: str, tour: Ints | None) -> tuple[str, ...]:
        marked = [] if tour is None or length >= cities.penalty else cities.missing_roads(tour)
        note = f"needs {counted(len(marked), 'missing road')}" if marked else ""
        return name, cities.format_length(length), gap, note

    rows: list[tuple[str, ...]] = [("", "length", "gap" if result.optimum else "", "")]
    if result.tour is None:
        rows.append((result.net, "no tour", "", ""))
    for name, tour in tours.items():
        length = cities.tour_length(tour)
        rows.append(row(name, length, percent(result.gap_of(length)), tour))
    if best := result.reference:
        rows.append(row(_optimum_name(best), best.length, "", best.tour))
    else:
        rows.append(("optimum", "unknown", "", ""))
    return table(rows, "<>><")


def _not_optimal(cities: CityMap, result: Result) -> Iterator[str]:
    claimed, best = find_optimum(cities, prove=False), result.reference
    if claimed and claimed.on_trust and _beats(best, claimed):
        length = cities.format_length(claimed.length)
        yield wrap(f"The tour in {cities.name}.opt.tour, of length {length}, is not optimal.")


def _beats(best: Optimum | None, claimed: Optimum) -> bool:
    """With no optimum left, some tour of this run has."""
    return best is None or (best.origin == "proven" and claimed.is_beaten_by(best.length))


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
    joint, ends = " → " if cities.names else " ", STOPS_AT_EACH_END
    if len(tour) <= MOST_STOPS_SHOWN:
        return wrap(joint.join(map(cities.label, tour)), heading)
    stops = [*map(cities.label, tour[:ends]), "…", *map(cities.label, tour[-ends:])]
    return wrap(f"{joint.join(stops)} ({whole} gives all {len(tour):,})", heading)


def _state(last: Snapshot) -> list[str]:
    family = last.network.family
    state = family.table(last.network, last.state)
    rows = ([label, *(f"{each:.4g}" for each in row)] for label, row in state.rows())
    heading = f"Final {family.values_name}, a row per {state.row} (--json gives every digit):"
    return [heading, table(rows, "<" + ">" * state.values.shape[1])]


def _advice(why: Explanation) -> Iterator[str]:
    for advice in why.advice:
        yield wrap(f"{advice.text}:")
        yield "  " + safe(advice.setup.command("run"))
