"""A hundred seeds as they come in: a cell for each run, the outcomes, and a histogram."""

import numpy as np
from textual import on
from textual.binding import Binding
from textual.events import Click
from textual.geometry import Size

from neurotour.engine.batch.summary import summarise
from neurotour.engine.phrases import counted
from neurotour.engine.reference.optimum import DIGITS, Optimum, describe_length
from neurotour.engine.runs.snapshot import OUTCOMES
from neurotour.tui.drawing.canvas import Canvas
from neurotour.tui.drawing.cities import Viewport, draw_cities
from neurotour.tui.drawing.heat import draw_bars
from neurotour.tui.drawing.lines import draw_loop
from neurotour.tui.drawing.theme import BOLD, REVERSE, Colour
from neurotour.tui.families.plain import paint_facts
from neurotour.tui.scene import Tally
from neurotour.tui.screens.page import BACK, LivePage, Plan, arrow_keys, paint_title
from neurotour.tui.session import Session
from neurotour.tui.wording import OUTCOME_COLOURS, describe_network

ACROSS = 10
GLYPHS = {"converged": "●", "ambiguous": "?", "diverged": "x"}
HISTOGRAM_LINES = 22


class CountPage(LivePage):
    BINDINGS = [
        *arrow_keys("move", "choose a run"),
        Binding("enter", "open_run", "watch it", key_display="enter"),
        Binding("f", "next_failure", "next failure"),
        BACK.with_key("escape,b", "esc"),
    ]

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.tally, self.chosen = session.tally(), session.setup.seed
        self.runs, self.lengths = self.board.add_picture("runs"), self.board.add_picture()

    def plan(self, size: Size) -> Plan:
        left, right = size.region.split_vertical(size.width // 2 + 1)
        return {self.runs: left.shrink((0, 1, 0, 0)), self.lengths: right}

    def check_optimum(self) -> None:
        lengths = (result.length for result in self.tally.results.values())
        self.session.check_optimum(self.tally.setup.phases[-1], lengths)

    def draw(self) -> None:
        tally, setup, optimum = self.tally, self.tally.setup, self.session.final_proof.optimum
        done = [(f"{len(tally.results)} of {len(tally.seeds)} seeds", Colour.TEXT)]
        self.title_line.show(paint_title, describe_network(setup), setup.cities.name, done)
        self.runs.show(paint_runs, tally, self.chosen, optimum)
        self.lengths.show(paint_lengths, tally, self.chosen, optimum)

    def action_move(self, across: int, down: int) -> None:
        seeds = self.tally.seeds
        self.chosen = seeds[(seeds.index(self.chosen) + across + ACROSS * down) % len(seeds)]

    def action_next_failure(self) -> None:
        results = self.tally.results
        failed = sorted(seed for seed in results if results[seed].outcome != "converged")
        if failed:
            self.chosen = next((seed for seed in failed if seed > self.chosen), failed[0])

    def action_open_run(self) -> None:
        self.session.start(self.tally.setup.but(seed=self.chosen))
        self.play_and_dismiss()

    @on(Click, "#runs")
    def choose_or_open(self, event: Click) -> None:
        x, y = self.runs.cell_under(event)
        across, down = _pitch(self.runs.blank_canvas())
        row, column = y // down, x // across
        seed = self.tally.seeds.start + row * ACROSS + column
        if column < ACROSS and seed in self.tally.seeds:
            if seed == self.chosen:
                self.action_open_run()
            else:
                self.chosen = seed
                self.draw()


def _pitch(canvas: Canvas) -> tuple[int, int]:
    """The columns and lines that each run's cell takes."""
    return max(1, canvas.width // ACROSS), max(1, (canvas.height - 11) // ACROSS)


def paint_runs(canvas: Canvas, tally: Tally, chosen: int, optimum: Optimum | None) -> None:
    area = canvas.heading("runs by seed")
    across, down = _pitch(canvas)
    glyphs = GLYPHS | {"converged": "*"} if canvas.theme.ascii else GLYPHS
    for index, seed in enumerate(tally.seeds):
        result = tally.results.get(seed)
        glyph, colour = ("·", Colour.FAINT)
        if result:
            glyph, colour = glyphs[result.outcome], OUTCOME_COLOURS[result.outcome]
        text = glyph + (str(seed) if len(str(tally.seeds[-1])) < across - 1 else "")
        row, column = divmod(index, ACROSS)
        highlight = BOLD | REVERSE if seed == chosen else 0
        area.text(column * across, row * down, text, colour | highlight)
    area = area.part(0, ACROSS * down + (1 if area.height > 18 else 0))
    if tally.results:
        summary = summarise(list(tally.results.values()))
        below = area.heading("outcomes", ("95% interval", Colour.MUTED))
        names = list[str](OUTCOMES)
        if summary.ambiguous and summary.tours == summary.converged:
            names[1] = "no tour"  # some may be invalid, and none has a read-out
        for y, outcome in enumerate(OUTCOMES):
            low, high = summary.interval(outcome)
            interval = f"{low:.0%} to {high:.0%}"
            count = f"{glyphs[outcome]} {names[y]:<10}{summary.count(outcome):>4}"
            below.text(0, y, f"{count}{summary.share(outcome):>7.0%}", OUTCOME_COLOURS[outcome])
            below.text(below.width - len(interval), y, interval, Colour.MUTED)
    standing, length = "unfinished", ""
    if result := tally.results.get(chosen):
        standing = result.standing
        length = describe_length(tally.setup.final_cities, result.length, optimum)
        if result.missing_roads:
            length = f"needs {counted(result.missing_roads, 'missing road')}"
    area.part(0, 5).heading(f"seed {chosen}", (standing, Colour.TEXT)).text(0, 0, length)


def paint_lengths(canvas: Canvas, tally: Tally, chosen: int, optimum: Optimum | None) -> None:
    cities, results = tally.setup.final_cities, tally.results
    lengths = [result.length for result in results.values() if result.length is not None]
    area = canvas.heading("tour lengths", (f"{len(lengths)} runs with a tour", Colour.MUTED))
    if area.height > HISTOGRAM_LINES + 8:
        preview = area.part(0, area.height // 2 + 1).heading(f"the tour of seed {chosen}")
        area = area.part(0, 0, None, area.height // 2)
        viewport = Viewport.around(cities.points, preview, margin=2)
        if chosen in results and results[chosen].tour is not None:
            draw_loop(preview, viewport.dots(cities.points)[results[chosen].tour], Colour.TOUR)
        draw_cities(preview, viewport.cells(cities.points), cities.label)
    if not lengths or area.height < 7 or area.width < 12:
        area.centred(area.height // 2, "no tours yet", Colour.MUTED)
        return
    known = [optimum.length] if optimum else []
    low, high = min(lengths + known), max(lengths + known)
    _paint_histogram(area.part(0, 0, None, area.height - 5), lengths, low, high)
    y, right = area.height - 5, cities.format_length(high, DIGITS)
    area.text(4, y, cities.format_length(low, DIGITS), Colour.MUTED)
    area.text(area.width - len(right), y, right, Colour.MUTED)
    figures = {"best": min(lengths), "mean": sum(lengths) / len(lengths)}
    facts = {name: describe_length(cities, length, optimum) for name, length in figures.items()}
    if optimum:
        facts["optimum"] = cities.format_length(optimum.length, DIGITS)
    paint_facts(area.part(0, y + 2), facts)


def _paint_histogram(canvas: Canvas, lengths: list[float], low: float, high: float) -> None:
    bar = min(4, max(2, (canvas.width + 29) // 30))  # columns wide
    bins = (canvas.width - 4) // bar
    high = max(high, low * (1 + 1e-6))  # so that lengths equal but for rounding share a bar
    counts, _ = np.histogram(lengths, bins, (low, high))
    draw_bars(canvas.part(4, 0), counts.repeat(bar).astype(float), Colour.TOUR)
    for y in range(canvas.height):
        canvas.text(3, y, "│", Colour.FAINT)
    canvas.text(0, 0, f"{counts.max():>3}", Colour.MUTED)
    canvas.text(0, canvas.height - 1, "  0", Colour.MUTED)
