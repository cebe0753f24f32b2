"""What the searches share: a working tour that is warmed and settled in waves, and a memory.

In a warm sweep each city looks at a 2-opt move, and the subclass's rule says whether to make it.
The synapses learn from each tour that short chains have settled, and the long chains follow them.
As a wave ends, `crossover.py` undoes it in the regions that it made longer, and takes what is
better in the working tour into the shortest.
"""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from neurotour.engine.arrays import Bools, Floats, Ints
from neurotour.engine.maps.checks import MAX_CITIES
from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.networks.compiling import Compiled
from neurotour.engine.networks.family import Family, Table
from neurotour.engine.networks.network import MAX_ITERATIONS, State, generator
from neurotour.engine.networks.parameters import Rule, Whole
from neurotour.engine.networks.search import schedule
from neurotour.engine.networks.search.candidates import candidate_graph
from neurotour.engine.networks.search.crossover import partition_crossover
from neurotour.engine.networks.search.graph import CandidateGraph, Cities, tour_length
from neurotour.engine.networks.search.moves import new_beam
from neurotour.engine.networks.search.schedule import Stage
from neurotour.engine.networks.search.sweeps import DONE, Words, Workspace, settle
from neurotour.engine.networks.search.synapses import (
    SYNAPSES_A_CITY,
    Synapses,
    learn,
    synapse_graph,
)
from neurotour.engine.networks.search.tours import Tour, new_edges, starting_tour, tours_by
from neurotour.engine.phrases import short_number

TURNS_RECORDED = 64  # the bits of a word
SHORT_DEPTH = 6
CERTAIN = 0.4  # no long chain begins by cutting an edge whose synapse is this strong
SECONDS_A_TURN, MAX_CITIES_CHARTED_IN_FULL = 6e-7, 20_000
FURTHEST_THROW = 2000  # stops; mending a longer one would take seconds an iteration
WAVES_WATCHED = 24  # later ones look the same

_graphs: WeakKeyDictionary[CityMap, dict[int, CandidateGraph]] = WeakKeyDictionary()


@dataclass
class SearchState(State):
    working: Cities
    """The tour that the moves change, as the two rows of a `Tour`."""
    settled: Cities
    """The working tour as the last wave left it."""
    shortest: Cities
    zeta: Floats
    """Each neuron's refractoriness: 0 at rest, and negative after it has fired."""
    targets: Cities
    weights: NDArray[np.float32]
    """With `targets`, the `Synapses`."""
    excited: Bools
    """The cities that are still to have a turn in settling."""
    moves: Words
    """For each city, a bit for each warm sweep, set if it made a move. The lowest is the latest."""
    clock: Ints
    """The number of sweeps begun, and the last one's next turn, which is DONE if it has ended."""
    rng_state: Words
    """Only `annealing` draws random numbers."""

    @property
    def synapses(self) -> Synapses:
        return Synapses(self.targets, self.weights)


