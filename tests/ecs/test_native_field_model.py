"""Random changes to native fields give what they give to the built-in types."""

import copy
import dataclasses
import heapq
import random
from collections import Counter, defaultdict, deque
from dataclasses import dataclass
from typing import get_args, get_origin, get_type_hints

import pytest

from covey import App, Component, Resource, Vec2


@dataclass
class Item:
    name: str
    tags: list[str]


@dataclass(frozen=True, slots=True)
class Sealed:
    number: int
    inside: dict[int, str]


class Moved(Component): ...


ANNOTATIONS = [
    list[int],
    list[str],
    list[list[int]],
    list[tuple[int, list[int]]],
    list[Item | None],
    list[Sealed],
    deque[tuple[str, float]],
    deque[list[int]],
    dict[str, Vec2],
    dict[tuple[int, str], dict[int, Item]],
    dict[frozenset[int], int],
    defaultdict[int, list[str]],
    Counter[str],
    set[str],
    list[set[int]],
    tuple[list[int], ...],
    Item,
    list[int] | str | None,
]


class OrderedSet(dict):
    """What the model has for a set."""


def made(rng, hint):
    cls, parts = get_origin(hint) or hint, get_args(hint)
    count = range(rng.choice([0, 1, 2, 3, 6]))
    if cls in (int, float, str, Vec2, type(None)):
        number = rng.randrange(12)
        return {int: number, float: number / 2, str: "é" * number, Vec2: Vec2(number, 1)}.get(cls)
    if dataclasses.is_dataclass(cls):
        return cls(*(made(rng, each) for each in get_type_hints(cls).values()))
    if cls is tuple and parts[-1] is not ...:
        return tuple(made(rng, each) for each in parts)
    if cls in (list, tuple, deque, set, frozenset):
        items = [made(rng, parts[0]) for _ in count]
        return deque(items, rng.choice([None, 4])) if cls is deque else cls(items)
    if cls in (dict, defaultdict, Counter):
        pairs = {made(rng, parts[0]): made(rng, (*parts, int)[1]) for _ in count}
        return defaultdict(list, pairs) if cls is defaultdict else cls(pairs)
    return made(rng, rng.choice(parts))


def as_model(value):
    """A deep copy, with sets that keep their order."""
    if isinstance(value, set | OrderedSet):
        return OrderedSet.fromkeys(iter(value))
    if isinstance(value, dict):
        twin = copy.copy(value)
        for key in twin:
            twin[key] = as_model(twin[key])
        return twin
    if isinstance(value, deque):
        return deque(map(as_model, value), value.maxlen)
    if isinstance(value, list | tuple):
        return value.__class__(map(as_model, value))
    if isinstance(value, Item | Sealed):
        return value.__class__(*(as_model(getattr(value, n)) for n in value.__match_args__))
    return value


def shown(value):
    """It tells orders and classes apart, as `==` does not."""
    if isinstance(value, frozenset):
        return sorted(value)
    if isinstance(value, set | OrderedSet):
        return "set", list(value)
    if isinstance(value, dict):
        return value.__class__, [(shown(key), shown(each)) for key, each in value.items()]
    if isinstance(value, list | tuple | deque):
        return value.__class__, getattr(value, "maxlen", None), list(map(shown, value))
    if isinstance(value, Item | Sealed):
        return value.__class__, [shown(getattr(value, name)) for name in value.__match_args__]
    return repr(value)


def change(rng, hint, real, model):
    """Make one change at a random depth, to both."""
    if get_origin(hint) is type(int | None):
        hint = next(h for h in get_args(hint) if isinstance(real, get_origin(h) or h))
    cls, parts = get_origin(hint) or hint, get_args(hint)
    if dataclasses.is_dataclass(cls) and cls is not Vec2:
        name, inner = rng.choice(list(get_type_hints(cls).items()))
        if cls is Item and rng.random() < 0.4:
            setattr(real, name, new := made(rng, inner))
            setattr(model, name, as_model(new))
        else:
            change(rng, inner, getattr(real, name), getattr(model, name))
    elif cls is set:
        change_set(rng, parts[0], real, model)
    elif cls in (list, deque, tuple, dict, defaultdict) and real and rng.random() < 0.5:
        is_dict = isinstance(real, dict)
        at = rng.choice(list(real)) if is_dict else rng.randrange(len(real))
        inner = parts[1] if is_dict else parts[at if cls is tuple and ... not in parts else 0]
        change(rng, inner, real[at], model[at])
    elif cls in (list, deque, dict, defaultdict, Counter):
        steps = steps_for(rng, cls, (*parts, int), real)
        step, new = rng.choice(steps), made(rng, (*parts, int)[isinstance(real, dict)])
        assert outcome(step, real, lambda: new) == outcome(step, model, lambda: as_model(new))


