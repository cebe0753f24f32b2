"""What must outlive the app: edited maps, and words to print in the shell afterwards."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path
from weakref import WeakKeyDictionary

from neurotour.engine.errors import InputError
from neurotour.engine.maps.city_map import CityMap


def unused_path(stem: str, suffix: str = "") -> Path:
    """In the working folder or, if that cannot be written, the home or the temporary one."""
    import tempfile

    from neurotour.engine.files.writing import check_writable

    stem = re.sub(r"[^\w.]+", "-", stem).strip("-.")[:80] or "map"
    for folder in (Path, Path.home, lambda: Path(tempfile.gettempdir())):
        with suppress(InputError, OSError, RuntimeError):
            paths = (
                folder() / f"{stem}{f'-{number}' * (number > 1)}{suffix}" for number in count(1)
            )
            path = next(path for path in paths if not os.path.lexists(path))
            check_writable(path)
            return path
    raise InputError("Cannot write in the working, the home or the temporary folder.")


class Keepsakes:
    def __init__(self) -> None:
        self.edited: list[CityMap] = []
        """Every map that the editor has made, kept so that moving on does not lose it."""
        self.saved: WeakKeyDictionary[CityMap, Path] = WeakKeyDictionary()
        self._words: dict[str, str] = {}

    def keep(self, edited: CityMap) -> None:
        self.edited.append(edited)

    def say_later(self, topic: str, words: str) -> None:
        self._words[topic] = words

    def save(self, cities: CityMap, path: Path | None = None) -> Path:
        """With no `path`, under a new name unless it is saved already."""
        from neurotour.engine.files.saving import format_map
        from neurotour.engine.files.writing import write_whole

        suffix, text = format_map(cities)
        old = self.saved.get(cities)
        if not path and old and old.is_file() and old.read_bytes() == text.encode():
            return old
        path = path or unused_path(cities.name, suffix)
        write_whole(path, text)
        self.saved[cities] = path
        return path

    def parting_words(self) -> Iterator[str]:
        """Save what is unsaved, and say what the user will want to find again."""
        yield from self._words.values()
        for cities in self.edited:
            try:
                if self.saved.get(cities) != (path := self.save(cities)):
                    yield f"Your edited map is saved as {path}"
            except InputError as error:
                from neurotour.engine.files.saving import format_map

                yield f"Your edited map could not be saved. {error} Here it is:"
                yield format_map(cities)[1]
