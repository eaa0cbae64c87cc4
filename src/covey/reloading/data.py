"""Keeping the world's components, resources and states through a reload."""

from collections.abc import Callable
from dataclasses import is_dataclass
from functools import partial
from typing import Any

from covey import App, State
from covey.plugin import ResourceSlot, resource_slot
from covey.reloading.conversion import RowConversion
from covey.reloading.declaration import DeclaredContents
from covey.reloading.descriptors import DescriptorsChange
from covey.reloading.edit import CodeEdit
from covey.reloading.first_values import FirstValue, FirstValues
from covey.reloading.migration import Migration
from covey.reloading.references import replace_references
from covey.reloading.refusal import needs_restart
from covey.reloading.set_aside import ONE_ROW, SetAside
from covey.reloading.undo import Undo
from covey.tooling.fields import HeldParts, fields_by_stored_name, is_record_type
from covey.tooling.values import Field, Record, parts_of
from covey.tooling.world import is_external, place_of


class DataChange:
    """Making it does all that can fail, and changes nothing."""

    def __init__(
        self,
        app: App,
        groups: list[tuple[DeclaredContents, DeclaredContents]],
        edit: CodeEdit,
        descriptors: DescriptorsChange,
    ) -> None:
        self._app, self._world, self._edit = app, app.world, edit
        self._steps: list[Callable[[], object]] = []
        self._descriptors, self._aside = descriptors, app.world.extension(SetAside)
        self._conversions: dict[type, tuple[Any, RowConversion]] = {}
        """By the new class of a resource, this has the old class and the conversion."""
        self._locals: dict[int, ResourceSlot] = {}
        """The slot of each Local that is converted, by the id of its old value."""
        world, replaced = self._world, edit.replaced
        self._migrations = [
            Migration(world, old, new, descriptors)
            for old, new in replaced.items()
            if old in world._stores and is_record_type(new, "component")
        ]
        fresh = {kind: value for _, new in groups for kind, value in new.resources.items()}
        # Where a renamed class and its namesake become one, the renamed class has the last word.
        for was in reversed([each for each in replaced if world.has_resource(each)]):
            self._move_resource(was, replaced[was], fresh.get(replaced[was]))
        for slot in list(world._local_slots):
            if isinstance(slot.value, Record) and is_record_type(replaced.get(slot.kind)):
                conversion = self._converted(slot, slot, replaced[slot.kind])
                self._locals[id(slot.value)] = slot
                self._steps.append(partial(self._replace_local, slot, conversion))
        edit.notes += [note for each in self._migrations for note in each.notes]
        for old, new in groups:
            for kind, value in new.resources.items():
                self._follow(kind, value, old, new)

    def commit(self) -> None:
        replaced = self._edit.replaced
        ties = HeldParts(self._world).release(lambda old: is_record_type(replaced.get(type(old))))
        for old, new in replaced.items():
            if is_record_type(old):
                self._world._layout += 1
                self._aside.succeed(old, new)
        for migration in self._migrations:
            migration.move()
        for migration in reversed(self._migrations):
            migration.fill()
        for step in self._steps:
            step()
        unconverted = ties.follow(self._successor_of).tie(None)
        # An instance of a dataclass that has been replaced cannot go on, so it is exchanged.
        pairs = [(a, b) for a, b in unconverted if is_dataclass(a) and is_dataclass(b)]
        replace_references([old for old, _ in pairs], [new for _, new in pairs], Undo())

    def _successor_of(self, record: Any, name: str) -> tuple[Any, str]:
        """The component or resource that has taken this one's place, and its name for a field."""
        new, (world, entity) = self._edit.replaced[type(record)], place_of(record)
        if (field := fields_by_stored_name(new, [name]).get(name)) is None:
            return None, name
        if world is not None:
            return world.try_get(entity, new), field.name
        return (self._locals.get(id(record)) or resource_slot(self._world, new)).value, field.name

    def _move_resource(self, was: type, new: Any, declared: Any) -> None:
        slot = self._world._slots[was]
        # Actions has a row for each member of its Enum.
        is_remade = hasattr(new, "_enum") and not issubclass(new, State)
        if isinstance(slot.value, new):  # It has been given the new class.
            self._steps.append(partial(self._move_slot, was, new))
        elif is_remade or not (isinstance(slot.value, Record) and is_record_type(new, "resource")):
            self._steps.append(partial(self._replace, was, declared))
        else:
            lineage = self._aside.lineage(was)
            conversion = self._converted(lineage, slot, new, parts_of(declared))
            self._conversions[new] = was, conversion
            self._steps.append(partial(self._replace, was, conversion.first))
            self._steps.append(
                lambda: self._aside.put(lineage, conversion.asides, self._world._slots[new].value)
            )

    def _move_slot(self, old: type, new: type) -> None:
        """The slot goes on, since snapshots know the resource by it."""
        slots = self._world._slots
        slots[new] = slots.pop(old)
        slots[new].kind = new

    def _converted(
        self, holder: object, slot: ResourceSlot, new: Any, first: dict[str, Any] | None = None
    ) -> RowConversion:
        columns = self._descriptors.columns_of_record(slot.value, new)
        earlier = self._aside.get(holder, slot.value)
        conversion = RowConversion(type(slot.value), new, columns, ONE_ROW, earlier, first)
        self._edit.notes += conversion.notes
        return conversion

    def _replace_local(self, slot: ResourceSlot, conversion: RowConversion) -> None:
        slot.kind = type(conversion.first)
        slot.put(conversion.first)
        self._aside.put(slot, conversion.asides, slot.value)

    def _follow(self, kind: type, value: Any, old: DeclaredContents, new: DeclaredContents) -> None:
        was = self._edit.former(kind)
        if self._world.has_resource(was):
            first = old.first_values.get(was), new.first_values.get(kind)
            self._steps.append(partial(self._keep, value, *first))
        elif was in old.resources:
            return  # The game has removed it.
        elif is_external(kind) and not self._edit.is_of_game(kind):
            raise needs_restart(f"The app has gained the resource {kind.__name__}")
        elif isinstance(value, State):
            self._steps.append(partial(self._app.init_state, value.current))
        else:
            self._steps += [partial(self._world.insert_resource, value), partial(self._keep, value)]

    def _replace(self, old: type, value: object) -> None:
        self._world.remove_resource(old)
        if value is not None:
            self._world.insert_resource(value)
        frame = self._app._frame
        frame._states = {type(value) if k is old else k: v for k, v in frame._states.items()}

    def _keep(
        self,
        fresh: object,
        old: FirstValues | None = None,
        new: FirstValues | None = None,
    ) -> None:
        live = resource_slot(self._world, type(fresh)).value
        self._edit.stands_for(fresh, live)
        if old is not None and new is not None:
            if type(fresh) in self._conversions:
                old = self._as_converted(fresh, old, new)
            self._edit.take_edited(live, fresh, old, new)

    def _as_converted(self, fresh: Any, old: FirstValues, new: FirstValues) -> FirstValues:
        """A resource's former first values, by their new names. A conversion is no edit of one."""
        was, conversion = self._conversions[type(fresh)]
        before, after = was.__schema__, fresh.__schema__
        comparable = {
            name: old[source]
            for name, source in conversion.sources.items()
            if before.options.version == after.options.version and name not in conversion.returned
            if after.by_name[name].type.is_scalar
            or _form_of(old[source], before.by_name[source])
            == _form_of(new[name], after.by_name[name])
        }
        return new | comparable


def _form_of(first: FirstValue, field: Field) -> tuple[Any, ...]:
    """What a conversion may change of a value that the code gives as it did before."""
    numbers = [leaf.dtype for leaf in field.leaves]
    return type(first.copy), numbers, str(getattr(field.type, "element", ""))
