"""Whether TSPLIB's rounding of each edge decides which tour is the shortest."""

from neurotour.engine.arrays import Ints
from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.reference.baselines import polish
from neurotour.engine.reference.optimum import find_optimum

MIN_SAVING = 0.005  # on TSPLIB's own maps, such as eil51, the rounding hides less
MAX_CITIES_TRIED = 2_000
PROOF_SECONDS = 5


def tour_hidden_by_rounding(cities: CityMap, tour: Ints, *, prove: bool) -> Ints | None:
    """A tour that is shorter than `tour` before rounding but not after it, if one is found."""
    exact = cities.unrounded
    if exact is None or len(cities) > MAX_CITIES_TRIED:
        return None
    saving = MIN_SAVING * exact.tour_length(tour)
    if saving > len(cities):  # rounding shifts two tours against each other by at most 1 an edge
        return None
    best = find_optimum(exact, prove=prove, seconds=PROOF_SECONDS)
    other = best.tour if best and best.tour is not None else polish(exact, tour)
    shorter = exact.tour_length(other) < exact.tour_length(tour) - saving
    return other if shorter and cities.tour_length(other) >= cities.tour_length(tour) else None
