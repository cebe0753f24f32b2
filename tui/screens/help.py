"""The keys, what each panel means, and the network's equations."""

from collections.abc import Iterable, Iterator
from itertools import zip_longest

from textual.binding import Binding
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Static

from neurotour.tui.families import view_of
from neurotour.tui.screens.page import Dialog
from neurotour.tui.screens.run_page import TIME_KEYS, TOUCH_KEYS, VIEW_KEYS
from neurotour.tui.screens.watch import SETUP_KEYS, STUDY_KEYS
from neurotour.tui.text import spelt_out

PALETTE = Binding("ctrl+p", "", tooltip="Search all commands")
CHART = (
    "The {energy} at each iteration, or the tour's length. A curve of crosses is the run before "
    "your last change. For fuzzy, the lines are Wolfe's reference tours: the cities by angle, "
    "along their main axis, and nearest first."
)
EVENTS = (
    "You can touch a run without restarting it. The chart marks each event with its key: k a "
    "shake, h a city held in the inspector and r its release, p a parameter changed from there on, "
    "d a city moved. An event after rewinding forks the run."
)


class HelpDialog(Dialog):
    BINDINGS = [Binding("question_mark", "dismiss")]
    heading = "Help"
    hint = "down for the panels and equations · esc back"

    def fields(self) -> Iterable[Widget]:
        yield VerticalScroll(Static(Content("\n").join(self._lines())))

    def _lines(self) -> Iterator[Content]:
        left, right = [*TIME_KEYS, *VIEW_KEYS, *TOUCH_KEYS], [*SETUP_KEYS, *STUDY_KEYS]
        left.append(PALETTE)
        for one, other in zip_longest(left, right):
            yield _entry(one, 8, 42) + _entry(other, 3, 0)
        network = self.session.network
        sections = view_of(network).panels | {
            "Chart": CHART.format(energy=network.energy_name),
            "Mouse": "A click on the map stops the run. Another resets it and starts it again. "
            "Drag a city to move it as the network runs.",
            "Events": EVENTS,
            network.title: "\n".join(
                [
                    network.about,
                    "",
                    *network.equations,
                    "",
                    f"Converged: {network.convergence_rule}.",
                ]
            ),
        }
        for heading, text in sections.items():
            if self.look.ascii:
                text = spelt_out(text.replace("●", "O").replace("•", "o").replace("◆", "*"))
            yield Content.assemble("\n", (heading, "bold $accent"), "\n", text)


def _entry(binding: Binding | None, key_width: int, width: int) -> Content:
    if binding is None:
        return Content(" " * width)
    keys = (binding.key_display or binding.key).ljust(key_width)
    return Content.assemble((keys, "bold $accent"), binding.tooltip.ljust(width - key_width))
