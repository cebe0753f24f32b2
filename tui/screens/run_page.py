"""The linked panels, and the keys that play and rewind the run in them."""

import time
from collections.abc import Sequence
from dataclasses import replace

from textual.binding import Binding
from textual.geometry import Region, Size
from textual.widget import Widget

from neurotour.engine.networks.network import MAX_ITERATIONS
from neurotour.engine.runs.events import Shake
from neurotour.tui.drawing.canvas import Canvas
from neurotour.tui.families import view_of
from neurotour.tui.families.plain import View
from neurotour.tui.scene import LABELS, PANELS, Scene, term_switch
from neurotour.tui.screens.page import LivePage, Plan, paint_title, run_title
from neurotour.tui.session import Session
from neurotour.tui.stepper import Stepper
from neurotour.tui.widgets.equations import equation_lines, paint_equations

CHART_SECONDS = 0.25  # plotext is the slowest part of a frame, and a curve grows slowly
SLOW = 10  # iterations a second, up to which each update can be followed
STRIDES_IN_A_RUN = 10
MIN_CHART_LINES, LINES_FOR_TERMS, MIN_PANEL_LINES, ROOMY_LINES = 6, 12, 12, 22
MIN_MAIN_WIDTH = 36  # what a grid's heading needs


def key(keys: str, action: str, name: str, tooltip: str, display: str | None = None) -> Binding:
    """A key that help and the command palette list, and the footer does not."""
    return Binding(keys, action, name, show=False, tooltip=tooltip, key_display=display)


TIME_KEYS = [
    Binding("space", "toggle_pause", "run/pause", tooltip="Run or pause; at the end, replay"),
    key("full_stop,right", "step(1)", "step on", "One iteration on", ". right"),
    key("comma,left", "step(-1)", "step back", "One iteration back", ", left"),
    key("greater_than_sign,shift+right,pagedown", "stride(1)", "jump on", "A long stride on", ">"),
    key("less_than_sign,shift+left,pageup", "stride(-1)", "jump back", "A long stride back", "<"),
    key("home,g", "jump(0)", "go to the start", "Go to the start", "home g"),
    key("end,G", f"jump({MAX_ITERATIONS})", "go to the end", "Go to the end", "end G"),
    key("plus,equals_sign", "speed(1)", "faster", "Faster, up to flat out", "+"),
    key("minus", "speed(-1)", "slower", "Slower, down to 1 a second", "-"),
]
VIEW_KEYS = [
    key("s", "switch('sorted')", "sort rows", "Sort the rows by the tour"),
    key("f", "switch('fixed')", "fix scale", "Fix the colour scale"),
    key("c", "switch('length')", "other chart", "Chart energy or length"),
    key("E", "switch('terms')", "energy's terms", "Chart the energy's terms"),
    key("M", "switch('equations')", "equations", "Show the equations"),
    key("T", "cycle_terms", "light a term", "Light each term in turn"),
    key("percent_sign", "switch('shares')", "shares", "A ring's shares as figures", "%"),
    key("o", "switch('optimal')", "optimal tour", "Overlay the optimal tour"),
    key("a", f"cycle({LABELS})", "labels", "Names, numbers or no labels"),
    key("F", f"cycle({PANELS})", "fill the screen", "Fill the screen with a panel"),
    key("t", "app.switch_theme", "light theme", "Light or dark theme"),
]
TOUCH_KEYS = [
    key("k", "shake", "shake", "Shake the network"),
    key("K", "shake_size", "shake size", "Change the size of a shake"),
    key("z", "undo", "undo", "Undo the last event"),
]


