"""A compiled system changes plain resources, plain Locals and object fields as Python would."""

import copy

import pytest

from covey import AccessError, App, CompileError, Update, compiled
from covey.jit import linking


def test_a_local_of_a_plain_class_keeps_what_it_is_given(same):
    script = """
    class Ledger:
        runs = 0
        unused = [1]

        def __init__(self):
            self.totals, self.best, self.recent = Counter(), None, deque(maxlen=3)
            self.groups = defaultdict(list)

    @dataclass(slots=True)
    class Entry:
        name: str
        at: Vec2

    def run(ledger: Local[Ledger], seen: Local[set], cache: Local[dict]):
        ledger.runs += 1
        name = f"farmer {ledger.runs % 3}"
        ledger.totals[name] += ledger.runs
        ledger.recent.append(entry := Entry(name, Vec2(ledger.runs, 0.5)))
        ledger.groups[name].append(entry)
        ledger.recent[0].at *= 2
        ledger.best = None if ledger.runs % 3 == 0 else entry
        if ledger.runs == 4:
            ledger.late = 1
        seen ^= {ledger.runs * 8, ledger.runs * 8 - 16}
        cache[ledger.runs % 2, name] = ledger.runs if ledger.runs % 2 else name
        print(ledger.totals, ledger.best, ledger.recent, dict(ledger.groups), seen, cache)
        print(ledger.best is ledger.recent[-1], getattr(ledger, "late", None))
    """
    assert same(script, frames=8)[-1] == "True 1"


def test_the_interpreters_objects_stay_the_same_ones(same):
    script = """
    class Node:
        def __init__(self, name):
            self.name, self.links, self.note = name, [], object

    class Graph:
        def __init__(self):
            self.nodes = [Node("a")]
            self.marks = {self.nodes[0]: 0}

    def set_up(app):
        global FIRST, LINKS
        app.insert_resource(graph := Graph())
        FIRST = graph.nodes[0]
        LINKS = FIRST.links

    def before_frame(app, frame):
        graph = app.world.resource(Graph)
        print(graph.nodes[0] is FIRST, FIRST.links is LINKS, [each.name for each in LINKS])
        print([each.links[0] is FIRST for each in LINKS], graph.marks[FIRST], list(vars(FIRST)))
        FIRST.name = [1.5, "b", (frame, None)][frame % 3]

    def run(graph: ResMut[Graph]):
        first = graph.nodes[0]
        made = Node(f"{first.name}!")
        made.links.append(first)
        first.links.append(made)
        graph.marks[first] += 1
    """
    assert same(script, frames=5)[-2] == "True True ['1.5!', 'b!', '(2, None)!', '1.5!']"


def test_timers_arrays_generators_large_integers_and_constants_can_be_held(same):
    script = """
    @dataclass
    class Weapon:
        tags: list

    WEAPONS = {"sword": Weapon(["sharp " + str(1)]), "bow": Weapon([0.5])}

    class Spawner:
        def __init__(self):
            self.timer, self.dice = Timer(0.03, repeating=True), random.Random(4)
            self.heat, self.seed, self.weapon = np.zeros((2, 3)), 1, WEAPONS["bow"]
            self.turned = self.heat.T

    def run(own: Local[Spawner], time: Res[Time]):
        print(own.weapon is WEAPONS["sword"], own.weapon)
        own.timer.tick(time.delta)
        own.heat[1] += own.dice.gauss(0, 1)
        own.seed = (own.seed * 6364136223846793005 + 1442695040888963407) & 0xFFFFFFFFFFFFFFFF
        own.weapon = WEAPONS[own.dice.choice(["sword", "bow"])]
        print(own.timer.elapsed, own.turned, own.seed)
        if own.dice.random() < 0.4:
            own.timer, own.heat = Timer(0.5), own.heat * 0.5
            own.turned = own.heat.T
    """
    same(script, frames=12)


def test_what_was_changed_before_a_failure_stays(same):
    script = """
    def run(log: Local[list]):
        log.append(f"entry {len(log)}")
        print(log)
        print({}[log[0]] if len(log) % 2 else 0)
    """
    assert same(script, frames=3, may_raise=True)[-1] == "raised KeyError 'entry 0'"


