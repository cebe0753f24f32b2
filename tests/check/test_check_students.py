"""The checker against a student's program: right, and with each of many bugs."""

import gzip
import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from setups import make_network
from students import BUGS, MAP, lines, student

from neurotour.engine.check.check import check_trace
from neurotour.engine.check.wording import describe, mistakes
from neurotour.engine.errors import InputError
from neurotour.engine.files.load import load_map

LONG_ENOUGH = {"fuzzy": 900, "hopfield": 60}
SHAPES = ["no wrap", "no self", "squared", "in place", "in place by stop"]


def names(verdict):
    return [[each.name for each in mistakes(guess)] for guess in verdict.hypotheses]


def said(verdict):
    return " ".join(" ".join(describe(verdict)).split())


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
    assert (verdict.opening[0].iteration, verdict.latest.iteration) == (
        start,
        range(start, iterations + 1, every)[-1],
    )


@pytest.mark.parametrize("net", BUGS)
@pytest.mark.parametrize("kind", [np.float32, np.float64])
def test_a_trace_agrees_in_either_order_and_the_verdict_says_which(check, net, kind):
    for order, bugs in ("city first", ()), ("stop first", ("stop first",)):
        verdict = check(lines(student(net, 60, *bugs, kind=kind), "%g"), net)
        assert verdict.difference is None
        assert f"read {order}" in said(verdict)
        assert "start" not in said(verdict)


@pytest.mark.parametrize(
    ("form", "kind", "order"), [("%.17g", np.float64, ()), ("%g", np.float32, ("stop first",))]
)
@pytest.mark.parametrize(("net", "bug"), [(net, bug) for net in BUGS for bug in BUGS[net]])
def test_each_bug_is_named_and_no_other(check, net, bug, form, kind, order):
    iterations = LONG_ENOUGH[net] if "minimum" in bug or bug in ("-=", "never reset") else 40
    verdict = check(lines(student(net, iterations, bug, *order, kind=kind), form), net)
    assert names(verdict) == [[BUGS[net][bug]]]
    assert "too coarse" not in said(verdict)
    # With no distances, rows and columns obey the same equations.
    assert verdict.stop_first == bool(order) or bug == "whole distances"


@pytest.mark.parametrize("bug", SHAPES)
@pytest.mark.parametrize("net", BUGS)
def test_bugs_are_named_from_every_tenth_iteration(check, net, bug):
    verdict = check(lines(student(net, 40, bug), "%.6e", every=10), net)
    assert verdict.difference.transition.after.iteration == 10
    assert names(verdict) == [[BUGS[net][bug]]]


@pytest.mark.parametrize("bug", [*SHAPES, "minimum", "no factor", "never reset"])
def test_bugs_show_once_six_decimals_do(check, bug):
    verdict = check(lines(student("fuzzy", 900, bug), "%.6f"))
    assert names(verdict) == [[BUGS["fuzzy"][bug]]]
    assert "printed as zero" in said(verdict)


@pytest.mark.parametrize(
    ("net", "bug", "count", "words"),
    [
        ("fuzzy", "no row weight", 1, "(same city, other stop) is 0; it should be -0.109375."),
        ("fuzzy", "missing /n", 1, "is -1; it should be -0.125, so it is n times too large."),
        ("fuzzy", "plus d", 1, "is 0.125; it should be -0.125, so it has the wrong sign."),
        ("fuzzy", "1/n*n", 5, "as if your 1/n² were 1."),
        ("fuzzy", "1/(n*2)", 5, "as if your 1/n² were 0.0625."),
        ("fuzzy", "integer 1/n", 2, "That is what an integer division gives"),
        ("hopfield", "self-inhibition", 1, "to itself is -1200; it should be -200."),
        ("hopfield", "other penalties", 2, "add --set A=300 --set B=300."),
        ("hopfield", "no C", 6, "add --set C=0."),
        ("hopfield", "no input", 1, "external input is 0; it should be 2600."),
    ],
)
def test_wrong_weights_are_measured(check, net, bug, count, words):
    text = said(check(lines(student(net, 40, bug), "%g"), net))
    assert words in text
    assert text.count("it should be") == count
    assert "only the product" in text


