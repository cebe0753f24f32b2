"""The one exception that means "the input is wrong", as opposed to "the program is"."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Bad input. The message is one plain sentence for the user, and names the cause."""


class UnsuitableMap(InputError):
    """A network cannot run a map. The `args` are the network's limit, and how the map breaks it."""

    def __str__(self) -> str:
        return ", and ".join(self.args) + "."


def unknown_name(kind: str, name: str, known: Iterable[str]) -> InputError:
    """The error for a misspelt name: the nearest known one, then all of them."""
    names = list(known)
    nearest = get_close_matches(name.lower(), [each.lower() for each in names], n=1)
    guess = next((f" Did you mean {each}?" for each in names if each.lower() in nearest), "")
    return InputError(f"There is no {kind} called {name!r}.{guess} Choose from {', '.join(names)}.")
