"""A form made from the network's declarations, with the seed."""

from collections.abc import Iterable

from textual.binding import Binding
from textual.containers import HorizontalGroup, VerticalScroll
from textual.events import DescendantFocus
from textual.widget import Widget
from textual.widgets import Input, Static

from neurotour.engine.errors import InputError
from neurotour.engine.networks.parameters import format_value
from neurotour.tui.screens.page import Dialog
from neurotour.tui.widgets.text_field import TextField

SEED_MEANING = "picks the starting noise; the map has its own"


class ParameterDialog(Dialog):
    BINDINGS = [
        Binding("down", "app.focus_next", priority=True),
        Binding("up", "app.focus_previous", priority=True),
    ]
    AUTO_FOCUS = "Input"
    heading = "Parameters"
    hint = "up/down move · type a value · enter rerun · esc back"

    def fields(self) -> Iterable[Widget]:
        network = self.session.network
        rows = [
            _row(name, format_value(network.params[name]), declared.meaning)
            for name, declared in network.parameters().items()
        ]
        rows.append(_row("seed", str(self.session.recording.seed), SEED_MEANING))
        yield VerticalScroll(*rows, can_focus=False)

    def on_descendant_focus(self, event: DescendantFocus) -> None:
        if declared := self.session.network.parameters().get(str(event.widget.name)):
            default = format_value(declared.default)
            self.say(
                f"{declared.name}: {declared.meaning}.\n"
                f"From {declared.range}. Leave it empty for the default, {default}."
            )
        else:
            self.say(f"seed: {SEED_MEANING}.\nA whole number from 0.")

    def on_input_submitted(self) -> None:
        typed = {str(field.name): field.value.strip() for field in self.query(Input)}
        seed, old = typed.pop("seed") or "0", self.session.network
        try:
            if not seed.isdecimal():
                raise InputError(f"seed must be a whole number from 0, not {seed!r}.")
            network = type(old)(old.cities, {name: text for name, text in typed.items() if text})
            self.session.start(old if network.params == old.params else network, int(seed))
        except InputError as error:
            self.say(error, error=True)
        else:
            self.session.stepper.play()
            self.dismiss()


def _row(name: str, value: str, meaning: str) -> Widget:
    return HorizontalGroup(
        Static(name, classes="name"),
        TextField(value, name=name, max_length=40),
        Static(meaning, classes="meaning", markup=False),
        classes="row",
    )


open_page = ParameterDialog
