"""A tour that 2-opt and Or-opt moves can change in place."""

import numpy as np

from neurotour.engine.arrays import Ints


class Cycle:
    """`order` lists the cities, and `stops` has each city's index in it."""

    def __init__(self, tour: Ints) -> None:
        self.order = np.array(tour, dtype=np.intp)
        self.stops = np.argsort(self.order)
        self.n = len(self.order)

    def along(self, cities: Ints, steps: Ints | int) -> Ints:
        """The cities that many stops further on."""
        return self.order.take(self.stops[cities] + steps, mode="wrap")

    def heading(self, a: int, b: int) -> int:
        """1 if b follows a, -1 if it comes just before, and 0 if they are not joined."""
        ahead = (self.stops.item(b) - self.stops.item(a)) % self.n
        return (ahead == 1) - (ahead == self.n - 1)

    def exchange(self, a: int, b: int, c: int, d: int) -> bool:
        """Replace edges a-b and c-d by a-c and b-d, if they exist and that leaves one tour."""
        heading = self.heading(a, b)
        if not heading or heading != self.heading(c, d):
            return False
        first, last = (b, c) if heading == 1 else (c, b)
        start, end = self.stops.item(first), self.stops.item(last) + 1
        count = (end - start) % self.n
        if 2 * count > self.n:  # Reversing the rest gives the same tour for less work.
            start, count = end, self.n - count
        stops = np.arange(start, start + count)
        if start + count > self.n:
            stops %= self.n
        reversed_cities = self.order[stops[::-1]]
        self.order[stops] = reversed_cities
        self.stops[reversed_cities] = stops
        return True

    def shift(self, before: int, a: int, middle: int, z: int, after: int, c: int, d: int) -> bool:
        """Move the segment a, middle, z into edge c-d, with a next to c.

        A shorter segment repeats a city. Does nothing unless all those edges still exist.
        """
        heading, target = self.heading(before, a), self.heading(c, d)
        links = ((a, middle), (middle, z), (z, after))
        if (
            not heading
            or not target
            or any(u != v and self.heading(u, v) != heading for u, v in links)
        ):
            return False
        near, far = (c, d) if target == heading else (d, c)
        self.exchange(before, a, near, far)
        self.exchange(before, near, after, z)
        if near == c:
            self.exchange(c, z, a, d)
        return True

    def starting_at(self, city: int) -> Ints:
        return np.roll(self.order, -self.stops[city])
