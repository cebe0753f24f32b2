"""Which cities each may link to: those that a tree much like a tour could most cheaply take.

The tolls are found on a few edges for each city. They change which edges look good, so they are
found in rounds, and the edges that have come to look good are added after each.
"""

import numpy as np

from neurotour.engine.arrays import Bools, Floats, Ints
from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.networks.search.atlas import Atlas, Ruler
from neurotour.engine.networks.search.edges import distinct, nearest_and_triangles, suggested
from neurotour.engine.networks.search.start import starting_tour
from neurotour.engine.networks.search.tolls import OneTree, adjusted, ascending

MOST_CITIES_PAIRED = 300  # each with every other, as a matrix's always are
ROUNDS, LAST_STEP = 3, 0.01
MUTUAL = 4  # a city is also the candidate of its best few


def make_atlas(cities: CityMap, count: int) -> Atlas:
    """With `count` candidates for each city, and those for which it is among the best."""
    n, ruler, tour = len(cities), Ruler.of(cities), starting_tour(cities)
    paired, tolls = cities.coordinates is None or n <= MOST_CITIES_PAIRED, np.zeros(n)
    if paired:
        pairs = distinct(n, np.column_stack(np.triu_indices(n, 1)))
        edges = pairs[_chosen(pairs, tolls, ruler, count).any(axis=1)]
    else:
        nearest, edges = nearest_and_triangles(cities)
    edges = distinct(n, edges, np.column_stack([tour, np.roll(tour, 1)]))  # so all are connected

    steps = np.geomspace(1, LAST_STEP, min(20 + n, 200, max(50, 3_000_000 // n)))
    for some in np.array_split(steps, ROUNDS):
        tolls = adjusted(tolls, edges, ruler.lengths(edges), some)
        if paired:
            edges = distinct(n, edges, pairs[_chosen(pairs, tolls, ruler, count).any(axis=1)])
        else:
            edges = np.vstack([edges, suggested(edges, nearest, tolls, ruler)])

    row, end = np.nonzero(_chosen(edges, tolls, ruler, count))
    origins, candidates, costs = (
        edges[row, end],
        edges[row, 1 - end],
        ruler.costs(edges[row], tolls),
    )
    order = np.lexsort((costs, origins))
    first = np.searchsorted(origins[order], np.arange(n + 1)).astype(np.uint32)
    return Atlas(*ruler, tolls, first, candidates[order].astype(np.uint32), costs[order])


def _chosen(edges: Ints, tolls: Floats, ruler: Ruler, count: int) -> Bools:
    """For both ends of each edge, whether that city takes the other as a candidate."""
    costs = ruler.costs(edges, tolls)
    alphas = OneTree(len(tolls), edges, costs).alphas(edges, costs).clip(min=0)
    order = ascending(alphas + 1e-4 * ruler.lengths(edges))
    ends = edges[order].ravel()
    counts, places, ranks = np.bincount(ends), np.empty_like(ends), np.empty_like(edges)
    firsts = (counts.cumsum() - counts).repeat(counts)
    places[ascending(ends.astype(np.float64))] = np.arange(len(ends)) - firsts
    ranks[order] = places.reshape(-1, 2)
    return (ranks < count) | (ranks[:, ::-1] < min(count, MUTUAL))
