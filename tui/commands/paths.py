"""The files that a command reads and writes."""

import os
import sys
from collections.abc import Mapping, Sequence
from itertools import combinations
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from neurotour.engine.errors import InputError
from neurotour.engine.files.load import load_map
from neurotour.engine.files.writing import STDIN, check_writable, is_open_as, is_stdout, same_file
from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.maps.generators import Recipe
from neurotour.engine.networks.registry import NETWORKS
from neurotour.tui.commands.options import given_for_map
from neurotour.tui.commands.output import warn

if TYPE_CHECKING:
    from neurotour.engine.batch.sources import Skipped


def open_map(source: str, *other_inputs: str | None) -> CityMap:
    """The map, with any warning about it shown."""
    _check_one_stdin(source, *other_inputs)
    cities = load_map(source, **given_for_map())
    if cities.warning:
        warn(f"Note: {cities.warning}")
    return cities


def open_maps(sources: Sequence[str], optima: Path | None) -> tuple[list[CityMap], list["Skipped"]]:
    """The maps of several files or folders, and the files among them that are no maps."""
    from neurotour.engine.batch.sources import gather

    _check_one_stdin(*sources, str(optima))
    maps, unread = gather(sources, optima, sift=len(sources) > 1, **given_for_map())
    for cities in (each for each in maps if each.warning):
        where = f" on {cities.name}" if len(maps) > 1 else ""
        warn(f"Note{where}: {cities.warning}")
    return maps, unread


def _check_one_stdin(*inputs: str | None) -> None:
    if inputs.count("-") > 1:
        raise InputError("Only one input can come from standard input.")


def check_outputs(
    outputs: Mapping[str, Path | None], cities: CityMap, *other_inputs: str | None, as_json: bool
) -> TextIO:
    """Refuse, before the work, outputs that cannot be written or that would destroy something.

    `outputs` is keyed by option. Returns the stream that is left for the command's own report.
    """
    wanted = {option: path for option, path in outputs.items() if path is not None}
    source = _file_of(cities)
    for option, path in wanted.items():
        check_writable(path)
        if str(path) != "-" and is_input(path, cities, *other_inputs):
            raise InputError(f"{option} would overwrite the input {path}. Choose another name.")
        if source and _is_optimal_tour(path, source):
            raise InputError(
                f"{option} cannot write {path}: that name is read as the map's optimal tour. "
                "Choose another name."
            )
    for (option, path), (rival, other) in combinations(wanted.items(), 2):
        if same_file(path, other) or (is_stdout(path) and is_stdout(other)):
            raise InputError(f"{option} and {rival} cannot both write {path}.")
    on_stdout = [option for option, path in wanted.items() if is_stdout(path)]
    if on_stdout and as_json:
        raise InputError(f"{on_stdout[0]} and --json cannot both use standard output.")
    return sys.stderr if on_stdout else sys.stdout


def is_input(path: Path, cities: CityMap | None, *others: str | None) -> bool:
    """Whether writing `path` would replace the map's file, a plug-in or one of `others`."""
    plugins = (network.plugin for network in NETWORKS.values())
    return any(
        is_open_as(path, STDIN) and path.is_file()
        if name == "-"
        else same_file(path, Path(os.path.expanduser(name)))
        for name in filter(None, (_file_of(cities) if cities else None, *plugins, *others))
    )


def _file_of(cities: CityMap) -> str | None:
    return None if Recipe.parse(cities.source) else cities.source or "-"


def _is_optimal_tour(path: Path, source: str) -> bool:
    """Whether loading the map would take `path` for its optimal tour, now or once it exists."""
    beside = Path(source.removesuffix(".gz"))
    return any(same_file(path, beside.with_suffix(end)) for end in (".opt.tour", ".opt.tour.gz"))
