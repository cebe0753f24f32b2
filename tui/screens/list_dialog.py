"""A dialog that offers a list of choices, and describes the one under the cursor."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from textual.content import Content
from textual.widget import Widget
from textual.widgets import OptionList
from textual.widgets.option_list import Option

from neurotour.engine.errors import InputError
from neurotour.tui.screens.page import Dialog
from neurotour.tui.text import safe


class Choice(NamedTuple):
    """A line of a `ListDialog`. One with no action is a heading."""

    label: str
    about: str = ""
    action: Callable[[], object] | None = None
    default: bool = False


class ListDialog(Dialog):
    def choices(self) -> Iterable[Choice]:
        raise NotImplementedError

    def fields(self) -> Iterable[Widget]:
        self._choices, listing = list(self.choices()), OptionList()
        for index, choice in enumerate(self._choices):
            label = Content.styled(safe(choice.label), "" if choice.action else "bold $accent")
            listing.add_option(Option(label, disabled=not choice.action))
            if choice.action and (choice.default or listing.highlighted is None):
                listing.highlighted = index
        yield listing

    def on_option_list_option_highlighted(self, event: OptionList.OptionHighlighted) -> None:
        self.say(safe(self._choices[event.option_index].about))

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        try:
            if action := self._choices[event.option_index].action:
                action()
        except InputError as error:
            self.say(error, error=True)
