"""The keys, what each panel means, and the network's equations."""

from collections.abc import Iterable, Iterator
from itertools import zip_longest

from textual.binding import Binding
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Static

from neurotour.engine.networks.ring.ring import Ring
from neurotour.tui.screens.page import Dialog
from neurotour.tui.screens.run_page import TIME_KEYS, VIEW_KEYS
from neurotour.tui.screens.watch import SETUP_KEYS, STUDY_KEYS
from neurotour.tui.text import spelt_out

PALETTE = Binding("ctrl+p", "", tooltip="Search all commands")
GRID_PANELS = {
    "Activations": "A row for each city and a column for each stop of the tour. The further along "
    "the legend, the more that city claims that stop. Colours follow the current range, unless "
    "fixed. ● marks a winner, and › a city that the notes speak of.",
    "Tour": "The tour that the grid spells now, in true proportions. A read-out is a best reading "
    "of an undecided grid; a converged tour has one winner in every row and column. The gap is "
    "its length above the optimum.",
}
RING_PANELS = {
    "Tour": "The cities pull the neurons (•) towards them, and the red path joins the neurons. "
    "The read-out visits the cities in the order of their nearest neurons. G-5% means that city "
    "G has had 5% of the presentations. The gap is the length above the optimum.",
    "Neighbourhood": "How hard the last update pulled each neuron round the winner (●). Below "
    "it, 7-5% means that neuron 7 has had 5% of the wins.",
}
CHART = (
    "The {energy} at each iteration, or the tour's length. A dotted curve is the run before your "
    "last change. For fuzzy, the lines are Wolfe's reference tours: the cities by angle, along "
    "their main axis, and nearest first."
)


class HelpDialog(Dialog):
    BINDINGS = [Binding("question_mark", "dismiss")]
    heading = "Help"
    hint = "down for the panels and equations · esc back"

    def fields(self) -> Iterable[Widget]:
        yield VerticalScroll(Static(Content("\n").join(self._lines())))

    def _lines(self) -> Iterator[Content]:
        left, right = [*TIME_KEYS, *VIEW_KEYS, PALETTE], [*SETUP_KEYS, *STUDY_KEYS]
        for one, other in zip_longest(left, right):
            yield _entry(one, 8, 42) + _entry(other, 3, 0)
        network = self.session.network
        panels = RING_PANELS if isinstance(network, Ring) else GRID_PANELS
        sections = panels | {
            "Chart": CHART.format(energy=network.energy_name),
            "Mouse": "A click on the map stops the run. Another resets it and starts it again.",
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
                text = spelt_out(text.replace("●", "O").replace("•", "o"))
            yield Content.assemble("\n", (heading, "bold $accent"), "\n", text)


def _entry(binding: Binding | None, key_width: int, width: int) -> Content:
    if binding is None:
        return Content(" " * width)
    keys = (binding.key_display or binding.key).ljust(key_width)
    return Content.assemble((keys, "bold $accent"), binding.tooltip.ljust(width - key_width))


open_page = HelpDialog
