"""The checker against programs written as a student would, from the literal weight table."""

import gzip
import math
from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from neurotour.engine.check.check import check_trace
from neurotour.engine.check.wording import describe
from neurotour.engine.errors import InputError
from neurotour.engine.files.load import load_map
from neurotour.engine.networks.registry import make_network

MAP = "random:8:3"
SLIPS = {
    "transposed": "a transposed grid",
    "no wrap": "no wrap-around",
    "no self": "a missing self-connection",
    "squared": "squared distances",
    "in place": "updating in place",
    "in place by stop": "updating in place",
    "minimum": "a wrong minimum",
}


def weight(net, n, d, same_city, i, j, slips):
    adjacent = abs(i - j) == 1 or (abs(i - j) == n - 1 and "no wrap" not in slips)
    d = d * d if "squared" in slips else d
    if same_city and i == j and "no self" in slips:
        return 0
    if net == "hopfield":
        penalty = max(500, 50 * n)
        return -penalty * (same_city != (i == j)) - 200 - 500 * d * adjacent
    if same_city and i == j:
        return 1 / n**2 - 2 / n
    if same_city or i == j:
        return 1 / n**2 - 1 / n
    return 1 / n**2 - d / n if adjacent else 1 / n**2


@cache
def student(net, iterations, *slips, source=MAP, kind=np.float64, step=1, m=None, dt=1e-5):
    """Every state of one run, flattened."""
    places = load_map(source).coordinates.tolist()
    n = len(places)
    neurons = [(x, i) for x in range(n) for i in range(n)]
    table = [
        [weight(net, n, math.dist(places[x], places[y]), x == y, i, j, slips) for y, j in neurons]
        for x, i in neurons
    ]
    w, noise = np.array(table, kind), np.random.default_rng(5).random(n * n)
    if m is None:
        m = -1 / n if "minimum" in slips else -1 / (n - 1)

    def change(state, k):
        if net == "fuzzy":
            return step * (state[k] - m) * (1 - state[k]) * (w[k] @ state)
        leak = 0 if "no leak" in slips else state[k]
        return dt * (w[k] @ (0.5 * (1 + np.tanh(state / 0.02))) + 200 * (n + 5) - leak)

    start = 1e-10 * noise if net == "fuzzy" else -0.01 * math.log(n - 1) + 0.004 * (noise - 0.5)
    turns = [slice(None)]
    if "in place" in slips:
        turns = range(n * n)
    if "in place by stop" in slips:
        turns = [x * n + i for i in range(n) for x in range(n)]
    states = [start.astype(kind)]
    for _ in range(iterations):
        state = states[-1].copy()
        for k in turns:
            state[k] += change(state, k)
        states.append(state)
    grids = np.reshape(states, (-1, n, n))
    return (grids.mT if "transposed" in slips else grids).reshape(-1, n * n)


def lines(states, form="%.17g", separator=",", start=0, every=1):
    return [
        separator.join([str(k), *(form % value for value in states[k].tolist())])
        for k in range(start, len(states), every)
    ]


@pytest.fixture(scope="module")
def check(tmp_path_factory):
    def run(text, net="fuzzy", source=MAP, settings=None, encoding="utf-8"):
        path = tmp_path_factory.mktemp("trace") / "trace.csv"
        path.write_text("\n".join(text) + "\n", encoding)
        return check_trace(make_network(load_map(source), net, settings), path, settings or ())

    return run


def names(verdict):
    return [[slip.name for slip in account] for account in verdict.accounts]


@pytest.mark.parametrize(("net", "iterations"), [("fuzzy", 1500), ("hopfield", 400)])
@pytest.mark.parametrize(
    ("form", "kind", "start", "every"),
    [
        ("%.17g", np.float64, 0, 1),
        ("%g", np.float64, 0, 1),
        ("%.6f", np.float64, 0, 1),
        ("%.3e", np.float64, 0, 7),
        ("%.6e", np.float32, 30, 10),
        ("%.17g", np.float32, 0, 1),
        ("%.9g", np.float32, 0, 100),
    ],
)
def test_a_correct_program_raises_no_alarm(check, net, iterations, form, kind, start, every):
    states = student(net, iterations, kind=kind)
    verdict = check(lines(states, form, start=start, every=every), net)
    assert verdict.difference is None
    assert (verdict.first, verdict.last) == (start, range(start, iterations + 1, every)[-1])


@pytest.mark.parametrize(("form", "every"), [("%.17g", 1), ("%g", 1), ("%.6e", 10)])
@pytest.mark.parametrize(
    ("net", "slip"),
    [(net, slip) for net in ("fuzzy", "hopfield") for slip in SLIPS][:-1],
)
def test_each_slip_is_named_and_no_other(check, net, slip, form, every):
    verdict = check(lines(student(net, 40, slip), form, every=every), net)
    assert verdict.difference.step.after.iteration == every
    assert [name for (name,) in names(verdict) if name in SLIPS.values()] == [SLIPS[slip]]


@pytest.mark.parametrize("slip", SLIPS)
def test_slips_show_once_six_decimals_do(check, slip):
    verdict = check(lines(student("fuzzy", 900, slip), "%.6f"))
    assert names(verdict) == [[SLIPS[slip]]]
    assert "printed as zero" in " ".join(describe(verdict))


def test_all_zeros_neither_pass_nor_fail(check):
    with pytest.raises(InputError, match="printed as zero"):
        check(lines(student("fuzzy", 40, "squared"), "%.6f"))


