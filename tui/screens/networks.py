"""Choosing a network."""

from collections.abc import Iterable
from typing import Any

from textual.content import Content
from textual.widget import Widget
from textual.widgets import OptionList
from textual.widgets.option_list import Option

from neurotour.engine.errors import InputError
from neurotour.engine.files.load import load_map
from neurotour.engine.maps.generators import HOPFIELD_TANK
from neurotour.engine.networks.hopfield import Hopfield
from neurotour.engine.networks.network import Network
from neurotour.engine.networks.registry import NETWORKS, by_idea
from neurotour.engine.runs.setup import Setup
from neurotour.tui.screens.page import Dialog


class NetworkDialog(Dialog):
    heading = "Choose the network"
    hint = "up/down choose · enter run · esc back"

    def choices(self, network: type[Network[Any]]) -> dict[str, str]:
        paper = {HOPFIELD_TANK: f"on the paper's {HOPFIELD_TANK} map"}
        return {network.name: network.title} | (paper if network is Hopfield else {})

    def first_choice(self) -> str:
        return self.session.network.name

    def chosen(self, name: str) -> None:
        if name == HOPFIELD_TANK:
            setup = Setup.of(load_map(name), Hopfield.name, seed=self.session.setup.seed)
            self.session.start(setup, chosen=True)
        else:
            self.session.choose(name)
        self.dismiss()

    def fields(self) -> Iterable[Widget]:
        options = OptionList()
        for idea, group in by_idea().items():
            options.add_option(Option(Content.styled(idea, "bold $accent"), disabled=True))
            for network in group:
                for key, text in self.choices(network).items():
                    options.add_option(Option(Content(f"  {network.name:<15} {text}"), key))
        options.highlighted = options.get_option_index(self.first_choice())
        yield options

    def on_option_list_option_highlighted(self, event: OptionList.OptionHighlighted) -> None:
        self.say(NETWORKS.get(str(event.option.id), Hopfield).about)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        try:
            self.chosen(str(event.option.id))
        except InputError as error:
            self.say(error, error=True)
