"""What a frame of the editor costs in a large scene, against a small one."""

import json
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

from benchmarks.race import Contender, Scale, race
from benchmarks.table import Row, time_ratio
from covey import App, DefaultPlugins
from covey.editor.editor import Editor
from covey.editor.model.game import GameProject
from covey.input import MouseButton
from covey.transform import Transform

_FRAMES = 20
_SPACING = 40


class _Plain(GameProject):
    def import_code(self) -> None: ...

    def find_app(self) -> App:
        return App(threads=1).add_plugins(DefaultPlugins())

    def describe(self, error: BaseException) -> str:
        return repr(error)


class _Sitting:
    """An editor on named rectangles, with one selected. Half are children of another."""

    def __init__(self, folder: Path, count: int) -> None:
        from covey.editor.display import Display
        from covey.editor.workbench import Workbench

        entities = [
            {
                "Name": {"value": f"box {at}"},
                "Transform": {"translation": [at % 300 * _SPACING, at // 300 * _SPACING, 0]},
                "Rectangle": {"size": [30, 30]},
            }
            | ({"ChildOf": {"parent": "box 1"}} if at >= count // 2 else {})
            for at in range(count)
        ]
        scene = folder / f"{count}.json"
        scene.write_text(json.dumps({"covey_scene": 1, "entities": entities}))
        self.editor = Editor(_Plain("plain", folder), scene, headless=True)
        self.workbench = Workbench(self.editor, Display(1440, 860))
        self.editor.select(self.editor.preview.entities["box 0"])
        for _ in range(3):
            self.workbench.frame()
        # From here on the scene's last picture is shown again, as its drawing is not what is timed.
        game_view = self.workbench.viewport.game_view
        game_view.draw = lambda *_, **__: game_view._canvas.texture  # type: ignore[method-assign]
        self._cursor = [0.0, 0.0]

    def rest(self) -> None:
        for _ in range(_FRAMES):
            self.editor.advance()
            self.workbench.lay_out()

    def grab(self) -> None:
        mappings, input = self.workbench.viewport.mappings, self.workbench.display.input
        assert mappings is not None
        self._cursor = mappings.world.pixels((0, 0, 0)).tolist()
        input.move_cursor(self._cursor[0], self._cursor[1])
        input.press(MouseButton.LEFT)
        self.rest()

    def drag(self) -> None:
        for _ in range(_FRAMES):
            self._cursor[0] += 0.5
            self.workbench.display.input.move_cursor(self._cursor[0], self._cursor[1])
            self.editor.advance()
            self.workbench.lay_out()

    def result(self) -> list[float]:
        editor = self.editor
        place = editor.world.get(editor.preview.entities["box 0"], Transform)
        return [place.x, len(editor.history.done), editor.journal.errors]


def by_size(scale: Scale) -> Iterator[Row]:
    counts = scale.entities(100_000), scale.entities(1_000, tiny=10)
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        sittings = [_Sitting(folder, count) for count in counts]
        for each in sittings:
            stack.callback(each.workbench.close)

        def row(work: str, step: str) -> Row:
            contenders = [
                Contender(f"{count:,} entities", getattr(each, step), each.result)
                for count, each in zip(counts, sittings, strict=True)
            ]
            large, small = (each / _FRAMES for each in race(contenders, scale.repeats(10)))
            work = f"A frame of the editor with {counts[0]:,} entities, {work}"
            return time_ratio(work, large, contenders[1].name, small, at_most=2)

        yield row("at rest", "rest")
        for each in sittings:
            each.grab()
        yield row("while one is dragged", "drag")
