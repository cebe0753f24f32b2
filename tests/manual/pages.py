"""The manual's pages, and the blocks of code in them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FENCE = re.compile(r"^ *```(.*)\n((?s:.*?))^ *```$", re.MULTILINE)
SAVE_AS = re.compile(r"[Ss]ave\s+this\s+as\s+`([^`]+)`[^`]*\Z")


@dataclass(frozen=True)
class Block:
    page: Path
    line: int
    language: str
    code: str
    file: str | None
    """The name that the reader is told to save it as, just before it."""

    def __str__(self) -> str:
        return f"{self.page.name}:{self.line}"


def read(name: str) -> str:
    return (ROOT / "docs" / name).read_text("utf-8")


def prose(page: Path) -> str:
    """A page without its blocks of code."""
    return FENCE.sub("", page.read_text("utf-8"))


def quoted(text: str) -> list[str]:
    """What stands between backticks."""
    return [" ".join(each.split()) for each in re.findall(r"`([^`]+)`", text)]


def section(name: str, heading: str) -> str:
    return read(name).split(f"\n## {heading}\n")[1].split("\n## ")[0]


def _blocks(page: Path) -> Iterator[Block]:
    text = page.read_text("utf-8")
    for found in FENCE.finditer(text):
        before = text[: found.start()]
        saved = SAVE_AS.search(before)
        yield Block(page, before.count("\n") + 1, found[1], found[2], saved and saved[1])


BLOCKS = [block for page in PAGES for block in _blocks(page)]


def save_files(folder: Path) -> None:
    """Write the files that the manual shows or links to as examples."""
    for block in BLOCKS:
        if block.file:
            (folder / block.file).write_text(block.code, "utf-8")
    for example in (ROOT / "docs" / "examples").glob("*.py"):
        (folder / example.name).write_bytes(example.read_bytes())
