"""The networks by name, and which one a map gets by default."""

from collections.abc import Mapping, Sequence
from typing import Any

from neurotour.engine.errors import InputError, unknown_name
from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.networks.annealing import Annealing
from neurotour.engine.networks.chaotic import Chaotic
from neurotour.engine.networks.chaotic_search import ChaoticSearch
from neurotour.engine.networks.elastic import Elastic
from neurotour.engine.networks.fuzzy import Fuzzy
from neurotour.engine.networks.fuzzy_tuned import FuzzyTuned
from neurotour.engine.networks.hopfield import Hopfield
from neurotour.engine.networks.hopfield_tuned import HopfieldTuned
from neurotour.engine.networks.kohonen import Kohonen
from neurotour.engine.networks.kohonen_tuned import KohonenTuned
from neurotour.engine.networks.network import Network
from neurotour.engine.networks.softassign import Softassign

IDEAS: dict[str, tuple[type[Network[Any]], ...]] = {
    "Grids: a neuron for each city and stop": (
        Fuzzy,
        Hopfield,
        FuzzyTuned,
        HopfieldTuned,
        Softassign,
    ),
    "Rings: neurons that move on the map": (Kohonen, KohonenTuned, Elastic),
    "Chaos: neurons that inhibit themselves": (Chaotic, ChaoticSearch),
    "A baseline, not a network": (Annealing,),
}
NETWORKS = {network.name: network for group in IDEAS.values() for network in group}
BUILT_IN = frozenset(NETWORKS)
MOST_CITIES_FOR_FUZZY_BY_DEFAULT = 30


def by_idea() -> dict[str, Sequence[type[Network[Any]]]]:
    """Every network under a heading, and plug-ins last."""
    added = [network for name, network in NETWORKS.items() if name not in BUILT_IN]
    return {**IDEAS, "Your plug-ins": added} if added else {**IDEAS}


def network_class(name: str | None, cities: CityMap) -> type[Network[Any]]:
    """The network called `name` or, for None, the default for this map."""
    name = _default_name(cities) if name is None else name
    if name.lower() not in NETWORKS:
        raise unknown_name("network", name, NETWORKS)
    return NETWORKS[name.lower()]


def make_network(
    cities: CityMap, name: str | None = None, settings: Mapping[str, object] | None = None
) -> Network[Any]:
    return network_class(name, cities)(cities, settings)


def relatives(network: type[Network[Any]]) -> list[str]:
    """Its textbook parent or its baseline, and the networks whose parent or baseline it is."""
    return [
        name
        for name, other in NETWORKS.items()
        if name in (network.parent, network.baseline)
        or network.name in (other.parent, other.baseline)
    ]


def counterpart(name: str) -> str:
    for other in relatives(NETWORKS[name]):
        return other
    raise InputError(f"{name} has no tuned or textbook counterpart.")


def coursework_default(cities: CityMap) -> str:
    """For where the network is the subject: generated maps, reports, lessons, states and traces."""
    if len(cities) <= MOST_CITIES_FOR_FUZZY_BY_DEFAULT:
        return Fuzzy.name
    return Softassign.name if cities.coordinates is None else KohonenTuned.name


def _default_name(cities: CityMap) -> str:
    """Whoever brings their own cities wants a short tour."""
    if cities.generated:
        return coursework_default(cities)
    easy = len(cities) <= MOST_CITIES_FOR_FUZZY_BY_DEFAULT and not cities.has_missing_roads
    return FuzzyTuned.name if easy else ChaoticSearch.name
