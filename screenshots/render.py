"""An emulated terminal's screen as a picture."""

from functools import cache
from pathlib import Path

import matplotlib
import pyte
from PIL import Image, ImageDraw, ImageFont

CELL_WIDTH, CELL_HEIGHT, FONT_SIZE, MARGIN = 10, 20, 16, 10
FONTS = Path(matplotlib.get_data_path()) / "fonts" / "ttf"
NAMED = {
    "black": "000000", "red": "cd3131", "green": "0dbc79", "brown": "e5e510", "blue": "2472c8",
    "magenta": "bc3fbc", "cyan": "11a8cd", "white": "e5e5e5", "brightblack": "666666",
    "brightwhite": "ffffff",
}  # fmt: skip
# Terminals draw these themselves, edge to edge: left, top, right and bottom in eighths of a cell.
BLOCKS = {"▀": (0, 0, 8, 4), "▌": (0, 0, 4, 8), "▔": (0, 0, 8, 1), "▎": (0, 0, 2, 8)}
BLOCKS |= {glyph: (0, 7 - index, 8, 8) for index, glyph in enumerate("▁▂▃▄▅▆▇█")}
SHADES = {"░": 64, "▒": 128, "▓": 192}
BRAILLE_DOTS = ((0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (1, 2), (0, 3), (1, 3))
FINE = 4  # glyphs are drawn this much larger, then reduced


def render(screen: pyte.Screen) -> Image.Image:
    size = (screen.columns * CELL_WIDTH + 2 * MARGIN, screen.lines * CELL_HEIGHT + 2 * MARGIN)
    image = Image.new("RGB", size, _colour(screen.buffer[0][0].bg, "121212"))
    for y in range(screen.lines):
        for x in range(screen.columns):
            cell = screen.buffer[y][x]
            ink, paper = _colour(cell.fg, "d0d0d0"), _colour(cell.bg, "121212")
            if cell.reverse:
                ink, paper = paper, ink
            left, top = MARGIN + x * CELL_WIDTH, MARGIN + y * CELL_HEIGHT
            box = (left, top, left + CELL_WIDTH, top + CELL_HEIGHT)
            image.paste(paper, box)
            image.paste(ink, box, _glyph(cell.data or " ", cell.bold))
    return image


def _colour(name: str, default: str) -> str:
    return "#" + (default if name == "default" else NAMED.get(name, name))


@cache
def _glyph(char: str, bold: bool) -> Image.Image:
    width, height = CELL_WIDTH * FINE, CELL_HEIGHT * FINE
    mask = Image.new("L", (width, height), SHADES.get(char, 0))
    pen = ImageDraw.Draw(mask)
    if char in BLOCKS:
        left, top, right, bottom = BLOCKS[char]
        corners = (left * width, top * height, right * width - 8, bottom * height - 8)
        pen.rectangle([corner // 8 for corner in corners], 255)
    elif char in "─│":
        x, y = width // 2, height // 2
        pen.line([0, y, width, y] if char == "─" else [x, 0, x, height], 255, FINE + 1)
    elif "\u2800" <= char <= "\u28ff":
        for bit, (column, row) in enumerate(BRAILLE_DOTS):
            if ord(char) >> bit & 1:
                pen.circle(((column + 0.5) * width / 2, (row + 0.5) * height / 4), 1.5 * FINE, 255)
    elif char not in SHADES:
        face = FONTS / f"DejaVuSansMono{'-Bold' * bold}.ttf"
        pen.text(
            (width / 2, 0.76 * height), char, 255, ImageFont.truetype(face, FONT_SIZE * FINE), "ms"
        )
    return mask.reduce(FINE)
