"""Random schedules, against a model that applies the rules to one pair at a time."""

import itertools
import random
from dataclasses import dataclass, field

import pytest

from covey import App, Commands, Component, Mut, Query, ScheduleError, SystemSet, Update


class Foo(Component): ...


class Bar(Component): ...


class Baz(Component): ...


TYPES = (Foo, Bar, Baz)
SETS = (SystemSet("x"), SystemSet("y"))
RELATIONS = ("before", "after", "any_order_with")


@dataclass(eq=False)
class Model:
    name: str
    reads: type
    writes: type | None
    has_commands: bool
    order: int
    sets: tuple
    rules: list = field(default_factory=list)  # (relation, group or None, target)

    def says(self, relation, other, by_type):
        for own, group, target in self.rules:
            if own == relation and by_type == (group is not None):
                if target is other or target in other.sets or target is other.writes:
                    return True
                if group == "readers" and target is other.reads:
                    return True
        return False

    def disturbs(self, other):
        return self.writes is not None and self.writes in (other.reads, other.writes)


def random_models(chance):
    models = [
        Model(
            f"s{number}",
            chance.choice(TYPES),
            chance.choice((*TYPES, None, None, None)),
            chance.random() < 0.4,
            chance.choice((0, 0, 0, -1, 1)),
            tuple(each for each in SETS if chance.random() < 0.2),
        )
        for number in range(chance.randint(2, 8))
    ]
    for model in chance.choices(models, k=chance.randint(0, len(models) + 2)):
        if chance.random() < 0.6:
            targets = [each for each in (*models, *SETS) if each not in (model, *model.sets)]
            model.rules.append((chance.choice(RELATIONS), None, chance.choice(targets)))
        else:
            group = chance.choice(("readers", "writers"))
            model.rules.append((chance.choice(RELATIONS), group, chance.choice(TYPES)))
    return models


def function_of(model):
    def system(reads, writes, other): ...

    system.__qualname__ = model.name
    system.__annotations__ = {
        "reads": Query[model.reads],
        "writes": Query[Mut[model.writes] if model.writes else model.reads],
        "other": Commands if model.has_commands else Query[model.reads],
    }
    return system


def plan_of(models, **settings):
    functions = {model: function_of(model) for model in models}
    app = App().configure_schedule(Update, **settings)
    for model, function in functions.items():
        options = {}
        for relation, group, target in model.rules:
            option = f"{relation}_{group}_of" if group else relation
            options.setdefault(option, []).append(functions.get(target, target))
        app.add_systems(Update, function, order=model.order, in_set=model.sets, **options)
    return app._schedules.by_label[Update].plan()


def closure(models, edges):
    reach = set(edges)
    for via, a, b in itertools.product(models, repeat=3):
        if (a, via) in reach and (via, b) in reach:
            reach.add((a, b))
    return reach


def expected_edges(models, infer):
    """The stated edges, all edges, and the free pairs. It stops at the first cycle."""
    pairs = list(itertools.permutations(models, 2))
    edges, free = set(), set()

    def add(candidates):
        reach = closure(models, edges)
        if not any(a is b for a, b in reach):
            edges.update((a, b) for a, b in candidates - free if (b, a) not in reach)

    for by_type in (False, True):
        add(
            {
                (a, b)
                for a, b in pairs
                if a.says("before", b, by_type) or b.says("after", a, by_type)
            }
        )
        cancelled = {(a, b) for a, b in pairs if a.says("any_order_with", b, by_type)}
        free |= cancelled | {(b, a) for a, b in cancelled}
    stated = set(edges)
    add({(a, b) for a, b in pairs if infer and a.disturbs(b)})
    return stated, edges, free


def expected_stages(models, edges, stated, policy):
    stages, left = [[]], list(models)
    while left:
        ready = [b for b in left if not any((a, b) in edges for a in left)]
        chosen = min(ready, key=lambda model: model.order)
        left.remove(chosen)
        pending = [each for each in stages[-1] if each.has_commands and policy != "end"]
        if any(policy == "each" or (each, chosen) in stated for each in pending):
            stages.append([])
        stages[-1].append(chosen)
    return stages


@pytest.mark.parametrize("policy", ["ordered", "each", "end"])
@pytest.mark.parametrize("infer", [False, True])
def test_a_plan_is_what_the_rules_say(infer, policy):
    cycles = 0
    for seed in range(250):
        models = random_models(random.Random(f"{seed} {policy}"))
        stated, edges, free = expected_edges(models, infer)
        reach = closure(models, edges)
        if any(a is b for a, b in reach):
            cycles += 1
            with pytest.raises(ScheduleError) as caught:
                plan_of(models, infer_order=infer, apply_commands=policy)
            lines = str(caught.value).splitlines()[1:-1]
            named = [tuple(line.partition(":")[0].split()[::2]) for line in lines]
            assert set(named) <= {(a.name, b.name) for a, b in edges}, seed
            assert [b for _, b in named] == [a for a, _ in named[1:] + named[:1]], seed
            continue
        plan = plan_of(models, infer_order=infer, apply_commands=policy)
        stages = expected_stages(models, edges, stated, policy)
        assert [[models[at] for at in stage] for stage in plan.stages] == stages, seed
        pairs = list(itertools.combinations(itertools.chain(*stages), 2))
        conflicts = {(a, b) for a, b in pairs if a.disturbs(b) or b.disturbs(a)}
        drawn = {(models[a], models[b]) for a, b, _ in plan.edges()}
        assert closure(models, drawn) == closure(models, edges | conflicts), seed
        assert {(each.first, each.second) for each in plan.ambiguities()} == {
            (a.name, b.name) for a, b in conflicts - reach - free if a.order >= b.order
        }, seed
    assert 10 < cycles < 200
