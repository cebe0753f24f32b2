"""The dialogs that choose a network and its parameters."""

from collections.abc import Iterable
from functools import partial

from textual.binding import Binding
from textual.containers import HorizontalGroup, VerticalGroup, VerticalScroll
from textual.events import DescendantFocus
from textual.widget import Widget
from textual.widgets import Input, Static

from neurotour.engine.errors import InputError
from neurotour.engine.files.load import load_map
from neurotour.engine.maps.generators import HOPFIELD_TANK
from neurotour.engine.networks.hopfield import Hopfield
from neurotour.engine.networks.parameters import format_value
from neurotour.engine.networks.registry import by_idea
from neurotour.engine.runs.events import Set
from neurotour.engine.runs.setup import Setup
from neurotour.tui.screens.dialog import Choice, Dialog, ListDialog, TextField

SEED_MEANING = "picks the starting noise; the map has its own"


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


class ParameterDialog(Dialog):
    """A form made from the network's declarations, with the seed."""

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
        rare = set(network.rarely_set) - given
        self.folded = [name for name in declared if name in rare]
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

    def action_submit(self) -> None:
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
        self.play_and_dismiss()

    def action_from_here(self) -> None:
        typed, network = self._typed(), self.session.network
        if "seed" in typed:
            raise InputError("The seed cannot change in the middle of a run.")
        events = []
        for name, text in typed.items():
            given = text or network.defaults[name]
            value = network.parameters()[name].validate(given, network.cities)
            events.append(Set(self.session.recording.iteration, name, value))
        if events:
            self.session.add_events(*events)
        self.play_and_dismiss()
