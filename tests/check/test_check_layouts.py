"""One correct run, printed in the ways that students print it."""

import json
import pprint

import numpy as np
import pytest
from students import MAP, lines, student

from neurotour.engine.check.wording import describe
from neurotour.engine.errors import InputError
from neurotour.engine.files.load import load_map


def block(grid, form="%g", separator=" ", labels=[""] * 8):
    rows = (separator.join(form % value for value in row) for row in grid.tolist())
    return "\n".join(label + row for label, row in zip(labels, rows, strict=True))


def flat(grid, separator=","):
    return separator.join(map(repr, grid.ravel().tolist()))


LETTERS, NUMBERS = [f"{letter}: " for letter in "ABCDEFGH"], [f"{k} | " for k in range(1, 9)]
NUMBERED = {
    "heading": lambda k, a: f"Iteration {k}\n{block(a)}",
    "banner": lambda k, a: f"=== ITERATION #{k} / 500 ===\n{block(a, '%14.6e', '')}\n",
    "bare number": lambda k, a: f"{k}\n{block(a, separator=',')}\n-0.25",
    "German": lambda k, a: f"Schritt {k}:\n" + block(a, "%e", ", ").replace(".", ","),
    "lettered rows": lambda k, a: f"t={k}\nActivations:\n{block(a, labels=LETTERS)}",
    "numbered rows": lambda k, a: f"step {k}\n 1 2 3 4 5 6 7 8\n{block(a, labels=NUMBERS)}",
    "remarks": lambda k, a: (
        f"Iteration {k}, E = -1.5e-20\nWinners: 0\n{block(a)}\n"
        "Tour: 3 1 2 4 5 6 7 8 3\nLength: 2.5\nRow sums: " + " ".join(["0.5"] * 8)
    ),
    "net input too": lambda k, a: f"Iteration {k}\na:\n{block(a)}\nnet:\n{block(-a)}",
    "list": lambda k, a: f"iter {k}: {a.tolist()}",
    "list with energy first": lambda k, a: f"iter {k}: E=-0.5 length 2.5 {a.tolist()}",
    "list of numpy floats": lambda k, a: f"iter {k}: {[list(row) for row in a]}",
    "pprint": lambda k, a: f"Iteration {k}\n{pprint.pformat(a.tolist())}",
    "JSON": lambda k, a: json.dumps({"iteration": k, "a": a.tolist(), "energy": -0.5}),
    "numpy": lambda k, a: f"Iteration {k}\n{a}",
    "numpy beside": lambda k, a: f"{k} {a} -0.25",
    "numpy repr": lambda k, a: f"iter {k}: {a.astype(np.float32)!r}",
    "numpy flat": lambda k, a: f"{k} {a.ravel()}",
    "numpy rows": lambda k, a: f"Iteration {k}\n" + "\n".join(map(str, a)),
    "trailing energy": lambda k, a: f"{k},{flat(a)},-1.5e-20",
    "trailing energy and length": lambda k, a: f"{k},{flat(a)},-1.5e-20,2.5",
    "named energy": lambda k, a: f"{k} {flat(a, ' ')} energy=-1.5e-20",
    "named energy first": lambda k, a: f"Iteration {k} energy -1.5e-20: {flat(a, ' ')}",
    "word and number": lambda k, a: f"step {k}: {flat(a, ' ')}",
    "other grids between": lambda k, a: f"net {k} {flat(-a)}\n{k},{flat(a)}",
}
UNNUMBERED = {
    "lines": lambda k, a: flat(a),
    "lines with energy": lambda k, a: f"{flat(a)},-1.5e-20",
    "blocks": lambda k, a: block(a) + "\n",
    "blocks run together": lambda k, a: block(a),
    "blocks with energy": lambda k, a: f"{block(a)}\nEnergy: -1.5e-20",
    "numpy": lambda k, a: str(a),
}


def printed(layout, net="fuzzy", every=1, bugs=()):
    grids, cities = student(net, 30, *bugs).reshape(-1, 8, 8), load_map(MAP)
    opening = ["8 cities, start in [0, 1e-10)", str(cities.coordinates), "Distances"]
    opening += [block(cities.unit_distances), "Running..."]
    closing = ["Stopped after 30 iterations.", layout(30, grids[30])]
    return opening + [layout(k, grids[k]) for k in range(0, 31, every)] + closing


def agreement(verdict):
    first, last = verdict.opening[0].iteration, verdict.latest.iteration
    return verdict.difference, first, last, verdict.checked


@pytest.mark.parametrize("net", ["fuzzy", "hopfield"])
@pytest.mark.parametrize("layout", NUMBERED)
def test_numbered_grids(check, layout, net):
    verdict = check(printed(NUMBERED[layout], net, every=3), net)
    assert agreement(verdict) == (None, 0, 30, 30)


@pytest.mark.parametrize("layout", UNNUMBERED)
def test_grids_with_no_numbers_are_taken_in_turn(check, layout):
    verdict = check(printed(UNNUMBERED[layout]))
    assert agreement(verdict) == (None, 0, 30, 30)
    assert any("no numbers" in line for line in describe(verdict))


@pytest.mark.parametrize("layout", [NUMBERED["heading"], NUMBERED["numpy"], UNNUMBERED["blocks"]])
def test_a_bug_shows_in_any_layout(check, layout):
    assert "This fits: other distances." in describe(check(printed(layout, bugs=["squared"])))


def test_unnumbered_zeros_still_count_as_iterations(check):
    verdict = check([row.partition(",")[2] for row in lines(student("fuzzy", 900), "%.6f")])
    assert (verdict.difference, verdict.latest.iteration) == (None, 900)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ([f"iter 0: {np.full((9, 9), 0.5).tolist()}"], "two grids of 8 × 8 numbers"),
        (["Iteration 0", *["0.5 " * 7] * 7], "line 2 has 7 numbers"),
        (["Iteration 0", *["0.5 " * 8] * 7, "Iteration 1"], "line 2: .* after 7 of its 8 rows"),
        ([str(np.full((40, 40), 0.5))], "numpy has left out"),
    ],
)
def test_a_grid_of_another_size_is_refused(check, text, message):
    with pytest.raises(InputError, match=message):
        check(text)
