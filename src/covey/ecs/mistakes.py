"""The errors for mistakes that the core, the Python layer and compiled code all report alike."""

from collections.abc import Iterable
from typing import Any

from covey.ecs.entity import Entity
from covey.ecs.errors import (
    AccessError,
    DeadEntityError,
    DeadParentError,
    MissingComponentError,
    MissingResourceError,
    QueryError,
    ScheduleError,
)
from covey.reflect.errors import did_you_mean as did_you_mean
from covey.reflect.errors import out_of_range as out_of_range
from covey.reflect.errors import shown as shown
from covey.reflect.errors import wrong_type as wrong_type


def name_of(kind: object) -> str:
    return kind.__name__ if isinstance(kind, type) else repr(kind)


def unknown_field(cls: Any, name: str) -> str:
    fields = [each for each in cls.__schema__.by_name if not each.startswith("_")]
    listing = f"Its fields are {', '.join(fields)}." if fields else "It has no fields."
    near = did_you_mean(name, [*fields, *(each for each in cls._keywords if each != name)])
    return f"{cls.__name__} has no field {name!r}.{near} {listing}"


def no_such_field(cls: type, name: str) -> Exception:
    # With its name set, Python adds no suggestion of its own.
    return AttributeError(unknown_field(cls, name), name="")


def deleted_field(cls: type, name: str) -> Exception:
    return AttributeError(f"{cls.__name__}.{name} cannot be deleted. Assign another value instead.")


def bad_arguments(cls: Any, count: int, keywords: Iterable[str]) -> Exception:
    fields = cls.__schema__.fields
    names = [field.name for field in fields]
    # Aliases and properties are not among the names, and must not take the blame for a misspelling.
    keywords = sorted(keywords, key=lambda each: hasattr(cls, each))
    if count > len(names):
        takes = ", ".join(names) or "no values"
        return TypeError(f"{cls.__name__}() takes {takes}, but was given {count}.")
    for keyword in keywords:
        if keyword not in names:
            return TypeError(unknown_field(cls, keyword))
        if keyword in names[:count]:
            return TypeError(f"{cls.__name__}() was given {keyword} twice. Leave one out.")
    needed = [
        f.name for f in fields[count:] if f.name not in keywords and not f.options.has_default
    ]
    return TypeError(
        f"{cls.__name__}() needs a value for {', '.join(needed)}. "
        "Pass one, or give the field a default."
    )


def initialised_again(cls: type) -> Exception:
    return AccessError(
        f"This {cls.__name__} is in a world. Assign its fields, or insert a new one."
    )


def not_whole(label: str, value: object) -> Exception:
    advice = "Use int(...) or round(...), or declare the field as float."
    return wrong_type(label, "a whole number", value, advice if isinstance(value, float) else "")


def too_large_for_float(label: str) -> Exception:
    return OverflowError(f"The integer for {label} is too large for a float. Use math.inf.")


def impossible_entity(label: str, value: int) -> Exception:
    return OverflowError(
        f"{label} takes an entity, and {value} is not the id of one. "
        "For no entity, declare the field as Entity | None and assign None."
    )


def read_only(system: str | None, cls: Any, field: str) -> Exception:
    name, options = cls.__name__, cls.__schema__.options
    writes = f"{system or 'This code'} {'calls' if '(' in field else 'writes'} {name}.{field}"
    if field.startswith("_"):  # A method did it, and the user has never heard of the field.
        writes = f"{system or 'This code'} changes {name}"
    if options.frozen:
        return AccessError(f"{writes}, but {name} is frozen. Insert a new {name} instead.")
    if options.role == "component":
        return AccessError(f"{writes}, but its query only reads {name}. Ask for Mut[{name}].")
    if options.role == "event":
        return AccessError(f"{writes}, but all readers share that event. Send a new one instead.")
    return AccessError(f"{writes}, but it only reads {name}. Ask for ResMut[{name}].")


def unassigned_field(label: str) -> Exception:
    return TypeError(f"{label} has no value. Assign it in __init__, or give it a default.")


def not_a_reference(value: object) -> Exception:
    return TypeError(
        f"{shown(value)} has no change stamps. Pass a component that a query or the world gave "
        "you, or a subclass of Resource that is in the world."
    )


def not_an_entity(value: object) -> Exception:
    return TypeError(
        f"{shown(value)} is not an entity. Pass the id that spawn or a query gave you."
    )


def not_a_component(value: object) -> Exception:
    if isinstance(value, type):
        advice = f"Call it: {value.__name__}(...)."
    elif isinstance(value, list):
        advice = "A bundle is a tuple; unpack a list with *."
    elif type(value).__name__ == "ComponentBatch":
        advice = "batch(...) goes to spawn_batch."
    else:
        advice = "Its class must derive from Component."
    return TypeError(f"{shown(value)} is not a component. {advice}")


def not_a_component_type(value: object) -> Exception:
    if hasattr(type(value), "__schema__"):
        advice = f"Pass the class, {type(value).__name__}, and not a value of it."
    else:
        advice = "Pass a class that derives from Component."
    return TypeError(f"{shown(value)} is not a component type. {advice}")


