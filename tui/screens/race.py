"""Two networks side by side on one map, and a table with the baselines and the optimum."""

from functools import partial
from itertools import chain

from textual import work
from textual.binding import Binding
from textual.geometry import Size

from neurotour.engine.networks.network import MAX_ITERATIONS
from neurotour.engine.networks.registry import NETWORKS, can_run, relatives
from neurotour.engine.reference.baselines import baselines
from neurotour.engine.reference.optimum import DIGITS, describe_gap
from neurotour.engine.runs.recording import Recording
from neurotour.engine.runs.run import Stack
from neurotour.engine.runs.setup import Setup
from neurotour.tui.background import computed
from neurotour.tui.drawing.canvas import Canvas, whole_words
from neurotour.tui.drawing.theme import BOLD, Colour
from neurotour.tui.families import view_of
from neurotour.tui.scene import Scene
from neurotour.tui.screens.networks import NetworkDialog
from neurotour.tui.screens.page import BACK, LivePage, Plan, paint_title, progress_spans
from neurotour.tui.session import Session, next_seed
from neurotour.tui.stepper import Stepper
from neurotour.tui.wording import OUTCOME_COLOURS, describe_network

TABLE_LINES = 6
MAX_TIMINGS, TIMING_SECONDS = 5, 0.5  # a short run is timed again, as a busy machine upsets it


class RacePage(LivePage):
    BINDINGS = [
        Binding("space", "toggle_pause", "run/pause"),
        Binding("plus,equals_sign", "speed(1)", "faster", key_display="+"),
        Binding("minus", "speed(-1)", "slower", key_display="-"),
        Binding("end,G", f"jump({MAX_ITERATIONS})", "finish"),
        Binding("r", "next_seed", "next seed"),
        BACK.with_key("enter,escape", "esc"),
    ]

    def __init__(self, session: Session, rival: Setup) -> None:
        super().__init__(session)
        own = session.setup.but(events=rival.events)  # a fair race: the same map, and no help
        self.lanes = [Stepper(Recording(setup)) for setup in (own, rival)]
        for lane in self.lanes:
            lane.speed = session.stepper.speed
        self.baselines: dict[str, float] = {}
        self.seconds: dict[Stepper, float] = {}
        """How long each lane's whole run takes with no screen."""
        self.tracks = [self.board.add_picture() for _ in self.lanes]
        self.table = self.board.add_picture()

    def steppers(self) -> list[Stepper]:
        return self.lanes

    def plan(self, size: Size) -> Plan:
        upper, lower = size.region.split_horizontal(size.height - TABLE_LINES)
        left, right = upper.split_vertical(size.width // 2)
        left, right = left.shrink((0, 1, 0, 0)), right.shrink((0, 0, 0, 1))
        return {self.tracks[0]: left, self.tracks[1]: right, self.table: lower}

    def on_mount(self) -> None:
        self._measure()

    @work(exclusive=True)
    async def _measure(self) -> None:
        cities, self.seconds = self.session.setup.final_cities, {}
        with self.acting():
            if not self.baselines:
                tours = await computed(partial(baselines, cities))
                self.baselines = {name: cities.tour_length(tour) for name, tour in tours.items()}
                self.want_frame()
            for lane in self.lanes:
                self.seconds[lane] = await _time_run(lane.recording.setup)
                self.want_frame()

    def check_optimum(self) -> None:
        racing = (lane.recording.now.length for lane in self.lanes)
        lengths = chain(self.baselines.values(), racing)
        self.session.check_optimum(self.session.setup.phases[-1], lengths)

    def draw(self) -> None:
        leader = max(self.lanes, key=lambda lane: (lane.running, lane.status == "paused"))
        self.title_line.show(paint_title, "race", self.session.cities.name, progress_spans(leader))
        optimum = self.session.final_proof.optimum
        for track, lane in zip(self.tracks, self.lanes, strict=True):
            scene = Scene(lane.recording, lane.recording.now, optimum, self.session.switches)
            track.show(_paint_lane, scene)
        self.table.show(self._paint_table)

    def _paint_table(self, canvas: Canvas) -> None:
        optimum, proving = self.session.final_proof.optimum, self.session.final_proof.proving
        rows: list[tuple[str, float | None, str, int]] = []
        for lane in self.lanes:
            run = lane.recording
            seconds = f"{self.seconds[lane]:.4f}" if run.outcome and lane in self.seconds else "…"
            ending = f"{lane.status:<10}{run.iteration:>11}{seconds:>9}"
            colour: int = OUTCOME_COLOURS[lane.status]
            rows.append((describe_network(run.setup), run.now.length, ending, colour))
        for name, baseline in self.baselines.items():
            rows.append((name, baseline, "baseline", Colour.MUTED))
        if optimum:
            rows.append(("optimum", optimum.length, optimum.origin, Colour.MUTED))
        else:
            rows.append(("optimum", None, "proving" if proving else "not known", Colour.MUTED))
        x = max(0, (canvas.width - 76) // 2)
        canvas.text(0, 0, "─" * canvas.width, Colour.FAINT)
        header = f"{'length':>8} {'gap':>7}   {'outcome':<10}{'iterations':>11}{'seconds':>9} "
        canvas.text(x + 25, 0, header, Colour.TEXT | BOLD)
        for y, (name, length, ending, colour) in enumerate(rows, 1):
            shown = "-" if length is None else self.session.cities.format_length(length, DIGITS)
            gap = describe_gap(length, optimum)
            figures = f"{whole_words(name, 20):<20}{shown:>13} {gap:>7}   "
            canvas.spans(x, y, [(figures, Colour.TEXT), (ending, colour)])

    def action_next_seed(self) -> None:
        for lane in self.lanes:
            lane.load(Recording(next_seed(lane.recording.setup)))
            lane.play()
        self._measure()


async def _time_run(setup: Setup) -> float:
    """The seconds of a whole run in another process, where no pause for drawing can slow it."""

    def job() -> float:
        times: list[float] = []
        while len(times) < MAX_TIMINGS and sum(times) < TIMING_SECONDS:
            run = Stack(setup, [setup.seed])
            run.advance()
            times.append(run.seconds)
        return min(times)

    return await computed(job)


def _paint_lane(canvas: Canvas, scene: Scene) -> None:
    name = whole_words(describe_network(scene.snapshot.setup), canvas.width)
    canvas.centred(0, name, Colour.ACCENT | BOLD)
    area, view = canvas.part(0, 1), view_of(scene.snapshot.network)
    if area.height >= 30:
        lines = min(22, area.height // 2 + 3)
        view.paint_neurons(area.part(0, area.height - lines), scene)
        area = area.part(0, 0, None, area.height - lines)
    view.paint_map(area, scene)


class RivalDialog(NetworkDialog):
    heading = "Race against"
    hint = "up/down choose · enter race · esc back"
    offers_paper_map = False

    def first_choice(self) -> str:
        name, cities = self.session.network.name, self.session.cities
        others = [*relatives(NETWORKS[name]), "kohonen-tuned", "chaotic-search"]
        return next((other for other in others if can_run(NETWORKS[other], cities)), name)

    def choose(self, name: str) -> None:
        rival = self.session.setup.for_network(name)
        self.app.switch_screen(RacePage(self.session, rival))
