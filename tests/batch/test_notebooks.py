import io
import pickle
from dataclasses import asdict, replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.colors import to_rgb
from matplotlib.image import imread

from neurotour.engine import InputError, Result, load_map, make_map, run_batch, solve, steps
from neurotour.engine.batch.columns import with_columns
from neurotour.engine.report.canvas import BLUE, GOLD, ORANGE

INF, NAN = np.inf, np.nan


@pytest.mark.parametrize(
    ("make", "colours"),
    [
        (lambda: load_map("random:500"), set()),
        (lambda: make_map(distances=1 - np.eye(4), name="東京 $"), set()),
        (lambda: solve("random:9", "kohonen"), {BLUE, GOLD, ORANGE}),
        (lambda: solve("random:9", "kohonen", events=["5:move:1:0,0"]), {BLUE, GOLD, ORANGE}),
        (lambda: next(steps("random:90", "kohonen")), {BLUE, ORANGE}),
        (lambda: run_batch("random:9", "kohonen", runs=1).runs[0], {BLUE, GOLD}),
        (lambda: run_batch("random:6", "fuzzy", runs=1, settings={"step": 100}).runs[0], {GOLD}),
    ],
)
def test_a_value_draws_what_it_holds_and_has_a_short_repr(make, colours):
    value = make()
    picture, page = value._repr_png_()
    dots = imread(io.BytesIO(picture))[..., :3]
    drawn = {c for c in (BLUE, GOLD, ORANGE) if (abs(dots - to_rgb(c)).max(2) < 0.01).sum() > 50}
    assert drawn == colours and page["width"] == dots.shape[1] // 2
    assert len(repr(value)) < 120


def test_a_batch_draws_its_gaps():
    batch = run_batch(["random:6", "random:7"], "kohonen", runs=2)
    assert batch._repr_png_()[0].startswith(b"\x89PNG")
    assert repr(batch) == "<Batch of 4 runs: kohonen on 2 maps>"


def test_a_data_frames_columns_hold_the_gap_and_not_the_map():
    """pandas makes its rows with `asdict`."""
    (run,) = run_batch("circle:4", "kohonen", runs=1, optimum=1).runs
    row = asdict(run)
    assert (row["optimum"], row["gap"]) == (1, run.length - 1)
    assert row.keys() - run.to_json().keys() == {"state", "polished", "missing_roads"}


def test_a_swept_parameter_is_a_column_that_survives_pickling():
    settings = {"A": [500, 1000], "max_iterations": 5}
    batch = run_batch("circle:4", ["hopfield", "kohonen"], runs=1, settings=settings)
    for records in (batch.runs, batch.summary, batch.study):
        frame = pd.DataFrame(pickle.loads(pickle.dumps(records)))
        assert frame.A.fillna(0).tolist() == [500, 1000, 0]
        assert frame.max_iterations.tolist() == [5, 5, 5]
        assert "A" not in records[0].to_json()
    assert isinstance(batch.runs[0], Result) and replace(batch.runs[0], seed=9).A == 500


def test_a_parameter_does_not_hide_a_field_of_its_name():
    run = replace(solve("circle:4", "kohonen"), params={"length": -1})
    frame = pd.DataFrame(with_columns([run], ["length"]))
    assert (frame.length[0], frame.length_[0]) == (run.length, -1)


def test_a_polished_tour_has_a_gap():
    result = solve("random:12", "kohonen", settings={"max_iterations": 1}, optimum=2, polish=True)
    assert result.polished.gap == result.polished.length / 2 - 1 < result.gap
    assert replace(result, reference=None).polished.gap is None


def test_a_result_is_sent_without_its_map():
    result = solve("random:9", "kohonen")
    sent = pickle.dumps(result)
    assert b"CityMap" not in sent and pickle.loads(sent).to_json() == result.to_json()
    assert pickle.loads(sent)._repr_png_() is None


@given(
    st.lists(st.sampled_from([1, 2, 2, 3, 0, INF, INF, NAN, -1, 99999]), min_size=12, max_size=12),
    st.sampled_from(["mirror", "blank", "zeros", "free"]),
    st.booleans(),
)
def test_a_matrix_is_taken_as_its_file_is(tmp_path_factory, entries, lower, average):
    matrix, above = np.zeros((4, 4)), np.triu_indices(4, 1)
    matrix[above] = entries[:6]
    matrix.T[above] = {"mirror": entries[:6], "blank": NAN, "zeros": 0, "free": entries[6:]}[lower]
    path, before = tmp_path_factory.mktemp("matrix") / "m.csv", matrix.copy()
    rows = (",".join([name, *map(str, row)]) for name, row in zip("abcd", matrix, strict=True))
    path.write_text(",a,b,c,d\n" + "\n".join(rows).replace("nan", ""))

    def outcome(load, **options):
        try:
            cities = load(**options, average=average)
        except InputError:
            return None
        return cities.matrix.tolist(), cities.marker, cities.names

    from_file = outcome(load_map, source=path, columns="name,matrix")
    assert outcome(make_map, distances=matrix, names="abcd") == from_file
    assert np.array_equal(matrix, before, equal_nan=True)


def test_a_tour_keeps_to_the_roads_of_a_matrix():
    ring = [[0, 3, INF, 4], [3, 0, 4, INF], [INF, 4, 0, 3], [4, INF, 3, 0]]
    result = solve(make_map(distances=ring), "softassign")
    assert (result.length, result.gap, result.missing_roads) == (14, 0, 0)


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"coordinates": 1 - np.eye(3)}, "distances=matrix"),
        ({}, "either"),
        ({"coordinates": np.eye(3, 2), "distances": 1 - np.eye(3)}, "either"),
        ({"distances": np.eye(3, 2)}, "shape"),
        ({"distances": 1 - np.eye(2)}, "at least 3"),
        ({"distances": 1 - np.eye(3), "latlon": True}, "latlon goes with"),
        ({"distances": 1 - np.eye(3), "names": "ab"}, "2 names"),
        ({"distances": np.arange(9).reshape(3, 3)}, "average=True"),
        ({"distances": np.full((3, 3), NAN)}, "city 1 to city 2 needs a distance"),
        ({"distances": np.full((3, 3), -INF)}, "negative"),
    ],
)
def test_a_bad_matrix_is_refused(given, words):
    with pytest.raises(InputError, match=words):
        make_map(**given)