def given_twice(cls: type) -> Exception:
    return ValueError(f"{cls.__name__} is given twice, and an entity has only one. Leave one out.")


def dead_entity(entity: int) -> Exception:
    return DeadEntityError(
        f"{Entity(entity)} is not alive: it was despawned, or its spawn command has yet to apply. "
        "Check with world.is_alive(entity), or use query.get(entity)."
    )


def missing_component(entity: int, cls: type) -> Exception:
    return MissingComponentError(
        f"{Entity(entity)} has no {cls.__name__}. Insert one, or check with has or try_get."
    )


def missing_resource(cls: type, system: str | None) -> Exception:
    name = name_of(cls)
    advice = getattr(cls, "_advice_when_missing", f"Add it with insert_resource({name}(...))")
    if system is None:
        return MissingResourceError(f"The world has no {name} resource. {advice}.")
    return MissingResourceError(
        f"{system} needs the resource {name}, which the world does not have. "
        f"{advice}, or ask for Res[{name}] | None."
    )


def replaced_resource(cls: type) -> Exception:
    return MissingResourceError(
        f"This {cls.__name__} was removed or replaced after the system got it. Ask for it again."
    )


def reference_from_before_restore(cls: type) -> Exception:
    return AccessError(
        f"This {cls.__name__} was got before the world was restored or replaced, so its entity's "
        "id may be another's now. Get it again."
    )


def same_name(name: str, first: type, second: type) -> Exception:
    one, other = (f"{cls.__module__}.{cls.__qualname__}" for cls in (first, second))
    return ValueError(
        f"{one} and {other} are both called {name!r} in files. Give one another name in its class "
        'line, as name="Other".'
    )


def too_many_entities() -> Exception:
    return OverflowError("A world holds at most 2,147,483,646 entities. Despawn some first.")


def changed_while_looping(action: str) -> Exception:
    return AccessError(
        f"Cannot {action} during a loop over a query, since rows would move under it. "
        "Use Commands, or loop over list(query)."
    )


def loop_outlived() -> Exception:
    return AccessError(
        "This loop was left open while the world moved on. Finish it within the system, "
        "or keep list(...) of its items."
    )


def undeclared_access(is_in_system: bool) -> Exception:
    if is_in_system:
        return AccessError(
            "This system uses the world in a way that its parameters do not declare, while "
            "compiled or threaded systems may be running. Ask for Commands, ResMut or "
            "EventWriter; or for the World, which makes it run alone."
        )
    return AccessError(
        "Another thread is running a compiled or threaded system on this world. "
        "Hand the work to a system, or wait until update() has returned."
    )


def would_race(kind: type, role: str, writes: bool, other: str) -> Exception:
    name = kind.__name__
    parameter = {
        "component": f"Query[Mut[{name}]]" if writes else f"Query[{name}]",
        "event": f"EventReader[{name}]",
        "resource": name if name.startswith("State[") else f"Res{'Mut' * writes}[{name}]",
    }[role]
    return AccessError(
        f"This system {'writes' if writes else 'reads'} {name} past its parameters, but {other} "
        f"{'uses' if writes else 'writes'} it too, and may run beside it on another thread. "
        f"Ask for {parameter}, or add this system with before={other}."
    )


def dead_parent(parent: int) -> Exception:
    return DeadParentError(
        f"{Entity(parent)} is not alive, so it cannot be a parent. Spawn the parent first."
    )


def check_resource(resource: object) -> None:
    if resource is None:
        raise TypeError("None cannot be a resource. To remove one, use remove_resource.")
    if isinstance(resource, type):
        raise TypeError(f"insert_resource takes a value. Call the class: {resource.__name__}().")


def not_an_event(value: object) -> Exception:
    advice = "Call it." if isinstance(value, type) else "Its class must derive from Event."
    return TypeError(f"{shown(value)} is not an event. {advice}")


def made_by_hand(name: str, otherwise: str) -> Exception:
    return TypeError(f"Covey makes each {name}. Ask for one as a system parameter, or {otherwise}.")


def wrong_batch_length(label: str, length: int, count: int) -> ValueError:
    return ValueError(
        f"{label} was given {length} values for {count} entities. "
        "Pass one value for each, or a single value for all."
    )


def not_related(source: object, target: object) -> KeyError:
    return KeyError(f"{source!r} is not a child of {target!r}. Test with `in` first.")


def not_in_query(query: str, entity: int) -> Exception:
    return QueryError(
        f"{Entity(entity)} does not match {query}. Check with `entity in query`, or use get()."
    )


def not_single(query: str, count: int) -> Exception:
    advice = "Narrow it with a filter, or loop" if count else "Spawn one first, or use try_single()"
    return QueryError(f"single() needs exactly one entity, but {query} has {count}. {advice}.")


def wrong_event(cls: type, value: object) -> Exception:
    return TypeError(
        f"EventWriter[{cls.__name__}] cannot send {shown(value)}. "
        f"Send a {cls.__name__}(...), or ask for a writer of the other type."
    )


def no_answer(condition: str) -> Exception:
    return ScheduleError(f"The run condition {condition} returned None. Return True or False.")


def blocks_are_read_only() -> Exception:
    return AccessError("blocks() only reads. To write, use columns(), or loop over the query.")
