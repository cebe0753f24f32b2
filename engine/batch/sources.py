"""From what a user names, such as a folder and a table of optima, to a batch's maps."""

import os
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from neurotour.engine.errors import InputError
from neurotour.engine.files.load import load_map
from neurotour.engine.files.text import describe
from neurotour.engine.files.writing import same_file
from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.maps.generators import Recipe
from neurotour.engine.phrases import clean

MapLike = CityMap | str | Path
# Hidden files, tours, notes, and the pictures that a study leaves.
_NO_MAP = re.compile(r"(?i)^\.|^(readme|licen[cs]e)(\.|$)|\.(tour|sol|png|svg|pdf)(\.gz)?$")


@dataclass(frozen=True)
class Skipped:
    """A network that cannot run a map or, with no `net`, a file that is no map."""

    map: str
    net: str | None
    reason: str


def gather(
    sources: Sequence[MapLike], optima: Path | None = None, *, sift: bool = False, **options: Any
) -> tuple[list[CityMap], list[Skipped]]:
    """The maps, with those of each folder from the smallest up, and the files that would not read.

    `sift` treats named files as a folder's, since a shell's * names them all.
    """
    maps: list[CityMap] = []
    skipped: list[Skipped] = []
    seen: set[str] = set()
    for source in sources:
        if isinstance(source, CityMap):
            maps.append(source)
            continue
        path, found = Path(os.path.expanduser(source)), []
        if not (is_folder(source) or (sift and _is_path(source) and os.path.isfile(path))):
            maps.append(load_map(source, **options))
            continue
        for file in _files(path, optima):
            if (real := os.path.realpath(file)) not in seen:
                seen.add(real)
                try:
                    found += _load(file, options)
                except InputError as error:
                    skipped.append(Skipped(str(file), None, str(error)))
        maps += sorted(found, key=len)
    if sources and not maps:
        cause = f" {skipped[0].reason}" if skipped else ""
        raise InputError(f"Found no map in {', '.join(map(describe, map(str, sources)))}.{cause}")
    return maps, skipped


def is_folder(source: MapLike) -> bool:
    """Whether a user's name for some maps is that of a folder."""
    if isinstance(source, CityMap):
        return False
    return _is_path(source) and os.path.isdir(os.path.expanduser(source))


def _is_path(source: str | Path) -> bool:
    """Whether the name is neither standard input nor a generated map."""
    try:
        return isinstance(source, Path) or (source not in ("", "-") and not Recipe.parse(source))
    except InputError:  # a folder may be called "random"
        return True


def _files(path: Path, optima: Path | None) -> list[Path]:
    try:
        files = sorted(path.iterdir()) if path.is_dir() else [path]
    except OSError as error:
        raise InputError(f"Cannot read {describe(path)}: {error.strerror}.") from error
    files = [file for file in files if not os.path.isdir(file) and not _NO_MAP.search(file.name)]
    return [file for file in files if not (optima and same_file(file, optima))]


def _load(file: Path, options: Mapping[str, Any]) -> list[CityMap]:
    """The file's map, or none if it holds the results of a batch."""
    from neurotour.engine.files.optima import optima_titles

    if not os.path.isfile(file):  # a pipe would never answer
        raise InputError(f"{describe(file)}: this is not an ordinary file.")
    titles = optima_titles(file)
    if {"map", "cities", "net"} <= {*titles}:
        return []
    if titles:
        raise InputError(f"{describe(file)}: this lists optima, which --optima reads.")
    return [load_map(file, **options)]


def listed_optima(
    maps: Sequence[CityMap], optima: Mapping[str, float] | None
) -> list[float | None]:
    """Each map's optimum, listed under its path, its file's name or its own, in any letter case."""
    if optima is None:
        return [None] * len(maps)
    known = {clean(str(name)).casefold(): length for name, length in optima.items()}
    owners: dict[str, CityMap] = {}

    def find(cities: CityMap) -> float | None:
        source = cities.source or cities.name
        names = (clean(name).casefold() for name in (source, Path(source).name, cities.name))
        if (name := next((name for name in names if name in known), None)) is None:
            return None
        if (owner := owners.setdefault(name, cities)) is not cities and (
            owner.source != cities.source or not cities.source
        ):
            raise InputError(
                f"The optimum listed for {name} fits both {owner.source or owner.name} and "
                f"{source}. List each under its path, or under a name of its own."
            )
        return known[name]

    return [find(cities) for cities in maps]


def labels_of(maps: Sequence[CityMap]) -> list[str]:
    """Each map's name or, where two share one, its path or its number."""
    names, sources = Counter(each.name for each in maps), Counter(each.source for each in maps)

    def label(place: int, cities: CityMap) -> str:
        if names[cities.name] == 1:
            return cities.name
        own_path = cities.source if sources[cities.source] == 1 else None
        return own_path or f"{cities.name} #{place}"

    return [label(place, cities) for place, cities in enumerate(maps, 1)]
