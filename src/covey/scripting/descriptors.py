"""How snapshots and saves hold what belongs to one script on one entity."""

from typing import Any

from covey.ecs.entity import Entity
from covey.reflect.copying import Copier
from covey.reflect.descriptor import Descriptor
from covey.scripting.coroutines import OwnCoroutines
from covey.scripting.definition import is_script
from covey.scripting.group import ScriptGroup
from covey.scripting.listener import Listener
from covey.scripting.world_scripts import WorldScripts


class _OfScript(Descriptor):
    prefix = "covey."
    is_in_scenes = False

    def token(self, value: Any) -> str:
        return self.name

    def _group(self, world: Any, cls: Any) -> ScriptGroup:
        if not is_script(cls):
            raise TypeError("Its script is gone")
        scripts: WorldScripts = world.extension(WorldScripts)
        return scripts.group_for(cls)


class OwnCoroutinesDescriptor(_OfScript):
    cls = OwnCoroutines
    is_atom = True
    has_identity = False

    def split(self, value: Any) -> Any:
        return [value._world, value.cls, value.entity]

    def join(self, parts: Any) -> Any:
        world, cls, entity = parts
        group = self._group(world, cls)
        return group.coroutines.setdefault(entity, group.coroutines_of(entity))


class ListenerDescriptor(_OfScript):
    cls = Listener

    def copy(self, value: Any, copier: Copier) -> Any:
        copier.part(value._handler)  # This records the variables that it closes over.
        return copier.keep(value)

    def split(self, value: Any) -> Any:
        return [value._world, value.group.cls, Entity(value.owner), value._handler]

    def join(self, parts: Any) -> Any:
        world, cls, entity, handler = parts
        return self._group(world, cls).listener(entity, handler) if handler else handler
