"""A world's scene assets, each fitted to the game's classes once for each version."""

import functools
import logging
from dataclasses import dataclass
from typing import Any

from covey import SceneError, World
from covey.assets import Handle
from covey.plugin import WorldExtension
from covey.scene.documents.reader import Blueprint, blueprint_of
from covey.scene.loading.registry import TypeRegistry
from covey.scene.prefabs.asset import Scene
from covey.scene.prefabs.baking import BakedScene

log = logging.getLogger("covey")


class Fitted:
    def __init__(self, blueprint: Blueprint) -> None:
        self.blueprint = blueprint

    @functools.cached_property
    def scene(self) -> BakedScene:
        return BakedScene(self.blueprint)

    @functools.cached_property
    def prefab(self) -> BakedScene:
        return BakedScene(self.blueprint.as_prefab)


@dataclass
class SceneVersion:
    scene: Scene
    fitted: Fitted | None
    """If this version has an error, it is the last good one."""
    error: str | None
    stores: int
    """How many classes the world knew. With more, what was unknown may be known."""
    is_logged: bool = False

    def log_error(self) -> None:
        if self.error is not None and not self.is_logged:
            log.error("%s%s", self.error, " Its last good version stays." * bool(self.fitted))
            self.is_logged = True


class Library(WorldExtension):
    def __init__(self) -> None:
        self._versions: dict[int, SceneVersion] = {}

    def version_of(self, world: World, handle: Handle[Any], scene: Scene) -> SceneVersion:
        last = self._versions.get(handle._id)
        if last and last.scene is scene and (not last.error or last.stores == len(world._stores)):
            return last
        version = SceneVersion(scene, last.fitted if last else None, None, len(world._stores))
        try:
            blueprint = blueprint_of(world, scene._document, TypeRegistry(world))
            blueprint.trial()
            blueprint.ask_for_assets(world)
            version.fitted = Fitted(blueprint)
        except SceneError as error:
            version.error = str(error)
            version.is_logged = bool(last and last.is_logged and last.error == version.error)
        self._versions[handle._id] = version
        return version

    def forget(self, handle: Handle[Any]) -> None:
        self._versions.pop(handle._id, None)

    def after_reload(self, replaced: object) -> None:
        """For when code has been reloaded, since that changes classes and their defaults."""
        self._versions.clear()
