"""Putting a page and its files in a folder: all of them, or none."""

import os
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from neurotour.engine.errors import InputError
from neurotour.engine.files.saving import format_map
from neurotour.engine.files.writing import check_writable, whole_file
from neurotour.engine.maps.city_map import CityMap
from neurotour.engine.phrases import listed

PAGE = "index.html"
Files = dict[str, bytes]


def with_source(cities: CityMap, folder: Path) -> tuple[CityMap, Files]:
    """The map as a command can name it. One that exists only in memory needs a file for that."""
    if cities.source is not None:
        return cities, {}
    suffix, text = format_map(cities)
    name = f"map{suffix}"
    return cities.saved_as(str(folder / name)), {name: text.encode()}


@contextmanager
def filling(folder: Path, names: list[str], *, overwrite: bool) -> Iterator[Files]:
    """Refuse before the work, or yield a dict to fill, which is written if the block ends well."""
    created = [each for each in (folder, *folder.parents) if not os.path.lexists(each)]
    try:
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"Cannot make the folder {folder}: {error.strerror}.") from error
        _check(folder, names, overwrite)
        files: Files = {}
        yield files
        _check(folder, list(files), overwrite)  # the work may have taken minutes
        _write(folder, files)
    except BaseException:
        for each in created:
            with suppress(OSError):
                each.rmdir()
        raise


def _check(folder: Path, names: list[str], overwrite: bool) -> None:
    if not overwrite and (taken := [name for name in names if os.path.lexists(folder / name)]):
        raise InputError(
            f"{folder} already holds {listed(taken, 'files')}. "
            "Choose another folder, or overwrite with neurotour report --force."
        )
    for name in names:
        check_writable(folder / name)


def _write(folder: Path, files: Mapping[str, bytes]) -> None:
    """No file takes its place until all are on the disk, and the page goes last."""
    with ExitStack() as drafts:
        for name in sorted(files, key=lambda name: name != PAGE):
            draft = drafts.enter_context(whole_file(folder / name))
            draft.write(files[name])
            draft.flush()
