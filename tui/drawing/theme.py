"""The Textual theme that matches a look, for dialogs and the footer."""

from textual.theme import BUILTIN_THEMES, Theme

from neurotour.tui.drawing.look import Ink, Look


def theme_for(look: Look) -> Theme:
    ansi = not look.many_colours
    colours = [f"ansi_{name}" if ansi else name for name in look.inks]
    paper, text, muted = colours[Ink.PAPER], colours[Ink.TEXT], colours[Ink.MUTED]
    accent, faint = colours[Ink.ACCENT], colours[Ink.FAINT]
    panel = paper if ansi else "#eeeeee" if look.light else "#262626"
    shade = "light" if look.light else "dark"
    return Theme(
        name=f"neurotour-{shade}",
        primary=colours[Ink.TOUR],
        accent=accent,
        error=colours[Ink.PATH],
        success=colours[Ink.GOOD],
        warning=accent,
        foreground=text,
        background=paper,
        surface=panel,
        panel=panel,
        dark=not look.light,
        ansi=ansi,
        variables=(BUILTIN_THEMES[f"ansi-{shade}"].variables if ansi else {})
        | {
            "text-muted": muted,
            "block-cursor-background": colours[Ink.TOUR],
            "block-cursor-foreground": colours[Ink.WHITE if look.light else Ink.BLACK],
            "footer-background": panel,
            "footer-key-foreground": accent,
            "footer-description-foreground": text,
            "scrollbar": faint,
            "scrollbar-background": panel,
        },
    )
