"""Writing a JSON scene. docs/state/scenes.md has the format."""

import contextlib
import functools
import json
import logging
import re
from pathlib import Path
from typing import Any

from covey import ChildOf, Entity, SceneError, World
from covey.app.output_files import write_atomically
from covey.assets.text_files import searchable_text
from covey.ecs.external import is_lasting_resource
from covey.reflect.origins import is_engine
from covey.scene.documents import limits
from covey.scene.documents.document import ENTITY_KEYS, FORMAT
from covey.scene.documents.entities import PrefabInstance, SceneEntities
from covey.scene.documents.file_ids import OUTSIDE
from covey.scene.documents.layout import scene_text
from covey.scene.documents.overrides import Original, is_same
from covey.scene.documents.plain_world import (
    Unwritable,
    is_in_scenes,
    order_in_files,
    plain_world,
    private_defaults,
)
from covey.scene.documents.template import Row
from covey.scene.loading.registry import check_names, name_in_files
from covey.scene.saves.stand_ins import is_stand_in
from covey.scene.saves.unknown_data import UnknownData
from covey.scene.saves.writer import entity_in_errors

_log = logging.getLogger("covey")
_SCHEMA = re.compile(r'"\$schema"\s*:\s*("(?:[^"\\]|\\.)*")')


def write_scene(world: World, path: Path) -> None:
    world._check_idle()
    roster = SceneEntities(world, path)
    try:
        text = _SceneWriter(world, roster).text(_schema_of(path))
    except Unwritable as bad:
        place = f"{name_in_files(bad.cls)}{bad.problem.within} of "
        place += entity_in_errors(world, bad.entity)
        raise SceneError(f"Cannot save {path}. In {place}: {bad.problem.cause}") from None
    except ValueError as error:
        raise SceneError(f"Cannot save {path}. {error}") from None
    write_atomically(path, [text])
    if left_out := _resources_of_game(world):
        _log.warning(
            "%s lacks the resources %s, since a scene holds only entities. To keep them, write a "
            ".covey save.",
            *(path, ", ".join(left_out)),
        )
    if roster.strays:
        first = entity_in_errors(world, roster.strays[0])
        _log.warning(
            "%s lacks %d of the entities, such as %s, since they hang below what a SceneRoot, a "
            "ModelRoot or a TileMap has spawned. Make them children of the root itself.",
            *(path, len(roster.strays), first),
        )


def _resources_of_game(world: World) -> list[str]:
    """Their names. The engine's own do not count, nor do those that no save would have."""
    kinds = [kind for kind, slot in world._slots.items() if slot.value is not None]
    own = [
        kind
        for kind in kinds
        if is_lasting_resource(kind) and (is_stand_in(kind) or not is_engine(kind.__module__))
    ]
    unknown = [name for each in world.extension(UnknownData).remainders for name in each.resources]
    return sorted({*map(name_in_files, own), *unknown})


def _schema_of(path: Path) -> dict[str, Any]:
    """A file that is overwritten keeps its "$schema"."""
    with contextlib.suppress(OSError, ValueError):
        if path.is_file():
            with path.open("rb") as file:
                start = searchable_text(file.read(4096))
            found = _SCHEMA.search(start.partition('"entities"')[0])
            if found and "\ufffd" not in found[1]:
                return {"$schema": json.loads(found[1])}
    return {}


