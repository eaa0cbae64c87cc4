"""The world's resources."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from covey import Resource, State
from covey.editor import widgets
from covey.editor.form import Form, header
from covey.editor.model.components import public_fields
from covey.editor.panel import Dock
from covey.tooling.scenes import name_in_files
from covey.tooling.values import Field, is_engine
from covey.tooling.world import is_external, resource_values

if TYPE_CHECKING:
    from covey.editor.editor import Editor


class _ResourceForm(Form):
    def can_set(self, field: Field) -> bool:
        return not (is_external(self.cls) or self.cls.__schema__.options.frozen)

    def set(self, field: Field, value: Any) -> None:
        self.editor.resources.set_field(self.cls, field.name, value)


class ResourcesPanel:
    title, dock = "Resources", Dock.RIGHT

    def __init__(self) -> None:
        self._search = ""

    def draw(self, editor: Editor) -> None:
        self._search = widgets.search_box("Search resources", self._search)
        until = "Stop" if editor.preview.is_playing else "the editor closes"
        widgets.note(f"Not saved. Changes last until {until}.")
        values = [each for each in resource_values(editor.world) if isinstance(each, Resource)]
        for value in sorted(values, key=lambda v: (is_engine(v.__module__), type(v).__name__)):
            cls, state = type(value), value.current if isinstance(value, State) else None
            is_wanted = self._search.strip().casefold() in name_in_files(cls).casefold()
            is_open = bool(self._search) or state is not None or not is_engine(cls.__module__)
            if (
                is_wanted
                and (state is not None or public_fields(cls))
                and header(cls, is_open=is_open)
            ):
                _ResourceForm(editor, value).draw()
                if state is not None:
                    widgets.note(str(state.name))