class SearchFamily(Family["Search"]):
    state_name, values_name = "search", "stops and refractoriness"
    picture = "The last working tour, and any synapses by weight"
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
        stage = network.stage_of(state)
        wave = f"{'Hot wave' if stage.hot else 'Wave'} {stage.wave + 1:,}"
        if stage.chains:
            return f"{wave}: {stage.chains} chains of moves settle the tour."
        (name, value), *_ = network.schedule(stage.relative_temperature).items()
        moved = np.count_nonzero(state.moves & np.uint64(1))
        return (
            f"{wave}, {name} {short_number(value)}: "
            f"{moved:,} of {network.n:,} {self.units} {self.verb}."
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
    warm_up_iterations = (schedule.ROUGH_WAVES + 1) * schedule.iterations_a_wave(3)
    afterglow = 0.0
    """The share of a move's effect on its city that is left one warm sweep later."""
    learning_rate = 0.0

    wave = Whole(schedule.WARM_SWEEPS, "warm sweeps before the tour settles", 1, MAX_ITERATIONS)
    looks = Whole(1, "most moves that a city looks at in a warm turn", 1, 20)
    candidates = Whole(4, "nearest cities that each may link to, besides those around it", 2, 20)
    depth = Whole(200, "most exchanges in a chain; 1 is 2-opt", 1, 1000)
    width = Whole(10, "long chains that are followed side by side", 1, 100)
    max_iterations = Whole(
        Rule("about 30 to 500 waves", schedule.default_iterations),
        "sweeps in a run; a long settling counts as several",
        1,
        MAX_ITERATIONS,
    )

    def prepare(self) -> None:
        self.first_tour = starting_tour(self.cities)
        self.energy_is_cheap = self.n <= MAX_CITIES_CHARTED_IN_FULL
        self.seconds_a_seed = self.max_iterations * self.n * SECONDS_A_TURN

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
            settled=tours.copy(),
            shortest=tours.copy(),
            zeta=self.starting_zeta(seeds) if initial is None else initial[..., 1].copy(),
            targets=np.zeros((*shape, SYNAPSES_A_CITY), np.uint32),
            weights=np.zeros((*shape, SYNAPSES_A_CITY), np.float32),
            excited=np.zeros(shape, bool),
            moves=np.zeros(shape, np.uint64),
            clock=np.tile([0, DONE], (len(seeds), 1)),
            rng_state=np.array(rng_states, np.uint64),
        )

    def starting_zeta(self, seeds: Sequence[int]) -> Floats:
        return np.zeros((len(seeds), self.n))

    def stage_of(self, state: SearchState) -> Stage:
        """The stage of the sweep that is under way, or else of the last one."""
        sweeps_before = max(0, int(state.clock[0]) - 1)
        return schedule.stage_after(sweeps_before, self.wave, self.learning_rate > 0)

    @abstractmethod
    def schedule(self, relative_temperature: float) -> dict[str, float]:
        """The name and value of the parameter that changes over each wave."""

    @abstractmethod
    def outlook(self, zeta: float, relative_temperature: float) -> dict[str, str]:
        """For the inspector: what a city with this refractoriness needs in order to move."""

    @abstractmethod
    def sweep(self, work: Workspace, turns: Ints, relative_temperature: float) -> None:
        """Give each of these cities its warm turn, in order."""

    def update(self, stack: SearchState, iteration: int) -> None:
        for seed in range(len(stack.working)):
            state = SearchState(*(array[seed] for array in vars(stack).values()))  # not a copy
            begins = state.clock[1] == DONE
            state.clock[0] += begins
            stage = self.stage_of(state)
            if stage.chains:
                self._settle(state, stage, begins)
            else:
                self._warm(state, stage)
            self._remember(state, stage)

    def _warm(self, state: SearchState, stage: Stage) -> None:
        state.moves <<= np.uint64(1)
        own = Tour(*state.working), state.zeta, state.rng_state, state.moves
        work = Workspace(self.graph, self.looks, int(state.clock[0]), *own)
        self.sweep(work, self.first_tour, stage.relative_temperature)
        state.clock[1] = DONE

    def _settle(self, state: SearchState, stage: Stage, begins: bool) -> None:
        """Look for chains until the sweep is done, or for as long as an iteration may last."""
        if begins:
            state.clock[1], state.excited[:] = 0, stage.hot
            state.excited[new_edges(state.working, state.settled)] = True
        graph, width, depth, certain = self.graph, 1, min(self.depth, SHORT_DEPTH), np.inf
        if stage.chains == "long":
            width, depth, certain = self.width, self.depth, CERTAIN
            graph = synapse_graph(state.synapses, graph) if self.learning_rate else graph
        beam = new_beam(self.n, width, depth, schedule.max_steps(self.n))
        tour, turns = Tour(*state.working), (self.first_tour, int(state.clock[1]))
        state.clock[1] = settle(graph, tour, beam, state.synapses, certain, state.excited, *turns)

    def _remember(self, state: SearchState, stage: Stage) -> None:
        """Let the synapses learn, and keep what is best of the wave, when each is due."""
        distances = self.graph.distances
        working, shortest = Tour(*state.working), Tour(*state.shortest)
        settled = stage.chains is not None and state.clock[1] == DONE
        if settled and not stage.ends_wave and self.learning_rate:
            learn(state.synapses, working, self.learning_rate)
        if settled and stage.ends_wave:
            if not stage.hot:
                partition_crossover(distances, working, Tour(*state.settled))
            state.settled[:] = state.working
        elif tour_length(distances, working.cities) >= tour_length(distances, shortest.cities):
            return
        partition_crossover(distances, shortest, working)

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
        stack.shortest[:] = stack.settled[:] = stack.working
        stack.weights[:], stack.clock[:] = 0, (0, DONE)
        stack.zeta *= 1 - size

    def reheat_to(self, size: float) -> float:
        return 0

    def activations(self, state: SearchState) -> Floats | None:
        return state.zeta

    def learned_edges(self, state: SearchState) -> tuple[Ints, Floats]:
        """The edges that have a synapse, as two rows of cities, and their weights."""
        once = (state.weights > 0) & (state.targets > np.arange(self.n)[:, None])
        return np.stack([once.nonzero()[0], state.targets[once]]), state.weights[once].astype(float)

    def recent_moves(self, state: SearchState, cities: slice = np.s_[:]) -> Bools:
        """Whether each city made a move: a row per warm sweep, the latest first."""
        bits = np.unpackbits(state.moves[cities].astype("<u8").view(np.uint8), bitorder="little")
        return bits.reshape(-1, TURNS_RECORDED).T > 0

    @property
    def eventful_iterations(self) -> int:
        return min(self.max_iterations, WAVES_WATCHED * schedule.iterations_a_wave(self.n))

    def tour(self, state: SearchState) -> Ints:
        return state.shortest[0].astype(np.intp)
