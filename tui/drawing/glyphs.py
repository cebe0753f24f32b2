"""ASCII stand-ins that take up exactly the cells of the characters they replace."""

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


class _Table(dict[int, str]):
    def __missing__(self, code: int) -> str:
        char = chr(code)
        chosen = next((plain for plain, glyphs in STAND_INS.items() if char in glyphs), None)
        width = cell_len(char)
        self[code] = (chosen or anyascii(char) or "?")[:width].ljust(width)
        return self[code]


_TABLE = _Table()


def to_ascii(text: str) -> str:
    return text if text.isascii() else text.translate(_TABLE)


class AsciiFilter(LineFilter):
    """Brings Textual's own borders, scrollbars and text down to ASCII."""

    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [Segment(to_ascii(text), style, control) for text, style, control in segments]
