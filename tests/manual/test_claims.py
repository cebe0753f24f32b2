"""What the first page says that its reader will see, and the limits that the manual states."""

import math

import pandas as pd
import pytest
from driving import open_app
from manual.pages import ROOT, read

from neurotour.engine import solve
from neurotour.engine.batch import plan
from neurotour.engine.check import trace
from neurotour.engine.files import text
from neurotour.engine.maps import checks
from neurotour.engine.reference import optimum
from neurotour.engine.runs import comparison, phases

FIRST_RUN = " ".join(read("first-run.md").split())


async def test_the_first_run_goes_as_its_page_says():
    shortest = solve("random:20:6", settings={"max_iterations": 1}).optimum
    async with open_app("random:20:6", optimum=shortest) as app:
        assert "gap 146.7%" in app.text and "146.7%" in FIRST_RUN
        await app.press("i", "w")
        assert "weights" in app.text.splitlines()[1] and "net input" in app.text
        await app.press("escape", "s", *">>>>>>")
        await app.until("iter 1800")
        await app.press("G")
        await app.until("ambiguous")
        assert "gap 5.7%" in app.text and "5.7% too long" in FIRST_RUN
        winners = dict(zip("ABCDEFGHIJKLMNOPQRST", (app.now.output > 0.8).sum(1), strict=True))
        assert (winners["M"], winners["G"]) == (0, 2)


def test_more_time_does_not_help_the_first_run():
    assert solve("random:20:6", settings={"max_iterations": 50_000}).outcome == "ambiguous"


def test_the_first_pages_other_figures():
    assert f"{solve('random:20:6', 'kohonen').gap:.1%} too long" in FIRST_RUN
    assert math.factorial(19) // 2 // 10**16 == 6 and "60 million billion" in FIRST_RUN


@pytest.mark.parametrize(
    "page, words",
    [
        ("maps.md", f"{checks.MIN_CITIES} to {checks.MAX_CITIES:,} cities"),
        ("maps.md", f"{checks.MAX_CITIES_IN_MATRIX:,} in a matrix"),
        ("maps.md", f"{checks.MAX_NAME_LENGTH} characters"),
        ("maps.md", f"at least {checks.MIN_MARKER}"),
        ("maps.md", f"{text.MAX_MEGABYTES} MB unpacked, in {text.MAX_LINES:,} lines"),
        ("maps.md", f"{text.MAX_LINE_LENGTH:,} characters"),
        ("maps.md", f"{text.MAX_CELLS:,} cells"),
        ("maps.md", f"up to {optimum.MAX_CITIES_PROVED} cities"),
        ("maps.md", f"baselines, up to {comparison.MAX_CITIES_FOR_BASELINES:,} cities"),
        ("commands.md", f"{plan.MAX_RUNS:,} runs and {plan.MAX_TOUR_STOPS:,} stops"),
        ("app.md", f"{phases.MAX_EVENTS:,} events"),
        ("coursework.md", f"{trace.MAX_LINES:,} lines or {trace.MAX_CHARACTERS / 1e6:g} million"),
    ],
)
def test_a_stated_limit_is_the_one_in_force(page, words):
    assert words in " ".join(read(page).split())


@pytest.mark.parametrize(("low", "high"), [(3, 999), (1000, 10_000), (10_001, 19_000)])
def test_the_searchs_figures_are_the_means_of_its_runs(low, high):
    runs = pd.read_csv(ROOT / "docs/search-maps.csv").query(f"{low} <= cities <= {high}")
    gaps = runs.groupby("solver").gap_percent.mean().drop("kohonen-tuned")
    assert all(f"{gap:z.3f}%" in read("benchmarks.md") for gap in gaps)
    if low == 1000:
        readme = (ROOT / "README.md").read_text("utf-8")
        assert all(f"{gaps[name]:.3f}%" in readme for name in ("chaotic-search", "LKH"))
