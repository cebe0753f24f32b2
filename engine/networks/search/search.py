"""What the searches share: a working tour that moves change, and the shortest tour seen.

An iteration is a sweep, in which each city has a turn. In its turn a city draws a trial move: one
of its edges to cut, and a candidate to link to. The subclass's rule sets a threshold, and the move
is made if a chain that begins so (see `moves.py`) saves more than that. A negative threshold lets
the tour lengthen, and so leave a local minimum. Over each wave of sweeps the thresholds rise
towards 0. After a sweep, `crossover.py` takes what is better in the working tour into the shortest.
"""

import math
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from neurotour.engine.arrays import Bools, Floats, Ints
from neurotour.engine.maps.checks import MAX_CITIES
from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.networks.compiling import Compiled, inline
from neurotour.engine.networks.family import Family, Table
from neurotour.engine.networks.network import MAX_ITERATIONS, State, generator
from neurotour.engine.networks.parameters import Rule, Whole
from neurotour.engine.networks.search.candidates import candidate_graph
from neurotour.engine.networks.search.crossover import partition_crossover
from neurotour.engine.networks.search.graph import CandidateGraph, Cities, length
from neurotour.engine.networks.search.moves import Chain, apply_chain, find_chain, new_chain
from neurotour.engine.networks.search.tours import Tour, beside, starting_tour, tours_by
from neurotour.engine.phrases import short_number

Words = NDArray[np.uint64]
NO_PARTNER = -1
TURNS_RECORDED = 64  # the bits of a word
CITIES_AT_ONCE = 10_000  # a sweep of more takes several iterations, so that each stays short
WAVE = 50
# A large hot tour differs from the shortest in so many places that a crossover costs many sweeps.
MAX_CITIES_CROSSED_HOT, HOT = 4000, 0.25
SECONDS_A_TURN = 5e-7
FURTHEST_THROW = 2000  # stops; mending a longer one would take seconds an iteration
WAVES_WATCHED = 3  # later ones look the same

_graphs: WeakKeyDictionary[CityMap, dict[int, CandidateGraph]] = WeakKeyDictionary()


@dataclass
class SearchState(State):
    working: Cities
    """The tour that the moves change, as the two rows of a `Tour`."""
    before: Cities
    """The same, one iteration ago."""
    shortest: Cities
    zeta: Floats
    """Each neuron's refractoriness: 0 at rest, and negative after it has fired."""
    partner: NDArray[np.int32]
    """The candidate that each city linked to in its last move."""
    moves: Words
    """For each city, a bit for each turn, set if it made a move. The lowest is the latest."""
    rng_state: Words


class Workspace(NamedTuple):
    """What a sweep works with. The last five are one seed's part of a `SearchState`."""

    graph: CandidateGraph
    chain: Chain
    looks: int
    tour: Tour
    zeta: Floats
    rng_state: Words
    partner: NDArray[np.int32]
    moves: Words


def iterations_a_sweep(cities: CityMap) -> int:
    return math.ceil(len(cities) / CITIES_AT_ONCE)


