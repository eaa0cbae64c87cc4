"""The methods that change entities. Each checks everything before its first change."""

from abc import abstractmethod
from collections.abc import Callable
from typing import Annotated, Any

import msgspec

from covey import ChildOf, Entity
from covey.assets import AssetServer
from covey.plugin import raise_first
from covey.remote.calls import INTEGER, Call, Id, Name, Names, Path, object_of
from covey.remote.context import RequestContext, about, not_present
from covey.remote.errors import ErrorCode, RpcError
from covey.remote.records import changed_field, record_from, with_field
from covey.remote.values import RemoteDecoder
from covey.tooling.scenes import is_derived
from covey.tooling.values import assign

Components = Annotated[dict[Name, Any], msgspec.Meta(max_length=128)]


class EditingCall(Call):
    def run(self, context: RequestContext) -> Any:
        context.check_may_change()
        change = self.prepare(context, reader := context.reader())
        # A name in a request is like one in a scene: the asset is loaded.
        if reader.handles and context.world.has_resource(AssetServer):
            server = context.world.resource(AssetServer)
            for handle, kind in reader.handles.items():
                if handle.id not in server._catalogue.entries:
                    server._ask_for(handle.id, kind)
        return change()

    @abstractmethod
    def prepare(self, context: RequestContext, reader: RemoteDecoder) -> Callable[[], Any]:
        """Raise RpcError, or return what makes the change and gives the result."""


class SpawnEntity(EditingCall):
    """Spawn an entity with these components."""

    method = "world.spawn_entity"
    result = object_of(entity=INTEGER)

    components: Components = {}

    def prepare(self, context: RequestContext, reader: RemoteDecoder) -> Callable[[], Any]:
        values = _made(context, self.components, reader, None)
        return lambda: {"entity": int(context.world.spawn(*values))}


class DespawnEntity(EditingCall):
    """Despawn an entity, and its children."""

    method = "world.despawn_entity"

    entity: Id

    def prepare(self, context: RequestContext, reader: RemoteDecoder) -> Callable[[], Any]:
        entity = context.living(self.entity)
        return lambda: context.world.despawn(entity)


class InsertComponents(EditingCall):
    """Add components to an entity, or replace them."""

    method = "world.insert_components"

    entity: Id
    components: Components

    def prepare(self, context: RequestContext, reader: RemoteDecoder) -> Callable[[], Any]:
        entity = context.living(self.entity)
        values = _made(context, self.components, reader, entity)
        return lambda: context.world.insert(entity, *values)


class RemoveComponents(EditingCall):
    """Remove components from an entity. Those that it lacks are passed over."""

    method = "world.remove_components"

    entity: Id
    components: Names

    def prepare(self, context: RequestContext, reader: RemoteDecoder) -> Callable[[], Any]:
        entity = context.living(self.entity)
        classes = tuple(_writable(context, name) for name in dict.fromkeys(self.components))
        return lambda: context.world.remove(entity, classes)


class MutateComponents(EditingCall):
    """Set one field of a component, or a part of that field."""

    method = "world.mutate_components"

    entity: Id
    component: Name
    path: Path
    value: Any

    def prepare(self, context: RequestContext, reader: RemoteDecoder) -> Callable[[], Any]:
        entity, cls = context.living(self.entity), _writable(context, self.component)
        if (record := context.world.try_get(entity, cls)) is None:
            raise not_present(cls, entity)
        with about(cls):
            field, value = changed_field(record, self.path, self.value, context.writer, reader)
        if not cls.__schema__.options.frozen:
            return lambda: assign(record, field.name, value)
        if cls is ChildOf:
            _check_parent(context, entity, value)
        return lambda: context.world.insert(entity, with_field(record, field, value))


class ReparentEntities(EditingCall):
    """Make entities the children of a parent; or, without one, of none."""

    method = "world.reparent_entities"

    entities: Annotated[list[Id], msgspec.Meta(max_length=1000)]
    parent: Id | None = None

    def prepare(self, context: RequestContext, reader: RemoteDecoder) -> Callable[[], Any]:
        world, children = context.world, list(map(context.living, self.entities))
        parent = None if self.parent is None else context.living(self.parent)
        for child in children if parent is not None else ():
            _check_parent(context, child, parent or 0)

        def change() -> None:
            errors: list[Exception] = []
            for child in filter(world.is_alive, children):
                try:
                    if parent is None:
                        world.remove(child, ChildOf)
                    else:
                        world.insert(child, ChildOf(parent))
                except Exception as error:  # It is an observer's, and the others still move.
                    errors.append(error)
            raise_first(errors)

        return change


def _writable(context: RequestContext, name: str) -> Any:
    if is_derived(cls := context.find(name)):
        raise RpcError(
            ErrorCode.COMPONENT_ERROR, f"The engine computes {name}. It can only be read."
        )
    return cls


def _made(
    context: RequestContext, given: dict[str, Any], reader: RemoteDecoder, entity: Entity | None
) -> list[Any]:
    values = []
    for name, plain in given.items():
        with about(cls := _writable(context, name)):
            values.append(record_from(cls, plain, reader))
        if cls is ChildOf:
            _check_parent(context, entity, values[-1].parent)
    return values


def _check_parent(context: RequestContext, child: Entity | None, given: int) -> None:
    parent = context.living(int(given))
    if child is None:
        return
    if parent == child or context.world._hooks.links.is_within(parent, child):
        message = f"Below {int(parent)}, the entity {int(child)} would be its own ancestor."
        raise RpcError(ErrorCode.SELF_REPARENT, f"{message} Pick another parent.")
