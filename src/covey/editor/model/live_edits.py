"""Edits that no file keeps: those of a game in play, and those of resources."""

from __future__ import annotations

import copy
from typing import TYPE_CHECKING, Any

from covey import Entity, Mode, Name
from covey.editor.model.blanks import blank_fields
from covey.editor.model.edits import Values
from covey.editor.model.history import UndoStep
from covey.plugin import field_values
from covey.tooling.scenes import name_in_files
from covey.tooling.values import from_values

if TYPE_CHECKING:
    from covey.editor.editor import Editor


class PlayEdits:
    """They last until Stop."""

    def __init__(self, editor: Editor) -> None:
        self._editor = editor

    def set_fields(self, cls: Any, values: Values, label: str = "") -> None:
        world = self._editor.world
        for fields in values.values():
            for name, value in fields.items():
                cls.__schema__.by_name[name].check(value)
        old = {e: {n: copy.copy(getattr(world.get(e, cls), n)) for n in values[e]} for e in values}

        def write(values: Values) -> None:
            for entity, fields in values.items():
                record = world.get(entity, cls)
                pairs = zip(cls.__schema__.by_name, field_values(record), strict=False)
                if cls.__schema__.options.frozen:
                    world.insert(entity, from_values(cls, [fields.get(n, v) for n, v in pairs]))
                else:
                    for name, value in fields.items():
                        setattr(record, name, value)

        names = tuple(name for fields in values.values() for name in fields)
        label = label or f"Set {name_in_files(cls)}.{names[0]}"
        subject = cls, tuple(values), names
        self._editor.history.do(UndoStep(label, lambda: write(old), lambda: write(values), subject))

    def set_field(self, entity: Entity, cls: Any, name: str, value: Any) -> None:
        self.set_fields(cls, {entity: {name: value}})

    def rename(self, entity: Entity, name: str) -> None:
        if self._editor.world.has(entity, Name):
            self.set_fields(Name, {entity: {"value": name}}, "Rename")

    def add_component(self, entity: Entity, cls: Any) -> None:
        world, value = self._editor.world, self._editor.preview.create(cls, blank_fields(cls))
        added = (cls, *(each for each in world._required_by([cls]) if not world.has(entity, each)))
        undo, redo = (lambda: world.remove(entity, added)), (lambda: world.insert(entity, value))
        self._editor.history.do(UndoStep(f"Add {name_in_files(cls)}", undo, redo))

    def remove_component(self, entity: Entity, cls: Any) -> None:
        world = self._editor.world
        value = copy.copy(world.get(entity, cls))
        undo, redo = (lambda: world.insert(entity, value)), (lambda: world.remove(entity, cls))
        self._editor.history.do(UndoStep(f"Remove {name_in_files(cls)}", undo, redo))


class ResourceEdits:
    """A scene has no resources. What is set outside Play holds until the editor closes."""

    def __init__(self, editor: Editor) -> None:
        self.kept: dict[tuple[str, str], Any] = {}
        """Plain values, by the names of the resource and the field."""
        self._editor = editor
        self._owed: list[tuple[str, str]] = []

    def set_field(self, cls: Any, name: str, value: Any) -> None:
        editor, field = self._editor, cls.__schema__.by_name[name]
        place, is_kept = (name_in_files(cls), name), editor.mode is not Mode.PLAY
        new = editor.preview.to_plain(field, value)
        old = editor.preview.to_plain(field, copy.copy(getattr(editor.world.resource(cls), name)))

        def write(plain: Any, keeps: bool) -> None:
            self._write(place, plain)
            if keeps and is_kept:
                self.kept[place] = plain
            elif is_kept:
                self.kept.pop(place, None)

        was_kept = place in self.kept
        undo, redo = (lambda: write(old, was_kept)), (lambda: write(new, True))
        editor.history.do(UndoStep(f"Set {'.'.join(place)}", undo, redo, place))

    def begin_preview(self) -> None:
        self._owed = list(self.kept)
        self.catch_up()

    def catch_up(self) -> None:
        """A scene's resources come only once it has been entered."""
        owed, self._owed = self._owed, []
        self._owed = [p for p in owed if p in self.kept and not self._write(p, self.kept[p])]

    def _write(self, place: tuple[str, str], plain: Any) -> bool:
        preview = self._editor.preview
        cls = preview.known.find(place[0], "resource")
        if (
            cls is None
            or place[1] not in cls.__schema__.by_name
            or not preview.world.has_resource(cls)
        ):
            return False
        value = preview.from_plain(cls.__schema__.by_name[place[1]], plain)
        setattr(preview.world.resource(cls), place[1], value)
        return True
