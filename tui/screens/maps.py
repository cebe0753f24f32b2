"""Changing the kind and size of the map, or opening a file."""

import glob
import os
import re
from collections.abc import Iterable
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from textual.binding import Binding
from textual.content import Content
from textual.suggester import Suggester
from textual.widget import Widget
from textual.widgets import Input, OptionList
from textual.widgets.option_list import Option

from neurotour.engine.errors import InputError
from neurotour.engine.files.load import load_map
from neurotour.engine.maps.generators import HOPFIELD_TANK, Recipe
from neurotour.tui.background import computed
from neurotour.tui.screens.page import Dialog
from neurotour.tui.text import safe
from neurotour.tui.widgets.text_field import TextField

KINDS = {
    "random": "scattered evenly; add :K for another draw",
    "clusters": "in clumps; add :K for another draw",
    "circle": "on a circle",
    "grid": "on a square lattice",
}
MAP_SUFFIXES = (".tsp", ".csv", ".tsv", ".txt", ".xlsx", ".xls", ".ods")
MAX_FILES = 200
ESCAPE = re.compile(r"\\(x[0-9a-f]{2}|u[0-9a-f]{4}|[tnr])")


def split_options(typed: str) -> tuple[str, dict[str, Any]]:
    """Split what was typed into a path, which may hold spaces, and the options after it."""
    source, *words = re.split(r"\s+--(columns|encoding|average)\b=?", typed)
    given = zip(words[::2], words[1::2], strict=True)
    return source, {name: name == "average" or value.strip(" '\"") for name, value in given}


def file_shown_as(shown: str) -> str:
    """The real name of a file whose control characters are shown as escapes."""
    path = ESCAPE.sub(lambda found: found[0].encode().decode("unicode_escape"), shown)
    return path if os.path.lexists(os.path.expanduser(path)) else shown


class PathSuggester(Suggester):
    async def get_suggestion(self, value: str) -> str | None:
        typed = os.path.expanduser(value)
        found = min(islice(glob.iglob(glob.escape(typed) + "*"), MAX_FILES), default="")
        return safe(value + found[len(typed) :]) if found else None


class MapDialog(Dialog):
    BINDINGS = [Binding("down", "pick(1)"), Binding("up", "pick(-1)")]
    heading = "Load a map"
    hint = "up/down pick · type a size or a path · enter load · esc back"

    def fields(self) -> Iterable[Widget]:
        cities = self.session.cities
        choices = {f"{kind}:{len(cities)}": about for kind, about in KINDS.items()}
        choices[HOPFIELD_TANK] = "the ten cities of Hopfield and Tank"
        edits = reversed(list(enumerate(self.session.unsaved.edited, 1)))
        self.edited = {f"(edit {number})": each for number, each in edits}
        choices |= {key: f"{each.name}, {len(each)} cities" for key, each in self.edited.items()}
        files = (path for path in Path().glob("*") if path.suffix.lower() in MAP_SUFFIXES)
        choices |= {path.name: "" for path in sorted(islice(files, MAX_FILES))}
        suggester = PathSuggester(use_cache=False, case_sensitive=True)
        typed = " ".join([cities.source, *cities.options.arguments]) if cities.source else ""
        self.field = TextField(safe(typed), suggester=suggester)
        self.options = OptionList(
            *(Option(Content(f"{safe(name):<20}{about}"), name) for name, about in choices.items())
        )
        self.options.can_focus = False
        yield self.field
        yield self.options

    def on_mount(self) -> None:
        self.options.highlighted = None
        self.say(
            "The number is how many cities. A file may be TSPLIB, CSV, a workbook or a list "
            "of x y, and --columns, --encoding or --average may follow its name."
        )

    def action_pick(self, move: int) -> None:
        at = self.options.highlighted
        index = (
            min(move, 0) if at is None else at + move
        )  # at first, down is the top and up the end
        self.options.highlighted = index % self.options.option_count
        self.field.value = safe(str(self.options.get_option_at_index(self.options.highlighted).id))
        self.field.action_end()

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.field.value = safe(str(event.option.id))  # so that options can be added to it
        self.load(self.field.value)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        self.load(event.value.strip())

    def load(self, source: str) -> None:
        self.run_worker(partial(self._load, source), exclusive=True)  # type: ignore[arg-type]

    async def _load(self, typed: str) -> None:
        source, options = split_options(typed)
        try:
            if source in self.edited:
                cities = self.edited[source]
            elif source in ("", "-"):
                raise InputError("Type a map, such as random:30, or the path of a file.")
            elif recipe := Recipe.parse(source):
                cities = recipe.make()
            else:
                self.say(f"Reading {safe(source)} ...")
                cities = await computed(partial(load_map, file_shown_as(source), **options))
            if self.is_active:
                self.session.open_map(cities)
                self.dismiss()
        except InputError as error:
            self.say(safe(str(error)), error=True)
