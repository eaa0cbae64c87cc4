"""Binding the game's observers, and the systems that it runs by hand, to their new code."""

from contextlib import suppress
from inspect import isfunction
from typing import Any

from covey import CoveyError, Entity, Subscription, World
from covey.reloading.declaration import DeclaredContents
from covey.reloading.edit import CodeEdit
from covey.tooling.schedules import key_of, paired
from covey.tooling.systems import SystemFunction, name_of_system
from covey.tooling.world import Terms


class ObserversChange:
    """A subscription stays the same object, so that whoever holds it can still close it."""

    def __init__(
        self,
        world: World,
        trial: World,
        groups: list[tuple[DeclaredContents, DeclaredContents]],
        edit: CodeEdit,
    ) -> None:
        self._observers, self._edit = world._observers, edit
        self._terms: dict[Subscription, Terms] = {}
        self._groups = [new for _, new in groups]
        self._gone: list[Subscription] = []
        for old, new in groups:
            pairs = dict(paired(_by_name(old.subscriptions), _by_name(new.subscriptions)))
            self._gone += [each for each in old.subscriptions if each not in pairs]
            for was, fresh in pairs.items():
                edit.stands_for(fresh, was)
                if self._is_affected(was):
                    self._terms[was] = fresh._terms
        for each in filter(self._is_affected, self._observers.subscriptions()):
            if each not in self._terms and each not in self._gone:
                trial._observers.runner_for(each._terms.handler)
                self._terms[each] = each._terms._replace(key=self._key(each._terms.key))

    def commit(self) -> None:
        observers = self._observers
        for subscription in self._gone:
            subscription.close()
        for subscription, terms in self._terms.items():
            if (earlier := subscription._runner) is not None:
                observers.unlist(subscription)
                was = subscription._terms
                subscription._terms = terms._replace(entity=was.entity, owner=was.owner)
                subscription._rank = -terms.priority, subscription._rank[1]
                subscription._runner = observers.runner_for(terms.handler, earlier)
                observers.enlist(subscription)
        for declared in self._groups:
            for at, fresh in enumerate(declared.subscriptions):
                if self._edit.live(fresh) is fresh:
                    self._edit.stands_for(fresh, self._subscribe(fresh._terms))
                declared.subscriptions[at] = self._edit.live(fresh)

    def _subscribe(self, terms: Terms) -> Subscription:
        key, handler, number, priority, _ = terms
        entity = None if number is None else Entity(number)
        kind = key[0][key[1]] if isinstance(key, tuple) else key
        has_ended = entity is not None and self._observers._world._has_ended(entity)
        made = self._observers.subscribe(kind, handler, None if has_ended else entity, priority)
        if has_ended:
            made.close()
        return made

    def _is_affected(self, subscription: Subscription) -> bool:
        runner, key = subscription._runner, subscription._terms.key
        return runner is not None and (
            self._edit.is_of_game(runner.system) or self._key(key) != key
        )

    def _key(self, key: Any) -> Any:
        replaced = self._edit.replaced
        return (
            (key[0], replaced.get(key[1], key[1]))
            if isinstance(key, tuple)
            else replaced.get(key, key)
        )


def _by_name(subscriptions: list[Subscription]) -> list[tuple[str, Subscription]]:
    return [(name_of_system(each._terms.handler), each) for each in subscriptions]


def rebind_one_offs(world: World, edit: CodeEdit) -> None:
    """`run_system` knows a system by its function, of which the game now has a new version."""
    latest = {key_of(f): f for m in edit.modules for f in vars(m).values() if isfunction(f)}
    for function, runner in list(world._one_offs.items()):
        if edit.is_of_game(runner.system):
            del world._one_offs[function]
            with suppress(CoveyError):  # The next call says what is wrong.
                function = latest.get(key_of(function), function)
                world._one_offs[function] = SystemFunction(function, "one-off").bind(world, runner)