def test_a_resource_may_come_and_go(same):
    script = """
    class Tally:
        count = 0

    def before_frame(app, frame):
        app.world.insert_resource(Tally()) if frame % 3 else app.world.remove_resource(Tally)

    def run(tally: ResMut[Tally] | None):
        if tally is not None:
            tally.count += 1
        print(tally and tally.count)
    """
    assert same(script, frames=4) == ["None", "1", "1", "None"]


def test_the_object_fields_of_a_resource(same):
    script = """
    class History(Resource):
        states: list[dict] = field(default_factory=list)
        counts: Counter = field(default_factory=Counter)

    class Mark(Component):
        turn: int = 0

    def set_up(app):
        app.insert_resource(History()).add_systems(Last, report)
        [app.world.spawn(Mark()) for _ in "abc"]

    def report(history: Res[History]):
        print(is_changed(history), history.states, history.counts)

    def run(history: ResMut[History], marks: Query[Mut[Mark]]):
        for mark in marks:
            history.counts["marks"] += 1
            mark.turn = history.counts["marks"]
        history.states.append({"cells": [[mark.turn]], "name": "x"})
        if len(history.states) > 2:
            history.states = history.states[-1:]
    """
    assert same(script, frames=4)[2] == "True [{'cells': [[9]], 'name': 'x'}] Counter({'marks': 9})"


HOLDING = """
from covey import *

class Bag(Component):
    items: list[int] = field(default_factory=list)

SHARED = [1]

class Memory:
    def __init__(self):
        self.last = SHARED

def run(memory: ResMut[Memory], bags: Query[Mut[Bag]]):
    for bag in bags:
        {line}
"""


def _app_with(module):
    app = App().insert_resource(module.Memory()).add_systems(Update, compiled(module.run))
    app.world.spawn(module.Bag())
    return app


@pytest.mark.parametrize("held", ["bag", "bag.items"])
def test_a_part_of_the_world_cannot_be_kept(load, held):
    app = _app_with(load(HOLDING.format(line=f"memory.last = {held}")))
    with pytest.raises(CompileError, match=r"cannot keep a component's .* in Memory"):
        app.update()


def test_an_object_that_is_also_reached_in_another_way_is_an_error(load):
    module = load(HOLDING.format(line="memory.last.append(len(SHARED)); memory.last.pop()"))
    app = _app_with(module)
    with pytest.raises(AccessError, match="also reaches it in another way"):
        app.update()
    app.world.resource(module.Memory).last = app.world.query(module.Bag).single().items
    with pytest.raises(AccessError, match="Keep a copy there"):
        app.update()


def test_values_that_take_turns_settle_on_one_kernel(load, monkeypatch):
    module = load(HOLDING.format(line="bag.items.append(len(str(memory.last)))"))
    app, readings = _app_with(module), []
    read = linking.KernelProgram
    monkeypatch.setattr(linking, "KernelProgram", lambda *given: readings.append(1) or read(*given))
    for frame in range(30):
        app.world.resource(module.Memory).last = [None, "abc", 1.5][frame % 3]
        app.update()
    assert app.world.query(module.Bag).single().items == [4, 3, 3] * 10
    assert len(readings) <= 4


def test_a_restore_and_a_clone_go_on_with_their_own_objects(load):
    module = load(HOLDING.format(line="memory.last = [*memory.last, len(memory.last)]"))
    app = _app_with(module)
    app.update()
    snapshot, clone = app.world.snapshot(), copy.deepcopy(app)
    for each in (app, clone, clone):
        each.update()
    assert clone.world.resource(module.Memory).last == [1, 1, 2, 3]
    app.world.restore(snapshot)
    app.update()
    assert app.world.resource(module.Memory).last == [1, 1, 2]


