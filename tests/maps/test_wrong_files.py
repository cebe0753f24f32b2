"""A large file that is given by mistake is refused before any work on each of its lines."""

import pytest

from neurotour.engine.errors import InputError
from neurotour.engine.files.load import load_map
from neurotour.engine.files.optima import read_optima
from neurotour.engine.files.starting_state import read_starting_state
from neurotour.engine.files.tours import read_tour

READERS = [
    load_map,
    read_optima,
    read_starting_state,
    lambda path: read_tour(path, load_map("circle:5")),
]


@pytest.mark.parametrize("read", READERS)
@pytest.mark.parametrize(
    ("piece", "message"),
    [
        ("1,", "line 1: the line is longer than 100,"),
        ("a ", "line 1: the line is longer than 100,"),
        ("1\n", "more than 1,100,000 lines"),
        (",\n", "more than 1,100,000 lines"),
    ],
)
def test_one_long_line_or_many_short_ones(tmp_path, read, piece, message):
    (tmp_path / "wrong").write_text(piece * 1_200_000)
    with pytest.raises(InputError, match=message):
        read(tmp_path / "wrong")


def test_a_long_tour_may_be_on_one_line(tmp_path):
    (tmp_path / "tour").write_text(" ".join(map(str, range(1, 30_001))))
    assert read_tour(tmp_path / "tour", load_map("random:30000")).tolist() == [*range(30_000)]


@pytest.mark.parametrize(("read", "lines_read"), [(READERS[2], 51), (READERS[3], 10_001)])
def test_titles_do_not_go_on_for_ever(tmp_path, read, lines_read):
    (tmp_path / "log").write_text("some word\n" * 20_000)
    with pytest.raises(InputError, match=f"line {lines_read}: .*'some'"):
        read(tmp_path / "log")


def test_a_ring_may_start_with_more_neurons_than_a_map_has_cities(tmp_path):
    (tmp_path / "ring").write_text("0.5,0.25\n" * 210_000)
    assert read_starting_state(tmp_path / "ring").shape == (210_000, 2)
