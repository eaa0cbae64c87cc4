"""Who wrote this, and why did that not run?"""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from imgui_bundle import imgui

from covey import App, Entity
from covey.diagnostics import Run, RunLog, WriteLog
from covey.diagnostics.origins import origin_of
from covey.editor.panel import Dock, mark
from covey.editor.theme import DIM, ERROR, WARNING
from covey.plugin import component_types, resource_types
from covey.tooling.world import is_external

if TYPE_CHECKING:
    from covey.editor.editor import Editor

_TABLE = imgui.TableFlags_.row_bg | imgui.TableFlags_.scroll_y | imgui.TableFlags_.resizable


class ExplainPanel:
    """It watches from when it is first shown, and goes on while it is hidden."""

    title = "Explain"
    dock = Dock.BOTTOM

    def __init__(self) -> None:
        self._app: App | None = None
        self._runs: RunLog | None = None
        self._writes: WriteLog | None = None
        self._watched: tuple[Entity | None, type | None] = (None, None)
        self._selection: tuple[Entity | None, type | None] = (None, None)
        self._system: tuple[str, str] | None = None  # with the name of its schedule
        self._search = ""
        self._shows_runs = False

    def draw(self, editor: Editor) -> None:
        self._follow(editor)
        for name, is_of_runs in (("Who wrote this?", False), ("Did it run?", True)):
            if imgui.radio_button(name, self._shows_runs == is_of_runs):
                self._shows_runs = is_of_runs
            mark(name)
            imgui.same_line()
        if self._shows_runs:
            imgui.new_line()
            self._draw_runs(editor)
        else:
            self._draw_writes(editor)

    def _follow(self, editor: Editor) -> None:
        if editor.app is not self._app:
            if self._runs is not None:
                self._runs.close()
            self._app, self._runs = editor.app, RunLog(editor.app)
            self._selection = (None, None)
            self._watch(editor, None, None)
        if (selection := (editor.selected, editor.selected_component)) != self._selection:
            self._selection = selection
            if None not in selection:
                self._watch(editor, *selection)

    def _watch(self, editor: Editor, entity: Entity | None, kind: Any) -> None:
        if self._writes is not None:
            self._writes.close()
        self._watched, self._writes = (entity, kind), None
        if kind is not None:
            app = editor.app
            self._writes = WriteLog(app, kind) if entity is None else WriteLog(app, entity, kind)

    def _draw_writes(self, editor: Editor) -> None:
        self._choose_subject(editor)
        if self._writes is None:
            imgui.text_colored(DIM, "Pick a component of the selected entity, or a resource.")
        elif not (writes := self._writes.writes):
            imgui.text_colored(
                DIM, "Nothing has written it in the last frames since it was picked."
            )
        elif _begin_table("writes", Frame=2.6, Schedule=5.2, Writer=8, Where=6.5, Change=0):
            rows = imgui.ListClipper()
            rows.begin(len(writes))
            while rows.step():
                for write in writes[rows.display_start : rows.display_end]:
                    place = f"{Path(write.file).name}:{write.line}" if write.file else ""
                    cells = [write.frame, write.schedule or "", write._writer_name(), place]
                    _row([*cells, write._outcome()], DIM if write.kind == "equal" else None)
            _end_table()

    def _choose_subject(self, editor: Editor) -> None:
        world, watched = editor.world, _name_of(editor, *self._watched)
        imgui.set_next_item_width(imgui.get_font_size() * 22)
        is_open = imgui.begin_combo("##subject", watched, imgui.ComboFlags_.height_large)
        if not is_open:
            mark("Watched")
            return
        subjects: list[tuple[Entity | None, type]] = []
        if (entity := editor.selected) is not None and world.is_alive(entity):
            subjects += [
                (entity, kind) for kind in component_types(world) if world.has(entity, kind)
            ]
        present = resource_types(world)
        subjects += [(None, kind) for kind in present if not is_external(kind)]
        for subject in sorted(subjects, key=lambda each: (each[0] is None, each[1].__name__)):
            label = f"{_name_of(editor, *subject)}##{id(subject[1])}"
            if imgui.selectable(label, subject == self._watched)[0]:
                self._watch(editor, *subject)
            mark(f"Watch {subject[1].__name__}")
        imgui.end_combo()

    def _draw_runs(self, editor: Editor) -> None:
        assert self._runs is not None
        imgui.begin_child("##systems", (imgui.get_font_size() * 22, 0))
        imgui.set_next_item_width(-1)
        _, self._search = imgui.input_text_with_hint("##search", "Search systems", self._search)
        mark("Search systems")
        imgui.begin_child("##list")
        systems = _systems_of(editor.app)
        for system in (each for each in systems if self._search.lower() in each[0].lower()):
            if imgui.selectable(f"{system[0]}##{system[1]}", system == self._system)[0]:
                self._system = system
            mark(f"System {system[0]}")
            imgui.same_line()
            imgui.text_colored(DIM, system[1])
        imgui.end_child()
        imgui.end_child()
        imgui.same_line()
        if self._system is None or self._system not in systems:
            imgui.text_colored(DIM, "Pick a system.")
        elif _begin_table("runs", Frames=7, Outcome=0):
            name, schedule = self._system
            runs = [each for each in self._runs.of(name) if each.schedule == schedule]
            for first, run in _stretches(runs):
                frames = f"{first} to {run.frame}" if first != run.frame else first
                _row(
                    [frames, run._outcome()], ERROR if run.error else None if run.times else WARNING
                )
            _end_table()


def _name_of(editor: Editor, entity: Entity | None, kind: type | None) -> str:
    if kind is None:
        return "Nothing is watched"
    if entity is None:
        return f"The resource {kind.__name__}"
    return (
        f"{kind.__name__} of {editor.name_of(entity) if editor.world.is_alive(entity) else entity}"
    )


def _systems_of(app: App) -> list[tuple[str, str]]:
    """Their names and their schedules', with the game's own first."""
    found = {
        (entry.name, repr(schedule.label)): origin_of(entry).is_engine
        for schedule in app._schedules._in_order()
        for entry in schedule.entries
        if entry.system is not None
    }
    return sorted(found, key=found.__getitem__)


def _stretches(runs: list[Run]) -> list[tuple[int, Run]]:
    """The first frame and the last run of each series with one outcome."""
    stretches: list[tuple[int, Run]] = []
    for run in runs:
        is_same = stretches and stretches[-1][1]._outcome() == run._outcome()
        stretches.append((stretches.pop()[0] if is_same else run.frame, run))
    return stretches


def _begin_table(name: str, **widths: float) -> bool:
    """The widths are in ems, and 0 takes the rest."""
    if not imgui.begin_table(f"##{name}", len(widths), _TABLE):
        return False
    flags = imgui.TableColumnFlags_
    for title, width in widths.items():
        sizing = flags.width_fixed if width else flags.width_stretch
        imgui.table_setup_column(title, sizing, width * imgui.get_font_size())
    imgui.table_setup_scroll_freeze(0, 1)
    imgui.table_headers_row()
    return True


def _row(cells: Sequence[object], color: imgui.ImVec4 | None) -> None:
    imgui.table_next_row()
    for cell in map(str, cells):
        imgui.table_next_column()
        imgui.text_colored(color or imgui.get_style_color_vec4(imgui.Col_.text), cell)
        imgui.set_item_tooltip(cell)


def _end_table() -> None:
    """It stays with the newest row, until the user scrolls away."""
    if imgui.get_scroll_y() >= imgui.get_scroll_max_y():
        imgui.set_scroll_y(imgui.get_cursor_pos_y() + 1e6)
    imgui.end_table()
