"""A form made from the network's declarations, with the seed."""

from collections.abc import Callable, Iterable

from textual.binding import Binding
from textual.containers import HorizontalGroup, VerticalGroup, VerticalScroll
from textual.events import DescendantFocus
from textual.widget import Widget
from textual.widgets import Input, Static

from neurotour.engine.errors import InputError
from neurotour.engine.networks.parameters import format_value
from neurotour.engine.runs.events import Set
from neurotour.engine.runs.setup import Setup
from neurotour.tui.screens.page import Dialog
from neurotour.tui.widgets.text_field import TextField

SEED_MEANING = "picks the starting noise; the map has its own"


class ParameterDialog(Dialog):
    BINDINGS = [
        Binding("down", "next", priority=True),
        Binding("up", "app.focus_previous", priority=True),
        Binding("ctrl+n", "from_here", priority=True),
    ]
    AUTO_FOCUS = "Input"
    heading = "Parameters"
    hint = "up/down move · enter from the start · ctrl+n from here on · esc back"

    def fields(self) -> Iterable[Widget]:
        network = self.session.network
        declared = {name: each.meaning for name, each in network.parameters().items()}
        given = {*self.session.setup.settings, *self.session.recording.phase.settings}
        self.folded = [
            name for name in declared if name in network.rarely_set and name not in given
        ]
        usual = {name: text for name, text in declared.items() if name not in self.folded}
        self.meanings = usual | {"seed": SEED_MEANING} | declared
        values = network.params | {"seed": self.session.setup.seed}
        self.shown = {name: format_value(values[name]) for name in self.meanings}
        self.inputs = [
            TextField(text, name=name, max_length=40) for name, text in self.shown.items()
        ]
        # Three columns, not a row each: the fewer widgets, the sooner the form opens.
        self.names, self.notes = Static(id="names"), Static(id="meanings", markup=False)
        self._list()
        columns = HorizontalGroup(self.names, VerticalGroup(*self.inputs, id="values"), self.notes)
        yield VerticalScroll(columns, can_focus=False)

    def _list(self) -> None:
        rows = {name: text for name, text in self.meanings.items() if name not in self.folded}
        if self.folded:
            rows[f"{len(self.folded)} more"] = f"below the seed: {', '.join(self.folded)}"
        self.names.update("\n".join(rows))
        self.notes.update("\n".join(rows.values()))
        for field in self.inputs:
            field.display = field.name in rows

    def action_next(self) -> None:
        if self.folded and self.focused and self.focused.name == "seed":
            first, self.folded = self.inputs[-len(self.folded)], []
            self._list()
            self.set_focus(first)
        else:
            self.focus_next()

    def on_descendant_focus(self, event: DescendantFocus) -> None:
        if declared := self.session.network.parameters().get(str(event.widget.name)):
            default = format_value(declared.default)
            limits = f"From {declared.range}. Leave it empty for the default, {default}."
            fixed = "" if declared.live else "\nIt cannot change in the middle of a run."
            self.say(f"{declared.name}: {declared.meaning}.\n{limits}{fixed}")
        else:
            self.say(f"seed: {SEED_MEANING}.\nA whole number from 0.")

    def _typed(self) -> dict[str, str]:
        """The fields that no longer hold the value in force."""
        typed = {str(field.name): field.value.strip() for field in self.query(Input)}
        return {name: text for name, text in typed.items() if text != self.shown[name]}

    def _close_after(self, change: Callable[[], None]) -> None:
        try:
            change()
        except InputError as error:
            self.say(error.__cause__ or error, error=True)
        else:
            self.session.stepper.play()
            self.dismiss()

    def on_input_submitted(self) -> None:
        self._close_after(self._restart)

    def action_from_here(self) -> None:
        self._close_after(self._set_now)

    def _restart(self) -> None:
        """Run from the start. A default that was left alone may change with the new values."""
        old, typed = self.session.setup, self._typed()
        seed = typed.pop("seed", str(old.seed)) or "0"
        if not seed.isdecimal():
            raise InputError(f"seed must be a whole number from 0, not {seed!r}.")
        given = {**old.settings, **self.session.recording.phase.settings, **typed}
        settings = {name: value for name, value in given.items() if value != ""}
        setup = Setup.of(old.cities, old.net.name, settings, int(seed))
        kept = [event for event in old.events if not isinstance(event, Set)]
        self.session.start(setup.with_events(kept))

    def _set_now(self) -> None:
        typed, network = self._typed(), self.session.network
        if "seed" in typed:
            raise InputError("The seed cannot change in the middle of a run.")
        events = []
        for name, text in typed.items():
            given = text or network.defaults[name]
            value = network.parameters()[name].validate(given, network.cities)
            events.append(Set(self.session.recording.iteration, name, value))
        if events:
            self.session.touch(*events)
