"""The short phrases that several screens use."""

from typing import Any

from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.networks.network import Network
from neurotour.engine.networks.parameters import format_settings
from neurotour.engine.phrases import percent
from neurotour.engine.reference.optimum import Optimum
from neurotour.engine.runs.setup import Setup
from neurotour.tui.drawing.look import Ink

OUTCOME_INKS = {
    "running": Ink.TOUR,
    "paused": Ink.TEXT,
    "converged": Ink.GOOD,
    "ambiguous": Ink.ACCENT,
    "invalid": Ink.ACCENT,
    "diverged": Ink.PATH,
}


def describe_setup(setup: Setup, unlike: Setup) -> str:
    """Only what tells this run from another on the same map."""
    if setup.net is not unlike.net:
        words = [setup.net.name]
    else:
        differing = {k: v for k, v in setup.network.params.items() if v != unlike.network.params[k]}
        words = format_settings(differing).split()
    return " ".join(words + [f"seed {setup.seed}"] * (setup.seed != unlike.seed)) or "the same"


def describe_network(network: Network[Any]) -> str:
    return f"{network.name} {format_settings(network.changed)}".rstrip()


def describe_gap(length: float | None, optimum: Optimum | None) -> str:
    gap = optimum.gap(length) if optimum and length is not None else None
    return percent(gap, digits=2 if gap and abs(gap) <= 5e-4 else 1)


def describe_length(cities: CityMap, length: float | None, optimum: Optimum | None = None) -> str:
    if length is None:
        return "no tour"
    if optimum and optimum.is_beaten_by(length):
        return f"{cities.format_length(length)}, beats --optimum"
    gap = describe_gap(length, optimum)
    return cities.format_length(length) + (f", gap {gap}" if gap else "")
