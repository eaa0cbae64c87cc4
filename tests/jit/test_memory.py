"""Compiled code gives back all the memory that it takes, however a run ends."""

import contextlib

import pytest

from covey import App, Res, Resource, Update, compiled

from ..ecs.heap.calling import leaks, memory_gauge
from .conftest import SCRIPT

HEAD = """
@dataclass
class Item:
    name: str
    marks: list[int]

class Bag(Component):
    label: str = "bag"
    items: list[Item] = field(default_factory=list)
    groups: dict[str, list[str]] = field(default_factory=dict)

class Parcel(Event):
    words: list[str]

class Plan(Resource):
    countdown: int = 0
    catches: bool = False
    failures: int = 0

class Node:
    def __init__(self, name, parent=None):
        self.name, self.parent, self.children = name, parent, []
        if parent is not None:
            parent.children.append(self)

def step(plan, value):
    plan.countdown -= 1
    if plan.countdown == 0:
        plan.failures += 1
        raise KeyError(f"at {plan.failures}")
    return value

def words(plan, count):
    given = []
    for number in range(count):
        given.append(step(plan, f"word {number}"))
        yield given[-1] + "!"

def tree(plan, depth):
    return [step(plan, str(depth)), *(tree(plan, depth - 1) if depth else ())]

def containers(plan, bag, writer):
    table = {word: [word, step(plan, word * 2)] for word in words(plan, 3)}
    ranked = sorted(table, key=lambda word: step(plan, word[::-1]))
    recent, seen, text = deque(maxlen=2), set(), ""
    for word in ranked:
        text += step(plan, f"{word:>9}{table.pop(word)}")
        recent.append((text, [word]))
        seen ^= {word, step(plan, text)}
    first, *rest = tree(plan, 2)
    return ", ".join(step(plan, each) for each in [*rest, first, *seen]).split(",")

def generators(plan, bag, writer):
    never_begun, begun = words(plan, 3), words(plan, 3)
    first = next(begun)
    for one, (at, other) in zip(words(plan, 3), enumerate(words(plan, 2))):
        for inner in (each + one for each in words(plan, 2)):
            if at:
                break
    errors = []
    for attempt in range(2):
        try:
            try:
                return int(first + step(plan, other))
            finally:
                errors.append([first])
        except ValueError as error:
            errors.append(error)
    return next(map(str.upper, words(plan, 2)))

def cycles(plan, bag, writer):
    root = Node(bag.label)
    for word in words(plan, 2):
        Node(step(plan, word), Node(word, root))
    table = {"label": bag.label}
    table["self"] = table

    def again(count):
        return step(plan, again if count else root.name)

    def own_list():
        held = [str(plan.failures)]
        yield held
        yield held

    generator = own_list()
    next(generator).append(generator)
    return again(1)

def fields(plan, bag, writer):
    bag.items.append(Item(step(plan, bag.label), [1, 2]))
    bag.items = [step(plan, each) for each in bag.items[-2:]]
    for word in words(plan, 2):
        bag.groups.setdefault(word, []).append(word)
        bag.groups[word] = step(plan, bag.groups[word][-2:])
    kept = bag.groups.pop("word 0!")
    writer.send(Parcel(step(plan, kept)))
    return Bag(step(plan, kept[0]), bag.items)

def rename(bags: Query[Mut[Bag]]):
    for bag in bags:
        bag.label = bag.label[::-1]
"""
SYSTEM = """
def run(
    plan: ResMut[Plan], bags: Query[tuple[Entity, Mut[Bag]]],
    commands: Commands, writer: EventWriter[Parcel],
):
    for entity, bag in bags:
        try:
            result = WORK(plan, bag, writer)
            if isinstance(result, Bag):
                commands.insert(entity, result)
        except KeyError:
            if not plan.catches:
                raise
"""
STEPS = 70  # more than any of them takes for two rows


@pytest.mark.parametrize("work", ["containers", "generators", "cycles", "fields"])
def test_memory_stays_flat_wherever_a_loop_fails(load, work):
    module = load(SCRIPT, HEAD, SYSTEM.replace("WORK", work))
    app = App().insert_resource(module.Plan())
    app.add_systems(Update, module.rename, compiled(module.run))
    app.world.spawn(module.Bag("one"))
    app.world.spawn(module.Bag("two"))
    plan = app.world.resource(module.Plan)

    def frames():
        for catches in (False, True) * 3:
            for countdown in range(1, STEPS + 1):
                plan.countdown, plan.catches = countdown, catches
                with contextlib.suppress(KeyError):
                    app.update(1 / 64)

    frames()
    assert 6 * 8 <= plan.failures < 6 * STEPS
    assert not leaks(frames)


def test_memory_stays_flat_where_a_plain_object_is_changed(load):
    script = """
    class Memory:
        def __init__(self):
            self.root, self.table, self.timer = Node("root"), {}, Timer(1)

    def run(plan: ResMut[Plan], own: Local[Memory], bags: Query[Bag]):
        own.timer, own.heat = Timer(2), np.ones(100)
        own.root.children.clear()
        for word in words(plan, 3):
            own.table[word] = [Node(step(plan, word * 9), own.root), bags.single().label]
        own.root = Node(step(plan, "new root"))
    """
    module = load(SCRIPT, HEAD, script)
    app = App().insert_resource(plan := module.Plan()).add_systems(Update, compiled(module.run))
    app.world.spawn(module.Bag())

    def frames():
        for countdown in list(range(10)) * 20:
            plan.countdown = countdown
            with contextlib.suppress(KeyError):
                app.update(1 / 64)

    frames()
    assert plan.failures == 7 * 20
    assert not leaks(frames)


def test_cycles_are_freed_when_the_run_ends():
    """They may hold the text of a field, which need not last until the next run."""

    class Plan(Resource):
        size: int = 0

    @compiled
    def run(plan: Res[Plan]):
        items = [[0] * plan.size]
        items.append(items)

    app = App().insert_resource(Plan()).add_systems(Update, run)
    app.update()
    app.world.resource(Plan).size = 4_000_000
    before = memory_gauge()()
    app.update()
    assert memory_gauge()() - before < 4_000_000
