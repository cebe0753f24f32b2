"""The user's unsaved work: edited maps to save, and messages to print, when the app quits."""

import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from weakref import WeakKeyDictionary

from neurotour.engine.errors import InputError
from neurotour.engine.files.saving import format_map
from neurotour.engine.files.writing import check_writable, write_whole
from neurotour.engine.maps.city_map import CityMap


def unused_path(stem: str, suffix: str = "") -> Path:
    """A new file's path in the first writable folder of the working, home and temporary ones."""
    stem = re.sub(r"[^\w.]+", "-", stem).strip("-.")[:80] or "map"
    for folder in (Path, Path.home, lambda: Path(tempfile.gettempdir())):
        with suppress(InputError, OSError, RuntimeError):
            path, number = folder() / f"{stem}{suffix}", 1
            while os.path.lexists(path):
                number += 1
                path = folder() / f"{stem}-{number}{suffix}"
            check_writable(path)
            return path
    raise InputError("Cannot write in the working, the home or the temporary folder.")


class UnsavedWork:
    def __init__(self) -> None:
        self.edited: list[CityMap] = []
        """Every map that the editor has made, kept so that moving on does not lose it."""
        self.saved: WeakKeyDictionary[CityMap, Path] = WeakKeyDictionary()
        self._messages: dict[str, str] = {}

    def print_on_exit(self, topic: str, words: str) -> None:
        self._messages[topic] = words

    def save(self, cities: CityMap, path: Path | None = None) -> Path:
        """Write the map to `path` or, unless it is saved already, to a new file."""
        suffix, text = format_map(cities)
        old = self.saved.get(cities)
        if not path and old and old.is_file() and old.read_bytes() == text.encode():
            return old
        path = path or unused_path(cities.name, suffix)
        write_whole(path, text)
        self.saved[cities] = path
        return path

    def save_on_exit(self) -> Iterator[str]:
        """Save the edited maps, and yield the lines to print in the shell."""
        yield from self._messages.values()
        for cities in self.edited:
            try:
                if self.saved.get(cities) != (path := self.save(cities)):
                    yield f"Your edited map is saved as {path}"
            except InputError as error:
                yield f"Your edited map could not be saved. {error} Here it is:"
                yield format_map(cities)[1]
