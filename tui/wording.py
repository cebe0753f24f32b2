"""The short phrases that several screens use."""

from collections.abc import Set

from neurotour.engine.networks.parameters import format_settings
from neurotour.engine.phrases import counted, short_number
from neurotour.engine.reference.optimum import DIGITS
from neurotour.engine.runs.phases import Phase
from neurotour.engine.runs.setup import Setup
from neurotour.tui.drawing.theme import Colour

OUTCOME_COLOURS = {
    "running": Colour.TOUR,
    "preparing": Colour.ACCENT,
    "paused": Colour.TEXT,
    "converged": Colour.GOOD,
    "ambiguous": Colour.ACCENT,
    "invalid": Colour.ACCENT,
    "diverged": Colour.PATH,
}


def describe_setup(setup: Setup, unlike: Setup) -> str:
    """The few words that tell this run from another on the same map."""
    if setup.net is not unlike.net:
        words = [setup.net.name]
    else:
        differing = {k: v for k, v in setup.network.params.items() if v != unlike.network.params[k]}
        words = format_settings(differing).split()
    if setup.events != unlike.events:
        own = [event for event in setup.events if event not in unlike.events]
        words += [f"with {own[-1].describe(setup.cities)}" if own else "untouched"]
    if setup.seed != unlike.seed:
        words.append(f"seed {setup.seed}")
    return " ".join(words) or "the same"


def describe_network(
    setup: Setup, phase: Phase | None = None, changed: Set[str] = frozenset()
) -> str:
    """The network with its settings, in `phase` or at the start.

    The latest changes come first, since a narrow screen cuts off the end. A `changed` parameter
    is named even if it is back at its default.
    """
    by_events = phase.settings if phase else {}
    values = {**setup.network.params, **by_events}
    names = [
        *reversed(list(by_events)),
        *(name for name in setup.settings if name in changed),
        *(name for name in values if name in changed),
        *setup.settings,
    ]
    settings = format_settings({name: values[name] for name in names})
    events = f"+{counted(len(setup.events), 'event')}" if setup.events else ""
    return " ".join(filter(None, [setup.net.name, settings, events]))


def describe_energy(energy: float | None, digits: int = DIGITS) -> str:
    if energy is None:
        return ""
    if 10**digits <= abs(energy) < 1e7:
        return f"{energy:.0f}"
    return f"{energy:.{digits}g}" if abs(energy) > 1e-3 else short_number(energy)
