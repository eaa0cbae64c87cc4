"""The addresses by which a save refers to what the running program provides."""

from functools import cached_property
from types import CodeType, FunctionType
from typing import Any

from covey import (
    CoroutineHandle,
    Coroutines,
    Entity,
    EventReader,
    EventWriter,
    Query,
    Subscription,
    World,
)
from covey.ecs._core import (
    Cursor,
    EventChannel,
    Record,
    ResourceArgument,
    has_owner,
    origin_of,
    place_of,
    revive,
    slot_of,
    view_of,
    void_reference,
)
from covey.ecs.external import is_lasting_resource
from covey.ecs.field_parts import PartDescriptor, PartLocation, PartLocations, PendingParts
from covey.ecs.heap._runtime import FieldFrozenSet, FieldSet
from covey.ecs.module_variables import members_of, module_functions, module_tables, module_variables
from covey.ecs.ownership import duplicate
from covey.ecs.parameters import GivenParameter, LocalParameter
from covey.ecs.program import (
    fixed_objects,
    runners_of,
    with_inner_runners,
)
from covey.ecs.record_type import is_record_type
from covey.ecs.system import SystemRunner
from covey.plugin import ResourceSlot
from covey.reflect.absent import Absent
from covey.reflect.descriptor import DESCRIPTORS
from covey.reflect.errors import ConversionError, refusals, wrong
from covey.reflect.graph_decoder import GraphDecoder
from covey.reflect.graph_encoder import GraphEncoder
from covey.reflect.graphs import ObjectAddress
from covey.scene.loading.registry import TypeRegistry, name_in_files, place_in_files, resource_names
from covey.scene.saves.code import GameCode
from covey.scene.saves.logic import SystemState
from covey.scene.saves.parameters import saved_names
from covey.scene.saves.queries import Queries
from covey.schedule.class_systems import class_systems_of