def test_weights_are_measured_at_a_step_of_the_programs_own(check):
    verdict = check(lines(student("fuzzy", 40, "no self", step=0.5), "%g"))
    assert names(verdict) == [["a wrong weight", "another value of step"]]
    assert "to itself is 0;" in said(verdict)


def test_a_weight_is_not_guessed_from_too_few_digits(check):
    text = said(check(lines(student("fuzzy", 40, "1/n*n"), "%.6f")))
    assert "too coarse to show which" in text
    assert "it should be" not in text


@pytest.mark.parametrize("bug", ["-=", "positive minimum"])
def test_causes_that_a_short_trace_cannot_tell_apart_are_both_given(check, bug):
    verdict = check(lines(student("fuzzy", 10, bug), "%g"))
    assert names(verdict) == [["a wrong sign"], ["a wrong minimum"]]
    assert "This fits" not in said(verdict)
    assert "only the product of step and m" in said(verdict)


def test_a_minimum_of_zero_is_put_down_to_integer_division(check):
    text = said(check(lines(student("fuzzy", 40, "integer minimum"), "%g")))
    assert "m is 0." in text
    assert "integer division" in text


@pytest.mark.parametrize(
    ("net", "bug", "words"),
    [
        ("fuzzy", "equal start", "a start that is all equal"),
        ("fuzzy", "large start", "a start that is far too large"),
        ("hopfield", "equal start", "a start that is all equal"),
        ("hopfield", "zero start", "a start that is all equal"),
        ("hopfield", "large start", "a start that is far too large"),
    ],
)
def test_a_bad_start_is_named_whether_or_not_the_updates_agree(check, net, bug, words):
    verdict = check(lines(student(net, 20, bug), "%g"), net)
    assert verdict.difference is None
    assert words in describe(verdict)[0]
    assert words in said(check(lines(student(net, 20, bug, "squared"), "%g"), net))


@pytest.mark.parametrize("form", ["%g", "%e", "%r"])
def test_a_start_of_zeros_is_named(check, form):
    with pytest.raises(InputError, match="shows a start of all zeros"):
        check(lines(student("fuzzy", 20, "zero start"), form))


def test_the_verdict_says_what_was_not_checked(check):
    short, late = lines(student("fuzzy", 40)), lines(student("fuzzy", 1500), start=1400)
    assert "once activations are large" in said(check(short))
    assert "once activations are large" not in said(check(late))
    assert "all else before iteration 1400" in said(check(late))
    for form in "%g", "%.17g":
        text = said(check(lines(student("hopfield", 20), form), "hopfield"))
        assert ("The leak" in text) == (form == "%g")


def test_all_zeros_neither_pass_nor_fail(check):
    with pytest.raises(InputError, match="printed as zero"):
        check(lines(student("fuzzy", 40, "squared"), "%.6f"))


@pytest.mark.parametrize(
    "bugs", [("no wrap", "squared"), ("in place", "1/(n*2)"), ("short sum", "no self")]
)
def test_two_bugs_together(check, bugs):
    (found,) = names(check(lines(student("fuzzy", 40, *bugs))))
    assert sorted(found) == sorted(BUGS["fuzzy"][bug] for bug in bugs)


def test_an_unusual_minimum_is_measured(check):
    verdict = check(lines(student("fuzzy", 900, m=-0.3), "%g"))
    assert names(verdict) == [["a wrong minimum"]]
    assert "m is -0.3." in said(verdict)


def test_another_step_size_is_named_and_can_be_set(check):
    trace = lines(student("fuzzy", 500, step=2.5), "%g")
    assert names(check(trace)) == [["another value of step"]]
    assert "--set step=2.5" in describe(check(trace))[-1]
    assert check(trace, settings={"step": 2.5}).difference is None


