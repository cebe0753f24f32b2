"""What makes a value draw itself in Jupyter."""

from typing import Any


class Drawn:
    def _repr_png_(self) -> tuple[bytes, dict[str, Any]] | None:
        # The engine's one import against its layers. Only a notebook reaches it.
        from neurotour.engine.report.notebook import shown

        return shown(self)