@pytest.mark.parametrize("second", ["vars(self.unit)", "types.MappingProxyType(vars(self.unit))"])
def test_a_second_way_to_an_objects_attributes_is_an_error(same, second):
    script = f"""
    import types

    class Unit: ...

    class Game:
        def __init__(self):
            self.unit = Unit()
            self.unit.hp, self.by_name = 1, {second}

    def run(game: Local[Game]):
        game.unit.hp += 1
        print(game.by_name["hp"])
    """
    with pytest.raises(AssertionError, match="raised AccessError"):
        same(script)


def test_a_loop_that_waits_in_a_container_goes_on_as_it_would(same):
    script = """
    class Party:
        def __init__(self):
            self.hp, self.order = dict.fromkeys("abcdef", 1), OrderedDict.fromkeys("xyz", 1)
            self.queue, self.column = deque(range(4)), np.arange(6.0).reshape(3, 2)[::-1, 0]
            del self.hp["a"], self.hp["b"]

    def set_up(app):
        global TURNS
        app.insert_resource(party := Party())
        TURNS = zip(party.hp.items(), party.order.items(), party.queue)

    def before_frame(app, frame):
        print(next(TURNS))

    def run(party: ResMut[Party]):
        for table in (party.hp, party.order):
            for name in table:
                table[name] += 1
        party.queue[2] += 10
        party.column = party.column[::-1]
        party.column[0] += party.column.sum()
    """
    assert same(script, frames=3)[-1] == "(('e', 3), ('z', 3), 22)"


def test_random_changes_reach_the_originals(same):
    script = """
    class Store:
        def __init__(self):
            self.table, self.order, self.counts = {}, OrderedDict(), Counter()
            self.items, self.queue, self.keys, self.nothings = [], deque(maxlen=5), set(), []

    def run(own: Local[Store]):
        print(own.table, [*own.order.items()], own.counts)
        print(own.items, own.queue, own.keys, own.nothings)
        for _ in range(random.randrange(6)):
            key, value, step = str(random.randrange(12)), random.randrange(3), random.randrange(6)
            if step < 3:
                own.table[key] = own.order[key] = own.counts[key] = value
                own.items.insert(value, key)
                own.queue.append(value)
                own.keys.add(int(key) * 8)
                own.nothings.append(None)
            elif step == 3 and key in own.order:
                own.order.move_to_end(key, last=bool(value))
                own.table[key] = own.table.pop(key, 0)
                own.queue.rotate(value)
            elif step == 4 and own.table and own.keys:
                print(own.table.popitem(), own.keys.pop(), own.nothings.pop())
                own.queue.reverse()
            else:
                own.order.pop(key, None)
                del own.counts[key], own.items[value:]
    """
    same(script, frames=400)


def test_attributes_matter_only_once_the_system_asks_for_them(same):
    script = """
    class Brain:
        def __init__(self):
            self.steps, self.state, self.ids = 0, self.idle, itertools.count()

        def idle(self): ...

    class Note: ...

    class Desk:
        def __init__(self):
            self.note, self.copies = Note(), []

    def set_up(app):
        app.insert_resource(Desk())

    def before_frame(app, frame):
        desk = app.world.resource(Desk)
        print([vars(each) for each in desk.copies])
        vars(desk.note)[f"line{frame}"] = frame

    def run(brain: Local[Brain], desk: ResMut[Desk]):
        brain.steps += 1
        desk.copies.append(copy.copy(desk.note))
    """
    assert same(script, frames=3)[-1] == "[{'line0': 0}, {'line0': 0, 'line1': 1}]"
    with pytest.raises(CompileError, match=r"(?s)brain\.state.*holds a bound method"):
        same(script.replace("brain.steps += 1", "brain.state()"))


def test_a_key_is_removed_once_while_new_arrays_share_memory(same):
    script = """
    class Map:
        def __init__(self):
            self.waiting = dict.fromkeys("abcd", 0)

    def run(own: Local[Map]):
        print(own.waiting)
        del own.waiting[next(iter(own.waiting))]
        own.whole = np.zeros(4)
        own.part = own.whole[1:]
    """
    assert same(script, frames=3)[-1] == "{'c': 0, 'd': 0}"
