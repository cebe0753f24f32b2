"""Many seeds of one network, run in stacks."""

import sys
from collections.abc import Iterable, Iterator
from itertools import islice

from neurotour.engine.runs.result import Result
from neurotour.engine.runs.run import Stack
from neurotour.engine.runs.setup import Setup

STACK_BYTES = 512 * 1024  # with an update's temporary arrays, about what a core's cache holds
SECONDS_AN_UPDATE, SECONDS_A_BYTE = 2e-5, 5e-10  # roughly


def state_bytes(setup: Setup) -> int:
    return Stack(setup, [0]).state.nbytes


def stack_size(setup: Setup) -> int:
    """How many seeds to update together. Slow ones go apart, so that results come steadily."""
    cost = state_bytes(setup) + STACK_BYTES * setup.network.seconds_a_seed
    return max(1, int(STACK_BYTES / cost))


def rough_seconds(setup: Setup, runs: int) -> float:
    """A guess at the time of these runs, good enough to tell whether workers are worth starting."""
    an_update = SECONDS_AN_UPDATE + SECONDS_A_BYTE * state_bytes(setup) * runs
    return setup.network.eventful_iterations * an_update + runs * setup.network.seconds_a_seed


def run_seeds(setup: Setup, seeds: Iterable[int], at_once: int = sys.maxsize) -> Iterator[Result]:
    """A result for each seed, in the order they finish."""
    waiting, size = iter(seeds), min(at_once, stack_size(setup))
    while some := list(islice(waiting, size)):
        stack = Stack(setup, some)
        while stack.seeds:
            stack.advance()
            for snapshot in stack.take_finished():
                yield Result.of(snapshot)
