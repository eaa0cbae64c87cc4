"""Text, containers and dataclasses as fields, as the interpreter sees them."""

import bisect
import copy
import dataclasses
import enum
import heapq
import json
import pickle
import random
from collections import Counter, OrderedDict, defaultdict, deque
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pytest

from covey import (
    AccessError,
    Changed,
    Commands,
    Component,
    Entity,
    Event,
    EventReader,
    Local,
    Mut,
    Name,
    Query,
    Res,
    ResMut,
    Resource,
    Update,
    Vec2,
    batch,
    field,
    is_changed,
)


@dataclass(order=True)
class Slot:
    name: str
    count: int = 1
    tags: list[str] = dataclasses.field(default_factory=list)

    @property
    def label(self):
        return f"{self.count} {self.name}"

    @label.setter
    def label(self, text):
        self.name = text


class Step(NamedTuple):
    x: int
    y: int


@pytest.fixture
def Pack(storage):
    class Pack(Component, storage=storage):
        numbers: list[int] = field(default_factory=list)
        weights: list[float] = field(default_factory=list)
        rows: list[list[int]] = field(default_factory=list)
        path: list[tuple[int, int]] = field(default_factory=list)
        cooldowns: dict[str, float] = field(default_factory=dict)
        groups: defaultdict[str, list[int]] = field(default_factory=lambda: defaultdict(list))
        counts: Counter[str] = field(default_factory=Counter)
        hit: set[int] = field(default_factory=set)
        trail: deque[Vec2] = field(default_factory=lambda: deque(maxlen=3))
        slots: list[Slot] = field(default_factory=list)
        hand: Slot | None = None
        title: str = ""

    return Pack


@pytest.fixture
def pack(world, Pack):
    return world.get(world.spawn(filled(Pack)), Pack)


def filled(Pack):
    return Pack(
        numbers=[3, 1, 2],
        rows=[[1], [2, 3]],
        cooldowns={"fire": 1.5},
        groups={"a": [1]},
        counts=Counter("aab"),
        hit={5},
        trail=deque([Vec2(1, 2)], 3),
        slots=[Slot("axe", 2, ["sharp"])],
        hand=Slot("torch"),
    )


CHANGES = {
    "append": lambda p: p.numbers.append(4),
    "sort": lambda p: p.numbers.sort(),
    "slice": lambda p: p.numbers.__delitem__(slice(1)),
    "heappush": lambda p: heapq.heappush(p.numbers, 0),
    "past the methods": lambda p: list.append(p.numbers, 0),
    "heappop": lambda p: heapq.heappop(p.rows[1]),
    "heapify": lambda p: heapq.heapify(p.numbers),
    "shuffle": lambda p: random.Random(1).shuffle(p.numbers),
    "insort": lambda p: bisect.insort(p.rows[1], 0),
    "item of an item": lambda p: p.rows[0].__setitem__(0, 9),
    "key": lambda p: p.cooldowns.update(ice=2.0),
    "missing key": lambda p: p.groups["b"],
    "counting": lambda p: p.counts.update("abc"),
    "add": lambda p: p.hit.add(1),
    "discard": lambda p: p.hit.discard(5),
    "deque": lambda p: p.trail.appendleft(Vec2()),
    "attribute": lambda p: setattr(p.slots[0], "count", 3),
    "property": lambda p: setattr(p.hand, "label", "lamp"),
    "list in a dataclass": lambda p: p.hand.tags.append("lit"),
}


def test_they_pass_for_the_built_in_types(pack):
    classes = {"numbers": list, "cooldowns": dict, "groups": defaultdict, "counts": Counter}
    classes |= {"hit": set, "trail": deque, "hand": Slot}
    for name, cls in classes.items():
        value = getattr(pack, name)
        assert isinstance(value, cls)
        assert type(plain := pickle.loads(pickle.dumps(value))) is cls or cls is set
        assert plain == value == plain == copy.deepcopy(value) == copy.copy(value)
        assert repr(value) == repr(plain)
    assert json.dumps([pack.rows, pack.cooldowns]) == '[[[1], [2, 3]], {"fire": 1.5}]'
    assert np.array(pack.numbers).tolist() == [3, 1, 2]
    assert random.Random(0).sample(pack.numbers, 2) == random.Random(0).sample([3, 1, 2], 2)
    assert dataclasses.asdict(pack.slots[0]) == {"name": "axe", "count": 2, "tags": ["sharp"]}
    assert dataclasses.replace(pack.hand, count=2) == Slot("torch", 2)
    assert pack.counts.most_common(1) == [("a", 2)]
    assert pack.counts["z"] == 0
    match pack.slots:
        case [Slot(name=name)]:
            assert name == "axe"
        case _:
            pytest.fail("It did not match.")


@pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES)
def test_a_change_in_place_counts_once(app, world, Pack, change):
    entity, seen, due = world.spawn(filled(Pack)), [], []

    def write(packs: Query[Mut[Pack]]):
        for pack in packs:
            assert pack.numbers
            assert pack.hand.tags is not None
            if due:
                due.pop()(pack)

    def watch(changed: Query[Entity, Changed[Pack]]):
        seen.append(len(list(changed)))

    app.add_systems(Update, write, watch)
    for frame in range(4):
        due += [change] * (frame == 2)
        app.update()
    assert seen == [1, 0, 1, 0]
    change(expected := filled(Pack))
    assert world.get(entity, Pack) == expected != filled(Pack)


@pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES)
def test_a_change_in_place_needs_mut(world, Pack, pack, change):
    def cheat(packs: Query[Pack]):
        for each in packs:
            change(each)

    assert pack.numbers
    with pytest.raises(AccessError, match=r"cheat writes Pack\.\w+, but .* Ask for Mut\[Pack\]"):
        world.run_system(cheat)
    assert pack == filled(Pack)
    change(pack)


@pytest.mark.parametrize("change", [list.append, heapq.heappush])
def test_a_list_that_is_kept_outside_systems_is_still_watched(app, world, Pack, change):
    numbers, seen = world.get(world.spawn(Pack()), Pack).numbers, []

    def watch(packs: Query[Pack, Changed[Pack]]):
        seen.append([list(pack.numbers) for pack in packs])

    app.add_systems(Update, watch)
    for frame in range(4):
        if frame == 2:
            change(numbers, 7)
        app.update()
    assert seen == [[[]], [], [[7]], []]


@pytest.mark.parametrize("add", [list.append, heapq.heappush])
def test_a_write_outside_systems_is_a_change_at_once(world, Pack, pack, add):
    changed = world.query(Entity, where=Changed[Pack])
    counts = [len(list(changed)), len(list(changed))]
    add(pack.numbers, 0)
    assert [*counts, len(list(changed)), len(list(changed))] == [1, 0, 1, 0]


def test_resources_and_locals_have_them_too(app):
    class Book(Resource):
        pages: dict[int, str] = field(default_factory=dict)

    seen = []

    def write(book: ResMut[Book], own: Local[Book]):
        own.pages[len(own.pages)] = "own"
        if len(own.pages) == 2:
            book.pages.update(own.pages)

    def read(book: Res[Book]):
        seen.append((is_changed(book), len(book.pages)))
        with pytest.raises(AccessError, match=r"Ask for ResMut\[Book\]"):
            book.pages.clear()

    app.insert_resource(Book()).add_systems(Update, write, read)
    for _ in range(3):
        app.update()
    assert seen == [(True, 0), (True, 2), (False, 2)]


def test_an_event_has_what_its_list_had_when_it_was_sent(world):
    class Found(Event):
        names: list[str]

    names = ["a"]
    world.send(Found(names))
    names.append("b")

    def read(events: EventReader[Found]):
        (event,) = events
        with pytest.raises(AccessError, match="Send a new one"):
            event.names.append("c")
        return event.names

    assert world.run_system(read) == ["a"]


def test_a_frozen_component_cannot_be_changed_in_place(world):
    class Route(Component, frozen=True):
        stops: list[int]

    with pytest.raises(AccessError, match="frozen"):
        world.get(world.spawn(Route([1])), Route).stops.append(2)


def test_storing_copies(world, Pack, pack):
    row, slot = [1], Slot("rope")
    pack.rows.append(row)
    pack.slots[0] = slot
    pack.numbers = row
    row.append(2)
    slot.count = 9
    other = world.get(world.spawn(pack), Pack)
    other.rows[0].clear()
    assert (pack.rows, pack.numbers, pack.slots) == ([[1], [2, 3], [1]], [1], [Slot("rope")])


