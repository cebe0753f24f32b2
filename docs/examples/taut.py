"""A plug-in that subclasses Ring: neurotour circle:8 --plugin taut.py --net taut

A ring's weights `w`, and the cities' `self.places`, are complex numbers x + iy. `schedule` names
what shrinks, and a `theta` there is drawn as the neighbourhood. The run ends at `max_iterations`.
"""

import numpy as np

from neurotour.engine.networks.ring import Ring, RingState


class Taut(Ring):
    name = "taut"
    title = "A taut ring"
    about = (
        "The best-matching unit jumps to the city. Tension, which fades, draws the rest after it."
    )

    def start(self, seeds, initial=None):
        w = self.circles(seeds, 3 * self.n) if initial is None else initial @ [1, 1j]
        return RingState(**self.untrained(seeds, w))

    def schedule(self, iteration):
        return {"tension": 0.4 * (1 - self.progress(iteration)) ** 3}

    def update(self, stack, iteration):
        w, city = stack.w, self.next_cities(stack, iteration, 1)
        winner = np.abs(self.places[city] - w).argmin(axis=1, keepdims=True)
        np.put_along_axis(w, winner, self.places[city], axis=1)
        bend = np.roll(w, 1, axis=1) + np.roll(w, -1, axis=1) - 2 * w
        w += self.schedule(iteration)["tension"] * bend
        stack.record(city, winner)
