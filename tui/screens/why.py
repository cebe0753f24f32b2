"""Why the run ended as it did, and what to try."""

from dataclasses import replace

from textual.binding import Binding
from textual.geometry import Size

from neurotour.tui.drawing.canvas import Canvas, Span
from neurotour.tui.drawing.look import BOLD, Ink
from neurotour.tui.scene import Scene
from neurotour.tui.screens.page import BACK
from neurotour.tui.screens.run_page import RunPage
from neurotour.tui.session import Session
from neurotour.tui.widgets.commentary import explanation_of
from neurotour.tui.widgets.notes import paint_notes, wrap_notes
from neurotour.tui.wording import OUTCOME_INKS

MOST_ADVICE = 3


class WhyPage(RunPage):
    BINDINGS = [
        Binding("1", "try(0)", "try it", key_display="1-3"),
        *(Binding(str(each + 1), f"try({each})", show=False) for each in range(1, MOST_ADVICE)),
        Binding("down", "scroll_reasons(1)", "more reasons"),
        Binding("up", "scroll_reasons(-1)", show=False),
        Binding("w", "dismiss", show=False),
        BACK,
    ]

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.skipped = 0

    def scene(self) -> Scene:
        scene = super().scene()
        return replace(scene, marked=tuple(explanation_of(scene.snapshot).cities))

    def note_lines(self, room: Size) -> int:
        return 13

    def paint_notes(self, canvas: Canvas, scene: Scene) -> None:
        explanation = explanation_of(scene.snapshot)
        area = canvas.heading("why")
        advice: list[Span] = [
            (f"{number} {each.text}", Ink.TOUR)
            for number, each in enumerate(explanation.advice[:MOST_ADVICE], 1)
        ]
        ink = OUTCOME_INKS[scene.snapshot.outcome or "paused"] | BOLD
        reasons = [(f"› {reason}", Ink.TEXT) for reason in explanation.reasons[self.skipped :]]
        lines = max(3, area.height - len(wrap_notes(advice, area.width)))
        paint_notes(area.part(0, 0, None, lines), [(explanation.headline, ink), *reasons])
        paint_notes(area.part(0, lines), advice)

    def action_scroll_reasons(self, count: int) -> None:
        reasons = explanation_of(self.session.recording.now).reasons
        self.skipped = max(0, min(self.skipped + count, len(reasons) - 1))
        self.draw()

    def action_try(self, index: int) -> None:
        for advice in explanation_of(self.session.recording.now).advice[index : index + 1]:
            self.session.choose(advice.net, advice.settings)
            self.stepper.play()
            self.dismiss()


open_page = WhyPage
