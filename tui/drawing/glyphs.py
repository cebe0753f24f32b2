"""ASCII stand-ins that take up exactly the cells of the characters they replace."""

from functools import cache

from anyascii import anyascii
from rich.cells import cell_len
from rich.segment import Segment
from textual.color import Color
from textual.filter import LineFilter

STAND_INS = {
    "-": "─━▔▁▀▄╌╍═",
    "|": "│┃▏▕▊▎▌▐║┊",
    "+": "┌┐└┘╭╮╰╯├┤┬┴┼┏┓┗┛",
    "#": "█▂▃▅▆▇▉▋▍▓▒",
    ".": "░·…",
    "O": "●",
    "o": "•",
    "*": "◆",
    ">": "▶🔎",
}


@cache
def _stand_in(char: str) -> str:
    chosen = next((plain for plain, glyphs in STAND_INS.items() if char in glyphs), None)
    width = cell_len(char)
    return (chosen or anyascii(char) or "?")[:width].ljust(width)


def to_ascii(text: str) -> str:
    return text if text.isascii() else "".join(map(_stand_in, text))


class AsciiFilter(LineFilter):
    """Brings Textual's own borders, scrollbars and text down to ASCII."""

    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [Segment(to_ascii(text), style, control) for text, style, control in segments]
