"""Which of a world's entities a scene has, in which order, and by which ids."""

import os
from pathlib import Path
from typing import Any

import numpy as np

from covey import Entity, Name, World
from covey.scene.components import Origin, SceneMember, SceneRoot
from covey.scene.documents.file_ids import OUTSIDE, FileId, completed
from covey.scene.documents.template import Template


class PrefabInstance:
    def __init__(self, prefab: Template, path: str) -> None:
        self.prefab = prefab
        self.path = path
        self.members: dict[int, int] = {}
        """By the row in the prefab. The root is one."""


class SceneEntities:
    def __init__(self, world: World, file: Path) -> None:
        self._world = world
        self._file = file
        self._paths: dict[Template, str | None] = {}
        self.strays: list[int] = []
        """They are left out, since they hang below what a SceneRoot has spawned."""
        spawned = self._spawned_by_roots()
        self.entities = [each for each in _by_birth(world) if each not in spawned]
        self.instances: dict[int, PrefabInstance] = {}
        self.names: dict[int, FileId] = {}
        inner = self._find_instances(spawned)
        self.entries = [each for each in self.entities if each not in inner]
        """Those that are not inside an instance."""
        self._give_ids()

    def name_of(self, entity: int) -> FileId:
        return self.names.get(entity, OUTSIDE)

    def in_loading_order(self) -> list[int]:
        return [
            member
            for entry in self.entries
            for member in (
                [each for _, each in sorted(self.instances[entry].members.items())]
                if entry in self.instances
                else (entry,)
            )
        ]

    def _spawned_by_roots(self) -> set[int]:
        world, roots = self._world, _values(self._world, SceneMember, "root")
        members = [e for e, root in roots.items() if world.has(Entity(root), SceneRoot)]
        for cls, store in world._stores.items():
            if getattr(cls, "_marks_spawned", False):  # by another root, such as a tile map
                members += [e for part in store.parts for e in part.table.entities().tolist()]
        found = set(members)
        for member in members:
            fresh = [child for child in world.children(Entity(member)) if child not in found]
            found.update(fresh)
            members += fresh
            self.strays += fresh
        return found

    def _find_instances(self, spawned: set[int]) -> set[int]:
        world, inner = self._world, set()
        for entity, prefab in _values(world, Origin, "prefab").items():
            if prefab is not None and entity not in spawned and (path := self._path_of(prefab)):
                self.instances[entity] = PrefabInstance(prefab, path)
                self.instances[entity].members[prefab.root] = entity
        if self.instances:
            rows = _values(world, Origin, "index")
            for entity, root in _values(world, Origin, "instance").items():
                is_free = entity not in spawned and entity not in self.instances
                if is_free and root in self.instances:
                    members = self.instances[root].members
                    if members.setdefault(rows[entity], entity) == entity:  # Else it is a copy.
                        inner.add(entity)
        return inner

    def _path_of(self, prefab: Template) -> str | None:
        """None if the file cannot name it. Its instances are then written out in full."""
        if prefab not in self._paths:
            self._paths[prefab] = None
            files = prefab.document.files()
            own = os.path.realpath(self._file)
            if all(file is not None and os.path.realpath(file) != own for file in files):
                try:
                    path = os.path.relpath(str(prefab.document.on_disk), self._file.parent)
                    self._paths[prefab] = Path(path).as_posix()
                except ValueError:  # It is on another drive.
                    pass
        return self._paths[prefab]

    def _give_ids(self) -> None:
        remembered = _values(self._world, Origin, "id")
        labels = _values(self._world, Name, "value")
        given: list[FileId | None] = []
        taken: set[str] = set()
        for entity in self.entries:
            own = remembered.get(entity)
            given.append(None if own is None or str(own) in taken else own)
            taken.add(str(own) if own is not None else "")
        ids = completed(given, [labels.get(entity) for entity in self.entries])
        self.names = dict(zip(self.entries, ids, strict=True))
        for root, instance in self.instances.items():
            for row, member in instance.members.items():
                if member != root:
                    path = instance.prefab.path_of(row, is_inside=True)
                    self.names[member] = f"{self.names[root]}/{path}"


def _by_birth(world: World) -> list[int]:
    ids = np.concatenate([table.entities() for table in world._tables[1:]])
    indices = ids & 0xFFFFFFFF
    ranks = indices if world._births is None else world._births[indices]
    return list(ids[np.argsort(ranks, kind="stable")].tolist())


def _values(world: World, cls: Any, name: str) -> dict[int, Any]:
    """Of one field, by entity."""
    field, found = cls.__schema__.by_name[name], dict[int, Any]()
    for part in world._stores[cls].parts if cls in world._stores else ():
        if field.type.has_object:
            column = part.objects[field.object_column]
        else:
            column = part.column(field.leaves[0].position).tolist()
        found.update(zip(part.table.entities().tolist(), column, strict=True))
    return found
