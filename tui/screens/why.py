"""Why the run ended as it did, and what to try."""

from textual.binding import Binding
from textual.geometry import Size

from neurotour.tui.drawing.canvas import Canvas, Span, paint_notes, wrap_notes
from neurotour.tui.drawing.theme import BOLD, Colour
from neurotour.tui.scene import Scene
from neurotour.tui.screens.page import BACK
from neurotour.tui.screens.run_page import RunPage
from neurotour.tui.widgets.commentary import explanation_of, marking
from neurotour.tui.wording import OUTCOME_COLOURS

MAX_ADVICE = 3


class WhyPage(RunPage):
    BINDINGS = [
        Binding("down", "choose(1)", "mark another reason", key_display="up/down"),
        Binding("up", "choose(-1)", show=False),
        Binding("1", "try(0)", "try that advice", key_display="digit"),
        *(Binding(str(each + 1), f"try({each})", show=False) for each in range(1, MAX_ADVICE)),
        BACK.with_key("escape,enter,w", "esc"),
    ]
    moves = 0

    def chosen(self, scene: Scene) -> int:
        return self.moves % max(1, len(explanation_of(scene).reasons))

    def scene(self) -> Scene:
        scene = super().scene()
        return marking(scene, self.chosen(scene))

    def note_lines(self, room: Size) -> int:
        return 10 if room.height < 28 else 13

    def paint_notes(self, canvas: Canvas, scene: Scene) -> None:
        explanation, chosen = explanation_of(scene), self.chosen(scene)
        reasons = explanation.reasons
        place = f"reason {chosen + 1} of {len(reasons)}" if reasons else ""
        area = canvas.heading("why", (place, Colour.MUTED))
        advice: list[Span] = [
            (f"{number} {each.text}", Colour.TOUR)
            for number, each in enumerate(explanation.advice[:MAX_ADVICE], 1)
        ]
        lines = max(2, area.height - len(wrap_notes(advice, area.width)))
        notes: list[Span] = [(f"› {reasons[chosen]}", Colour.TEXT | BOLD)] if reasons else []
        notes += [(f"  {reason}", Colour.MUTED) for reason in reasons[chosen + 1 :]]
        if explanation.landscape:
            notes.insert(1 if reasons else 0, (explanation.landscape, Colour.TEXT))
        if lines > (6 if explanation.landscape else 4) or not reasons:
            colour = OUTCOME_COLOURS[scene.snapshot.outcome or "paused"] | BOLD
            notes.insert(0, (explanation.headline, colour))
        paint_notes(area.part(0, 0, None, lines), notes)
        paint_notes(area.part(0, lines), advice)

    def action_choose(self, move: int) -> None:
        self.moves += move

    def action_try(self, index: int) -> None:
        advice = explanation_of(self.scene()).advice
        if index < len(advice):
            self.session.start(advice[index].setup, chosen=True)
            self.play_and_dismiss()
