"""A hundred seeds of the current set-up, run in the background."""

from collections.abc import Iterable
from functools import partial

from textual import on
from textual.binding import Binding
from textual.events import Click
from textual.geometry import Region, Size
from textual.widget import Widget

from neurotour.tui.drawing.theme import Colour
from neurotour.tui.screens.page import BACK, LivePage, arrow_keys
from neurotour.tui.session import Session
from neurotour.tui.widgets.picture import Board, Picture
from neurotour.tui.widgets.status import paint_title
from neurotour.tui.widgets.tally import ACROSS, paint_lengths, paint_runs, run_at
from neurotour.tui.wording import describe_network


class CountPage(LivePage):
    BINDINGS = [
        *arrow_keys("move", "choose a run"),
        Binding("enter", "open_run", "watch it", key_display="enter"),
        Binding("f", "next_failure", "next failure"),
        Binding("b", "dismiss", show=False),
        BACK,
    ]

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.tally, self.chosen = session.tally(), session.setup.seed
        self.runs, self.lengths = Picture("runs"), Picture()

    def panels(self) -> Iterable[Widget]:
        yield Board(self.runs, self.lengths, plan=self.plan)

    def plan(self, size: Size) -> dict[Widget, Region]:
        left, right = size.region.split_vertical(size.width // 2 + 1)
        return {self.runs: left.shrink((0, 1, 0, 0)), self.lengths: right}

    def check_optimum(self) -> None:
        lengths = (result.length for result in self.tally.results.values())
        self.session.check_optimum(self.tally.setup.phases[-1], lengths)

    def draw(self) -> None:
        tally, optimum = self.tally, self.session.optima.final.optimum
        done = [(f"{len(tally.results)} of {len(tally.seeds)} seeds", Colour.TEXT)]
        subject, place = describe_network(tally.setup), tally.setup.cities.name
        self.title_line.show(partial(paint_title, subject=subject, place=place, right=done))
        self.runs.show(partial(paint_runs, tally=tally, chosen=self.chosen, optimum=optimum))
        self.lengths.show(partial(paint_lengths, tally=tally, chosen=self.chosen, optimum=optimum))

    def action_move(self, across: int, down: int) -> None:
        seeds = self.tally.seeds
        self.chosen = seeds[(seeds.index(self.chosen) + across + ACROSS * down) % len(seeds)]
        self.draw()

    def action_next_failure(self) -> None:
        results = self.tally.results
        failed = sorted(seed for seed in results if results[seed].outcome != "converged")
        if failed:
            self.chosen = next((seed for seed in failed if seed > self.chosen), failed[0])
        self.draw()

    def action_open_run(self) -> None:
        self.session.start(self.tally.setup.but(seed=self.chosen))
        self.session.stepper.play()
        self.dismiss()

    @on(Click, "#runs")
    def choose_or_open(self, event: Click) -> None:
        place = event.screen_offset - self.runs.region.offset
        seed = run_at(self.runs.blank_canvas(), self.tally, *place)
        if seed == self.chosen:
            self.action_open_run()
        elif seed is not None:
            self.chosen = seed
            self.draw()
