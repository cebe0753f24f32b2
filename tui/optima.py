"""The optimum of the map on screen, which changes as its cities move, and is proved meanwhile."""

import asyncio
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from neurotour.engine.errors import InputError
from neurotour.engine.reference.optimum import Optimum, find_optimum, needs_proof, unless_beaten
from neurotour.engine.runs.phases import Moves, Phase
from neurotour.engine.runs.setup import Setup
from neurotour.tui.background import computed

MOST_CITIES_TO_PROVE = 100
PROOF_SECONDS = 120
SETTLE_SECONDS = 0.3  # so that leafing through maps, or dragging a city, starts no proofs


@dataclass
class Known:
    optimum: Optimum | None
    proving: bool


class Optima:
    def __init__(self, setup: Setup, given: float | None = None) -> None:
        """`given` is for the map that the set-up ends on."""
        self._cities, self._phase = setup.cities, setup.phases[-1]
        self._known: dict[Moves, Known] = {self._phase.moves: self._unproved(given)}

    @property
    def now(self) -> Known:
        return self._known[self._phase.moves]

    def is_for(self, setup: Setup) -> bool:
        return setup.cities is self._cities and setup.phases[-1].moves == self._phase.moves

    def follow(self, phase: Phase) -> bool:
        """Turn to the map as it stands in this phase. True if that is another map."""
        moved, self._phase = phase.moves != self._phase.moves, phase
        if phase.moves not in self._known:
            self._known[phase.moves] = self._unproved()
        return moved

    def overturned_by(self, lengths: Iterable[float | None]) -> bool:
        """Stop calling a tour file optimal once one of these lengths beats it."""
        beaten = bool(self.now.optimum) and not unless_beaten(self.now.optimum, lengths)
        if beaten:
            self.now.optimum = None
        return beaten

    async def prove(self) -> None:
        await asyncio.sleep(SETTLE_SECONDS)
        known, cities = self.now, self._phase.map_from(self._cities)
        job = partial(find_optimum, cities, most_cities=MOST_CITIES_TO_PROVE, seconds=PROOF_SECONDS)
        with suppress(InputError):
            found = await computed(job)
            known.optimum = known.optimum if needs_proof(found) else found
        known.proving = False

    def _unproved(self, given: float | None = None) -> Known:
        optimum = find_optimum(self._phase.map_from(self._cities), given, prove=False)
        return Known(optimum, needs_proof(optimum) and len(self._cities) <= MOST_CITIES_TO_PROVE)
