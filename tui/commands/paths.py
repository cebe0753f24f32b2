"""The files that a command reads and writes."""

import os
import sys
from collections.abc import Mapping
from itertools import combinations
from pathlib import Path
from typing import TextIO

from neurotour.engine.errors import InputError
from neurotour.engine.files.load import load_map
from neurotour.engine.files.writing import STDIN, check_writable, is_open_as, is_stdout, same_file
from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.networks.registry import NETWORKS
from neurotour.tui.commands.options import given_for_map
from neurotour.tui.commands.output import note


def open_map(source: str, *other_inputs: str | None) -> CityMap:
    """The map, with any warning about it shown."""
    check_one_stdin(source, *other_inputs)
    cities = load_map(source, **given_for_map())
    note(cities.warning)
    return cities


def check_one_stdin(*inputs: str | None) -> None:
    if inputs.count("-") > 1:
        raise InputError("Only one input can come from standard input.")


def check_outputs(
    outputs: Mapping[str, Path | None], *inputs: CityMap | str | None, as_json: bool = False
) -> TextIO:
    """Refuse, before the work, outputs that cannot be written or that would destroy something.

    `outputs` is keyed by option. Returns the stream that is left for the command's own report.
    """
    wanted = {option: path for option, path in outputs.items() if path is not None}
    for path in wanted.values():
        check_writable(path)
        check_not_input(path, *inputs)
    for (option, path), (rival, other) in combinations(wanted.items(), 2):
        if same_file(path, other) or (is_stdout(path) and is_stdout(other)):
            raise InputError(f"{option} and {rival} cannot both write {path}.")
    on_stdout = [option for option, path in wanted.items() if is_stdout(path)]
    if on_stdout and as_json:
        raise InputError(f"{on_stdout[0]} and --json cannot both use standard output.")
    return sys.stderr if on_stdout else sys.stdout


def check_not_input(path: Path, *inputs: CityMap | str | None) -> None:
    """Refuse a path that would replace one of these, a map's optimal tour or a plug-in."""
    names = [each for each in inputs if isinstance(each, str)]
    names += [network.plugin for network in NETWORKS.values() if network.plugin]
    for cities in (each for each in inputs if isinstance(each, CityMap) and not each.generated):
        names.append(cities.source or "-")
        beside = Path(names[-1].removesuffix(".gz"))
        if any(same_file(path, beside.with_suffix(end)) for end in (".opt.tour", ".opt.tour.gz")):
            raise InputError(f"{path} is read as the map's optimal tour. Choose another name.")
    is_read = any(same_file(path, Path(os.path.expanduser(name))) for name in names if name != "-")
    is_stdin = "-" in names and is_open_as(path, STDIN) and path.is_file()
    if is_read or is_stdin:
        raise InputError(f"This would overwrite the input {path}. Choose another name.")
