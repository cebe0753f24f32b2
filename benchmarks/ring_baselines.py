"""The rings that the product is timed against. Each takes a map and returns a tour."""

import numpy as np

from neurotour.engine.arrays import Ints
from neurotour.engine.maps.city_map import CityMap


def plain_ring(cities: CityMap) -> Ints:
    """8n neurons and one city a step, with every neuron searched and moved."""
    rng, points, k = np.random.default_rng(0), cities.points, 8 * len(cities)
    w, ring = rng.random((k, 2)), np.arange(k)
    rate, radius = 0.8, float(k)

    def winner(city: int) -> int:
        return int(np.linalg.norm(w - points[city], axis=1).argmin())

    while radius >= 1:
        city = int(rng.integers(len(cities)))
        apart = np.abs(ring - winner(city))
        apart = np.minimum(apart, k - apart)
        r = np.exp(-(apart**2) / (2 * max(1, radius / 10) ** 2))
        w += rate * r[:, None] * (points[city] - w)
        rate, radius = rate * 0.99997, radius * 0.9997
    return np.argsort([winner(city) for city in range(len(cities))], kind="stable")


def minisom_ring(cities: CityMap, steps: int = 25_000) -> Ints:
    """A MiniSom map of 1 × 2n neurons. It is an open chain: MiniSom has no ring."""
    from minisom import MiniSom

    points, k = cities.points, 2 * len(cities)
    som = MiniSom(1, k, 2, sigma=k / 20, learning_rate=0.8, random_seed=0,
                  sigma_decay_function="inverse_decay_to_one")  # fmt: skip
    som.random_weights_init(points)
    som.train(points, steps, random_order=True)
    return np.argsort([som.winner(point)[1] for point in points], kind="stable")
