import math
import random

import pyte
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.color import ColorSystem
from rich.segment import Segment
from rich.style import Style

from neurotour.tui.terminal.mirror import Mirror
from neurotour.tui.terminal.pacing import Pacing

STYLES = [Style.parse(each) for each in ("#ff0000", "bold on #0000ff", "reverse #00ff00", "none")]
segments = st.builds(Segment, st.text("ab ▀⠿", max_size=6), st.sampled_from(STYLES))
writes = st.tuples(st.integers(0, 11), st.integers(0, 3), segments, st.sampled_from([1, math.inf]))


def new_mirror():
    mirror = Mirror(ColorSystem.TRUECOLOR)
    mirror.resize(12, 4)
    return mirror


@given(st.lists(writes, max_size=25))
def test_the_changes_add_up_to_what_was_drawn(drawn):
    mirror, screen, expected = new_mirror(), pyte.Screen(12, 4), {}
    stream = pyte.Stream(screen)
    for x, y, segment, budget in drawn:
        mirror.put(x, y, [segment])
        expected |= {
            (x + i, y): (char, segment.style) for i, char in enumerate(segment.text[: 12 - x])
        }
        stream.feed(mirror.take_changes(budget))
    stream.feed(mirror.take_changes(math.inf))
    for (x, y), (char, style) in expected.items():
        cell = screen.buffer[y][x]
        assert (cell.data, cell.reverse) == (char, bool(style.reverse))
        assert cell.bg == (style.bgcolor.name[1:] if style.bgcolor else "default")
        if char != " ":
            assert cell.fg == (style.color.name[1:] if style.color else "default")
            assert cell.bold == bool(style.bold)


def test_only_the_changed_cell_is_sent():
    mirror = new_mirror()
    mirror.put(0, 1, [Segment("iter 1234")])
    mirror.take_changes(math.inf)
    mirror.put(0, 1, [Segment("iter 1235")])
    assert mirror.take_changes(math.inf) == "\x1b[2;9H\x1b[m5"
    mirror.put(0, 1, [Segment("iter 1235")])
    assert mirror.up_to_date


def test_wide_characters_keep_their_columns():
    mirror, screen = new_mirror(), pyte.Screen(12, 4)
    for text in ("a東京e\u0301b", "東x京e\u0301c"):
        mirror.put(0, 0, [Segment(text)])
        pyte.Stream(screen).feed(mirror.take_changes(math.inf))
        assert screen.buffer[0][6].data == text[-1]


def carry(pacing, rate, round_trip, pieces, now=0.0):
    """Send alternately tiny and full pieces over a link of this many bytes a second."""
    for piece in range(pieces):
        size = min(pacing.budget, 30_000 if piece % 4 else 100)
        pacing.sent(size, now)
        assert pacing.wait(now) > 0
        now += round_trip + size / rate
        pacing.answered(now)
        assert pacing.wait(now) == 0
    return now


def test_pieces_shrink_on_a_slow_link_and_recover_on_a_fast_one():
    pacing = Pacing()
    now = carry(pacing, 125_000, 0.02, 12)
    assert pacing.slow and 2500 < pacing.budget < 8000
    carry(pacing, 50e6, 0.02, 12, now)
    assert not pacing.slow and pacing.budget >= 30_000


@pytest.mark.parametrize("seed", range(20))
def test_a_busy_machine_is_not_a_slow_link(seed):
    """As measured beside six busy loops: most answers wait their turn, whatever the size."""
    pacing, now, rng = Pacing(), 0.0, random.Random(seed)
    for piece in range(1000):
        size = min(pacing.budget, 10 ** rng.uniform(2, 4) if piece else 22_000)
        pacing.sent(size, now)
        now += size / 10e6 + (rng.uniform(0.015, 0.05) if piece and rng.random() < 0.9 else 0.0003)
        pacing.answered(now)
        assert not pacing.slow


def test_a_fast_link_that_turns_slow_is_noticed():
    pacing = Pacing()
    carry(pacing, 125_000, 0.02, 120, carry(pacing, 50e6, 0.001, 12))
    assert pacing.slow


def test_repainting_a_still_picture_does_not_make_the_link_slow_again():
    pacing = Pacing()
    now = carry(pacing, 25_000, 0.02, 12)
    assert pacing.slow
    pacing.rest()
    for left in reversed(range(60)):
        pacing.sent(1500, now, ends_frame=not left)
        now += 0.08
        pacing.answered(now)
        assert not pacing.slow


def test_distance_alone_does_not_make_a_link_slow():
    pacing = Pacing()
    carry(pacing, 10e6, 0.25, 20)
    assert not pacing.slow and pacing.budget >= 30_000


def test_a_terminal_that_never_answers_is_asked_once_and_fed_steadily():
    pacing, now, asked = Pacing(), 0.0, 0
    for _ in range(50):
        asked += pacing.sent(min(pacing.budget, 30_000), now)
        now += pacing.wait(now)
    assert asked == 1 and now < 3


def test_a_lost_answer_is_forgiven():
    pacing = Pacing()
    now = carry(pacing, 1e6, 0.01, 4)
    pacing.sent(100, now)  # its answer never comes
    for _ in range(2):
        now += pacing.wait(now)
        pacing.sent(100, now)
        pacing.answered(now)
    assert pacing.wait(now) == 0


def test_answers_held_up_by_a_backlog_are_not_given_up_as_lost():
    pacing = Pacing()
    now = carry(pacing, 1e6, 0.01, 4)
    pacing.sent(6000, now)
    now += pacing.wait(now)
    pacing.sent(6000, now)
    now += pacing.wait(now) - 0.1
    pacing.answered(now)
    assert pacing.wait(now + 0.25) > 0  # when the second answer would come, at 200 kbit/s
