"""Random operations on a world, checked against dictionaries."""

import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from covey import (
    Added,
    App,
    Changed,
    Commands,
    Component,
    DeadEntityError,
    Entity,
    Last,
    MissingComponentError,
    Or,
    Query,
    Removed,
    Update,
    With,
    Without,
    i16,
)

NAMES = "ABCD"
DEFAULTS = {"A": 0, "B": "", "C": 0.0, "D": 0}
REQUIRED = {"A": "", "B": "", "C": "A", "D": "CAB"}
VALUE_FOR = {"A": int, "B": str, "C": float, "D": int}

numbers = st.integers(-9, 9)
names = st.sampled_from(NAMES)
picks = st.integers(0, 30)
bundles = st.dictionaries(names, numbers).map(
    lambda chosen: {name: VALUE_FOR[name](number) for name, number in chosen.items()}
)
operations = st.one_of(
    st.tuples(st.just("spawn"), bundles),
    st.tuples(st.just("spawn_batch"), st.integers(0, 5), bundles),
    st.tuples(st.just("insert"), picks, bundles),
    st.tuples(st.just("remove"), picks, st.lists(names, min_size=1, max_size=2)),
    st.tuples(st.just("despawn"), picks),
)


def component_types(storages):
    class A(Component, storage=storages[0]):
        value: i16 = 0

    class B(Component, storage=storages[1]):
        value: str = ""

    class C(Component, storage=storages[2], requires=(A,)):
        value: float = 0.0

    class D(Component, storage=storages[3], requires=(C, B)):
        value: int = 0

    return {"A": A, "B": B, "C": C, "D": D}


class Model:
    """What the world should hold, and what has happened since the last frame."""

    def __init__(self):
        self.entities = {}
        self.forget_changes()

    def forget_changes(self):
        self.changed, self.added = set(), set()
        self.removed = {name: [] for name in NAMES}

    def insert(self, entity, bundle):
        held = self.entities.setdefault(entity, {})
        lacking = {r: DEFAULTS[r] for name in bundle for r in REQUIRED[name] if r not in held}
        for name, value in (lacking | bundle).items():
            self.changed.add((entity, name))
            if name not in held:
                self.added.add((entity, name))
            held[name] = value

    def remove(self, entity, names):
        for name in names:
            if self.entities[entity].pop(name, None) is not None:
                self.removed[name].append(entity)
                self.changed.discard((entity, name))
                self.added.discard((entity, name))

    def despawn(self, entity):
        self.remove(entity, NAMES)
        del self.entities[entity]

    def having(self, test):
        return sorted(entity for entity, held in self.entities.items() if test(held))