class RunningGame(GameCode):
    """It serves one save or one load."""

    def __init__(self, world: World, known: TypeRegistry) -> None:
        super().__init__(known)
        self.world = world
        self.extra_runners: dict[str, SystemRunner] = {}
        """The one-offs and the observers that the save itself lists."""
        self.handles: dict[int, CoroutineHandle] = {}
        self.subscriptions: dict[int, Subscription] = {}
        """Those two have what the save lists, by its number there."""
        self.references: list[Record] = []
        """Those that have been read, and are void until their entities are there."""
        self.ties = PendingParts()
        """The same for the parts of native fields."""
        self._parts: dict[int, tuple[int, Any]] = {}  # by id in a save, and by number in a load
        self._places = PartLocations()
        self.unsettled: dict[int, ObjectAddress] = {}
        """Those of loaded objects that wait for the program to make its own, by their ids."""
        self.queries = Queries(world)
        self.states: dict[str, SystemState] = {}
        """Those of the save that is being read."""
        self.is_in_logic = False
        """A module's lists and dicts are referred to, and not copied, by systems and coroutines."""

    def refresh(self) -> None:
        """Look at the world anew, since systems have been bound."""
        for name in ("runners", "_addresses", "_cursors"):
            vars(self).pop(name, None)

    def look_through(self, known: TypeRegistry) -> None:
        """Find classes and modules anew, since the game has gained some."""
        self._known = known
        for name in ("_variables", "_tables", "_functions"):
            vars(self).pop(name, None)
        self.refresh()

    @cached_property
    def runners(self) -> dict[str, SystemRunner]:
        extra = self.extra_runners.items()
        return runners_of(self.world) | dict(p for each in extra for p in with_inner_runners(*each))

    def functions_like(self, code: CodeType) -> list[FunctionType]:
        """Those that the game's modules have made of this code."""
        return self._functions.get(code, [])

    @cached_property
    def _functions(self) -> dict[CodeType, list[FunctionType]]:
        found: dict[CodeType, list[FunctionType]] = {}
        for each in module_functions(self.world):
            found.setdefault(each.__code__, []).append(each)
        return found

    # Writing.

    def address_of(self, value: Any, encoder: GraphEncoder) -> ObjectAddress | None:
        if isinstance(value, Record):
            return self._of_record(value, encoder) if has_owner(value) else None
        if isinstance(DESCRIPTORS[type(value)], PartDescriptor):
            return None if encoder.ordered_sets else self._of_part(value, encoder)
        if type(value) in (list, dict, set):
            found = self._addresses.get(id(value))
            is_table = found is None and self.is_in_logic and id(value) in self._tables
            return ObjectAddress(["variable", *self._tables[id(value)]]) if is_table else found
        if (found := self._addresses.get(id(value))) is not None:
            return found
        if type(value) is CoroutineHandle:
            return ObjectAddress(["ended", encoder.part(value._result, Any)])
        if type(value) is Subscription:
            return ObjectAddress(["observer", -1])
        if type(value) is Query:
            owner = self._key_of(value._origin()[1])
            return ObjectAddress(
                ["query", owner, *self.queries.plain(value, owner is None, encoder)]
            )
        if isinstance(value, EventReader | EventWriter):
            queue, cursor = value._origin()
            kind = next(kind for kind, own in self.world._event_queues.items() if own is queue)
            position = value._position[0] if isinstance(value, EventReader) else None
            return ObjectAddress(
                ["events", encoder.part(kind, Any), self._key_of(cursor), position]
            )
        if id(value) in self._variables:
            module, name, *key = self._variables[id(value)]
            return ObjectAddress(
                ["variable", module, name, *(encoder.part(k, Any) for k in key)], True
            )
        return None

    def _of_record(self, record: Record, encoder: GraphEncoder) -> ObjectAddress | None:
        root, first_leaf, cursor, read_only = origin_of(record)
        (world, entity), slot = place_of(root), slot_of(root)
        if world is self.world:
            base = ["component", encoder.part(Entity(entity), Any), encoder.part(type(root), Any)]
        elif slot is not None and id(slot) in self._addresses:
            base = self._addresses[id(slot)].path
        else:
            return None
        if record is root and world is None:  # Unlike a view, it outlasts its place in the slot.
            return ObjectAddress(base)
        fields = () if type(record) is type(root) else vars(type(root))["__schema__"].fields
        name = next(
            (each.name for each in fields if each.first_leaf == first_leaf and each.leaves), None
        )
        return ObjectAddress(["record", base, name, self._key_of(cursor), read_only])

    def _of_part(self, part: Any, encoder: GraphEncoder) -> ObjectAddress | None:
        """A set has one even if no field has it, since only this keeps its order."""
        place, is_set = self._places.of(part), isinstance(part, set | frozenset)
        if place is None and not is_set:
            return None
        number = self._parts.setdefault(id(part), (len(self._parts), part))[0]
        contents = encoder.part(list(part) if is_set else duplicate(part), Any)
        where = place and [encoder.part(place.record, Any), place.field, list(place.path)]
        return ObjectAddress(["part", number, part.__class__.__name__ * is_set, contents, where])

    def _key_of(self, cursor: Cursor | None) -> str | None:
        return self._cursors.get(id(cursor))

    @cached_property
    def _cursors(self) -> dict[int, str]:
        return {id(runner.cursor): key for key, runner in self.runners.items()}

    @cached_property
    def _variables(self) -> dict[int, list[Any]]:
        return module_variables(self.world)

    @cached_property
    def _tables(self) -> dict[int, list[str]]:
        return module_tables(self.world)

    @cached_property
    def _addresses(self) -> dict[int, ObjectAddress]:
        """Of two addresses of one object, the later counts."""
        world, found = self.world, dict(self.unsettled)
        for name, each in world._held.objects().items():
            found[id(each)] = ObjectAddress(["held", name], True)
        for name, each in fixed_objects(world).items():
            found[id(each)] = ObjectAddress(["fixed", name])
        for key, runner in self.runners.items():
            for (name, parameter), argument in zip(
                runner.system.parameters.items(), runner.arguments, strict=True
            ):
                if isinstance(argument, ResourceArgument) and isinstance(parameter, LocalParameter):
                    found |= _addresses_of(argument.slot, ["local", key, name])
                elif not isinstance(argument, ResourceArgument) and not isinstance(
                    parameter, GivenParameter
                ):
                    found[id(argument.value)] = ObjectAddress(["argument", key, name])
        for kind, name in resource_names(world).items():
            found |= _addresses_of(world._slots[kind], ["resource", name])
        for name, system in class_systems_of(world).items():
            found[id(system)] = ObjectAddress(["system", name], True)
        for subscription in world._observers.subscriptions():
            if subscription._runner and (own := self._key_of(subscription._runner.cursor)):
                found[id(subscription)] = ObjectAddress(["subscription", own])
        found |= {
            id(each): ObjectAddress(["observer", n]) for n, each in self.subscriptions.items()
        }
        found |= {id(each): ObjectAddress(["coroutine", n]) for n, each in self.handles.items()}
        return found | {id(world): ObjectAddress(["world"])}

    # Reading.

    def object_at(self, path: Any, decoder: GraphDecoder) -> Any:
        with refusals():
            found = self._found_at(path, decoder)
        if found is None:
            if not isinstance(path, list):
                raise wrong("an address", path)
            what = " ".join(each for each in path[:3] if isinstance(each, str))
            raise ConversionError(f"The saved game refers to the {what}, which this one lacks.")
        return found

    def renumbered(self, path: Any, encoder: GraphEncoder) -> Any:
        match path:
            case _ if getattr(encoder.program, "handles", None) is self.handles:
                return None
            case ["observer", int(number)]:
                return self.subscription(number)
            case ["coroutine", int(number)]:
                return self.handles.setdefault(number, CoroutineHandle._ended())
        return None

    def _found_at(self, path: Any, decoder: GraphDecoder) -> Any:
        world = self.world
        match path:
            case ["world"]:
                return world
            case ["fixed", name]:
                return fixed_objects(world).get(name)
            case ["held", name]:
                return world._held.objects().get(name)
            case ["system", name]:
                return class_systems_of(world).get(name)
            case ["resource" | "local", *_]:
                return getattr(self._slot_at(path), "value", None)
            case ["argument", key, name] if key in self.runners:
                value = getattr(self._argument(key, name), "value", None)
                if isinstance(value, Coroutines):
                    value._runner = self.runners[key]
                return value
            case ["subscription", key] if key in self.runners:
                own = (
                    s for s in world._observers.subscriptions() if s._runner is self.runners[key]
                )
                return next(own, None)
            case ["observer", int(number)]:
                return self.subscription(number)
            case ["coroutine", int(number)]:
                return self.handles.setdefault(number, CoroutineHandle._ended())
            case ["ended", result]:
                return CoroutineHandle._ended(decoder.decode(result, Any))
            case ["query", key, *plain]:
                return self.queries.read(plain, self._cursor(key), decoder)
            case ["events", kind, key, int() | None as position]:
                return self._channel(decoder.decode(kind, Any), key, position)
            case ["variable", module, name, *keys]:
                variable = vars(self.module_named(module))[name]
                for key in keys:
                    variable = members_of(variable)[decoder.whole(key, Any)]
                is_named = id(variable) in self._variables or id(variable) in self._tables
                return variable if is_named else None
            case ["part", int(number), str(kind), contents, where]:
                if number not in self._parts:
                    self._parts[number] = number, self._part(kind, contents, where, decoder)
                return self._parts[number][1]
            case ["record", base, name, key, bool(read_only)]:
                return self._record(base, name, self._cursor(key), read_only, decoder)
        return None

    def _part(self, kind: str, contents: Any, where: Any, decoder: GraphDecoder) -> Any:
        value = decoder.whole(contents, Any)
        if kind:
            value = FieldSet(value) if kind == "set" else FieldFrozenSet(value)
        if where is None:
            return value
        record, name, path = where
        return self.ties.add(
            PartLocation(decoder.decode(record, Any), str(name), tuple(path)), value
        )

    def revive(self, world: World) -> None:
        """Make the references and the parts that have been read those of what the world has now."""
        for reference in self.references:
            revive(reference, world)
        self.ties.tie(world)

    def subscription(self, number: int) -> Subscription:
        """It is closed until the save's observers have been read."""
        return self.subscriptions.setdefault(number, Subscription._closed(self.world._observers))

    def _cursor(self, key: str | None) -> Cursor | None:
        return self.runners[key].cursor if key in self.runners else None

    def _argument(self, key: str, name: str) -> Any:
        if (runner := self.runners.get(key)) is None:
            return None
        names = saved_names(runner, self.states.get(key))
        return runner.arguments[names.index(name)] if name in names else None

    def _slot_at(self, path: list[Any]) -> ResourceSlot | None:
        if path[0] == "local":
            return getattr(self._argument(*path[1:]), "slot", None)
        filled = (slot for slot in self.world._slots.values() if slot.value is not None)
        name_of = place_in_files if ":" in path[1] else name_in_files
        return next(
            (s for s in filled if path[1] in (name_in_files(s.kind), name_of(s.kind))), None
        )

    def _channel(self, kind: Any, key: str | None, position: int | None) -> EventChannel | None:
        if not is_record_type(kind, "event"):
            return None
        cursor = self._cursor(key) or Cursor(self.world, None)
        channel: EventChannel = (EventWriter if position is None else EventReader)(
            self.world._queue_for(kind), cursor
        )
        channel._position = max(position or 0, 0), 0
        return channel

    def _record(
        self, base: Any, name: Any, cursor: Cursor | None, read_only: bool, decoder: GraphDecoder
    ) -> Any:
        if base[0] == "component":
            entity, cls = decoder.decode(base[1], Entity), decoder.decode(base[2], Any)
            if not isinstance(cls, type):
                return Absent("type")
            root: Any = void_reference(self.world, entity, cls, cursor, read_only)
            self.references.append(root)
            if name is None:
                return root
        elif not isinstance(root := getattr(self._slot_at(base), "value", None), Record):
            return None
        if name is None:
            return view_of(root, type(root), 0, cursor, read_only)
        field = vars(type(root))["__schema__"].by_name[name]
        return view_of(root, field.type.nested.cls, field.first_leaf, cursor, read_only)


def _addresses_of(slot: ResourceSlot, path: list[Any]) -> dict[int, ObjectAddress]:
    """Those of the slot itself, and of its value."""
    return {
        id(slot): ObjectAddress(path),
        id(slot.value): ObjectAddress(path, is_lasting_resource(slot.kind)),
    }
