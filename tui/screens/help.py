"""Help: first the keys for a class, then every key, the panels and the network's equations."""

from collections.abc import Iterable, Iterator
from itertools import zip_longest

from textual.binding import Binding
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Static

from neurotour.tui.families import view_of
from neurotour.tui.screens.dialog import Dialog
from neurotour.tui.screens.run_page import TIME_KEYS, TOUCH_KEYS, VIEW_KEYS
from neurotour.tui.screens.watch import SETUP_KEYS, STUDY_KEYS
from neurotour.tui.text import spelt_out

PALETTE = Binding("ctrl+p", "", tooltip="Search all commands")
KEYS = [*TIME_KEYS, *VIEW_KEYS, *TOUCH_KEYS, *SETUP_KEYS, *STUDY_KEYS, PALETTE]
CLASS_KEYS = ("L", "space", ". right", ", left", "+", "-", "r", "k", "i", "M", "F", "t")
CHART = (
    "The {energy} at each iteration, or the tour's length. A curve of crosses is the run before "
    "your last change. For fuzzy, the lines are Wolfe's reference tours: the cities by angle, "
    "along their main axis, and nearest first. The energy's terms are stacked in layers."
)
EVENTS = (
    "You can touch a run without restarting it. The chart marks each event with its key: k a "
    "shake, h a city held in the inspector and r its release, p a parameter changed from there on, "
    "d a city moved. An event after rewinding forks the run."
)


class HelpDialog(Dialog):
    BINDINGS = [
        Binding("question_mark", "dismiss"),
        Binding("down,right,pagedown,space,enter,end", "more", priority=True),
    ]
    heading = "Help"
    hint = "down for more keys, the panels and the equations · esc back"
    showing_more = False

    def fields(self) -> Iterable[Widget]:
        bindings = {each.key_display or each.key: each for each in KEYS}
        self._text = Static(Content("\n").join(_entry(bindings[key], 9) for key in CLASS_KEYS))
        yield VerticalScroll(self._text)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """On the second page, the keys that led to it scroll."""
        return not (action == "more" and self.showing_more)

    def action_more(self) -> None:
        self.showing_more = True
        self.query_one("#dialog").border_subtitle = "up/down scroll · esc back"
        self._text.update(Content("\n").join(self._second_page()))

    def _second_page(self) -> Iterator[Content]:
        half = -(-len(KEYS) // 2)
        for left, right in zip_longest(KEYS[:half], KEYS[half:]):
            line = _entry(left, 8)
            yield line.pad_right(42 - len(line)) + _entry(right, 7) if right else line
        network = self.session.network
        converged = f"Converged: {network.convergence_rule}."
        sections = view_of(network).panels | {
            "Chart": CHART.format(energy=network.energy_name),
            "Mouse": "A click on the map stops the run. Another resets it and starts it again. "
            "Drag a city to move it as the network runs.",
            "Events": EVENTS,
            network.title: "\n".join([network.about, "", *network.equations, "", converged]),
        }
        for heading, text in sections.items():
            if self.session.app.canvas_theme.ascii:
                text = spelt_out(text.replace("●", "O").replace("•", "o").replace("◆", "*"))
            yield Content.assemble("\n", (heading, "bold $accent"), "\n", text)


def _entry(binding: Binding, key_width: int) -> Content:
    keys = (binding.key_display or binding.key).ljust(key_width)
    return Content.assemble((keys, "bold $accent"), binding.tooltip)
