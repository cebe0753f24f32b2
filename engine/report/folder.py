"""Putting a page and its files in a folder: all of them, or none."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from neurotour.engine.errors import InputError
from neurotour.engine.files.saving import format_map
from neurotour.engine.files.writing import check_writable, whole_file
from neurotour.engine.maps.city_map import CityMap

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
def filling(
    folder: Path,
    names: Iterable[str],
    *,
    overwrite: bool,
    is_input: Callable[[Path], bool] = lambda path: False,
) -> Iterator[Files]:
    """Refuse before the work, or yield a dict to fill, which is written if the block ends well."""
    names = list(names)
    for path in filter(is_input, (folder / name for name in names)):
        raise InputError(f"The report would overwrite its input {path}. Choose another folder.")
    created = [each for each in (folder, *folder.parents) if not os.path.lexists(each)]
    try:
        _make(folder)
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


def _make(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except FileExistsError:
        raise InputError(f"{folder} is a file, and a report needs a folder.") from None
    except OSError as error:
        raise InputError(f"Cannot make the folder {folder}: {error.strerror}.") from error


def _check(folder: Path, names: list[str], overwrite: bool) -> None:
    if not overwrite and (taken := [name for name in names if os.path.lexists(folder / name)]):
        more = f" and {len(taken) - 1} more of the report's files" if len(taken) > 1 else ""
        raise InputError(
            f"{folder} already holds {taken[0]}{more}. "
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
