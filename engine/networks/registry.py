"""The networks by name, which of them can run a map, and which one it gets by default."""

from collections.abc import Sequence

from neurotour.engine.errors import InputError, unknown_name
from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.networks.annealing import Annealing
from neurotour.engine.networks.attention import Attention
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

IDEAS: dict[str, tuple[type[Network], ...]] = {
    "Grids: a neuron for each city and stop": (
        Fuzzy,
        Hopfield,
        FuzzyTuned,
        HopfieldTuned,
        Softassign,
    ),
    "Rings: neurons that move on the map": (Kohonen, KohonenTuned, Elastic),
    "Chaos: neurons that inhibit themselves": (Chaotic, ChaoticSearch),
    "Trained: weights learned from other maps": (Attention,),
    "A baseline, not a network": (Annealing,),
}
NETWORKS = {network.name: network for group in IDEAS.values() for network in group}
BUILT_IN = frozenset(NETWORKS)
MAX_CITIES_FOR_FUZZY = 30


def by_idea() -> dict[str, Sequence[type[Network]]]:
    """Every network under a heading, and plug-ins last."""
    added = [network for name, network in NETWORKS.items() if name not in BUILT_IN]
    return {**IDEAS, "Your plug-ins": added} if added else {**IDEAS}


def network_class(name: str | None, cities: CityMap) -> type[Network]:
    """The network called `name`, or the default for None. It must be able to run the map."""
    network = default_network(cities) if name is None else named_network(name)
    try:
        network.check_map(cities)
    except InputError as error:
        raise InputError(with_advice(str(error), cities)) from error
    return network


def named_network(name: str) -> type[Network]:
    if name.lower() not in NETWORKS:
        raise unknown_name("network", name, NETWORKS)
    return NETWORKS[name.lower()]


def relatives(network: type[Network]) -> list[str]:
    """Its textbook parent or its baseline, and the networks whose parent or baseline it is."""
    return [
        name
        for name, other in NETWORKS.items()
        if name in (network.parent, network.baseline)
        or network.name in (other.parent, other.baseline)
    ]


def tuned_form(network: Network) -> type[Network] | None:
    """The first network that improves on this one and can run its map."""
    better = (each for each in NETWORKS.values() if each.parent == network.name)
    return next((each for each in better if can_run(each, network.cities)), None)


def can_run(network: type[Network], cities: CityMap) -> bool:
    """Whether the network accepts this map, on this computer."""
    try:
        network.check_map(cities)
    except InputError:
        return False
    return True


def with_advice(problem: str, cities: CityMap) -> str:
    """A network's problem with a map, followed by a network that suits the map, if one does."""
    network = default_network(cities)
    if can_run(network, cities) and not network.misfit(cities):
        return f"{problem} {network.name} suits this map."
    return problem


def default_network(cities: CityMap) -> type[Network]:
    """The network for a map when none is named. Whoever brings a map wants a short tour."""
    if cities.generated:
        return NETWORKS[coursework_default(cities)]
    if cities.coordinates is None or KohonenTuned.misfit(cities):  # it lies in no plane
        return _first_able(cities, ChaoticSearch, Softassign, KohonenTuned)
    if len(cities) <= MAX_CITIES_FOR_FUZZY:
        return FuzzyTuned
    return _first_able(cities, ChaoticSearch, KohonenTuned)


def coursework_default(cities: CityMap) -> str:
    """The default where the network is the subject: in reports, lessons, states and traces."""
    if len(cities) <= MAX_CITIES_FOR_FUZZY:
        return Fuzzy.name
    return _first_able(cities, KohonenTuned, Softassign, ChaoticSearch).name


def _first_able(cities: CityMap, *preferred: type[Network]) -> type[Network]:
    """The first of these that can run the map, or else any network that can."""
    able = (each for each in (*preferred, *NETWORKS.values()) if can_run(each, cities))
    return next(able, ChaoticSearch)  # it takes any map, so its refusal names what is lacking
