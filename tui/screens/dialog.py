"""The base classes of the dialogs, and their one-line field."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import VerticalGroup
from textual.content import Content
from textual.geometry import Region
from textual.screen import ModalScreen
from textual.strip import Strip
from textual.widgets import Input, OptionList, Static
from textual.widgets.option_list import Option

from neurotour.engine.errors import InputError
from neurotour.tui.screens.page import BACK, Page
from neurotour.tui.text import safe


class Dialog(Page, ModalScreen[None]):
    BINDINGS = [BACK, Binding("q", "app.quit")]
    heading = ""
    hint = "esc back"
    _backdrop: Sequence[Strip] = ()

    def fields(self) -> ComposeResult:
        raise NotImplementedError

    def render_lines(self, crop: Region) -> list[Strip]:
        """Show a copy of the screen beneath, which is far cheaper than showing it through."""
        strips = self._backdrop
        if not strips or (strips[0].cell_length, len(strips)) != self.outer_size:
            return super().render_lines(crop)
        return [strip.crop(crop.x, crop.right) for strip in strips[crop.y : crop.bottom]]

    def compose(self) -> ComposeResult:
        self._backdrop = self.session.app.still_beneath(self)
        self._message = Static(id="message", markup=False)
        box = VerticalGroup(*self.fields(), self._message, id="dialog")
        box.border_title, box.border_subtitle = self.heading, self.hint
        yield box
        yield from super().compose()

    async def on_input_submitted(self) -> None:
        await self.run_action("submit")

    def say(self, message: str, *, error: bool = False) -> None:
        """Put a hint, or what is wrong, under the fields."""
        self._message.update(message)
        self._message.set_class(error, "error")

    def refuse(self, error: InputError) -> None:
        self.say(f"Error: {safe(str(error))}", error=True)


class Choice(NamedTuple):
    """A line of a `ListDialog`. One with no action is a heading."""

    label: str
    about: str = ""
    action: Callable[[], object] | None = None
    default: bool = False


class ListDialog(Dialog):
    """A dialog that offers a list of choices, and describes the one under the cursor."""

    def choices(self) -> Iterable[Choice]:
        raise NotImplementedError

    def fields(self) -> ComposeResult:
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
        if action := self._choices[event.option_index].action:
            with self.acting():
                action()


class TextField(Input):
    def __init__(self, value: str, **options: Any) -> None:
        super().__init__(value, compact=True, **options)
        self.cursor_blink = False  # an idle app sends nothing