@settings(max_examples=12)
@given(st.integers(1, 40), st.integers(0, 7), st.integers(0, 7))
def test_one_altered_value_is_found_and_blamed_on_no_slip(check, iteration, city, stop):
    states = student("fuzzy", 40).copy()
    states[iteration, city * 8 + stop] += 1e-15
    text = describe(check(lines(states)))
    assert text[0].startswith(f"First difference: iteration {iteration}, city {city + 1} ")
    assert text[0].endswith(f"stop {stop + 1}.")
    assert "None of the usual slips fits, nor do other weights or distances." in text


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
    assert (verdict.difference, verdict.latest.iteration, verdict.checked) == (None, 40, 40)


@pytest.mark.parametrize(
    ("mangle", "message"),
    [
        (lambda rows: [], "at least two grids"),
        (lambda rows: rows[:1], "at least two grids"),
        (lambda rows: [row.split(",", 2)[2] for row in rows], "line 1 has 63 numbers"),
        (lambda rows: rows + rows, "line 42 must .* from 41 to .*, not 0"),
        (lambda rows: [*rows[:3], rows[3] + "x"], "line 4: .* is not a number"),
        (lambda rows: [rows[0], "9999999" + rows[1]], "line 2 must start with an iteration"),
    ],
)
def test_a_bad_trace_gets_one_clear_message(check, mangle, message):
    with pytest.raises(InputError, match=message):
        check(mangle(lines(student("fuzzy", 40))))


@pytest.mark.parametrize("net", ["fuzzy-tuned", "kohonen", "annealing", "attention"])
def test_only_the_textbook_grids_are_checked(check, net):
    with pytest.raises(InputError, match=f"fuzzy and hopfield, not {net}"):
        check([], net)


def test_a_missing_leak_is_not_taken_for_another_tau(check):
    verdict = check(lines(student("hopfield", 40, "no leak")), "hopfield")
    assert names(verdict) == [["a missing leak"]]


def test_a_packed_trace(tmp_path):
    path = tmp_path / "trace.csv.gz"
    path.write_bytes(gzip.compress("\n".join(lines(student("fuzzy", 40))).encode()))
    verdict = check_trace(make_network(load_map(MAP), "fuzzy"), path)
    assert (verdict.difference, verdict.latest.iteration) == (None, 40)


def test_a_start_that_is_not_finite_is_refused_with_its_file_and_line(check):
    with pytest.raises(InputError, match=r"trace\.csv, line 1: the first state holds a NaN"):
        check(lines(np.full((2, 64), np.nan)))


@pytest.mark.parametrize("dt", [1e-5, 3e-6, 2.5e-6, 1.37e-6])
@pytest.mark.parametrize("form, every", [("%.17g", 1), ("%.6f", 1), ("%.17g", 10)])
def test_the_time_step_is_measured_and_accepted(check, dt, form, every):
    verdict = check(lines(student("hopfield", 60, dt=dt), form, every=every), "hopfield")
    assert verdict.difference is None
    assert f"dt = {dt:g}." in said(verdict)


def test_a_given_time_step_is_held_to_even_if_it_is_the_default(check):
    default = make_network(load_map(MAP), "hopfield").dt
    verdict = check(lines(student("hopfield", 20)), "hopfield", settings={"dt": default})
    assert names(verdict) == [["another value of dt"]]


@pytest.mark.parametrize("dt", [2.5e-6, 5e-7])
@pytest.mark.parametrize("slip", ["squared", "no wrap", "no self", "V at a half", "minus dy"])
def test_a_slip_is_named_whatever_the_time_step(check, slip, dt):
    verdict = check(lines(student("hopfield", 20, slip, dt=dt)), "hopfield")
    assert names(verdict) == [[BUGS["hopfield"][slip]]]


