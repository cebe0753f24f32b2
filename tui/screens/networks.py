"""Choosing a network."""

from collections.abc import Iterable
from functools import partial

from neurotour.engine.files.load import load_map
from neurotour.engine.maps.generators import HOPFIELD_TANK
from neurotour.engine.networks.hopfield import Hopfield
from neurotour.engine.networks.registry import by_idea
from neurotour.engine.runs.setup import Setup
from neurotour.tui.screens.list_dialog import Choice, ListDialog


class NetworkDialog(ListDialog):
    heading = "Choose the network"
    hint = "up/down choose · enter run · esc back"
    offers_paper_map = True

    def choices(self) -> Iterable[Choice]:
        for idea, group in by_idea().items():
            yield Choice(idea)
            for network in group:
                label, first = f"  {network.name:<15} ", network.name == self.first_choice()
                action = partial(self.choose, network.name)
                yield Choice(label + network.title, network.about, action, default=first)
                if network is Hopfield and self.offers_paper_map:
                    label += f"on the paper's {HOPFIELD_TANK} map"
                    yield Choice(label, network.about, self.choose_paper_map)

    def first_choice(self) -> str:
        return self.session.network.name

    def choose(self, name: str) -> None:
        self.session.choose(name)
        self.dismiss()

    def choose_paper_map(self) -> None:
        setup = Setup.of(load_map(HOPFIELD_TANK), Hopfield.name, seed=self.session.setup.seed)
        self.session.start(setup, chosen=True)
        self.dismiss()
