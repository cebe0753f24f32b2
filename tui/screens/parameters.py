"""A form made from the network's declarations, with the seed."""

from collections.abc import Iterable

from textual.binding import Binding
from textual.containers import HorizontalGroup, VerticalGroup, VerticalScroll
from textual.events import DescendantFocus
from textual.widget import Widget
from textual.widgets import Input, Static

from neurotour.engine.errors import InputError
from neurotour.engine.networks.parameters import format_value
from neurotour.engine.runs.setup import Setup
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
        meanings = {name: declared.meaning for name, declared in network.parameters().items()}
        meanings["seed"] = SEED_MEANING
        values = network.params | {"seed": self.session.setup.seed}
        inputs = (
            TextField(format_value(values[name]), name=name, max_length=40) for name in meanings
        )
        # Three columns, not a row each: the fewer widgets, the sooner the form opens.
        columns = HorizontalGroup(
            Static("\n".join(meanings), id="names"),
            VerticalGroup(*inputs, id="values"),
            Static("\n".join(meanings.values()), id="meanings", markup=False),
        )
        yield VerticalScroll(columns, can_focus=False)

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
        seed, old = typed.pop("seed") or "0", self.session.setup
        try:
            if not seed.isdecimal():
                raise InputError(f"seed must be a whole number from 0, not {seed!r}.")
            # A default that was left alone stays a default, and may follow the others.
            settings = {
                name: text
                for name, text in typed.items()
                if text and (name in old.settings or text != format_value(old.network.params[name]))
            }
            self.session.start(Setup.of(old.cities, old.net.name, settings, int(seed)))
        except InputError as error:
            self.say(error, error=True)
        else:
            self.session.stepper.play()
            self.dismiss()
