"""A sweep's curves, and the measures worth plotting, for the terminal and the picture alike."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from neurotour.engine.batch.plan import Case
from neurotour.engine.batch.runner import Batch, results_of
from neurotour.engine.batch.summary import Estimate, estimate, mean, wilson_interval

Curves = dict[str, dict[float, list[Case]]]
GAP, TIME = "mean gap %", "ms per run"


class Sweep(NamedTuple):
    parameter: str
    values: list[float]
    curves: Curves
    panels: list[str]
    """The measures that vary."""
    constants: str
    """A sentence with the value of each measure that does not."""


def sweep_of(batch: Batch) -> Sweep | None:
    """The sweep of the parameter with the most values, or None if none has several."""
    if not (swept := [name for name in batch.settings if name not in batch.fixed]):
        return None
    across = max(swept, key=lambda name: len(batch.settings[name]))
    values, curves = batch.settings[across], Curves()
    for cases in batch.combinations().values():
        name, value = cases[0].name([across, *batch.fixed]), cases[0].setup.settings.get(across)
        if value is None:
            curves[f"{name} (has no {across})"] = dict.fromkeys(values, cases)
        else:
            curves[name] = dict(sorted((curves.get(name, {}) | {value: cases}).items()))
    panels, constants = [], []
    for title, measure in MEASURES.items():
        found = {measure(cases)[0] for cases in batch.combinations().values()} - {None}
        if len(texts := {f"{each:z.4g}" for each in found}) > 1 or title == TIME:
            panels.append(title)
        else:
            constants.append(title.replace("%", f"{texts.pop()}%") if texts else "no tour")
    note = f"Throughout: {', '.join(constants)}" if constants else ""
    return Sweep(across, values, curves, panels[:-1] if len(panels) > 2 else panels, note)


def gaps_of(cases: list[Case]) -> list[float]:
    """Each tour's gap, in percent."""
    return [100 * gap for case in cases for gap in case.gaps()]


def _share(outcome: str, cases: list[Case]) -> Estimate:
    outcomes: list[str] = [run.outcome for run in results_of(cases)]
    low, high = wilson_interval(outcomes.count(outcome), len(outcomes))
    return 100 * outcomes.count(outcome) / len(outcomes), 100 * low, 100 * high


MEASURES: dict[str, Callable[[list[Case]], Estimate]] = {
    "converged %": partial(_share, "converged"),
    "diverged %": partial(_share, "diverged"),
    GAP: lambda cases: estimate(gaps_of(cases)),
    # It fills a spare panel. Seeds that run together share their time, so it has no interval.
    TIME: lambda cases: (mean(1000 * run.seconds for run in results_of(cases)), None, None),
}