class _SceneWriter:
    def __init__(self, world: World, roster: SceneEntities) -> None:
        self._world = world
        self._roster = roster
        self._classes: dict[Any, tuple[str, dict[str, Any]]] = {}
        self._original = functools.cache(functools.partial(Original, world))
        self._lacking = functools.cache(self._lacking_beside)
        self._check_size()
        self._components = plain_world(world, roster.entities, roster.name_of)
        self._ranks = {each: at for at, each in enumerate(roster.in_loading_order())}
        parents = world._stores[ChildOf].parts if ChildOf in world._stores else []
        self._parents = {each for part in parents for each in part.column(0).tolist()}

    def text(self, head: dict[str, Any]) -> bytes:
        entries = list(map(self._entry, self._roster.entries))
        check_names(self._classes)
        versions = {n: c.__schema__.options.version for c, (n, _) in self._classes.items()}
        if reserved := sorted(versions.keys() & set(ENTITY_KEYS)):
            raise ValueError(f"A component cannot be called {reserved[0]!r}. Change its name=.")
        head["covey_scene"] = FORMAT
        if later := {name: versions[name] for name in sorted(versions) if versions[name] > 1}:
            head["versions"] = later
        if len(text := scene_text(head, entries)) > limits.LARGEST_FILE:
            raise _too_much(f"{limits.LARGEST_FILE >> 20} MiB")
        return text

    def _check_size(self) -> None:
        """What could not be loaded is not written."""
        prefabs = [each.prefab.document for each in self._roster.instances.values()]
        if len(self._roster.entries) + sum(each.count for each in prefabs) > limits.MOST_ENTITIES:
            raise _too_much(f"{limits.MOST_ENTITIES:,} entities")
        if sum(each.weight for each in prefabs) > limits.LARGEST_EXPANSION - limits.LARGEST_FILE:
            raise _too_much(f"{limits.LARGEST_EXPANSION >> 20:,} MiB with its prefabs")
        if any(each.depth >= limits.DEEPEST_PREFAB for each in prefabs):
            raise _too_much(f"{limits.DEEPEST_PREFAB} levels of prefabs")

    def _entry(self, entity: int) -> dict[str, Any]:
        entry: dict[str, Any] = {"id": self._roster.names[entity]}
        if (instance := self._roster.instances.get(entity)) is not None:
            return self._instance(entry, instance)
        components: Row = dict(self._components[entity])
        if lacking := self._lacking(tuple(components)):
            components |= dict.fromkeys(lacking)
        self._add(entry, components, components)
        if entity in self._parents:
            self._add_order(entry, entity, [])
        return entry

    def _instance(self, entry: dict[str, Any], instance: PrefabInstance) -> dict[str, Any]:
        prefab, members = instance.prefab, instance.members
        original = self._original(prefab)
        entry["prefab"] = instance.path
        overrides: dict[str, Any] = {}

        def name_of_row(row: int) -> Any:
            return self._roster.name_of(members[row]) if row in members else OUTSIDE

        for row, given in enumerate(prefab.rows):
            if row in members:
                own = entry if row == prefab.root else {}
                now = self._components[members[row]]
                changes = original.changes(row, now, name_of_row)
                changes = {cls: changes[cls] for cls in sorted(changes, key=order_in_files)}
                self._add(own, changes, now.keys() - original.classes_of(row))
                if members[row] in self._parents:
                    first = [
                        members[each] for each in prefab.orders.get(row, ()) if each in members
                    ]
                    self._add_order(own, members[row], first)
                if own and own is not entry:
                    overrides[prefab.path_of(row, is_inside=True)] = own
            elif given is not None and prefab.parent_of(row) in members:  # Its children go too.
                overrides[prefab.path_of(row, is_inside=True)] = None
        return entry | {"overrides": overrides} if overrides else entry

    def _add(self, entry: dict[str, Any], components: Row, whole: Any) -> None:
        for cls, fields in components.items():
            if cls not in self._classes:
                self._classes[cls] = name_in_files(cls), private_defaults(cls)
            name, defaults = self._classes[cls]
            if defaults and fields and cls in whole:
                fields = {
                    key: plain
                    for key, plain in fields.items()
                    if key not in defaults or not is_same(plain, defaults[key])
                }
            entry[name] = fields

    def _add_order(self, entry: dict[str, Any], parent: int, first: list[int]) -> None:
        """Only if loading would give another order. A prefab puts some children `first`."""
        children = [each for each in self._world.children(Entity(parent)) if each in self._ranks]
        known = set(children) if first else ()
        by_rank = sorted(children, key=self._ranks.__getitem__)
        if children != list(dict.fromkeys([*(each for each in first if each in known), *by_rank])):
            entry["child_order"] = list(map(self._roster.name_of, children))

    def _lacking_beside(self, classes: tuple[type, ...]) -> list[type]:
        required = filter(is_in_scenes, self._world._required_by(list(classes)))
        return sorted(required, key=order_in_files)


def _too_much(limit: str) -> ValueError:
    return ValueError(f"A scene may have {limit}. Split it, or write a .covey save.")
