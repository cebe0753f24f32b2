"""The networks by name, and which one a map gets by default."""

from collections.abc import Mapping
from typing import Any

from neurotour.engine.errors import InputError, unknown_name
from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.networks.elastic import Elastic
from neurotour.engine.networks.fuzzy import Fuzzy
from neurotour.engine.networks.fuzzy_tuned import FuzzyTuned
from neurotour.engine.networks.hopfield import Hopfield
from neurotour.engine.networks.hopfield_tuned import HopfieldTuned
from neurotour.engine.networks.kohonen import Kohonen
from neurotour.engine.networks.kohonen_tuned import KohonenTuned
from neurotour.engine.networks.network import Network
from neurotour.engine.networks.softassign import Softassign

NETWORKS: dict[str, type[Network[Any]]] = {
    network.name: network
    for network in (
        Fuzzy,
        Hopfield,
        Kohonen,
        FuzzyTuned,
        HopfieldTuned,
        KohonenTuned,
        Softassign,
        Elastic,
    )
}
MOST_CITIES_FOR_FUZZY_BY_DEFAULT = 30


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


def counterpart(name: str) -> str:
    """A tuned network's textbook parent, or the first network that improves on a textbook one."""
    children = (each.name for each in NETWORKS.values() if each.parent == name)
    if other := NETWORKS[name].parent or next(children, None):
        return other
    raise InputError(f"{name} has no tuned or textbook counterpart.")


def _default_name(cities: CityMap) -> str:
    if len(cities) <= MOST_CITIES_FOR_FUZZY_BY_DEFAULT:
        return Fuzzy.name
    return Softassign.name if cities.coordinates is None else KohonenTuned.name
