"""Choosing a network."""

from collections.abc import Iterable

from textual.content import Content
from textual.widget import Widget
from textual.widgets import OptionList
from textual.widgets.option_list import Option

from neurotour.engine.errors import InputError
from neurotour.engine.files.load import load_map
from neurotour.engine.maps.generators import HOPFIELD_TANK
from neurotour.engine.networks.hopfield import Hopfield
from neurotour.engine.networks.registry import NETWORKS
from neurotour.engine.runs.setup import Setup
from neurotour.tui.screens.page import Dialog


class NetworkDialog(Dialog):
    heading = "Choose the network"
    hint = "up/down choose · enter run · esc back"

    def choices(self) -> dict[str, str]:
        choices = {name: f"{name:<16}{network.title}" for name, network in NETWORKS.items()}
        return choices | {HOPFIELD_TANK: f"{Hopfield.name:<16}on the paper's {HOPFIELD_TANK} map"}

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
        choices = self.choices()
        options = OptionList(*(Option(Content(text), name) for name, text in choices.items()))
        options.highlighted = list(choices).index(self.first_choice())
        yield options

    def on_option_list_option_highlighted(self, event: OptionList.OptionHighlighted) -> None:
        self.say(NETWORKS.get(str(event.option.id), Hopfield).about)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        try:
            self.chosen(str(event.option.id))
        except InputError as error:
            self.say(error, error=True)
