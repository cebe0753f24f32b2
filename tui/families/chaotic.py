"""The view of the chaotic grid, whose picture is one neuron's way from chaos to rest."""

from neurotour.tui.drawing.canvas import Canvas
from neurotour.tui.families.grid import GridView
from neurotour.tui.scene import Scene
from neurotour.tui.widgets import chart_panel


class ChaoticView(GridView):
    chart_leads = True
    panels = GridView.panels | {
        "Neuron": "A dot for one neuron's activation after each sweep. A cloud is chaos, two "
        "branches are a flip between two values, and one line is calm. It is the neuron that has "
        "moved most so far or, in the inspector, the one under the cursor."
    }

    def paint_first_chart(self, canvas: Canvas, scene: Scene) -> None:
        if "terms" in scene.view or not scene.recording.has_activations:
            super().paint_first_chart(canvas, scene)
            return
        city, stop = neuron = scene.neuron or scene.recording.liveliest_neuron()
        title = f"neuron: {scene.snapshot.network.cities.label(city)} at stop {stop + 1}"
        chart_panel.paint_activation(canvas, scene, title, neuron, dots=True)