def test_repeating_a_list_of_lists_copies_them(pack):
    pack.rows *= 2
    pack.rows[0].append(0)
    assert pack.rows == [[1, 0], [2, 3], [1], [2, 3]]


def test_a_part_stays_live_while_it_is_in_the_field(world, pack, Brick):
    row, group = pack.rows[1], pack.groups.setdefault("b", [])
    pack.rows.reverse()
    pack.groups["b"] += [1]
    pack.rows += [[]]
    world.insert(next(iter(world.query(Entity))), Brick())
    row.append(4)
    group.append(2)
    assert copy.copy(pack).rows == [[2, 3, 4], [1], []]
    assert copy.copy(pack).groups["b"] == [1, 2]


def test_what_has_left_the_field_is_an_ordinary_value(world, pack):
    numbers, row, slot = pack.numbers, pack.rows.pop(), pack.slots[0]
    pack.numbers = []

    def use(_: Query[Entity]):
        numbers.append("anything")
        row.append("anything")

    world.run_system(use)
    assert (pack.numbers, pack.rows) == ([], [[1]])
    world.despawn(next(iter(world.query(Entity))))
    slot.count = "many"
    assert (numbers, slot) == ([3, 1, 2, "anything"], Slot("axe", "many", ["sharp"]))


@pytest.mark.parametrize("add", [list.append, heapq.heappush])
def test_what_is_added_past_the_methods_is_copied(world, Pack, pack, add):
    own, outside = pack.slots[0], Slot("adze")

    def push(packs: Query[Mut[Pack]]):
        for each in packs:
            add(each.slots, outside)
            add(each.slots, own)

    world.run_system(push)
    outside.count, own.count = 5, 7
    assert sorted(each.count for each in copy.copy(pack).slots) == [1, 2, 7]


def test_what_is_added_past_the_methods_is_checked_when_the_system_ends(world, Pack, pack):
    def push(packs: Query[Mut[Pack]]):
        for each in packs:
            list.append(each.numbers, 9.5)

    with pytest.raises(TypeError, match=r"An item in Pack.numbers takes int, not 9.5"):
        world.run_system(push)
    assert pack.numbers == [3, 1, 2]


def test_heapq_is_as_it_was_for_other_lists():
    heap, item = [[3], [2]], [1]
    heapq.heapify(heap)
    heapq.heappush(heap, item)
    assert heapq.heapreplace(heap, [5]) is item
    assert [heapq.heappushpop(heap, [4]), heapq.heappop(heap), heap] == [[2], [3], [[4], [5]]]
    assert pickle.loads(pickle.dumps(heapq.heappush)) is heapq.heappush
    with pytest.raises(TypeError, match="heappush expected 2 arguments, got 0"):
        heapq.heappush()
    with pytest.raises(TypeError, match="must be list, not tuple"):
        heapq.heappop(())


def test_a_set_keeps_the_order_of_insertion(pack):
    pack.hit.update([900, 3, 64])
    pack.hit.remove(5)
    pack.hit |= {5}
    assert list(pack.hit) == list(copy.copy(pack).hit) == [900, 3, 64, 5]
    assert pack.hit.pop() == 5
    assert type(pack.hit | {1}) is set


def test_what_is_made_of_a_set_does_not_depend_on_the_keys_that_it_has_lost(world, Pack, pack):
    def churn(packs: Query[Mut[Pack]]):
        for each in packs:
            each.hit.update(range(0, 8000, 8))
            each.hit.difference_update(range(24, 7990, 8))

    world.run_system(churn)
    assert list(set(pack.hit)) == list(set(copy.copy(pack).hit))


def test_numbers_and_text_are_converted_as_in_other_fields(pack):
    class Word(enum.StrEnum):
        FIRE = "fire"

    pack.weights = [1, np.float32(2.5), True]
    pack.numbers.append(np.int8(4))
    pack.path.append(Step(1, np.int64(2)))
    pack.cooldowns = OrderedDict({Word.FIRE: 0})
    pack.title = Word.FIRE
    shown = repr([pack.weights, pack.numbers, pack.path, pack.cooldowns, pack.title])
    assert shown == "[[1.0, 2.5, 1.0], [3, 1, 2, 4], [(1, 2)], {'fire': 0.0}, 'fire']"


