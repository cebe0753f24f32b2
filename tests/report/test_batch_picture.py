"""What `batch --plot` draws, against scipy's statistics of the same runs."""

from itertools import combinations

import numpy as np
import pytest
from scipy.stats import binomtest, ttest_1samp, ttest_rel

from neurotour.engine import run_batch
from neurotour.engine.report.canvas import canvas
from neurotour.engine.report.comparison import draw_batch

SHORT = {"max_iterations": 12}


def drawn(batch):
    """The figure, once it is known that no label is cut off or lies on another."""
    with canvas(7.6, 3) as figure:
        draw_batch(figure, batch)
        figure.draw_without_rendering()
        assert figure.bbox_inches.padded(0.01).contains(*figure.get_tightbbox().min)
        assert figure.bbox_inches.padded(0.01).contains(*figure.get_tightbbox().max)
        for axes in figure.axes:
            low, high = axes.get_xlim()
            ticks = [
                each for each in axes.get_xticklabels() if low <= each.get_position()[0] <= high
            ]
            boxes = [each.get_window_extent() for each in ticks]
            assert len(boxes) > 1 and not any(a.overlaps(b) for a, b in combinations(boxes, 2))
    return figure


def bars(axes, index=0):
    """The two ends of each of a curve's intervals."""
    return np.array(axes.containers[index].lines[2][0].get_segments())


def test_a_sweep_has_its_outcome_and_gap_against_the_parameter():
    values = [1000, 750, 2000]
    batch = run_batch("hopfield-tank-10", "hopfield", runs=16, settings={"A": values, "B": 1000})
    converged, gap = drawn(batch).axes
    assert (converged.get_ylabel(), gap.get_ylabel()) == ("converged %", "mean gap %")
    for index, value in enumerate(sorted(values)):
        runs = [run for run in batch.runs if run.params["A"] == value]
        share = binomtest(sum(run.outcome == "converged" for run in runs), 16)
        gaps = [100 * run.gap for run in runs if run.gap is not None]
        for axes, centre, interval in [
            (
                converged,
                100 * share.statistic,
                100 * np.array(share.proportion_ci(method="wilson")),
            ),
            (gap, np.mean(gaps), ttest_1samp(gaps, 0).confidence_interval()),
        ]:
            assert axes.lines[0].get_xydata()[index] == pytest.approx([value, centre])
            assert bars(axes)[index, :, 1] == pytest.approx(list(interval))


@pytest.mark.parametrize(
    ("maps", "nets", "settings", "panels"),
    [
        ("random:12", "kohonen", {"max_iterations": [1, 10, 100]}, ["mean gap %", "ms per run"]),
        ("circle:3", "kohonen", {"theta": [1e-9, 0.001, 0.002, 0.5]}, ["ms per run"]),
        ("random:6", "fuzzy", SHORT | {"step": [1, 1000]}, ["diverged %", "ms per run"]),
        ("random:9", ["kohonen", "elastic"], SHORT, ["Each run’s gap", "Gap against time"]),
        ("random:9", "kohonen", SHORT, ["Each run’s gap"]),
        (["random:6", "random:7"], "hopfield", {"max_iterations": 1}, ["Each run’s gap"]),
        (["random:8", "random:9"], "kohonen", SHORT, ["Gap against size", "Gap against time"]),
    ],
)
def test_a_panel_with_one_value_is_left_out(maps, nets, settings, panels):
    figure = drawn(run_batch(maps, nets, runs=3, settings=settings))
    titles = [axes.get_title("left") or axes.get_ylabel() for axes in figure.axes]
    assert [title.partition(",")[0] for title in titles] == panels


def test_a_long_sweep_is_drawn_alone():
    settings = {"max_iterations": range(1, 31)}
    figure = drawn(run_batch(["random:8", "random:9"], "kohonen", runs=1, settings=settings))
    assert [axes.get_xlabel() for axes in figure.axes] == ["max_iterations"] * 2


def test_two_parameters_and_long_names_fit():
    settings = {"max_iterations": [2, 3, 4, 5], "phi": [0.123456789, 0.23456789, 0.3456789]}
    batch = run_batch(["random:7", "random:9"], ["kohonen", "elastic"], runs=2, settings=settings)
    assert len(drawn(batch).axes[0].containers) == 4


@pytest.mark.parametrize("prove", [True, False])
def test_the_paired_difference_counts_each_map_once(prove):
    maps, nets = [f"random:15:{k}" for k in range(4)], ["hopfield", "kohonen", "elastic"]
    batch = run_batch(maps, nets, runs=3, settings={"max_iterations": 5}, prove=prove)
    means = {"kohonen": [], "elastic": []}
    for row in (row for row in batch.study if row.net in means):
        found = [run.length for run in batch.runs if run.map == row.map and run.length]
        means[row.net].append(row.mean_length / (row.optimum or min(*found, row.two_opt_length)))
    interval = ttest_rel(means["elastic"], means["kohonen"]).confidence_interval()
    (difference,) = batch.differences  # hopfield, which finds no tour, cannot be the reference
    assert (difference.name, difference.against) == ("elastic", "kohonen")
    assert (difference.low, difference.high) == pytest.approx(interval)
    assert bars(drawn(batch).axes[-1])[0, :, 0] == pytest.approx(100 * np.array(interval))
