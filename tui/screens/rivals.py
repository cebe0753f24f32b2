"""Choosing the network to race against."""

from contextlib import suppress

from neurotour.engine.errors import InputError
from neurotour.engine.networks.registry import NETWORKS, counterpart
from neurotour.engine.runs.setup import Setup
from neurotour.tui.screens.networks import NetworkDialog
from neurotour.tui.screens.race import RacePage


class RivalDialog(NetworkDialog):
    heading = "Race against"
    hint = "up/down choose · enter race · esc back"

    def choices(self) -> dict[str, str]:
        return {name: text for name, text in super().choices().items() if name in NETWORKS}

    def first_choice(self) -> str:
        name = self.session.network.name
        with suppress(InputError):
            NETWORKS[counterpart(name)].check_map(self.session.cities)
            return counterpart(name)
        return name

    def chosen(self, name: str) -> None:
        rival = Setup.of(self.session.cities, name, seed=self.session.setup.seed)
        self.app.switch_screen(RacePage(self.session, rival))


open_page = RivalDialog
