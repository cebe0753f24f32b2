"""The Textual theme that matches ours, for dialogs and the footer."""

from textual.theme import BUILTIN_THEMES
from textual.theme import Theme as TextualTheme

from neurotour.tui.drawing.theme import Colour, Theme


def textual_theme(theme: Theme) -> TextualTheme:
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