@pytest.mark.parametrize("slip", ["-=", "plus d", "no row weight", "other penalties"])
def test_constants_are_measured_together_with_dt_from_every_tenth_iteration(check, slip):
    states = student("hopfield", 40, slip, source="random:12:1", dt=4e-6)
    verdict = check(lines(states, "%.9g", every=10), "hopfield", "random:12:1")
    assert names(verdict) == [[BUGS["hopfield"][slip]]]


def test_a_fault_at_one_stop_is_pointed_to(check):
    states = student("fuzzy", 1).copy()
    states[1, 2::8] += 1e-13
    assert "the difference is at stop 3" in said(check(lines(states)))


def test_a_bug_that_is_not_known_is_not_misnamed(check):
    trace = lines(student("hopfield", 40, "u times u0", kind=np.float32), "%g")
    verdict = check(trace, "hopfield")
    assert verdict.difference
    assert names(verdict) in ([], [["another value of u0"]])


@pytest.mark.parametrize("order", [(), ("stop first",)])
def test_with_no_cause_the_order_that_fits_better_is_shown(check, order):
    states = student("fuzzy", 1, *order).copy()
    states[1] += 1e-14 * np.random.default_rng(0).standard_normal(64)
    verdict = check(lines(states))
    assert (verdict.hypotheses, verdict.stop_first) == ([], bool(order))


@pytest.mark.parametrize(
    ("name", "advice"), [("thresholded", None), ("positive-start", "add --set D=300.")]
)
def test_programs_that_round_their_activations(shared, name, advice):
    network = make_network(load_map(shared / "traces/trace-map.txt"), "hopfield")
    text = said(check_trace(network, shared / f"traces/trace-{name}.txt"))
    assert "This fits: V rounded to 0 or 1" in text
    assert advice in text if advice else "--set" not in text


def test_settings_are_offered_only_if_they_would_pass(check):
    assert "--set" not in said(check(lines(student("hopfield", 40, "plus d")), "hopfield"))
    assert "--set" not in said(check(lines(student("fuzzy", 40, "no self", step=0.5))))
    trace = lines(student("fuzzy", 500, step=1 / 3))
    offered = re.search(r"--set step=([\d.]+)\.", said(check(trace)))[1]
    assert check(trace, settings={"step": offered}).difference is None


@pytest.mark.parametrize(("net", "other"), [("fuzzy", "hopfield"), ("hopfield", "fuzzy")])
def test_the_other_network_is_suggested_if_it_fits(check, net, other):
    text = said(check(lines(student(net, 20), "%g"), other))
    assert f"compared with --net {other}." in text
    assert f"check it with --net {net}." in text


def test_only_activations_are_called_activations(check):
    V = (1 + np.tanh(student("hopfield", 20) / 0.02)) / 2
    assert "Print the potentials u" in said(check(lines(V, "%g"), "hopfield"))
    noise = said(check(lines(np.random.default_rng(0).random((6, 64)), "%g"), "hopfield"))
    assert "activations" not in noise
    assert "check it with" not in noise


@pytest.mark.parametrize("line", ["7 ", "word ", "\n", "[\n", "a remark\n", "0.5,1.5\n"])
def test_a_large_file_with_no_grid_is_refused_before_its_end(tmp_path, monkeypatch, line):
    monkeypatch.setattr("neurotour.engine.check.trace.MAX_LINES", 2000)
    (path := tmp_path / "wrong.txt").write_text(line * (11_000_000 // len(line)))
    with pytest.raises(InputError, match=r"line (1|2001): there is no 8 × 8 grid in"):
        check_trace(make_network(load_map(MAP), "fuzzy"), path)


def test_the_limits_count_from_one_grid_to_the_next(check, monkeypatch):
    monkeypatch.setattr("neurotour.engine.check.trace.MAX_LINES", 5)
    monkeypatch.setattr("neurotour.engine.check.trace.MAX_CHARACTERS", 3000)
    assert check(lines(student("fuzzy", 40))).checked == 40
