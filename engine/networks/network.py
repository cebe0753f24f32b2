"""What every network offers. A network knows its equations; a run owns the loop."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Generic, Self

import numpy as np
from typing_extensions import TypeVar

from neurotour.engine.arrays import Floats, Ints
from neurotour.engine.errors import InputError, UnsuitableMap, unknown_name
from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.networks.family import Family
from neurotour.engine.networks.parameters import Derived, Parameter, Whole

MAX_ITERATIONS = 1_000_000
MAX_STRETCH = 1.25  # of distances by a flat projection; reached 65° from the centre of a map
RESERVED = ("name", "cities", "n", "params", "defaults", "changed", "weights", "places", "seed")


@dataclass
class State:
    """All that changes during a run. Every field is an array whose first axis is the seed."""

    def __getitem__(self, seeds: int | slice | list[int] | None) -> Self:
        """A copy of some seeds' state. A single index drops the seed axis, and None adds it."""
        return replace(self, **{name: array[seeds].copy() for name, array in vars(self).items()})

    @property
    def nbytes(self) -> int:
        return sum(array.nbytes for array in vars(self).values())


S = TypeVar("S", bound=State, default=Any)


def generator(seed: int, stream: int = 0) -> np.random.Generator:
    """A run's random numbers. The spawn key keeps them apart from a map made with that seed."""
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(stream,)))


