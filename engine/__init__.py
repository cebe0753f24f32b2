"""Neural networks for the travelling salesman problem. docs/python.md is the guide."""

from importlib import import_module
from typing import TYPE_CHECKING

# Each name loads on first use, so that importing one module does not import them all.
_HOMES = {
    "load_map": "files.load",
    "make_map": "files.load",
    "solve": "api",
    "steps": "api",
    "run_batch": "api",
    "add_network": "networks.plugins",
    "Batch": "batch.runner",
    "CityMap": "maps.city_map",
    "InputError": "errors",
    "Result": "runs.result",
    "Snapshot": "runs.snapshot",
    "Summary": "batch.summary",
}

if TYPE_CHECKING:
    from neurotour.engine.api import run_batch as run_batch
    from neurotour.engine.api import solve as solve
    from neurotour.engine.api import steps as steps
    from neurotour.engine.batch.runner import Batch as Batch
    from neurotour.engine.batch.summary import Summary as Summary
    from neurotour.engine.errors import InputError as InputError
    from neurotour.engine.files.load import load_map as load_map
    from neurotour.engine.files.load import make_map as make_map
    from neurotour.engine.maps.city_map import CityMap as CityMap
    from neurotour.engine.networks.plugins import add_network as add_network
    from neurotour.engine.runs.result import Result as Result
    from neurotour.engine.runs.snapshot import Snapshot as Snapshot
else:
    __all__ = list(_HOMES)

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