class RunPage(LivePage):
    BINDINGS = [*TIME_KEYS, *VIEW_KEYS, *TOUCH_KEYS]
    map_leads = False
    """Whether the map gets the main panel, whatever the view prefers."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        pictures = map(self.board.add_picture, ("equations", "neurons", "tour", "chart", "notes"))
        self.equations, self.neurons, self.tour, self.chart, self.notes = pictures
        self._charted: object = None
        self._charted_at = 0.0

    @property
    def stepper(self) -> Stepper:
        return self.session.stepper

    @property
    def view(self) -> View:
        return view_of(self.session.network)

    def steppers(self) -> list[Stepper]:
        return [self.stepper]

    def scene(self) -> Scene:
        return self.session.scene()

    def note_lines(self, room: Size) -> int:
        """How many lines of the right-hand column the notes should get."""
        return 0

    def paint_notes(self, canvas: Canvas, scene: Scene) -> None:
        raise NotImplementedError

    def chart_lines_needed(self) -> int:
        """The lines that the chart must have, even at the cost of the panel above it."""
        if "terms" in self.session.switches and self.session.recording.has_terms:
            return LINES_FOR_TERMS
        return MIN_CHART_LINES if "chart" in self.session.switches else 0

    def paint_chart(self, canvas: Canvas, scene: Scene) -> None:
        self.view.paint_charts(canvas, scene)

    def lone_panel(self) -> Widget | None:
        """The panel that fills the screen, if one does."""
        panels = dict(zip(PANELS, (self.tour, self.neurons, self.chart), strict=True))
        return next((panels[each] for each in PANELS if each in self.session.switches), None)

    def plan(self, size: Size) -> Plan:
        """Where each picture goes: the equations across the top, if shown, and the rest below."""
        top, rest = size.region.split_horizontal(self._equation_lines(size))
        if (lone := self.lone_panel()) is not None:
            upper, notes = rest.split_horizontal(max(0, rest.height - self.note_lines(rest.size)))
            return {self.equations: top, lone: upper, self.notes: notes}
        map_leads = self.map_leads or self.view.map_leads
        main, other = (self.tour, self.neurons) if map_leads else (self.neurons, self.tour)
        square = max(MIN_MAIN_WIDTH, 2 * rest.height + (12 if map_leads else -2))
        left, right = rest.split_vertical(min(round(0.53 * size.width), square))
        _, right = right.split_vertical(2 if size.width > 100 else 1)
        upper, notes = right.split_horizontal(max(0, right.height - self.note_lines(right.size)))
        if self.view.chart_leads:
            left, chart = left.split_horizontal(max(left.height // 2 + 1, 2 * left.height // 3 - 2))
        else:
            upper, chart = upper.split_horizontal(upper.height - self._chart_lines(upper, right))
        return {self.equations: top, main: left, other: upper, self.chart: chart, self.notes: notes}

    def _equation_lines(self, size: Size) -> int:
        if "equations" not in self.session.switches:
            return 0
        ascii_only = self.session.app.canvas_theme.ascii
        lines = len(equation_lines(self.session.network, size.width, ascii_only))
        spacing = 2 if size.height - 2 * lines > ROOMY_LINES else 1
        return min(1 + spacing * lines, max(size.height // 3, size.height - MIN_PANEL_LINES))

    def _chart_lines(self, room: Region, column: Region) -> int:
        """How much of the room above the notes the chart gets. The panel above it comes first."""
        lines = min(round(0.3 * column.height), room.height - round(0.5 * column.height))
        if lines < (MIN_CHART_LINES if column.bottom >= ROOMY_LINES else MIN_CHART_LINES - 1):
            lines = 0
        if lines >= (needed := self.chart_lines_needed()):
            return lines
        return needed if room.height - needed >= MIN_PANEL_LINES else room.height

    def draw(self) -> None:
        scene, now = self.scene(), time.monotonic()
        self.board.replan()
        slow = not self.stepper.running or self.stepper.rate <= SLOW
        if slow and self.view.shows_update(scene.snapshot):
            scene = replace(scene, previous=scene.recording.just_before(scene.snapshot))
        self.equations.show(paint_equations, scene)
        self.title_line.show(paint_title, *run_title(self.stepper))
        self.neurons.show(self.view.paint_neurons, scene)
        self.tour.show(self.view.paint_map, scene)
        self.notes.show(self.paint_notes, scene)
        subject = scene.recording, scene.switches, scene.neuron
        due = subject != self._charted or now - self._charted_at > CHART_SECONDS
        if due or not self.stepper.running:
            self._charted, self._charted_at = subject, now
            self.chart.show(self.paint_chart, scene)

    def action_step(self, count: int) -> None:
        self.action_jump(self.stepper.position + count)

    def action_stride(self, direction: int) -> None:
        stride = self.session.network.eventful_iterations // STRIDES_IN_A_RUN
        self.action_step(direction * max(2, stride))

    def action_switch(self, switch: str) -> None:
        self.session.cycle([switch])
        proof = self.session.proof
        reason = self.view.why_not_shown(switch, self.session.recording, proof)
        if switch == "optimal" and proof.proving:
            reason = "The optimal tour will appear once it is proved."
        if reason and switch in self.session.switches:
            self.session.tell(reason)

    def action_cycle_terms(self) -> None:
        self.session.show(self.session.switches | {"equations"})
        self.session.cycle([term_switch(term) for term in self.session.network.equation_terms])

    def action_cycle(self, switches: Sequence[str]) -> None:
        self.session.cycle(switches)

    def action_shake(self) -> None:
        self.session.add_events(Shake(self.stepper.catch_up().iteration, self.session.shake_size))

    def action_shake_size(self) -> None:
        self.session.next_shake_size()
        self.app.clear_notifications()
        self.session.tell(f"k now shakes by {self.session.shake_size}.")

    def action_undo(self) -> None:
        self.session.undo()
