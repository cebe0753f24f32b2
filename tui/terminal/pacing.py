"""How much may be sent, and when, judged by what the terminal has confirmed.

Every piece of output ends with a question that the terminal answers once it has drawn the piece.
Nothing more is sent until then, so no queue builds up anywhere on the way.
"""

import math

PIECE_SECONDS = 0.04  # a piece should cross the link in this time; a key waits for one piece
SMALLEST_PIECE = 1500
UNANSWERED_PIECE = 6000  # with no answers to go by, assume a link of 1 Mbit/s
UNANSWERED_RATE = 120_000
FIRST_PATIENCE = 0.3
PATIENCE = 2.0
SLOW_BUDGET, FAST_BUDGET = 12_000, 60_000
LATE_PIECES = 3  # in a row, before the link counts as slow


class Pacing:
    """Pure bookkeeping. Times are in seconds, on any one clock."""

    def __init__(self) -> None:
        self.slow = False
        self.owed = 0
        """Questions not yet answered."""
        self.has_answered = False
        self._budget = math.inf
        self._round_trip = math.inf
        self._late = 0
        self._sent_at, self._size, self._patience = -math.inf, 0, 0.0
        self._heard = False

    @property
    def budget(self) -> float:
        """The most characters that the next piece should hold."""
        return UNANSWERED_PIECE if self.owed else self._budget

    def wait(self, now: float) -> float:
        """Seconds until more may be sent, unless an answer comes first."""
        return max(0.0, self._sent_at + self._patience - now) if self.owed else 0.0

    def sent(self, size: int, now: float) -> bool:
        """Note a piece going out. Returns whether to end it with the question."""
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
        if self.owed or not self._size:
            return
        elapsed = now - self._sent_at
        # Until a small piece has shown the bare round trip, all the time counts as transfer.
        if self._size < SMALLEST_PIECE:
            self._round_trip = min(self._round_trip, elapsed)
        latency = min(self._round_trip, elapsed) if self._round_trip < math.inf else 0.0
        transfer = max(elapsed - latency, 0.002)
        allowed = max(PIECE_SECONDS, latency / 2)
        fitting = max(SMALLEST_PIECE, self._size * allowed / transfer)
        if transfer > allowed:
            self._budget = fitting
        else:
            self._budget = max(self._budget, fitting)
        if self._size >= SMALLEST_PIECE:
            self._late = self._late + 1 if fitting < SLOW_BUDGET else 0
        self.slow = self._late >= LATE_PIECES or (self.slow and self._budget < FAST_BUDGET)
