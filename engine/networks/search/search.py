"""What the searches share: a working tour that moves change, and the shortest seen."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from neurotour.engine.arrays import Bools, Floats, Ints
from neurotour.engine.maps.checks import MOST_CITIES
from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.networks.compiling import TRIANGLE, Compiled
from neurotour.engine.networks.network import MOST_ITERATIONS, State, generator
from neurotour.engine.networks.parameters import Rule, Whole
from neurotour.engine.networks.search.atlas import Atlas, Cities
from neurotour.engine.networks.search.candidates import make_atlas
from neurotour.engine.networks.search.chains import new_chain
from neurotour.engine.networks.search.family import SearchFamily
from neurotour.engine.networks.search.looks import NOBODY, REMEMBERED, Bench, Words
from neurotour.engine.networks.search.splicing import remember
from neurotour.engine.networks.search.start import starting_tour
from neurotour.engine.networks.search.tours import Tour, tours_by

CITIES_AT_ONCE = 10_000  # a sweep of more takes several iterations, so that each stays short
WAVE = 50
# A large warm tour differs from the shortest in so many places that comparing costs several sweeps.
MOST_CITIES_COMPARED_WARM, WARM = 4000, 0.25
SECONDS_A_TURN = 5e-7
WAVES_WATCHED = 3  # later ones look the same

_atlases: WeakKeyDictionary[CityMap, dict[int, Atlas]] = WeakKeyDictionary()


@dataclass
class SearchState(State):
    working: Cities
    """The tour that the moves change, as the two rows of a `Tour`."""
    before: Cities
    """The same, one iteration ago."""
    shortest: Cities
    zeta: Floats
    partner: NDArray[np.int32]
    """The candidate that each city linked to in its last move."""
    moves: Words
    """For each city, a bit for each turn, set if it made a move. The lowest is the latest."""
    dice: Words


def iterations_a_sweep(cities: CityMap) -> int:
    return -(-len(cities) // CITIES_AT_ONCE)


def default_iterations(cities: CityMap) -> int:
    n = len(cities)
    waves = min(max(30, n // 3), 14 + 60_000 // n)
    return WAVE * waves * iterations_a_sweep(cities)


class Search(Compiled[SearchState]):
    convergence_rule = "its last iteration is done; the result is the shortest tour it remembers"
    energy_name = "working tour's length"
    most_cities = MOST_CITIES
    family: ClassVar[SearchFamily] = SearchFamily()
    afterglow = 0.0
    """The share of a move's effect on its city that is left one sweep later."""

    wave = Whole(WAVE, "sweeps from hot to settled, after which it warms again", 1, MOST_ITERATIONS)
    looks = Whole(2, "most moves that a city looks at in its turn", 1, 20)
    candidates = Whole(10, "cities that each may link to", 2, 20)
    depth = Whole(10, "most exchanges in a move; 1 is 2-opt", 1, 50)
    max_iterations = Whole(
        Rule("14 to 148 waves", default_iterations),
        f"sweeps in a run; above {CITIES_AT_ONCE:,} cities, parts of sweeps",
        1,
        MOST_ITERATIONS,
    )

    def prepare(self) -> None:
        self.first_tour = starting_tour(self.cities)
        self.turns = np.array_split(self.first_tour, iterations_a_sweep(self.cities))
        self.energy_is_cheap = len(self.turns) == 1

    @classmethod
    def rehearse(cls) -> None:
        for search in Search.__subclasses__():
            if search.__module__.startswith("neurotour."):
                search(TRIANGLE)._rehearse()

    @property
    def ready(self) -> bool:
        return self.candidates in _atlases.get(self.cities, ())

    def get_ready(self) -> None:
        if not self.ready:
            self.compile()
            self._rehearse()

    def _rehearse(self) -> None:
        """Choose the candidates, and take one turn, which loads or compiles every kernel."""
        atlas, state = make_atlas(self.cities, self.candidates), self.start([0])
        self._take_turns(atlas, state, self.first_tour[:1], 1.0, compare=True)
        _atlases.setdefault(self.cities, {})[self.candidates] = atlas

    @cached_property
    def atlas(self) -> Atlas:
        self.get_ready()
        return _atlases[self.cities][self.candidates]

    def candidates_of(self, city: int) -> list[int]:
        first, last = self.atlas.first[city : city + 2]
        return self.atlas.candidates[first:last].tolist()

    def start(self, seeds: Sequence[int], initial: Floats | None = None) -> SearchState:
        shape = len(seeds), self.n
        stops = np.argsort(self.first_tour) if initial is None else initial[..., 0]
        tours = tours_by(np.broadcast_to(stops, shape))
        return SearchState(
            working=tours,
            before=tours.copy(),
            shortest=tours.copy(),
            zeta=np.zeros(shape) if initial is None else initial[..., 1].copy(),
            partner=np.full(shape, NOBODY, np.int32),
            moves=np.zeros(shape, np.uint64),
            dice=np.array([generator(seed).integers(2**63, size=1) for seed in seeds], np.uint64),
        )

    def wave_at(self, iteration: int) -> tuple[int, float]:
        """The wave that the update from `iteration` is in, and a warmth that falls from 1 to 0."""
        wave, sweep = divmod(iteration // len(self.turns), self.wave)
        return wave, (1 - sweep / self.wave) ** 2

    @abstractmethod
    def schedule(self, warmth: float) -> dict[str, float]:
        """The quantity that follows the waves, by name."""

    @abstractmethod
    def outlook(self, zeta: float, warmth: float) -> dict[str, str]:
        """Facts about what a city with this tiredness will do in its next turn."""

    @abstractmethod
    def sweep(self, bench: Bench, zeta: Floats, turns: Ints, warmth: float) -> None:
        """Give each of these cities its turn, in order."""

    def update(self, stack: SearchState, iteration: int) -> None:
        turns, (wave, warmth) = self.turns[iteration % len(self.turns)], self.wave_at(iteration)
        hopeless = self.n > MOST_CITIES_COMPARED_WARM and wave > 0 and warmth > WARM
        compare = turns is self.turns[-1] and not hopeless
        self._take_turns(self.atlas, stack, turns, warmth, compare)

    def _take_turns(
        self, atlas: Atlas, stack: SearchState, turns: Ints, warmth: float, compare: bool
    ) -> None:
        chain = new_chain(self.n, self.depth)
        stack.before[:] = stack.working
        for seed in range(len(stack.working)):
            tour = Tour(stack.working[seed, 0], stack.working[seed, 1])
            own = stack.dice[seed], stack.partner[seed], stack.moves[seed]
            self.sweep(Bench(atlas, chain, self.looks, tour, *own), stack.zeta[seed], turns, warmth)
            if compare:
                remember(atlas, Tour(stack.shortest[seed, 0], stack.shortest[seed, 1]), tour)

    def converged(self, stack: SearchState, iteration: int) -> list[int]:
        return list(range(len(stack.working))) if iteration >= self.max_iterations else []

    def energy(self, state: SearchState) -> Floats:
        tours = state.working[..., 0, :].astype(np.intp)
        return self.cities.between(tours, np.roll(tours, -1, axis=-1)).sum(axis=-1)

    def variables(self, state: SearchState) -> Floats:
        return np.stack([state.working[..., 1, :] + 1.0, state.zeta], axis=-1)

    def recent_moves(self, state: SearchState, cities: slice = np.s_[:]) -> Bools:
        """Whether each city made a move: a row per sweep, the latest first."""
        bits = np.unpackbits(state.moves[cities].astype("<u8").view(np.uint8), bitorder="little")
        return bits.reshape(-1, REMEMBERED).T > 0

    @property
    def seconds_a_seed(self) -> float:
        return self.max_iterations * len(self.turns[0]) * SECONDS_A_TURN

    @property
    def eventful_iterations(self) -> int:
        return min(self.max_iterations, WAVES_WATCHED * self.wave * len(self.turns))

    def tour(self, state: SearchState) -> Ints:
        return state.shortest[0].astype(np.intp)
