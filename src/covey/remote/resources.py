"""The methods for resources. Only subclasses of Resource have fields that JSON can name."""

from collections.abc import Callable
from typing import Any

from covey.plugin import field_values
from covey.remote.calls import NAMES, OBJECT, Call, Name, Path, object_of
from covey.remote.context import RequestContext, about
from covey.remote.editing import EditingCall
from covey.remote.errors import ErrorCode, RpcError
from covey.remote.records import changed_field, record_from
from covey.remote.values import RemoteDecoder
from covey.tooling.fields import plain_value
from covey.tooling.values import assign, is_engine


class GetResources(Call):
    """Read a resource."""

    method = "world.get_resources"
    result = object_of(value=OBJECT)

    resource: Name

    def run(self, context: RequestContext) -> Any:
        fields = _lasting_fields(_present(context, self.resource))
        return {"value": {f.name: plain_value(f, value, context.writer) for f, value in fields}}


class ListResources(Call):
    """Name the types of resource that the game knows."""

    method = "world.list_resources"
    result = NAMES

    def run(self, context: RequestContext) -> Any:
        return context.names("resource")


class InsertResources(EditingCall):
    """Add a resource, or replace its fields."""

    method = "world.insert_resources"

    resource: Name
    value: Any

    def prepare(self, context: RequestContext, reader: RemoteDecoder) -> Callable[[], Any]:
        with about(cls := context.find(self.resource, "resource")):
            made = record_from(cls, self.value, reader)
        if (current := _current(context, cls)) is None:
            return lambda: context.world.insert_resource(made)
        if is_engine(cls.__module__):
            # What is left out would take its default, and most of these keep counts in step.
            message = f"{self.resource} is the engine's. Set its fields by world.mutate_resources."
            raise RpcError(ErrorCode.RESOURCE_ERROR, message)

        def replace() -> None:
            """As when a save is loaded, it stays the same object and keeps its transient fields."""
            for field, value in _lasting_fields(made):
                assign(current, field.name, value)

        return replace


class RemoveResources(EditingCall):
    """Remove a resource, if it is there."""

    method = "world.remove_resources"

    resource: Name

    def prepare(self, context: RequestContext, reader: RemoteDecoder) -> Callable[[], Any]:
        cls = context.find(self.resource, "resource")
        is_there = _current(context, cls) is not None
        if is_there and is_engine(cls.__module__):
            message = f"{self.resource} is the engine's, which cannot run without it."
            raise RpcError(ErrorCode.RESOURCE_ERROR, message)

        def remove() -> None:
            if is_there:
                context.world.remove_resource(cls)

        return remove


class MutateResources(EditingCall):
    """Set one field of a resource, or a part of that field."""

    method = "world.mutate_resources"

    resource: Name
    path: Path
    value: Any

    def prepare(self, context: RequestContext, reader: RemoteDecoder) -> Callable[[], Any]:
        record = _present(context, self.resource)
        with about(type(record)):
            field, value = changed_field(record, self.path, self.value, context.writer, reader)
        return lambda: assign(record, field.name, value)


def _current(context: RequestContext, cls: type) -> Any:
    """Asking the world would make a slot, which its saves would then list."""
    slot = context.world._slots.get(cls)
    return None if slot is None else slot.value


def _present(context: RequestContext, name: str) -> Any:
    if (value := _current(context, context.find(name, "resource"))) is None:
        raise RpcError(ErrorCode.RESOURCE_NOT_PRESENT, f"The world has no {name} resource.")
    return value


def _lasting_fields(record: Any) -> list[tuple[Any, Any]]:
    pairs = zip(record.__schema__.fields, field_values(record), strict=True)
    return [(field, value) for field, value in pairs if not field.options.transient]
