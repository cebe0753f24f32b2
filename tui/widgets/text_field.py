"""A one-line field."""

from typing import Any

from textual.widgets import Input


class TextField(Input):
    def __init__(self, value: str, **options: Any) -> None:
        super().__init__(value, compact=True, **options)
        self.cursor_blink = False  # an idle app sends nothing
