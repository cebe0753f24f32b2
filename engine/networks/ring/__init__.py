"""Networks whose neurons move on the map. docs/python.md shows how to write one."""

from neurotour.engine.networks.ring.ring import Ring, RingState

__all__ = ["Ring", "RingState"]
