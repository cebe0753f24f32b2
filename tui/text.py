"""Making text fit for a terminal."""

from neurotour.engine.phrases import UNPRINTABLE

# Transliterated as letters, these would lose their meaning in an equation.
MATHS = {"×": "x", "·": "*", "→": "->", "←": "<-", "²": "^2", "Σ": "sum ", "π": "pi", "λ": "lambda"}
MATHS |= {"α": "alpha ", "β": "beta", "κ": "K", "μ": "mu", "√": "sqrt "}


def safe(text: str) -> str:
    """One line that cannot command the terminal: control characters show as escapes."""
    return UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def spelt_out(text: str) -> str:
    """Prose or equations in ASCII."""
    from anyascii import anyascii

    return anyascii(text.replace("Σ ", "Σ").translate(str.maketrans(MATHS)))
