"""Reading a JSON scene for one world."""

import functools
from collections.abc import Callable
from pathlib import Path

from covey import Entity, World
from covey.assets import AssetServer
from covey.ecs._core import free_ids
from covey.plugin import WorldExtension, raise_first
from covey.plugin.entities import despawn_each
from covey.scene.documents.document import DiskFolder, Document, read_document
from covey.scene.documents.expansion import Expander
from covey.scene.documents.packing import PayloadBuilder
from covey.scene.documents.template import Template
from covey.scene.loading.payload import Ids
from covey.scene.loading.placing import place
from covey.scene.loading.registry import TypeRegistry
from covey.scene.loading.wanted_assets import ask_for_assets


class Blueprint:
    """A scene that is fitted to the game's classes, and can be placed any number of times."""

    def __init__(self, template: Template, known: TypeRegistry, tidy: Callable[[str], str]) -> None:
        self.template = template
        self.packer = PayloadBuilder(template, known, tidy)
        self.payload = self.packer.payload()
        self._known, self._tidy = known, tidy
        template.blueprint = self

    @functools.cached_property
    def as_prefab(self) -> "Blueprint":
        prefab = self.template.as_prefab
        return prefab.blueprint or Blueprint(prefab, self._known, self._tidy)

    def trial(self) -> tuple[World, list[Entity | None]]:
        """A world of just this scene, and each row's entity. It finds the remaining mistakes."""
        world = World()
        ids = iter(place(world, self.payload).tolist())
        return world, [None if row is None else Entity(next(ids)) for row in self.template.rows]

    def place(self, world: World) -> Ids:
        world._check_structure("load")
        if len(free_ids(world, 1)):  # Then the ids do not tell a later save the file's order.
            world._keep_births()
        ids = place(world, self.payload)
        self.ask_for_assets(world)
        if on_placed := self.template.document.on_placed:
            on_placed(self.template, ids.tolist())
        return ids

    def ask_for_assets(self, world: World) -> None:
        ask_for_assets(world, self.payload, self.template.handles.values())


class SceneOverride(WorldExtension):
    """An extension of the world, by which the editor gives a game the scene as it is edited."""

    def __init__(self, replace: Callable[[Document], Document]) -> None:
        self.replace = replace


def blueprint_of(world: World, document: Document, known: TypeRegistry) -> Blueprint:
    if (substitution := world.find_extension(SceneOverride)) is not None:
        document = substitution.replace(document)
    tidy: Callable[[str], str] = str
    if world.has_resource(AssetServer):
        address_of = world.resource(AssetServer)._catalogue.address_of

        def tidy(path: str) -> str:
            return str(address_of(path))

    def check(prefab: Template) -> None:
        (blueprint := Blueprint(prefab, known, tidy)).trial()
        _ = blueprint.as_prefab  # A later save compares its instances with this.

    return Blueprint(Expander(known, check).expand(document), known, tidy)


def read_scene(path: Path) -> Document:
    folder = DiskFolder(path.parent)
    return read_document(folder, path.name, folder.read(path.name), str(path))


def load_scene(world: World, document: Document, known: TypeRegistry, replace: bool) -> Ids:
    blueprint = blueprint_of(world, document, known)
    errors: list[Exception] = []
    if replace:  # Unlike a save, it leaves the resources, whose ids must not come back to life.
        world._check_structure("load")
        blueprint.trial()
        despawn_each(world, list(world.query(Entity)), errors)
    ids = blueprint.place(world)
    raise_first(errors)
    return ids