def default_iterations(cities: CityMap) -> int:
    n = len(cities)
    waves = min(max(30, n // 3), 14 + 60_000 // n)
    return WAVE * waves * iterations_a_sweep(cities)


class SearchFamily(Family["Search"]):
    state_name, values_name = "search", "stops and refractoriness"
    picture = "The last working tour, and how often each city's neuron fired in 64 sweeps"
    approach = "a search starts from one rough tour, and changes a few of its edges at a time."
    converged = "the shortest seen, region by region"
    can_be_ambiguous = False
    units, verb, panel = "neurons", "fired", "firing and recovering"
    """The words for what takes turns and for making a move, and the title of their panel."""

    def introduction(self, network: "Search") -> str:
        return "is a local search, steered by neurons."

    def progress(self, network: "Search", state: SearchState, iteration: int) -> str:
        if iteration == 0:
            return "The search starts from this tour."
        wave, relative_temperature = network.wave_at(iteration - 1)
        (name, value), *_ = network.schedule(relative_temperature).items()
        moved = np.count_nonzero(state.moves & np.uint64(1))
        return (
            f"Wave {wave + 1:,}, {name} {short_number(value)}: {moved:,} of {network.n:,} "
            f"{self.units} {self.verb} in the last sweep."
        )

    def table(self, network: "Search", state: SearchState) -> Table:
        labels = network.cities.labels
        return Table(network.output(state), "city", labels=labels, columns=("stop", "zeta"))


class Search(Compiled[SearchState]):
    convergence_rule = "its last iteration is done; the result is the shortest tour it remembers"
    energy_name = "working tour's length"
    most_cities = MAX_CITIES
    family: ClassVar[SearchFamily] = SearchFamily()
    frozen_from = 0.5
    afterglow = 0.0
    """The share of a move's effect on its city that is left one sweep later."""

    wave = Whole(WAVE, "sweeps from hot to settled, after which it warms again", 1, MAX_ITERATIONS)
    looks = Whole(2, "most moves that a city looks at in its turn", 1, 20)
    candidates = Whole(10, "cities that each may link to", 2, 20)
    depth = Whole(10, "most exchanges in a move; 1 is 2-opt", 1, 50)
    max_iterations = Whole(
        Rule("14 to 148 waves", default_iterations),
        f"sweeps in a run; above {CITIES_AT_ONCE:,} cities, parts of sweeps",
        1,
        MAX_ITERATIONS,
    )

    def prepare(self) -> None:
        self.first_tour = starting_tour(self.cities)
        # The cities that have a turn in each iteration of a sweep.
        self.turns = np.array_split(self.first_tour, iterations_a_sweep(self.cities))
        self.energy_is_cheap = len(self.turns) == 1
        self.seconds_a_seed = self.max_iterations * len(self.turns[0]) * SECONDS_A_TURN

    @property
    def ready(self) -> bool:
        return super().ready and self.candidates in _graphs.get(self.cities, ())

    def get_ready(self) -> None:
        super().get_ready()
        _ = self.graph  # it is made when first read

    @cached_property
    def graph(self) -> CandidateGraph:
        """Each city's candidates. Choosing them is slow, so the searches on a map share them."""
        graphs = _graphs.setdefault(self.cities, {})
        if self.candidates not in graphs:
            graphs[self.candidates] = candidate_graph(self.cities, self.candidates)
        return graphs[self.candidates]

    def candidates_of(self, city: int) -> list[int]:
        first, last = self.graph.first[city : city + 2]
        return self.graph.candidates[first:last].tolist()

    def start(self, seeds: Sequence[int], initial: Floats | None = None) -> SearchState:
        shape = len(seeds), self.n
        stops = np.argsort(self.first_tour) if initial is None else initial[..., 0]
        tours = tours_by(np.broadcast_to(stops, shape))
        rng_states = [generator(seed).integers(2**63, size=1) for seed in seeds]
        return SearchState(
            working=tours,
            before=tours.copy(),
            shortest=tours.copy(),
            zeta=np.zeros(shape) if initial is None else initial[..., 1].copy(),
            partner=np.full(shape, NO_PARTNER, np.int32),
            moves=np.zeros(shape, np.uint64),
            rng_state=np.array(rng_states, np.uint64),
        )

    def wave_at(self, iteration: int) -> tuple[int, float]:
        """This iteration's wave, and its relative temperature, which falls from 1 to 0 in each."""
        wave, sweep = divmod(iteration // len(self.turns), self.wave)
        return wave, (1 - sweep / self.wave) ** 2

    @abstractmethod
    def schedule(self, relative_temperature: float) -> dict[str, float]:
        """The name and value of the parameter that changes over each wave."""

    @abstractmethod
    def outlook(self, zeta: float, relative_temperature: float) -> dict[str, str]:
        """For the inspector: what a city with this refractoriness needs in order to move."""

    @abstractmethod
    def sweep(self, work: Workspace, turns: Ints, relative_temperature: float) -> None:
        """Give each of these cities its turn, in order."""

    def update(self, stack: SearchState, iteration: int) -> None:
        turns = self.turns[iteration % len(self.turns)]
        wave, relative_temperature = self.wave_at(iteration)
        ends_sweep = (iteration + 1) % len(self.turns) == 0
        too_costly = self.n > MAX_CITIES_CROSSED_HOT and wave > 0 and relative_temperature > HOT
        chain = new_chain(self.n, self.depth)
        stack.before[:] = stack.working
        for seed in range(len(stack.working)):
            tour = Tour(stack.working[seed, 0], stack.working[seed, 1])
            own = stack.zeta[seed], stack.rng_state[seed], stack.partner[seed], stack.moves[seed]
            work = Workspace(self.graph, chain, self.looks, tour, *own)
            self.sweep(work, turns, relative_temperature)
            if ends_sweep and not too_costly:
                self._keep_shortest(stack.shortest[seed], tour)

    def _keep_shortest(self, shortest: Cities, working: Tour) -> None:
        partition_crossover(self.graph.distances, Tour(shortest[0], shortest[1]), working)

    def converged(self, stack: SearchState, iteration: int) -> list[int]:
        return list(range(len(stack.working))) if iteration >= self.max_iterations else []

    def energy(self, state: SearchState) -> Floats:
        tours = state.working[..., 0, :].astype(np.intp)
        return self.cities.between(tours, np.roll(tours, -1, axis=-1)).sum(axis=-1)

    def variables(self, state: SearchState) -> Floats:
        return np.stack([state.working[..., 1, :] + 1.0, state.zeta], axis=-1)

    def shake(self, stack: SearchState, size: float, rngs: Sequence[np.random.Generator]) -> None:
        """Cities are thrown up to about n to the power `size` stops, and the past is forgotten."""
        share = min(self.n, FURTHEST_THROW) ** size / self.n
        thrown = np.stack([rng.uniform(0, self.n, self.n) for rng in rngs])
        stack.working[:] = tours_by((1 - share) * stack.working[:, 1] + share * thrown)
        stack.shortest[:] = stack.working
        stack.zeta *= 1 - size

    def reheat_to(self, size: float) -> float:
        return 0

    def activations(self, state: SearchState) -> Floats | None:
        return state.zeta

    def recent_moves(self, state: SearchState, cities: slice = np.s_[:]) -> Bools:
        """Whether each city made a move: a row per sweep, the latest first."""
        bits = np.unpackbits(state.moves[cities].astype("<u8").view(np.uint8), bitorder="little")
        return bits.reshape(-1, TURNS_RECORDED).T > 0

    @property
    def eventful_iterations(self) -> int:
        return min(self.max_iterations, WAVES_WATCHED * self.wave * len(self.turns))

    def tour(self, state: SearchState) -> Ints:
        return state.shortest[0].astype(np.intp)


@inline
def uniform(work: Workspace) -> float:
    """A random number in [0, 1), from Knuth's linear congruential generator."""
    state = work.rng_state
    state[0] = state[0] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return (state[0] >> np.uint64(11)) * 2.0**-53


@inline
def draw_trial_move(work: Workspace, i: int) -> tuple[int, int, int, float]:
    """A random candidate of i and its link's index; a random side of i and that edge's length."""
    graph = work.graph
    choice = int(uniform(work) * 2 * (graph.first[i + 1] - graph.first[i]))
    link, side = graph.first[i] + choice // 2, 1 if choice % 2 else -1
    cut_length = length(graph.distances, i, beside(work.tour, i, side))
    return graph.candidates[link], link, side, cut_length


@inline
def try_move(work: Workspace, i: int, side: int, link: int, threshold: float) -> bool:
    """Make the trial move if it saves more length than `threshold`, and say whether it did."""
    good = find_chain(work.graph, work.tour, work.chain, i, side, link, threshold) > threshold
    if good:
        apply_chain(work.tour, work.chain, i, side)
        work.partner[i] = work.graph.candidates[link]
    return good


@inline
def record_turn(work: Workspace, i: int, moved: bool) -> None:
    """Add a turn to the city's history, which is only for display."""
    work.moves[i] = work.moves[i] << np.uint64(1) | np.uint64(moved)
