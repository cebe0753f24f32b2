"""The dialogs that load a map, generated or from a file, and that save one."""

import glob
import os
import re
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from textual import work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content
from textual.suggester import Suggester
from textual.widgets import OptionList
from textual.widgets.option_list import Option

from neurotour.engine.errors import InputError
from neurotour.engine.files.load import load_map
from neurotour.engine.files.saving import format_map
from neurotour.engine.files.writing import check_ending, same_file
from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.maps.generators import HOPFIELD_TANK, Recipe
from neurotour.tui.background import computed
from neurotour.tui.screens.dialog import Dialog, TextField
from neurotour.tui.session import Session
from neurotour.tui.text import safe
from neurotour.tui.unsaved import unused_path

KINDS = {
    "random": "scattered evenly; add :K for another draw",
    "clusters": "in clumps; add :K for another draw",
    "circle": "on a circle",
    "grid": "on a square lattice",
}
MAP_SUFFIXES = (".tsp", ".csv", ".tsv", ".txt", ".xlsx", ".xls", ".ods")
MAX_FILES = 200


def split_options(typed: str) -> tuple[str, dict[str, Any]]:
    """Split what was typed into a path, which may hold spaces, and the options after it."""
    source, *words = re.split(r"\s+--(columns|encoding|average)\b=?", typed)
    given = zip(words[::2], words[1::2], strict=True)
    return source, {name: name == "average" or value.strip(" '\"") for name, value in given}


class PathSuggester(Suggester):
    async def get_suggestion(self, value: str) -> str | None:
        typed = os.path.expanduser(value)
        found = min(islice(glob.iglob(glob.escape(typed) + "*"), MAX_FILES), default="")
        return safe(value + found[len(typed) :]) if found else None


class MapDialog(Dialog):
    BINDINGS = [Binding("down", "pick('cursor_down')"), Binding("up", "pick('cursor_up')")]
    heading = "Load a map"
    hint = "up/down pick · type a size or a path · enter load · esc back"

    def fields(self) -> ComposeResult:
        cities = self.session.cities
        choices = {f"{kind}:{len(cities)}": about for kind, about in KINDS.items()}
        choices[HOPFIELD_TANK] = "the ten cities of Hopfield and Tank"
        edits = reversed(list(enumerate(self.session.unsaved.edited, 1)))
        self.edited = {f"(edit {number})": each for number, each in edits}
        choices |= {key: f"{each.name}, {len(each)} cities" for key, each in self.edited.items()}
        files = (path.name for path in Path().glob("*") if path.suffix.lower() in MAP_SUFFIXES)
        choices |= dict.fromkeys(sorted(islice(files, MAX_FILES)), "")
        # A name's control characters are shown as escapes.
        self.real_names = {safe(name): name for name in [*choices, cities.source or ""]}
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

    async def action_pick(self, move: str) -> None:
        await self.options.run_action(move)
        if option := self.options.highlighted_option:
            self.field.value = safe(str(option.id))
            self.field.action_end()

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.field.value = safe(str(event.option.id))  # so that options can be added to it
        self.action_submit()

    @work(exclusive=True)
    async def action_submit(self) -> None:
        source, options = split_options(self.field.value.strip())
        with self.acting():
            if source in self.edited:
                cities = self.edited[source]
            elif source in ("", "-"):
                raise InputError("Type a map, such as random:30, or the path of a file.")
            elif recipe := Recipe.parse(source):
                cities = recipe.make()
            else:
                self.say(f"Reading {safe(source)} ...")
                path = self.real_names.get(source, source)
                cities = await computed(partial(load_map, path, **options))
            if self.is_active:
                self.session.open_map(cities)
                self.dismiss()


class SaveDialog(Dialog):
    heading = "Save the map as"
    hint = "enter save · esc back"

    def __init__(self, session: Session, cities: CityMap) -> None:
        super().__init__(session)
        self.cities = cities
        self.suffix = format_map(cities)[0]
        self.may_replace: Path | None = None

    def fields(self) -> ComposeResult:
        name = ""
        with suppress(InputError):
            name = str(unused_path(self.cities.name, self.suffix))
        yield TextField(name, max_length=1000)

    def action_submit(self) -> None:
        path = Path(os.path.expanduser(self.query_one(TextField).value.strip()))
        if not path.name:
            raise InputError("Type a name for the file.")
        path = path if path.suffix else path.with_name(path.name + self.suffix)
        check_ending("Saving this map", path, "CSV" if self.suffix == ".csv" else "TSPLIB")
        if os.path.lexists(path) and path != self.may_replace:
            self.may_replace = path
            self.say(f"{path} exists. Press enter again to replace it.")
            return
        self.session.unsaved.save(self.cities, path)
        session, running = self.session, self.session.cities
        if running is not self.cities and running.source and same_file(path, Path(running.source)):
            session.open_map(replace(running, source=None), same_net=True)  # file is gone
        session.tell(f"Saved as {path.absolute()}")
        self.dismiss()
