"""How much may be sent, and when, judged by what the terminal has confirmed.

Every piece of output ends with a question that the terminal answers once it has drawn the piece.
Nothing more is sent until then, so no queue builds up anywhere on the way.
"""

import math
from collections import deque

PIECE_SECONDS = 0.04  # a piece should cross the link in this time; a key waits for one piece
SMALLEST_PIECE = 1500
UNANSWERED_PIECE = 6000  # with no answers to go by, assume a link of 1 Mbit/s
UNANSWERED_RATE = 120_000
FIRST_PATIENCE = 0.3
PATIENCE = 2.0
SLOW_BUDGET, FAST_BUDGET = 12_000, 60_000
LATE_PIECES = 3  # in a row, before the link counts as slow
# A busy machine makes many pieces late, but a slow link lets none through quickly.
QUICK_RATE = 600_000
LATE_PIECES_FORGIVEN = 60  # after one quick piece
REST_SECONDS = 1.5
MOVING_FRAMES = 3  # fewer, since the last rest, may be only the repainting that it brought


class Pacing:
    """Pure bookkeeping. Times are in seconds, on any one clock."""

    def __init__(self) -> None:
        self.slow = False
        self.owed = 0
        """Questions not yet answered."""
        self.has_answered = False
        self._budget = math.inf
        self._round_trips: deque[float] = deque(maxlen=8)
        self._late = self._frames = 0
        self._sent_at, self._size, self._patience = -math.inf, 0, 0.0
        self._heard = False

    @property
    def strained(self) -> bool:
        """Whether a rest would change anything."""
        return self.slow or self._late > 0

    @property
    def budget(self) -> float:
        """The most characters that the next piece should hold."""
        return UNANSWERED_PIECE if self.owed else self._budget

    def wait(self, now: float) -> float:
        """Seconds until more may be sent, unless an answer comes first."""
        return max(0.0, self._sent_at + self._patience - now) if self.owed else 0.0

    def sent(self, size: int, now: float, *, ends_frame: bool = True) -> bool:
        """Note a piece going out. Returns whether to end it with the question."""
        self._frames += ends_frame
        if self.owed and self._heard:
            self.owed = 0  # the terminal is alive, so the answers still missing were lost
        self._sent_at, self._size, self._heard = now, size, False
        if self.owed and not self.has_answered:
            self._patience, self._size = size / UNANSWERED_RATE, 0
            return False
        self._patience = PATIENCE if self.has_answered else FIRST_PATIENCE
        self.owed += 1
        return True

    def answered(self, now: float) -> None:
        self.has_answered = self._heard = True
        self.owed = max(0, self.owed - 1)
        if self.owed:  # the rest may be close behind, and must not be taken for a later piece's
            self._patience = now - self._sent_at + PATIENCE
        elif self._size:
            self._measure(self._size, now - self._sent_at)
            self._size = 0

    def rest(self) -> None:
        """The picture has stood still for REST_SECONDS, and any link can carry that."""
        self.slow, self._late, self._frames = False, 0, 0

    def _measure(self, size: int, elapsed: float) -> None:
        # Until a small piece has shown the bare round trip, all the time counts as transfer.
        if size < SMALLEST_PIECE:
            self._round_trips.append(elapsed)
        latency = min(elapsed, min(self._round_trips, default=0.0))
        transfer = max(elapsed - latency, 0.002)
        allowed = max(PIECE_SECONDS, latency / 2)
        fitting = max(SMALLEST_PIECE, size * allowed / transfer)
        if transfer > allowed:
            self._budget = fitting
        else:
            self._budget = max(self._budget, fitting)
        if size > QUICK_RATE * elapsed:
            self.slow, self._late = False, -LATE_PIECES_FORGIVEN
        elif size >= SMALLEST_PIECE:
            self._late = self._late + 1 if fitting < SLOW_BUDGET else min(self._late, 0)
        lagging = self._late >= LATE_PIECES and self._frames >= MOVING_FRAMES
        self.slow = lagging or (self.slow and self._budget < FAST_BUDGET)
