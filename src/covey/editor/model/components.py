"""Which components an entity has, and which it can be given."""

import sys
from typing import Any

from covey import ChildOf, Entity, Name, World
from covey.editor.model.preview import Preview
from covey.plugin import component_types
from covey.tooling.documents import is_in_scenes
from covey.tooling.scenes import name_in_files
from covey.tooling.values import Field, is_engine
from covey.transform import Transform

_OWN = "Game"


def components_of(world: World, entity: Entity) -> list[Any]:
    return [cls for cls in component_types(world) if world.has(entity, cls)]


def in_inspector_order(classes: list[Any]) -> list[Any]:
    """Transform first, then the game's own, then the engine's, and last what is never saved."""

    def rank(cls: Any) -> tuple[Any, ...]:
        is_builtin = is_engine(cls.__module__)
        return cls is not Transform, not is_in_scenes(cls), is_builtin, name_in_files(cls)

    return sorted(classes, key=rank)


def public_fields(cls: Any) -> list[Field]:
    return [each for each in cls.__schema__.fields if each.name[0] != "_"]


def addable(preview: Preview, entity: Entity) -> dict[str, list[Any]]:
    """By category, with the game's own first. Those of plugins that it lacks are left out."""
    plugins = {type(each).__name__ for each in preview.app._plugins}
    found: list[Any] = [
        cls
        for cls in preview.known.of_role("component")
        if is_in_scenes(cls) and cls not in (Name, ChildOf) and not preview.world.has(entity, cls)
        if not is_engine(cls.__module__) or _is_offered(cls, plugins)
    ]
    groups: dict[str, list[Any]] = {}
    for cls in sorted(found, key=lambda cls: (is_engine(cls.__module__), _category_of(cls))):
        groups.setdefault(_category_of(cls), []).append(cls)
    return groups


def _is_offered(cls: Any, plugins: set[str]) -> bool:
    packages = sys.modules["covey"], sys.modules[".".join(cls.__module__.split(".")[:2])]
    is_public = any(cls.__name__ in each.__all__ for each in packages)
    is_base = cls.__name__ in ("Component", "Script")
    needed = {getattr(each, "_plugin", None) for each in (cls, *cls.__schema__.options.requires)}
    return is_public and not is_base and needed <= {None, *plugins}


def _category_of(cls: Any) -> str:
    return cls.__schema__.options.category or ("Engine" if is_engine(cls.__module__) else _OWN)
