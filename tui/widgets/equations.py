"""A network's equations, and the colour that each of their terms has in every panel."""

import re
import textwrap
from collections.abc import Iterable
from itertools import cycle

from rich.cells import cell_len

from neurotour.engine.networks.network import Network
from neurotour.tui.drawing.canvas import Canvas, Span
from neurotour.tui.drawing.theme import BOLD, REVERSE, Colour
from neurotour.tui.scene import Scene
from neurotour.tui.text import safe, spelt_out

GRID_TERMS = ("row", "column", "global", "distance", "self", "noise", "inertia")
TERM_COLOURS = {name: Colour.TERM + index for index, name in enumerate(GRID_TERMS)}
NO_BREAK_SPACE = "\xa0"
Line = list[tuple[str, str | None]]
"""Pieces of text, each with the name of the term that it spells, if any."""


def term_colours(scene: Scene, others: Iterable[str] = ()) -> dict[str, int]:
    """The colour of each of the network's terms, and of `others`. The lit term's is reversed.

    A grid's terms have the same colours in every network, and other terms take those left over.
    """
    names = dict.fromkeys([*scene.snapshot.network.equation_terms, *others])
    unused = [colour for name, colour in TERM_COLOURS.items() if name not in names]
    spare = cycle([*unused, Colour.TEXT])
    colours = {name: (TERM_COLOURS.get(name) or next(spare)) | BOLD for name in names}
    if scene.term:
        colours[scene.term] |= REVERSE
    return colours


def equation_lines(network: Network, width: int, ascii_only: bool) -> list[Line]:
    """The equations wrapped to this width, with no line break inside a term."""

    def spell(text: str) -> str:
        return spelt_out(safe(text)) if ascii_only else safe(text)

    terms = {
        spell(each): name for name, pieces in network.equation_terms.items() for each in pieces
    }
    longest_first = sorted(filter(None, terms), key=len, reverse=True)
    any_term = re.compile(f"({'|'.join(map(re.escape, longest_first)) or '$^'})")
    lines = []
    for equation in network.equations or [f"{network.name} declares no equations."]:
        joined = any_term.sub(lambda term: term[0].replace(" ", NO_BREAK_SPACE), spell(equation))
        for line in textwrap.wrap(joined, max(8, width - 1), subsequent_indent="    "):
            pieces = any_term.split(line.replace(NO_BREAK_SPACE, " "))
            lines.append([(piece, terms.get(piece)) for piece in pieces])
    return lines


def paint_equations(canvas: Canvas, scene: Scene) -> None:
    """With two lines of room for each, an equation has its terms' names beneath it."""
    colours = term_colours(scene)
    lines = equation_lines(scene.snapshot.network, canvas.width, canvas.theme.ascii)
    legend: list[Span] = [("T lights:", Colour.MUTED)] if colours else []
    for name, colour in colours.items():
        legend += [(" ", Colour.TEXT), (name, colour)]
    cut_short = len(lines) >= canvas.height
    area = canvas.heading("equations (? has the rest)" if cut_short else "equations", *legend)
    spacing = 2 if area.height >= 2 * len(lines) else 1
    for row, line in enumerate(lines):
        x, y = 1, spacing * row
        for text, term in line:
            if term and spacing == 2 and cell_len(text) >= cell_len(term):
                area.text(x, y + 1, term.center(cell_len(text), "─"), colours[term] & ~REVERSE)
            x = area.text(x, y, text, colours[term] if term else Colour.TEXT)
