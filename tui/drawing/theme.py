"""What the terminal can show, and the colours and glyphs that suit it."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from functools import cache, cached_property
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from rich.color import Color
from rich.style import Style
from textual.theme import BUILTIN_THEMES
from textual.theme import Theme as TextualTheme

Depth = Literal["true", "256", "16", "none"]


class Colour(IntEnum):
    """The roles that a colour can play. Equations' terms count from TERM, heat levels from HEAT."""

    BACKGROUND = 0
    TEXT = 1
    MUTED = 2
    FAINT = 3
    ACCENT = 4
    TOUR = 5
    PATH = 6
    GOOD = 7
    BLACK = 8
    WHITE = 9
    BAND = 10
    TERM = 11
    HEAT = 18


BOLD, REVERSE = 1 << 6, 1 << 7  # flags that add to a colour
CURSOR = Colour.TOUR | BOLD | REVERSE

# In the order of Colour. The hues follow Okabe and Ito, and stay apart under colour blindness.
DARK = "#121212 #e4e4e4 #9e9e9e #4e4e4e #ffaf00 #5fd7ff #ff5f5f #5fd7af #000000 #ffffff #5f4700"
LIGHT = "#ffffff #1c1c1c #585858 #bcbcbc #af5f00 #005faf #d70000 #00875f #000000 #ffffff #ffd787"
ANSI_DARK = "default default default bright_black yellow cyan red green black white yellow"
ANSI_LIGHT = "bright_white black black bright_black magenta blue red green black white yellow"
DARK += " #ffaf00 #ff5f5f #af87ff #5fd7ff #87d75f #ffafd7 #d7d7af"  # the terms
LIGHT += " #d77800 #d7005f #5f00af #0087d7 #008700 #875f5f #5f5f00"
ANSI_DARK += " yellow red magenta cyan green blue default"
ANSI_LIGHT += " green red magenta blue cyan yellow black"

# Lightness rises all along each heat scale, so it also reads without hue.
HEAT_STOPS = np.array(
    [(26, 22, 48), (62, 24, 112), (132, 38, 128), (203, 64, 108), (247, 122, 84), (254, 190, 112),
     (255, 248, 200)]
)  # fmt: skip
HEAT_LEVELS = 24
HEAT_256 = (234, 17, 54, 90, 126, 162, 168, 204, 209, 215, 222, 230)
HEAT_16 = ("blue", "blue", "blue", "magenta", "magenta", "red", "red", "yellow", "yellow", "yellow")
SHADE_BLOCKS = " ·░░▒▒▓▓██"
SHADE_ASCII = " .:-=+*#%@"


@dataclass(frozen=True)
class Theme:
    depth: Depth = "true"
    ascii: bool = False
    light: bool = False
    thrifty: bool = False
    """Whether to use fewer colours, for a slow link."""

    @property
    def many_colours(self) -> bool:
        return self.depth in ("true", "256")

    @property
    def rows_per_cell(self) -> int:
        """How many values a cell shows: two with half blocks, which need colour, and else one."""
        return 2 if self.many_colours and not self.ascii else 1

    @cached_property
    def colours(self) -> list[str]:
        dark, light = (DARK, LIGHT) if self.many_colours else (ANSI_DARK, ANSI_LIGHT)
        return (light if self.light else dark).split()

    @cached_property
    def heat(self) -> list[Color]:
        if not self.many_colours:
            colours = [Color.parse(name) for name in HEAT_16]
        elif self.depth == "256" or self.thrifty:
            codes = HEAT_256[::2] + HEAT_256[-1:] if self.thrifty else HEAT_256
            colours = [Color.from_ansi(code) for code in codes]
        else:
            stops = np.arange(len(HEAT_STOPS))
            places = np.linspace(0, stops[-1], HEAT_LEVELS)
            channels = [np.interp(places, stops, channel) for channel in HEAT_STOPS.T]
            colours = [Color.from_rgb(*rgb) for rgb in zip(*channels, strict=True)]
        return colours[::-1] if self.light else colours

    @cached_property
    def shades(self) -> NDArray[np.uint32]:
        """A glyph for each heat level, where colour cannot do the work alone."""
        glyphs = SHADE_ASCII if self.ascii else SHADE_BLOCKS
        steps = np.linspace(0, len(glyphs) - 1, len(self.heat)).round().astype(int)
        return np.array([ord(glyphs[step]) for step in steps], np.uint32)

    @cached_property
    def contrast(self) -> NDArray[np.uint8]:
        """A colour that shows up against each heat level."""
        steps = np.linspace(0, 1, len(self.heat))
        lightness = steps[::-1] if self.light else steps
        return np.where(lightness > 0.55, Colour.BLACK, Colour.WHITE).astype(np.uint8)

    @cached_property
    def style(self) -> Callable[[int], Style]:
        """A function that gives the style of a pen, which is colour + 256 × background."""
        palette = [*map(Color.parse, self.colours), *self.heat]

        @cache
        def style_of(pen: int) -> Style:
            background, colour = divmod(pen, 256)
            style = Style(bold=bool(colour & BOLD) or None, reverse=bool(colour & REVERSE) or None)
            if self.depth == "none":
                return style
            return style + Style(color=palette[colour % BOLD], bgcolor=palette[background])

        return style_of


def textual_theme(theme: Theme) -> TextualTheme:
    """The Textual theme that matches ours, for dialogs and the footer."""
    ansi = not theme.many_colours
    colours = [f"ansi_{name}" if ansi else name for name in theme.colours]
    background, text = colours[Colour.BACKGROUND], colours[Colour.TEXT]
    accent, faint = colours[Colour.ACCENT], colours[Colour.FAINT]
    panel = background if ansi else "#eeeeee" if theme.light else "#262626"
    shade = "light" if theme.light else "dark"
    return TextualTheme(
        name=f"neurotour-{shade}",
        primary=colours[Colour.TOUR],
        accent=accent,
        error=colours[Colour.PATH],
        success=colours[Colour.GOOD],
        warning=accent,
        foreground=text,
        background=background,
        surface=panel,
        panel=panel,
        dark=not theme.light,
        ansi=ansi,
        variables=(BUILTIN_THEMES[f"ansi-{shade}"].variables if ansi else {})
        | {
            "text-muted": colours[Colour.MUTED],
            "block-cursor-background": colours[Colour.TOUR],
            "block-cursor-foreground": colours[Colour.WHITE if theme.light else Colour.BLACK],
            "footer-background": panel,
            "footer-key-foreground": accent,
            "footer-description-foreground": text,
            "scrollbar": faint,
            "scrollbar-background": panel,
        },
    )