class Machine(RuleBasedStateMachine):
    def __init__(self, types):
        super().__init__()
        self.types = types
        self.model = Model()
        self.app = App()
        self.world = self.app.world
        self.issued = []
        self.references = []
        self.queued = []
        self.watched = []

        def queue(commands: Commands):
            for operation in self.queued:
                self.perform(commands, *operation)

        self.app.add_systems(Update, queue)
        self.app.add_systems(Last, *map(self.watcher, NAMES)).update(0)

    def watcher(self, name):
        kind, A, B = self.types[name], self.types["A"], self.types["B"]

        def watch(
            changed: Query[Entity, Changed[kind]],
            added: Query[Entity, Added[kind]],
            either: Query[Entity, Or[Changed[kind], Added[A]], Without[B]],
            removed: Removed[kind],
        ):
            model = self.model
            written = {entity for entity, each in model.changed if each == name}
            new_a = {entity for entity, each in model.added if each == "A"}
            assert sorted(changed) == sorted(written)
            assert sorted(added) == sorted(entity for entity, each in model.added if each == name)
            assert sorted(either) == sorted(
                entity for entity in written | new_a if "B" not in model.entities[entity]
            )
            assert list(removed) == model.removed[name]
            self.watched.append(name)

        return watch

    def values(self, bundle):
        return [self.types[name](value) for name, value in bundle.items()]

    def pick(self, number):
        """Any id that was ever issued, the recent ones most often."""
        return self.issued[-1 - number % len(self.issued)]

    def perform(self, target, verb, *arguments):
        """Do this to the model, and to `target`, which is the world or its commands."""
        if verb.startswith("spawn"):
            *count, bundle = arguments
            made = getattr(target, verb)(*count, *self.values(bundle))
            for entity in made.tolist() if count else [made]:
                assert entity not in self.issued
                self.issued.append(entity)
                self.model.insert(entity, bundle)
        elif self.issued:
            entity, rest = self.pick(arguments[0]), arguments[1:]
            given = []
            if verb == "insert":
                given = self.values(rest[0])
            elif verb == "remove":
                given = [self.types[name] for name in rest[0]]
            if entity in self.model.entities:
                getattr(self.model, verb)(entity, *rest)
            elif target is self.world:
                with pytest.raises(DeadEntityError):
                    getattr(target, verb)(entity, *given)
                return
            getattr(target, verb)(entity, *given)

    @rule(several=st.lists(operations, min_size=1, max_size=3))
    def change_directly(self, several):
        for operation in several:
            self.perform(self.world, *operation)

    @rule(queued=st.lists(operations, max_size=6))
    def run_a_frame(self, queued):
        self.queued, self.watched = queued, []
        self.app.update(1 / 60)
        assert self.watched == list(NAMES)
        self.model.forget_changes()

    @precondition(lambda self: self.issued)
    @rule(pick=picks, name=names, number=numbers)
    def write_and_keep_a_reference(self, pick, name, number):
        entity = self.pick(pick)
        reference = self.world.try_get(entity, self.types[name])
        assert (reference is not None) == (name in self.model.entities.get(entity, ()))
        if reference is not None:
            reference.value = self.model.entities[entity][name] = VALUE_FOR[name](number)
            self.model.changed.add((entity, name))
            self.references.append((entity, name, reference))

    @rule(order=st.permutations(NAMES))
    def query_with_filters(self, order):
        a, b, c, _ = order
        A, B, C = (self.types[name] for name in order[:3])
        for where, test in [
            (With[A, B], lambda held: a in held and b in held),
            (Without[A, B], lambda held: a not in held and b not in held),
            ((With[A], Without[B]), lambda held: a in held and b not in held),
            (Or[With[A], Without[B]], lambda held: a in held or b not in held),
            (
                (Or[With[A], With[B]], Without[C]),
                lambda held: (a in held or b in held) and c not in held,
            ),
        ]:
            query, expected = self.world.query(Entity, where=where), self.model.having(test)
            assert sorted(query) == sorted(e for e in self.issued if e in query) == expected
            assert len(query) == len(expected)
            pairs = sorted(sorted(pair) for pair in query.pairs())
            assert pairs == [[x, y] for x in expected for y in expected if x < y]

    @invariant()
    def the_contents_agree(self):
        found = {
            entity: {
                name: each.value for name, each in zip(NAMES, row, strict=True) if each is not None
            }
            for entity, *row in self.world.query(Entity, *[t | None for t in self.types.values()])
        }
        assert found == self.model.entities
        assert len(self.world) == len(found)
        assert {entity for entity in self.issued if self.world.is_alive(entity)} == set(found)

    @invariant()
    def kept_references_agree_or_raise(self):
        for entity, name, reference in self.references:
            held = self.model.entities.get(entity)
            if held is not None and name in held:
                assert reference.value == held[name]
            else:
                with pytest.raises(DeadEntityError if held is None else MissingComponentError):
                    _ = reference.value


@pytest.mark.parametrize(
    "storages",
    [["table"] * 4, ["sparse"] * 4, ["table", "sparse"] * 2, ["sparse", "table"] * 2],
    ids=["table", "sparse", "table and sparse", "sparse and table"],
)
def test_the_world_behaves_like_dictionaries(storages):
    types = component_types(storages)
    run_state_machine_as_test(
        lambda: Machine(types),
        settings=settings(
            max_examples=40,
            stateful_step_count=30,
            derandomize=True,
            database=None,
            deadline=None,
            suppress_health_check=list(HealthCheck),
        ),
    )
