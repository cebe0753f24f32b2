"""Programs whose cities are not quite those of the map that they are checked against."""

import re

import numpy as np
import pytest
from students import MAP, lines, student

from neurotour.engine.check.wording import describe
from neurotour.engine.files.load import load_map

NETS = ["fuzzy", "hopfield"]
TURNS = np.arange(8) / 8


@pytest.fixture
def saved(tmp_path_factory):
    def save(places, form="%.17g"):
        path = tmp_path_factory.mktemp("map") / "cities.txt"
        np.savetxt(path, places, form)
        return str(path)

    return save


def said(verdict):
    return " ".join(" ".join(describe(verdict)).split())


def circle(angles, radius=0.25):
    return 0.5 + radius * np.column_stack([np.cos(angles), np.sin(angles)])


@pytest.mark.parametrize("net", NETS)
@pytest.mark.parametrize("decimals", ["%.3f", "%.4f", "%g"])
@pytest.mark.parametrize(
    ("source", "form", "every", "order"),
    [(MAP, "%.17g", 1, ("stop first",)), ("circle:7", "%g", 1, ()), ("random:9:1", "%.9g", 10, ())],
)
def test_a_correct_program_passes_on_a_rounded_copy_of_its_cities(
    check, saved, net, decimals, source, form, every, order
):
    trace = lines(student(net, 200, *order, source=source), form, every=every)
    verdict = check(trace, net, saved(load_map(source).coordinates, decimals))
    assert (verdict.difference, verdict.stop_first) == (None, bool(order))
    assert "rounding of the map's file" in said(verdict) or decimals != "%.3f"


@pytest.mark.parametrize("net", NETS)
@pytest.mark.parametrize(
    ("bug", "words"),
    [("no wrap", "no wrap-"), ("squared", "squares"), ("no self", "itself is 0;"), ("=", "= for")],
)
def test_a_bug_is_named_on_a_rounded_map(check, saved, net, bug, words):
    cities = saved(load_map(MAP).coordinates, "%.3f")
    assert words in said(check(lines(student(net, 40, bug)), net, cities))


def test_the_allowance_hides_no_bug_in_a_program_that_reads_the_same_file(check, saved):
    cities = saved(load_map(MAP).coordinates, "%.3f")
    right, wrong = (lines(student("hopfield", 40, bug, source=cities)) for bug in ("", "no leak"))
    assert "rounding" not in said(check(right, "hopfield", cities))
    assert "This fits: a missing leak." in said(check(wrong, "hopfield", cities))


@pytest.mark.parametrize("net", NETS)
@pytest.mark.parametrize("form", ["%.17g", "%g"])
@pytest.mark.parametrize(
    ("places", "words"),
    [
        (circle(2 * np.pi * TURNS, radius=0.5), "your distances are 2 times the map's"),
        (circle(360 * TURNS), "those of other cities"),
        (circle(2 * np.pi * TURNS) + np.outer(np.arange(8) == 2, [0.1, 0]), "only for C:"),
    ],
)
def test_a_wrong_circle_is_described(check, saved, net, form, places, words):
    trace = lines(student(net, 40, source=saved(places), dt=4e-6), form)
    assert words in said(check(trace, net, "circle:8"))


@pytest.mark.parametrize(("net", "form"), [("fuzzy", "%g"), ("hopfield", "%.17g")])
def test_a_rounded_pi_is_described(check, saved, net, form):
    trace = lines(student(net, 40, source=saved(circle(2 * 3.14 * TURNS))), form)
    assert "as if π or the coordinates were rounded" in said(check(trace, net, "circle:8"))


@pytest.mark.parametrize("net", NETS)
@pytest.mark.parametrize(
    ("bug", "words"),
    [
        ("nearest whole", "are whole numbers"),
        ("whole distances", "all 0, as whole numbers would be"),
        ("minus dy", "check their formula"),
        ("x for y", "check their formula"),
    ],
)
def test_a_wrong_formula_is_described(check, net, bug, words):
    assert words in said(check(lines(student(net, 40, bug), "%g"), net))


def test_the_distance_that_is_quoted_is_the_programs_own(check):
    text = said(check(lines(student("fuzzy", 40)), source="random:8:4"))
    yours, right = (load_map(each).unit_distances for each in (MAP, "random:8:4"))
    x, y = np.argwhere(np.abs(yours - right) == np.abs(yours - right).max())[0]
    quoted = re.search(r"you have (\S+), where the map has (\S+)\.", text).groups()
    assert [*map(float, quoted)] == pytest.approx([yours[x, y], right[x, y]], abs=1e-5)


def test_distances_in_the_maps_own_units_are_pointed_out(check, saved):
    cities = saved(load_map(MAP).coordinates * 3)
    assert "the map's own units" in said(
        check(lines(student("fuzzy", 9, source=cities)), source=cities)
    )
