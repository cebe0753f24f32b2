"""Writing a file so that it is either whole or not there, under a name that suits it."""

import gzip
import os
import shutil
import stat
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, cast

from neurotour.engine.errors import InputError

STDIN, STDOUT, STDERR = 0, 1, 2
WRITTEN = {"CSV": ("csv",), "TSPLIB": ("tour", "tsp")}
# Any other ending, such as .txt or .monday, promises nothing.
FORMAT_ENDINGS = {
    *("csv", "tsv", "tab", "tour", "tsp", "sol"),
    *("xlsx", "xlsm", "xlsb", "xls", "ods", "numbers"),
    *("gpx", "kml", "kmz", "geojson", "topojson", "gml", "gpkg", "shp", "osm", "tcx", "fit", "wkt"),
    *("json", "jsonl", "ndjson", "xml", "yaml", "yml", "toml", "ipynb", "dot", "graphml", "ics"),
    *("npy", "npz", "mat", "pkl", "pickle", "h5", "hdf5", "nc", "rds", "rdata", "dta", "sav"),
    *("parquet", "feather", "arrow", "db", "sqlite", "sql"),
    *("html", "htm", "md", "tex", "pdf", "rtf", "doc", "docx", "odt", "ppt", "pptx"),
    *("png", "jpg", "jpeg", "gif", "svg", "webp", "bmp", "tif", "tiff", "eps", "mp4", "webm"),
    *("zip", "tar", "tgz", "bz2", "xz", "zst", "7z", "rar"),
}


def write_whole(path: Path, content: str | bytes) -> None:
    with whole_file(path) as file:
        file.write(content.encode(errors="replace") if isinstance(content, str) else content)


@contextmanager
def whole_file(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only if the block ends well.

    A link is followed. A pipe, a device or "-" cannot be replaced, so it is written as it is.
    A name that ends in .gz gets gzip.
    """
    with _plain_errors(path), ExitStack() as stack:
        if stream := _standard_stream(path):
            file: BinaryIO = stack.enter_context(os.fdopen(os.dup(stream), "wb"))
        else:
            destination = path if _is_special(path) else stack.enter_context(_draft(path))
            file = stack.enter_context(destination.open("wb"))
        if path.suffix.lower() == ".gz":
            # With no name and no time in it, the same content gives the same bytes.
            packed = gzip.GzipFile("", "wb", compresslevel=3, fileobj=file, mtime=0)
            file = cast(BinaryIO, stack.enter_context(packed))
        yield file


def check_writable(path: Path) -> None:
    """Raise InputError now, before the work, if `whole_file` would."""
    with _plain_errors(path):
        if not _standard_stream(path) and not _is_special(path):
            with _draft(path, keep=False):
                pass


def is_stdout(path: Path) -> bool:
    return _standard_stream(path) == STDOUT


def same_file(one: Path, other: Path) -> bool:
    """Whether writing one would replace the other, under whatever names."""
    with suppress(OSError):
        return one.samefile(other) and one.is_file()
    return os.path.realpath(one) == os.path.realpath(other)


def is_open_as(path: Path, descriptor: int) -> bool:
    with suppress(OSError):
        return os.path.samestat(path.stat(), os.fstat(descriptor))
    return False


def _standard_stream(path: Path) -> int | None:
    if str(path) == "-":
        return STDOUT
    if path == Path(os.devnull):
        return None
    return next((stream for stream in (STDOUT, STDERR) if is_open_as(path, stream)), None)


def _is_special(path: Path) -> bool:
    try:
        mode = path.stat().st_mode
    except FileNotFoundError:
        return False
    if stat.S_ISDIR(mode):
        raise InputError(f"Cannot write {path}: it is a folder.")
    return not stat.S_ISREG(mode)


@contextmanager
def _draft(path: Path, keep: bool = True) -> Iterator[Path]:
    """An empty file beside the one that `path` leads to. If it is kept, it replaces that one."""
    target = Path(os.path.realpath(path))
    if not target.parent.exists():
        raise InputError(f"Cannot write {path}: there is no folder {target.parent}.")
    if target.exists() and not os.access(target, os.W_OK):
        raise InputError(f"Cannot write {path}: it is read-only.")
    draft = target.with_name(f".neurotour-{os.urandom(6).hex()}.part")
    draft.touch(exist_ok=False)
    try:
        if target.exists():
            shutil.copymode(target, draft)
        yield draft
        if keep:
            draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def _plain_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error


def ending_of(path: Path) -> str:
    """Such as "csv", in lower case. A last ending of .gz only asks for gzip."""
    return Path(path.name.lower().removesuffix(".gz")).suffix.removeprefix(".")


def check_ending(option: str, path: Path | None, written: str) -> None:
    """`written` is the option's format, CSV or TSPLIB."""
    ending = ending_of(path) if path else ""
    if ending in FORMAT_ENDINGS and ending not in WRITTEN[written]:
        advice = f"Give a name that ends in .{WRITTEN[written][0]} instead of {path}."
        raise InputError(f"{option} writes {written}, not .{ending}. {advice}")