@pytest.mark.parametrize(
    ("change", "error", "message"),
    [
        (lambda p: p.numbers.append("a"), TypeError, "An item in Pack.numbers takes int, not 'a'"),
        (lambda p: p.numbers.extend([1, 0.5]), TypeError, "takes int, not 0.5"),
        (lambda p: heapq.heappush(p.numbers, 0.5), TypeError, "takes int, not 0.5"),
        (lambda p: heapq.heapreplace(p.numbers, 0.5), TypeError, "takes int, not 0.5"),
        (lambda p: p.numbers.append(2**63), OverflowError, "does not fit in 64 bits"),
        (lambda p: setattr(p, "rows", [[1], [None]]), TypeError, r"Pack.rows\[1\]\[0\] takes int"),
        (lambda p: setattr(p, "rows", ([1],)), TypeError, "Pack.rows takes list"),
        (lambda p: p.path.append((1, 2, 3)), TypeError, "a tuple of 2 items"),
        (lambda p: p.cooldowns.__setitem__(1, 1.0), TypeError, "A key in Pack.cooldowns takes str"),
        (lambda p: setattr(p, "cooldowns", Counter()), TypeError, "annotate it as a Counter"),
        (lambda p: setattr(p, "groups", defaultdict(set)), TypeError, r"defaultdict\(list\)"),
        (lambda p: setattr(p.hand, "count", ""), TypeError, "The count of an item in Pack.hand"),
        (lambda p: setattr(p.hand, "cuont", 1), AttributeError, "'cuont' is none"),
        (lambda p: delattr(p.hand, "count"), AttributeError, "cannot be deleted"),
    ],
)
def test_a_value_that_does_not_fit_changes_nothing(Pack, pack, change, error, message):
    with pytest.raises(error, match=message):
        change(pack)
    assert pack == filled(Pack)


def test_an_attribute_that_a_copy_would_lose_is_refused(pack):
    slot = Slot("axe")
    slot.owner = "Ann"
    with pytest.raises(TypeError, match=r"undeclared attribute owner.*native=False"):
        pack.slots.append(slot)


def test_which_fields_are_native():
    @dataclass
    class Base:
        x: int

    class Heir(Base): ...

    @dataclass
    class Cached:
        x: int

        def __post_init__(self):
            self.double = 2 * self.x

    class Mixed(Component):
        text: str
        maybe: int | None
        slots: list[Slot]
        bare: list
        arrays: list[np.ndarray]
        heirs: list[Base]
        cached: Cached
        chosen: list[int] = field(native=False)
        lost: list[int] = field(transient=True)

    assert [each.name for each in Mixed.__schema__.cell_fields] == ["text", "maybe", "slots"]


def test_a_dict_whose_default_has_defaults_keeps_them():
    class Tally(Resource):
        counts: dict[str, int] = field(default_factory=Counter)
        groups: dict[str, list[int]] = field(default_factory=lambda: defaultdict(list))
        odd: dict[str, int] = field(default_factory=lambda: defaultdict(lambda: 7))

    tally = Tally()
    tally.counts["a"] += 1
    tally.groups["a"].append(1)
    assert (tally.counts, tally.groups, tally.odd["a"]) == ({"a": 1}, {"a": [1]}, 7)
    assert [each.name for each in Tally.__schema__.cell_fields] == ["counts", "groups"]


def test_a_field_that_init_leaves_out_gets_its_default(world):
    class Lazy(Component):
        title: str
        names: list[str] = field(default_factory=lambda: ["a"])

        def __init__(self, title=None):
            if title is not None:
                self.title = title

    assert world.get(world.spawn(Lazy("x")), Lazy).names == ["a"]
    with pytest.raises(TypeError, match=r"Lazy.title has no value"):
        world.spawn(Lazy())
    assert len(world) == 1


def test_batches_and_commands_give_each_entity_its_own(world, Pack):
    def spawn(commands: Commands):
        value = Pack(numbers=[1])
        commands.spawn(value)
        value.numbers.append(2)
        commands.spawn_batch(2, value, batch(Name, value=["a", "b"]))

    world.run_system(spawn)
    for number, pack in enumerate(world.query(Mut[Pack])):
        pack.numbers.append(-number)
    assert [pack.numbers for pack in world.query(Pack)] == [[1, 0], [1, 2, -1], [1, 2, -2]]
    assert [name.value for name in world.query(Name)] == ["a", "b"]
