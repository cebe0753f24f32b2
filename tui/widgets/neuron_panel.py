"""The neurons of whichever kind of network is running."""

from neurotour.engine.networks.ring.ring import Ring
from neurotour.tui.drawing.canvas import Canvas
from neurotour.tui.scene import Scene
from neurotour.tui.widgets.grid_panel import paint_grid
from neurotour.tui.widgets.ring_panel import paint_ring


def paint_neurons(canvas: Canvas, scene: Scene) -> None:
    (paint_ring if isinstance(scene.snapshot.network, Ring) else paint_grid)(canvas, scene)