class Network(ABC, Generic[S]):
    """A network on one map with its parameters fixed. Runs share it and never change it.

    Arguments called `stack` hold several seeds; those called `state` hold one, with no seed axis.
    """

    name: ClassVar[str]
    title: ClassVar[str] = "A network for the travelling salesman"
    about: ClassVar[str] = ""
    """Two sentences: what it is or, for a tuned network, what was changed and why."""
    equations: ClassVar[tuple[str, ...]] = ()
    """Lines of plain text for the app and the report."""
    equation_terms: ClassVar[dict[str, tuple[str, ...]]] = {}
    """For each named term, the pieces of `equations` that spell it. The first is its formula."""
    convergence_rule: ClassVar[str] = "its own test for the end is met"
    energy_name: ClassVar[str] = "energy"
    energy_is_cheap: bool = False
    """Whether the energy costs less than an update, so that every iteration's is kept."""
    energy_ceiling: float = np.inf
    """How far from 0 a chart need follow the energy and its terms."""
    frozen_from: float = 1
    """The share of `max_iterations` after which a clamp or a move needs reheating too."""
    parent: ClassVar[str | None] = None
    """The textbook network that this one improves on."""
    baseline: ClassVar[str | None] = None
    """What it is first compared with, if it has no parent."""
    most_cities: ClassVar[int] = 1000
    needs_coordinates: ClassVar[bool] = False
    """Whether it works on the cities' places in a plane, and not on their distances."""
    cost_power: ClassVar[int] = 1
    """A run's cost grows as the number of cities to this power."""
    seconds_a_seed: float = 0
    """Roughly what each seed adds to a run, if stacking seeds saves this network nothing."""
    rarely_set: ClassVar[tuple[str, ...]] = ()
    """Parameters that the app folds away."""
    family: ClassVar[Family[Any]] = Family()
    """The words in which its runs are described."""
    plugin: ClassVar[str | None] = None
    """The user's file that defines it."""

    max_iterations = Whole(1000, "updates before the run ends ambiguous", 1, MAX_ITERATIONS)

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        for name, value in list(vars(cls).items()):
            inherited = [vars(base)[name] for base in cls.__mro__[1:] if name in vars(base)]
            in_use = name in RESERVED or not all(isinstance(each, Parameter) for each in inherited)
            if isinstance(value, int | float) and inherited and not in_use:  # a new default
                setattr(cls, name, copy(inherited[0]))
                vars(cls)[name].default = value
            elif isinstance(value, Parameter) and in_use:
                raise InputError(
                    f"{cls.__name__} cannot have a parameter called {name}: a network already "
                    "uses that name for something else. Choose another."
                )

    def __init__(self, cities: CityMap, settings: Mapping[str, object] | None = None) -> None:
        self.check_map(cities)
        self.cities, self.n = cities, len(cities)
        declared = self.parameters()
        given = dict(settings or {})
        if unknown := [name for name in given if name not in declared]:
            raise unknown_name(f"{self.name} parameter", unknown[0], declared)
        self.defaults: dict[str, float] = {}
        for name in sorted(declared, key=lambda name: isinstance(declared[name].default, Derived)):
            self.defaults[name] = declared[name].default_for(self)
            chosen = name in given
            value = declared[name].validate(given[name], cities) if chosen else self.defaults[name]
            setattr(self, name, value)
        self.params: dict[str, float] = {name: getattr(self, name) for name in declared}
        self.changed = {k: value for k, value in self.params.items() if value != self.defaults[k]}
        self.prepare()

    @classmethod
    def parameters(cls) -> dict[str, Parameter[Any]]:
        """The declarations in force, the class's own first."""
        names = dict.fromkeys(name for owner in cls.__mro__ for name in vars(owner))
        found = {name: getattr(cls, name, None) for name in names}
        return {name: each for name, each in found.items() if isinstance(each, Parameter)}

    @classmethod
    def check_map(cls, cities: CityMap) -> None:
        """Raise InputError unless this network can run the map."""
        if cls.needs_coordinates and cities.coordinates is None:
            raise UnsuitableMap(f"{cls.name} works on a map", f"{cities.name} has no coordinates")
        if len(cities) > cls.most_cities:
            limit = f"{cls.name} runs at most {cls.most_cities:,} cities"
            raise UnsuitableMap(limit, f"{cities.name} has {len(cities):,}")

    @classmethod
    def misfit(cls, cities: CityMap) -> str:
        """Why it will do badly on a map that it can run, if it will."""
        if cls.needs_coordinates and cities.stretch > MAX_STRETCH:
            return f"This map is too wide for {cls.name}'s flat projection."
        return ""

    def prepare(self) -> None:
        """Work out the constants that follow from the map and the parameters."""

    @classmethod
    def needs_compiling(cls) -> str:
        """A word for the user, if `compile` has work to do."""
        return ""

    @classmethod
    def compile(cls) -> None:
        """Do what is needed once on each computer. Any process may do it for the others."""

    @property
    def ready(self) -> bool:
        """Whether `get_ready` has nothing left to do."""
        return True

    def get_ready(self) -> None:
        """Slow work that only `update` needs. The app does it in a thread."""

    @abstractmethod
    def start(self, seeds: Sequence[int], initial: Floats | None = None) -> S:
        """The stack at iteration 0. `initial`, if given, is a stack of starting `variables`."""

    @abstractmethod
    def update(self, stack: S, iteration: int) -> None:
        """Take the stack from `iteration` to the next. No seed may affect another."""

    @abstractmethod
    def converged(self, stack: S, iteration: int) -> list[int]:
        """The indices in the stack that meet the convergence rule."""

    @abstractmethod
    def energy(self, state: S) -> Floats:
        """The energy of one state. With `energy_is_cheap`, also of each in a stack."""

    @abstractmethod
    def variables(self, state: S) -> Floats:
        """The numbers that the equations update, as `--init` and traces hold them."""

    def output(self, state: S) -> Floats:
        """The numbers that `--state` prints."""
        return self.variables(state)

    @abstractmethod
    def tour(self, state: S) -> Ints | None:
        """The cities in the order this state visits them, if it can be read as a tour."""

    # What events need. A network takes a shake or a clamp if it defines the method.

    def shake(self, stack: S, size: float, rngs: Sequence[np.random.Generator]) -> None:
        """Move each seed's state that share of the way to a random one, drawn from its `rng`."""
        raise NotImplementedError

    def clamp(self, stack: S, stop_of_city: Mapping[int, int]) -> None:
        """Put each of these cities at its stop. It is called again after every update."""
        raise NotImplementedError

    def release(self, stack: S, city: int, stop: int) -> None:
        """Let go of a city that was clamped at this stop."""

    def refresh(self, stack: S, iteration: int) -> None:
        """After an event, work out again whatever follows from the variables and the map."""

    def reheat_to(self, size: float) -> float | None:
        """Where the schedule goes back to after a shake of this size, as a share of
        `max_iterations`. None for a network with no schedule."""
        return None

    # What the charts and the map can show.

    def energy_terms(self, state: S) -> dict[str, float]:
        """The named parts that add up to the energy, if it has any."""
        return {}

    def tour_energy(self, tour: Ints) -> float | None:
        """The energy of the state that spells this tour and no more, if that is a fixed number."""
        return None

    def activations(self, state: S) -> Floats | None:
        """What to remember of each neuron, so that its past can be charted."""
        return self.family.table(self, state).values

    def clear_edges(self, state: S) -> Ints:
        """Pairs of cities that are already linked in a state with no tour."""
        return np.zeros((0, 2), np.intp)

    @property
    def samples_wanted(self) -> int:
        """The charts' samples in the eventful part of a run. On a large map each is costly."""
        return min(100, max(12, 100_000 // self.n))

    @property
    def eventful_iterations(self) -> int:
        """About how long a default run stays interesting; the app sets its pace by this."""
        return self.max_iterations
