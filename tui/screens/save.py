"""Saving a map under a name of the user's choice."""

import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from textual.widget import Widget
from textual.widgets import Input

from neurotour.engine.errors import InputError
from neurotour.engine.files.endings import check_ending
from neurotour.engine.files.saving import format_map
from neurotour.engine.files.writing import same_file
from neurotour.engine.maps.city_map import CityMap
from neurotour.tui.screens.page import Dialog
from neurotour.tui.session import Session
from neurotour.tui.unsaved import unused_path
from neurotour.tui.widgets.text_field import TextField


class SaveDialog(Dialog):
    heading = "Save the map as"
    hint = "enter save · esc back"

    def __init__(self, session: Session, cities: CityMap) -> None:
        super().__init__(session)
        self.cities = cities
        self.suffix = format_map(cities)[0]
        self.may_replace: Path | None = None

    def fields(self) -> Iterable[Widget]:
        name = ""
        with suppress(InputError):
            name = str(unused_path(self.cities.name, self.suffix))
        yield TextField(name, max_length=1000)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        path = Path(os.path.expanduser(event.value.strip()))
        if not path.name:
            self.say("Type a name for the file.", error=True)
            return
        path = path if path.suffix else path.with_name(path.name + self.suffix)
        try:
            check_ending("Saving this map", path, "CSV" if self.suffix == ".csv" else "TSPLIB")
            if os.path.lexists(path) and path != self.may_replace:
                self.may_replace = path
                self.say(f"{path} exists. Press enter again to replace it.")
                return
            self.session.unsaved.save(self.cities, path)
        except InputError as error:
            self.say(error, error=True)
            return
        session, running = self.session, self.session.cities
        if running is not self.cities and running.source and same_file(path, Path(running.source)):
            session.open_map(replace(running, source=None), same_net=True)  # file is gone
        self.tell(f"Saved as {path.absolute()}")
        self.dismiss()
