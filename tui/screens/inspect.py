"""A cursor over the neurons, and what is inside the one it is on."""

from textual import on
from textual.binding import Binding
from textual.events import Click
from textual.geometry import Size

from neurotour.engine.runs.events import Clamp, Release
from neurotour.tui.drawing.canvas import Canvas
from neurotour.tui.scene import Scene
from neurotour.tui.screens.page import BACK, arrow_keys
from neurotour.tui.screens.run_page import RunPage
from neurotour.tui.session import Session

LONG_MOVE = 10


class InspectPage(RunPage):
    BINDINGS = [
        *arrow_keys("move", "move"),
        *arrow_keys("move", x=LONG_MOVE, y=LONG_MOVE, prefix="shift+"),
        Binding("w", "switch('weights')", "weights", tooltip="Show the weights to this neuron"),
        Binding("h", "hold", "hold", tooltip="Clamp this city at this stop, or release it"),
        Binding("full_stop", "step(1)", "step", key_display=", ."),
        BACK.with_key("escape,enter,i", "esc"),
    ]

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.neuron = self.view.first_neuron(session.recording.now)
        self.lines = self.view.detail_lines(session.recording.now)

    def scene(self) -> Scene:
        return self.view.pointing(super().scene(), self.neuron)

    def note_lines(self, room: Size) -> int:
        return self.lines

    def paint_notes(self, canvas: Canvas, scene: Scene) -> None:
        self.view.paint_details(canvas, scene)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "hold":
            return Clamp.suits(self.session.setup.net)
        is_weights = (action, parameters) == ("switch", ("weights",))
        return not is_weights or "weights" in self.view.own_switches

    def action_move(self, across: int, down: int) -> None:
        self.neuron = self.view.moved(self.scene(), down, across)

    def action_hold(self) -> None:
        city, stop = self.neuron
        run = self.stepper.catch_up()
        held = run.phase.held.get(city) == stop
        event = Release(run.iteration, city) if held else Clamp(run.iteration, city, stop)
        self.session.add_events(event)

    @on(Click, "#neurons")
    def point_at(self, event: Click) -> None:
        place = event.screen_offset - self.neurons.region.offset
        if found := self.view.neuron_at(self.neurons.blank_canvas(), self.scene(), *place):
            with self.acting():
                if found == self.neuron and self.check_action("hold", ()):
                    self.action_hold()
                self.neuron = found
