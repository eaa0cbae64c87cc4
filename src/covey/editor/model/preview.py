"""A running app that shows the draft. It is thrown away whenever the mode changes."""

import functools
import logging
from pathlib import Path
from typing import Any

from covey import App, ChildOf, Entity, Mode, Without
from covey.assets import AssetServer, Handle
from covey.editor.model import entrances
from covey.editor.model.draft import Draft
from covey.editor.model.resolving import Resolved
from covey.plugin import track_spawn_order
from covey.plugin.fields import ConversionError, Decoder, Encoder
from covey.scene import Persistent, Scenes
from covey.tooling.documents import (
    OUTSIDE,
    Components,
    Document,
    SceneOverride,
    Template,
    is_in_scenes,
    key_of,
    load_scene,
)
from covey.tooling.fields import default_of, plain_value, read_field
from covey.tooling.scenes import INDEX, NOBODY, SceneMember, TypeRegistry
from covey.tooling.schedules import isolate
from covey.tooling.values import Field, from_values
from covey.tooling.world import mistakes

_log = logging.getLogger("covey")


class Preview:
    """The game loads the scene in its own way, and gets the draft in place of the file."""

    def __init__(self, app: App, draft: Draft, types: tuple[Any, ...] = ()) -> None:
        self.app, self.world = app, app.world
        self.entities: dict[str, Entity] = {}
        """The scene's own, by their keys. The game may have despawned some."""
        self.keys: dict[int, str] = {}
        self.root: Entity | None = None
        """The SceneRoot that they hang below, if the game has loaded them so."""
        self.revision = 0
        self._draft, self._types = draft, types
        self._files: list[Path] = [draft.path]
        self._births: dict[str, int] = {}  # so that an undone deletion keeps its drawing order
        self._is_placed = self._is_own_copy = False
        self._replaced: list[Entity] = []
        track_spawn_order(self.world)

    @functools.cached_property
    def known(self) -> TypeRegistry:
        return TypeRegistry(self.world, self._types)

    @property
    def is_playing(self) -> bool:
        return self.app.mode is Mode.PLAY

    @property
    def shape(self) -> tuple[int, ...]:
        """It changes whenever an entity comes, goes, or gets another parent."""
        world = self.world
        return world.epoch, len(world), world._born, world._hooks._moves

    def start(self, mode: Mode) -> None:
        """Raises SceneError if the draft does not fit the game."""
        app, world, path = self.app, self.world, self._draft.path
        app.mode, app._schedules.on_failure = mode, isolate
        self._draft.fit_to(TypeRegistry(world, self._types))
        world.add_extension(SceneOverride(self._substitute))
        entrance = entrances.entrance_to(world, path)
        if entrance and not entrance[1].exists():
            _log.warning("The scene's own systems run only once %s is saved.", entrance[1].name)
            entrance = None
        if world.has_resource(Scenes):
            world.resource(Scenes)._next = entrance[0] if entrance else ""
            self._files += entrance[1:] if entrance else ()
        app._frame.start()
        is_rooted = any(entrances.is_same_file(path, f) for f in entrances.rooted_files(world))
        if not (self._is_placed or entrance or is_rooted):
            self._place()
        if mode is not Mode.PLAY:
            if is_rooted:
                world.resource(AssetServer).wait()
            app.update(0.0)
            if not self._is_placed:
                self._place()

    def refit(self) -> None:
        """The code has been reloaded."""
        vars(self).pop("known", None)
        self._draft.fit_to(self.known)

    def tidy(self) -> None:
        """Between frames: despawn a copy of the scene that the game has loaded again."""
        while self._replaced:
            if self.world.is_alive(entity := self._replaced.pop()):
                self.world.despawn(entity)

    def to_plain(self, field: Field, value: Any) -> Any:
        """Raises ConversionError, or the field's own error."""

        def name_of(entity: int) -> Any:
            if entity not in self.keys and self.world.is_alive(Entity(entity)):
                raise ConversionError(
                    "The game has spawned that entity, so the scene cannot refer to it."
                )
            return self.keys.get(entity, OUTSIDE)

        field.check(value)
        return plain_value(field, value, Encoder(name_of, uses_hints=True))

    def from_plain(self, field: Field, plain: Any, *, is_typed: bool = False) -> Any:
        def entity_named(name: Any) -> int:
            if is_typed and name != OUTSIDE and key_of(name) not in self.entities:
                advice = mistakes.did_you_mean(str(name), list(self.entities)[:10_000])
                raise ConversionError(f"No entity has the id {name!r}.{advice}")
            return self.entities.get(str(key_of(name)), NOBODY)

        return read_field(field, plain, Decoder(self.known, entity_named, self.handle_of))

    def handle_of(self, path: str) -> Handle[Any]:
        """Whoever first uses it asks for the asset, as the type that it needs."""
        if self.world.has_resource(AssetServer):
            path = str(self.world.resource(AssetServer)._catalogue.address_of(path))
        return Handle._of_path(path)

    def follow(self, before: Resolved, after: Resolved) -> None:
        """Make the world differ as these do. An observer's exception is only logged."""
        world, guarded = self.world, functools.partial(self.app._schedules.guarded, "An observer")
        self.revision += 1
        new = [key for key in after if key not in before]
        for key, number in zip(new, world._reserve_batch(len(new)).tolist(), strict=True):
            self.entities[key], self.keys[number] = Entity(number), key
        for key in new:
            guarded(functools.partial(self._spawn, key, after[key]))
        for key, components in after.items():
            if world.is_alive(entity := self.entities.get(key, Entity(NOBODY))):
                was = before.get(key, {c: f for c, f in components.items() if c is not ChildOf})
                guarded(functools.partial(self._change, entity, was, components))
        for key in before.keys() - after.keys():
            if (gone := self.entities.pop(key, None)) is not None:
                del self.keys[gone]
                assert world._births is not None
                self._births[key] = int(world._births[gone & INDEX])
                self._replaced.append(gone)
        guarded(self.tidy)

    def put_back(self, key: str, cls: Any, fields: dict[str, Any]) -> None:
        """Undo what effects, or Startup, have done to a component."""
        self._change(self.entities[key], {cls: {}}, {cls: fields})

    def _spawn(self, key: str, components: Components) -> None:
        world, entity = self.world, self.entities[key]
        values = [self.create(c, fields) for c, fields in components.items() if c is not ChildOf]
        world._spawn_reserved(entity, tuple(values))
        if lacking := tuple(filter(is_in_scenes, world._required_by(list(components)))):
            world.remove(entity, lacking)
        if key in self._births and world._births is not None:
            world._births[entity & INDEX] = self._births[key]

    def _change(self, entity: Entity, before: Components, after: Components) -> None:
        world = self.world
        for cls, fields in after.items():
            if (old := before.get(cls)) == fields:
                continue
            if old is None or cls.__schema__.options.frozen or not world.has(entity, cls):
                world.insert(entity, self.create(cls, fields))
                continue
            for name, plain in fields.items():
                if plain != old.get(name):
                    value = self.from_plain(cls.__schema__.by_name[name], plain)
                    setattr(world.get(entity, cls), name, value)
        if gone := tuple(cls for cls in before if cls not in after):
            world.remove(entity, gone)
        if self.root is not None and not world.has(entity, ChildOf):
            world.insert(entity, ChildOf(self.root))

    def create(self, cls: Any, given: dict[str, Any]) -> Any:
        fields = cls.__schema__.fields
        values = [
            self.from_plain(f, given[f.name]) if f.name in given else default_of(f) for f in fields
        ]
        return from_values(cls, values)

    def _substitute(self, document: Document) -> Document:
        is_edited = any(entrances.is_same_file(document.on_disk, file) for file in self._files)
        return self._document() if is_edited and not document.on_placed else document

    def _document(self) -> Document:
        document = self._draft.document()
        document.on_placed = self._note_placed
        return document

    def _place(self) -> None:
        """The game does not load it, so it is entered as a scene of its own."""
        world = self.world
        if world.has_resource(Scenes) and not world.resource(Scenes)._current:
            world.resource(Scenes)._current = self._draft.path.name
            for root in list(world.query(Entity, where=Without[ChildOf])):
                world.insert(root, Persistent())
        load_scene(world, self._document(), self.known, replace=False)
        self._is_own_copy = True

    def _note_placed(self, template: Template, ids: list[int]) -> None:
        if self._is_own_copy or not self.is_playing:
            self._replaced += self.entities.values()
        keys = [template.path_of(at) for at, row in enumerate(template.rows) if row is not None]
        self.entities = dict(zip(keys, map(Entity, ids), strict=True))
        self.keys = dict(zip(ids, keys, strict=True))
        member = self.world.try_get(Entity(ids[0]), SceneMember) if ids else None
        self.root = member.root if member else None
        self._is_placed, self._is_own_copy = True, False
        self.revision += 1
