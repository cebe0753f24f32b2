"""Neural networks for the travelling salesman problem. docs/python.md is the guide."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from neurotour.engine.api import *  # noqa: F403
else:  # The API loads on first use, so that importing one module does not import them all.

    def __getattr__(name: str) -> object:
        return getattr(import_module(f"{__name__}.api"), name)

    def __dir__() -> list[str]:
        return __getattr__("__all__")