def outcome(step, target, new):
    try:
        return shown(step(target, new))
    except (IndexError, KeyError, ValueError) as error:
        return type(error)


def steps_for(rng, cls, parts, real):
    if isinstance(real, dict):
        key = rng.choice([*list(real)[:3], made(rng, parts[0])])
        return [
            lambda d, new: d.__setitem__(key, new()),
            lambda d, new: d.__setitem__(key, new()),
            lambda d, new: d.setdefault(key, new()),
            lambda d, new: d.update({key: new()}),
            lambda d, new: d[key],
            lambda d, new: d.pop(key, None),
            lambda d, new: d.__delitem__(key),
            lambda d, new: d.popitem() if len(d) < 7 else d.clear(),
        ]
    at = rng.randrange(-2, 5)
    steps = [
        lambda s, new: s.append(new()),
        lambda s, new: s.insert(at, new()),
        lambda s, new: s.extend([new(), new()]),
        lambda s, new: s.__setitem__(at, new()),
        lambda s, new: s.__delitem__(at),
        lambda s, new: s.pop() if len(s) < 12 else s.clear(),
        lambda s, new: s.reverse(),
    ]
    if cls is deque:
        more = [lambda s, new: s.appendleft(new()), lambda s, _: s.popleft()]
        return [*steps, *more, lambda s, _: s.rotate(at)]
    steps += [
        lambda s, new: s.__setitem__(slice(at, 3), [new()]),
        lambda s, new: s.sort(key=lambda each: repr(shown(each))),
    ]
    if parts[0] in (int, str, list[int], tuple[int, list[int]]):
        steps += [lambda s, new: heapq.heappush(s, new()), lambda s, _: heapq.heappop(s)]
    return steps


def change_set(rng, hint, real, model):
    key, keys = made(rng, hint), made(rng, list[hint])
    match rng.randrange(5):
        case 0:
            real.add(key)
            model[key] = None
        case 1:
            real.discard(key)
            model.pop(key, None)
        case 2:
            real.update(keys)
            model.update(dict.fromkeys(keys))
        case 3 if model:
            assert real.pop() == model.popitem()[0]
        case 4:
            real &= set(keys)
            for each in model.keys() - keys:
                del model[each]


@pytest.mark.parametrize("base", [Component, Resource])
@pytest.mark.parametrize("hint", ANNOTATIONS, ids=str)
def test_random_changes(hint, base):
    rng, world = random.Random(str(hint)), App().world
    Holder = type(base)("Holder", (base,), {"__annotations__": {"value": hint}})
    model = as_model(first := made(rng, hint))
    if base is Resource:
        world.insert_resource(Holder(first))
    else:
        entity = world.spawn(Holder(first))
    past, kept = [], []

    def holder():
        return world.resource(Holder) if base is Resource else world.get(entity, Holder)

    def work():
        for _ in range(rng.randrange(1, 5)):
            change(rng, hint, holder().value, model)
            if rng.random() < 0.3:  # This brings the cell in step.
                copy.copy(holder())

    for _ in range(250):
        work() if rng.random() < 0.5 else world.run_system(work)
        assert shown(holder().value) == shown(model)
        if rng.random() < 0.5:
            assert shown(copy.copy(holder()).value) == shown(model)
        match rng.randrange(16):
            case 0:
                holder().value = new = made(rng, hint)
                model = as_model(new)
            case 1:
                past.append((world.snapshot(), as_model(model), world.checksum()))
            case 2 if past:
                snapshot, then, checksum = rng.choice(past)
                world.restore(snapshot)
                model = as_model(then)
                assert world.checksum() == checksum
            case 3:
                kept = [] if kept else [holder().value]
            case 4 if base is Component:
                world.remove(entity, Moved) if world.has(entity, Moved) else world.insert(
                    entity, Moved()
                )
