"""The first screen, and the way to all the others."""

from dataclasses import replace
from pkgutil import resolve_name

from textual import on
from textual.binding import Binding
from textual.events import Click
from textual.geometry import Size

from neurotour.engine.errors import InputError
from neurotour.engine.maps.generators import Recipe
from neurotour.engine.networks.registry import relatives
from neurotour.tui.drawing.canvas import Canvas
from neurotour.tui.scene import Scene
from neurotour.tui.screens.moving import DraggingPage
from neurotour.tui.screens.run_page import key
from neurotour.tui.session import next_seed
from neurotour.tui.widgets.commentary import aside_lines, marking, paint_commentary

SETUP_KEYS = [
    Binding("r", "next_seed", "next seed", tooltip="Next seed, same map"),
    Binding("n", "new_map", "new map", tooltip="A new map of this size"),
    Binding("m", "open('networks:NetworkDialog')", "network", tooltip="Choose the network"),
    key("u", "swap_network", "tuned or textbook", "Swap textbook and tuned"),
    key("p", "open('networks:ParameterDialog')", "parameters and seed", "Parameters and seed"),
    key("l", "open('maps:MapDialog')", "load a map", "Load a map or a file"),
    key("e", "open('editor:EditorPage')", "edit the map", "Edit the map"),
    key("d", "open('moving:MovePage')", "move a city", "Move a city as it runs"),
]
INSPECT_KEY = Binding("i", "open('inspect:InspectPage')", "inspect", tooltip="Inspect one neuron")
STUDY_KEYS = [
    INSPECT_KEY,
    key("Z", "open('moving:ZoomPage')", "zoom", "Zoom and pan the map"),
    key("w", "open('why:WhyPage')", "why", "Why did it end so?"),
    key("b", "open('count:CountPage')", "count 100 seeds", "Count a batch of 100 seeds"),
    key("v", "open('race:RivalDialog')", "race", "Race two networks"),
    key("y", "open('share:ShareDialog')", "share", "Copy this run's command"),
    key("x", "open('share:ExportDialog')", "export", "Export: page or animation"),
    key("L", "open('lesson:LessonDialog')", "lessons", "Guided lessons"),
    Binding("question_mark", "open('help:HelpDialog')", "help", tooltip="Help", key_display="?"),
    Binding("q", "app.quit", "quit", tooltip="Quit", key_display="q"),
]


class WatchPage(DraggingPage):
    BINDINGS = [*SETUP_KEYS, *STUDY_KEYS]

    def scene(self) -> Scene:
        scene = super().scene()
        failed = scene.snapshot.outcome == "ambiguous" and scene.snapshot.tour is None
        return marking(scene, 0) if failed and not scene.marked else scene

    def note_lines(self, room: Size) -> int:
        if self.lone_panel() is not None:
            return 0
        asides = len(aside_lines(self.session.scene(), max(1, room.width)))
        return (4 if room.height < 30 else 6) + asides

    def paint_notes(self, canvas: Canvas, scene: Scene) -> None:
        paint_commentary(canvas, scene, self.view.premise)

    @on(Click, "#tour")
    def stop_or_restart(self) -> None:
        if self.dragged:
            return
        if self.stepper.running:
            self.stepper.pause()
        else:
            self.stepper.replay()
        self.update()

    def action_open(self, name: str) -> None:
        """Each screen's module is loaded on first use."""
        self.stepper.catch_up()
        self.app.push_screen(resolve_name(f"{__package__}.{name}")(self.session))

    def action_next_seed(self) -> None:
        self.session.start(next_seed(self.session.setup))

    def action_new_map(self) -> None:
        cities = self.session.cities
        recipe = Recipe.parse(cities.source)
        if recipe and recipe.seeded:
            recipe = replace(recipe, seed=recipe.seed + 1)
        else:
            recipe = Recipe("random", len(cities))
        self.session.open_map(recipe.make())

    def action_swap_network(self) -> None:
        if not (others := relatives(self.session.setup.net)):
            raise InputError(f"{self.session.network.name} has no tuned or textbook counterpart.")
        self.session.choose(others[0])
        self.stepper.play()
