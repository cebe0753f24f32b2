"""The optimum of the map on screen. Moving a city makes another map, with an optimum of its own."""

import asyncio
from contextlib import suppress
from functools import partial

from neurotour.engine.errors import InputError
from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.reference.optimum import find_optimum, needs_proof
from neurotour.engine.runs.phases import Moves, Phase
from neurotour.tui.background import computed
from neurotour.tui.stepper import Stepper

MAX_CITIES_TO_PROVE = 100
PROOF_SECONDS = 120
SETTLE_SECONDS = 0.3  # so that leafing through maps, or dragging a city, starts no proofs


class Proof:
    """What is known of one map's optimum. `proving` is true while a proof is still to come."""

    def __init__(self, cities: CityMap, given: float | None = None) -> None:
        self.optimum = find_optimum(cities, given, prove=False)
        self.proving = needs_proof(self.optimum) and len(cities) <= MAX_CITIES_TO_PROVE

    async def run(self, cities: CityMap) -> None:
        await asyncio.sleep(SETTLE_SECONDS)
        job = partial(find_optimum, cities, most_cities=MAX_CITIES_TO_PROVE, seconds=PROOF_SECONDS)
        with suppress(InputError):
            if not needs_proof(found := await computed(job)):
                self.optimum = found
        self.proving = False


class Optima:
    """A `Proof` for each arrangement of one map's cities. Asking for one starts no work."""

    def __init__(self, stepper: Stepper, given: float | None = None) -> None:
        """`given` is the optimum of the map that the run ends on."""
        self._stepper, setup = stepper, stepper.recording.setup
        self._proofs: dict[Moves, Proof] = {
            setup.phases[-1].moves: Proof(setup.final_cities, given)
        }

    def at(self, phase: Phase) -> Proof:
        if phase.moves not in self._proofs:
            self._proofs[phase.moves] = Proof(phase.map_from(self._stepper.recording.setup.cities))
        return self._proofs[phase.moves]

    @property
    def now(self) -> Proof:
        return self.at(self._stepper.recording.phase)

    @property
    def final(self) -> Proof:
        return self.at(self._stepper.recording.setup.phases[-1])
