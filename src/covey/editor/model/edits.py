"""Every edit of the scene. Each is checked first, and is one step of the history."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from covey import ChildOf, Color, Entity, Name, SceneError, Vec2, Vec3
from covey.editor.model import poses
from covey.editor.model.blanks import blank_fields
from covey.editor.model.draft import Draft, relative_path
from covey.editor.model.entries import (
    Changes,
    Entry,
    Redirection,
    id_in,
    merged,
    part_of,
    spellings_of,
    with_part,
    without,
)
from covey.editor.model.history import UndoStep
from covey.editor.model.resolving import Resolved, resolve
from covey.plugin import read_field
from covey.tooling.documents import Components
from covey.tooling.scenes import name_in_files
from covey.transform import Transform

if TYPE_CHECKING:
    from covey.editor.editor import Editor

Values = dict[Entity, dict[str, Any]]
"""Some fields of one class, for each of some entities."""


class SceneEdits:
    """An edit that raises has changed nothing."""

    def __init__(self, editor: Editor) -> None:
        self._editor = editor

    def set_fields(self, cls: Any, values: Values, label: str = "") -> None:
        changes: Changes = {}
        for entity, fields in values.items():
            self._set(changes, self._key(entity), cls, fields)
        names = tuple(name for fields in values.values() for name in fields)
        label = label or f"Set {name_in_files(cls)}.{names[0]}"
        self._do(label, changes, subject=(name_in_files(cls), tuple(values), names))

    def set_field(self, entity: Entity, cls: Any, name: str, value: Any) -> None:
        """The parts of a vector or a timer that are as they were shown keep the scene's values."""
        preview, field = self._editor.preview, cls.__schema__.by_name[name]
        own = self._own(self._key(entity)).get(cls, {}).get(name)
        is_of_parts = isinstance(value, Vec2 | Vec3 | Color) or field.type.nested is not None
        if is_of_parts and own is not None:
            shown = preview.to_plain(field, read_field(preview.world.get(entity, cls), name))
            value = preview.from_plain(field, merged(own, shown, preview.to_plain(field, value)))
        self.set_fields(cls, {entity: {name: value}})

    def settle(self, entities: Iterable[Entity]) -> None:
        """Put them and their ancestors where the scene has them, for an edit to start from."""
        preview = self._editor.preview
        every = {a for e in entities for a in (e, *poses.ancestors_of(preview.world, e))}
        keys = sorted(preview.keys[each] for each in every if each in preview.keys)
        found = self._resolve({id_in(key): self._editor.draft.entries[id_in(key)] for key in keys})
        for key in keys:
            if Transform in found[key]:
                preview.put_back(key, Transform, found[key][Transform])

    def reset_field(self, entity: Entity, cls: Any, name: str) -> None:
        """Back to the prefab's value, or to the default."""
        key, title = self._key(entity), name_in_files(cls)
        part = self._part({}, key)
        if given := part.get(title):
            kept = without(given, *spellings_of(cls, cls.__schema__.by_name[name]))
            self._do(f"Reset {title}.{name}", self._put({}, key, part | {title: kept}))

    def add_component(self, entity: Entity, cls: Any) -> None:
        key, title = self._key(entity), name_in_files(cls)
        part = self._part({}, key) | {title: blank_fields(cls)}
        self._do(f"Add {title}", self._put({}, key, part))

    def remove_component(self, entity: Entity, cls: Any) -> None:
        key, title = self._key(entity), name_in_files(cls)
        changes = self._put({}, key, without(self._part({}, key), title))
        left = self._resolve(changes)[key]
        if needy := [each for each in left if cls in each.__schema__.options.requires]:
            raise SceneError(f"{name_in_files(needy[0])} requires {title}. Remove that first.")
        if cls in left:  # The prefab has it.
            self._put(changes, key, self._part(changes, key) | {title: None})
        self._do(f"Remove {title}", changes)

    def create(self, name: str, at: Vec3, parent: Entity | None = None, **parts: Any) -> None:
        """`at` is in the parent's space, and `parts` are further keys of the entry."""
        own = self._editor.draft.free_id(name)
        entry: Entry = {"id": own, "Name": {"value": own}}
        if parent is not None:
            entry["ChildOf"] = {"parent": self._key(parent)}
        changes: Changes = {own: entry | parts}
        if (given := self._resolve(changes)[own].get(Transform)) is not None:
            at = Vec3(at.x, at.y, at.z or float(given["translation"][2]))
        self._set(changes, own, Transform, {"translation": at})
        self._do(f"Create {own}", changes, selects=[own])

    def instantiate(self, prefab: Path, at: Vec3) -> None:
        path = relative_path(prefab, self._editor.draft.folder)
        self.create(prefab.name.partition(".")[0], at, prefab=path)

    def duplicate(self, entities: Iterable[Entity]) -> None:
        """References within the copied families lead to the copies."""
        draft, tops = self._editor.draft, self._tops(entities)
        family, copies = self._families(tops), dict[str, str | None]()
        changes: Changes = {}
        for key in sorted(family, key=lambda key: ("/" in key, draft.rank_of(id_in(key)))):
            if "/" in key and id_in(key) in copies:
                copies[key] = f"{copies[id_in(key)]}/{key.partition('/')[2]}"
                continue
            copies[key] = own = draft.free_id(key.rpartition("/")[2], changes)
            entry = self._written_out(key) if "/" in key else draft.entries[key]
            changes[own] = entry = {"id": own} | without(entry, "id")
            if key in tops and (entry.get("Name") or {}).get("value") == key:
                entry["Name"] = {"value": own}
        redirection = Redirection(self._editor.preview.known, copies)
        changes = {own: redirection.of(entry) for own, entry in changes.items() if entry}
        self._do("Duplicate", changes, selects=[str(copies[key]) for key in tops])

    def delete(self, entities: Iterable[Entity]) -> None:
        """With their children. A reference to any becomes None, or else names no entity."""
        family = self._families(tops := self._tops(entities))
        changes: Changes = {key: None for key in family if "/" not in key}
        for key in family:
            if id_in(key) not in family:
                is_top = key in tops or id_in(self._parent_key(key)) != id_in(key)
                self._put(changes, key, None if is_top else {})
        redirection = Redirection(self._editor.preview.known, dict.fromkeys(family))
        for own, old in self._editor.draft.entries.items():
            if (entry := changes.get(own, old)) and (new := redirection.of(entry)) is not entry:
                changes[own] = new
        self._do("Delete", changes, selects=[])

    def reparent(self, entities: Iterable[Entity], parent: Entity | None) -> None:
        """They keep their places in the world."""
        preview, changes = self._editor.preview, Changes()
        tops = self._tops(entities)
        self.settle([*(preview.entities[key] for key in tops), *filter(None, [parent])])
        for key in tops:
            entity, world = preview.entities[key], preview.world
            if "/" in key:
                raise SceneError(f"{key!r} is part of a prefab. Open that, to move it there.")
            if parent is not None and world._hooks.links.is_within(parent, entity):
                raise SceneError(f"{key!r} cannot be below itself. Pick another parent.")
            if poses.parent_of(world, entity) == (parent or preview.root):
                continue
            if parent is None:
                self._put(changes, key, without(self._part(changes, key), "ChildOf"))
            else:
                self._key(parent)
                self._set(changes, key, ChildOf, {"parent": parent})
            if world.has(entity, Transform):
                self._set(
                    changes, key, Transform, poses.under(world, entity, parent or preview.root)
                )
            if old := self._parent_key(key):
                part = self._part(changes, old)
                if order := part.get("child_order"):
                    others = [each for each in order if str(each) != key]
                    self._put(changes, old, part | {"child_order": others})
        self._do("Change parent", changes)

    def rename(self, entity: Entity, name: str) -> None:
        self.set_fields(Name, {entity: {"value": name}}, "Rename")

    def restore(self, other: Draft) -> UndoStep | None:
        """Take the other draft's entries. It returns the step, or None if nothing differs."""
        editor = self._editor
        self._check_game()
        other.fit_to(editor.preview.known)
        if not (changes := editor.draft.changes_to(other)):
            return None
        self._do("Restore unsaved work", changes, selects=[])
        return editor.history.done[-1]

    def _do(
        self, label: str, after: Changes, subject: Hashable = None, selects: list[str] | None = None
    ) -> None:
        editor = self._editor
        before = {own: editor.draft.entries.get(own) for own in after}
        selected = editor.selection.chosen[:]

        def go(changes: Changes, chosen: list[Any] | None) -> None:
            old = self._resolve({own: editor.draft.entries.get(own) for own in changes})
            new = self._resolve(changes)
            editor.draft.apply(changes)
            editor.preview.follow(old, new)
            if chosen is not None:
                editor.selection.chosen = chosen[:]

        if after != before:
            keys = [each for each in selected if isinstance(each, str)]
            undo, redo = (lambda: go(before, keys)), (lambda: go(after, selects))
            editor.history.do(UndoStep(label, undo, redo, subject))

    def _check_game(self) -> None:
        if self._editor.problem:
            raise SceneError("Nothing can be edited until the game starts again.")

    def _resolve(self, changes: Changes) -> Resolved:
        editor = self._editor
        self._check_game()
        return resolve(editor.draft, changes, editor.world, editor.preview.known)

    def _key(self, entity: Entity) -> str:
        if (key := self._editor.preview.keys.get(entity)) is None:
            name = self._editor.name_of(entity)
            raise SceneError(f"The game has spawned {name!r}, so it is no part of the scene.")
        return key

    def _parent_key(self, key: str) -> str:
        preview = self._editor.preview
        return preview.keys.get(poses.parent_of(preview.world, preview.entities[key]) or 0, "")

    def _tops(self, entities: Iterable[Entity]) -> list[str]:
        return [self._key(each) for each in poses.topmost(self._editor.world, entities)]

    def _families(self, tops: list[str]) -> dict[str, None]:
        preview = self._editor.preview
        members = [
            e for key in tops for e in preview.world._hooks.links.family(preview.entities[key])
        ]
        return {preview.keys[each]: None for each in members if each in preview.keys}

    def _written_out(self, key: str) -> Entry:
        return {name_in_files(cls): fields for cls, fields in self._own(key).items()}

    def _own(self, key: str) -> Components:
        return self._resolve({id_in(key): self._editor.draft.entries[id_in(key)]})[key]

    def _part(self, changes: Changes, key: str) -> Entry:
        return part_of(changes.get(id_in(key)) or self._editor.draft.entries[id_in(key)], key)

    def _put(self, changes: Changes, key: str, part: Entry | None) -> Changes:
        changes[id_in(key)] = with_part(self._part(changes, id_in(key)), key, part)
        return changes

    def _set(self, changes: Changes, key: str, cls: Any, values: dict[str, Any]) -> None:
        part, title = self._part(changes, key), name_in_files(cls)
        given = part.get(title) or {}
        for name, value in values.items():
            field = cls.__schema__.by_name[name]
            if field.options.transient:
                raise SceneError(f"{field.label} is transient, so a scene does not keep it.")
            plain = self._editor.preview.to_plain(field, value)
            given = without(given, *spellings_of(cls, field)[1:]) | {name: plain}
        self._put(changes, key, part | {title: given})
