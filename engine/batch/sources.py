"""From what a user names, such as a folder and a table of optima, to a batch's maps."""

import os
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from neurotour.engine.errors import InputError
from neurotour.engine.files.load import load_map
from neurotour.engine.files.optima import optima_titles
from neurotour.engine.files.text import describe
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
    limit: str = ""
    """The network's limit that the map breaks, if that is the reason."""


def gather(
    sources: Sequence[MapLike], optima: str | None = None, sift: bool = False, **options: Any
) -> tuple[list[CityMap], list[Skipped]]:
    """The maps, with those of each folder from the smallest up, and the files that would not read.

    `sift` treats named files as a folder's, since a shell's * names them all.
    """
    maps, skipped = [], []
    seen = {os.path.realpath(optima)} if optima else set()
    for source in sources:
        path, found = _path(source), []
        if not (path and (os.path.isdir(path) or (sift and os.path.isfile(path)))):
            maps.append(as_map(source, **options))
            continue
        for file in _files(path):
            if (real := os.path.realpath(file)) not in seen:
                seen.add(real)
                try:
                    found += _load(file, options)
                except InputError as error:
                    skipped.append(Skipped(str(file), None, str(error)))
        maps += sorted(found, key=len)
    if not maps:
        cause = f" {skipped[0].reason}" if skipped else ""
        raise InputError(f"Found no map in {', '.join(map(describe, map(str, sources)))}.{cause}")
    return maps, skipped


def as_map(source: MapLike, **options: Any) -> CityMap:
    if not isinstance(source, MapLike):
        raise InputError(
            "A map is a CityMap, a path or a name such as 'random:20'. "
            "make_map(coordinates) or make_map(distances=matrix) makes one from an array."
        )
    return source if isinstance(source, CityMap) else load_map(source, **options)


def alike_maps(first: CityMap, count: int) -> list[CityMap]:
    """Return a generated map, and those with the seeds after its own."""
    if count == 1:
        return [first]
    recipe = Recipe.parse(first.source)
    if recipe is None or not recipe.seeded:
        raise InputError(f"--maps needs random:N or clusters:N. There is only one {first.name}.")
    return [first, *(replace(recipe, seed=recipe.seed + k).make() for k in range(1, count))]


def is_folder(source: MapLike) -> bool:
    return os.path.isdir(_path(source) or "")


def _path(source: MapLike) -> Path | None:
    """The path that it names; None for a map in memory, standard input or a generated map."""
    with suppress(InputError):  # a folder may be called "random"
        if isinstance(source, str) and (source in ("", "-") or Recipe.parse(source)):
            return None
    return Path(os.path.expanduser(source)) if isinstance(source, str | Path) else None


def _files(path: Path) -> list[Path]:
    try:
        files = sorted(path.iterdir()) if path.is_dir() else [path]
    except OSError as error:
        raise InputError(f"Cannot read {describe(path)}: {error.strerror}.") from error
    return [file for file in files if not os.path.isdir(file) and not _NO_MAP.search(file.name)]


def _load(file: Path, options: Mapping[str, Any]) -> list[CityMap]:
    """The file's map, or none if it holds the results of a batch."""
    if not os.path.isfile(file):  # a pipe would never answer
        raise InputError(f"{describe(file)}: this is not an ordinary file.")
    titles = optima_titles(file)
    if {"map", "cities", "net"} <= {*titles}:
        return []
    if titles:
        raise InputError(f"{describe(file)}: this lists optima, which --optima reads.")
    return [load_map(file, **options)]


def listed_optima(maps: Sequence[CityMap], optima: Mapping[str, float]) -> list[float | None]:
    """Each map's optimum, listed under its path, its file's name or its own, in any letter case."""
    known = {clean(str(name)).casefold(): length for name, length in optima.items()}
    owners: dict[str, CityMap] = {}
    lengths: list[float | None] = []
    for cities in maps:
        source = cities.source or cities.name
        names = (clean(name).casefold() for name in (source, Path(source).name, cities.name))
        name = next((name for name in names if name in known), None)
        owner = cities if name is None else owners.setdefault(name, cities)
        if owner is not cities and (owner.source != cities.source or not cities.source):
            raise InputError(
                f"The optimum listed for {name} fits both {owner.source or owner.name} and "
                f"{source}. List each under its path, or under a name of its own."
            )
        lengths.append(None if name is None else known[name])
    return lengths


def labels_of(maps: Sequence[CityMap]) -> list[str]:
    """Each map's name or, where two share one, its path or its number."""
    names, sources = Counter(each.name for each in maps), Counter(each.source for each in maps)
    labels = []
    for number, cities in enumerate(maps, 1):
        own_path = cities.source if sources[cities.source] == 1 else None
        unique = names[cities.name] == 1
        labels.append(cities.name if unique else own_path or f"{cities.name} #{number}")
    return labels