def test_two_slips_together(check):
    verdict = check(lines(student("fuzzy", 40, "no wrap", "squared")))
    assert names(verdict) == [["no wrap-around", "squared distances"]]


def test_an_unusual_minimum_is_measured(check):
    verdict = check(lines(student("fuzzy", 900, m=-0.3), "%g"))
    assert names(verdict) == [["a wrong minimum"]]
    assert "m is -0.3." in verdict.accounts[0][0].detail


def test_another_step_size_is_named_and_can_be_set(check):
    trace = lines(student("fuzzy", 500, step=2.5), "%g")
    assert names(check(trace)) == [["another value of step"]]
    assert "--set step=2.5" in describe(check(trace))[-1]
    assert check(trace, settings={"step": 2.5}).difference is None


@given(st.integers(1, 40), st.integers(0, 7), st.integers(0, 7))
def test_one_altered_value_is_found_and_blamed_on_no_slip(check, iteration, city, stop):
    states = student("fuzzy", 40).copy()
    states[iteration, city * 8 + stop] += 1e-15
    text = describe(check(lines(states)))
    assert text[0].startswith(f"First difference: iteration {iteration}, city {city + 1} ")
    assert text[0].endswith(f"stop {stop + 1}.")
    assert "None of the usual slips fits." in text


def test_another_map_fits_no_slip(check):
    verdict = check(lines(student("fuzzy", 40)), source="random:8:4")
    assert verdict.difference is not None
    assert verdict.accounts == []


def test_a_nan_is_a_difference(check):
    states = student("fuzzy", 40).copy()
    states[5:, 9] = np.nan
    text = describe(check(lines(states)))
    assert text[0] == "First difference: iteration 5, city 2 (B), stop 2."


def test_blowing_up_with_the_reference_is_no_difference(check):
    with np.errstate(all="ignore"):
        verdict = check(lines(student("fuzzy", 60, step=100)), settings={"step": 100})
    assert verdict.blown_up
    assert verdict.difference is None


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    ("separator", "mark"), [(", ", "."), (" ", "."), ("\t", ","), (";", ","), (";", ".")]
)
def test_a_trace_as_people_save_it(check, separator, mark, encoding):
    rows = [row.replace(".", mark) for row in lines(student("fuzzy", 40), "%g", separator)]
    header = separator.join(["iteration", *map(str, range(64))])
    numbered = header.removeprefix("iteration")
    text = ["8 cities, seed 5", header, numbered, *rows[:9], "", *rows[9:], rows[-1], "Done"]
    verdict = check(text, encoding=encoding)
    assert (verdict.difference, verdict.last, verdict.sharp) == (None, 40, 40)


@pytest.mark.parametrize(
    ("mangle", "message"),
    [
        (lambda rows: [], "at least two lines"),
        (lambda rows: rows[:1], "at least two lines"),
        (lambda rows: [row.partition(",")[2] for row in rows], "line 1 has 64 numbers"),
        (lambda rows: rows + rows, "line 42: iteration 0 comes after iteration 40"),
        (lambda rows: [*rows[:3], rows[3] + "x"], "line 4: .* is not a number"),
        (lambda rows: [rows[0], "9999999" + rows[1]], "line 2 must start with an iteration"),
    ],
)
def test_a_bad_trace_gets_one_clear_message(check, mangle, message):
    with pytest.raises(InputError, match=message):
        check(mangle(lines(student("fuzzy", 40))))


def test_only_the_textbook_grids_are_checked(check):
    with pytest.raises(InputError, match="fuzzy and hopfield, not fuzzy-tuned"):
        check([], "fuzzy-tuned")


def test_a_missing_leak_is_not_taken_for_another_tau(check):
    verdict = check(lines(student("hopfield", 40, "no leak")), "hopfield")
    assert names(verdict) == [["a missing leak"]]


def test_a_packed_trace(tmp_path):
    path = tmp_path / "trace.csv.gz"
    path.write_bytes(gzip.compress("\n".join(lines(student("fuzzy", 40))).encode()))
    verdict = check_trace(make_network(load_map(MAP), "fuzzy"), path)
    assert (verdict.difference, verdict.last) == (None, 40)


def test_a_start_that_is_not_finite_is_refused_with_its_file_and_line(check):
    with pytest.raises(InputError, match=r"trace\.csv, line 1: the first state holds a NaN"):
        check(lines(np.full((2, 64), np.nan)))


@pytest.mark.parametrize("dt", [1e-5, 3e-6, 2.5e-6, 1.37e-6])
@pytest.mark.parametrize("form, every", [("%.17g", 1), ("%.6f", 1), ("%.17g", 10)])
def test_the_time_step_is_measured_and_accepted(check, dt, form, every):
    verdict = check(lines(student("hopfield", 60, dt=dt), form, every=every), "hopfield")
    assert verdict.difference is None
    assert verdict.network.dt == pytest.approx(dt, rel=0.01)


def test_a_given_time_step_is_held_to_even_if_it_is_the_default(check):
    default = make_network(load_map(MAP), "hopfield").dt
    verdict = check(lines(student("hopfield", 20)), "hopfield", settings={"dt": default})
    assert [slip.name for slip in verdict.accounts[0]] == ["another value of dt"]


@pytest.mark.parametrize("slip", ["squared", "no wrap", "no self"])
def test_a_slip_is_named_whatever_the_time_step(check, slip):
    verdict = check(lines(student("hopfield", 20, slip, dt=2.5e-6)), "hopfield")
    assert [[each.name for each in account] for account in verdict.accounts] == [[SLIPS[slip]]]
