"""What must outlive the app: edited maps, and words to print in the shell afterwards."""

import re
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from weakref import WeakKeyDictionary

from neurotour.engine.errors import InputError
from neurotour.engine.maps.city_map import CityMap


def unused_path(stem: str, suffix: str = "") -> Path:
    """In the working folder."""
    stem = re.sub(r"[^\w.]+", "-", stem).strip("-.")[:80] or "map"
    paths = (Path(f"{stem}{f'-{number}' * (number > 1)}{suffix}") for number in count(1))
    return next(path for path in paths if not path.exists() and not path.is_symlink())


class Keepsakes:
    def __init__(self) -> None:
        self.edited: CityMap | None = None
        """The last map made in the editor, kept so that moving on does not lose it."""
        self.saved: WeakKeyDictionary[CityMap, Path] = WeakKeyDictionary()
        self._words: dict[str, str] = {}

    def keep(self, edited: CityMap) -> None:
        self.edited = edited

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
        if self.edited and self.edited not in self.saved:
            try:
                self.say_later("edits", f"Your edited map is saved as {self.save(self.edited)}")
            except InputError as error:
                self.say_later("edits", f"Your edited map could not be saved. {error}")
        return iter(self._words.values())
