"""Keeping the world's components, resources and states through a reload."""

from collections.abc import Callable
from functools import partial
from typing import Any

from covey.app.app import App
from covey.ecs._core import Record
from covey.ecs.external import is_external
from covey.ecs.record_type import is_record_type
from covey.reloading.declaration import Declaration
from covey.reloading.edit import Edit
from covey.reloading.migration import Migration, migrated
from covey.reloading.refusal import needs_restart
from covey.schedule.states import State


class DataChange:
    """Making it does all that can fail, and changes nothing."""

    def __init__(self, app: App, groups: list[tuple[Declaration, Declaration]], edit: Edit) -> None:
        self._app, self._world, self._edit = app, app.world, edit
        self._steps: list[Callable[[], object]] = []
        world, replaced = self._world, edit.replaced
        self._migrations = [
            Migration(world, old, new)
            for old, new in replaced.items()
            if old in world._stores and is_record_type(new, "component")
        ]
        fresh = {kind: value for _, new in groups for kind, value in new.resources.items()}
        for was, slot in list(world._slots.items()):
            if was in replaced and slot.value is not None:
                value = _successor_of(slot.value, replaced[was], fresh.get(replaced[was]))
                self._steps.append(partial(self._replace, was, value))
        for old, new in groups:
            for kind, value in new.resources.items():
                self._follow(kind, value, old, new)

    def commit(self) -> None:
        if any(map(is_record_type, self._edit.replaced)):
            self._world._layout += 1
        for migration in self._migrations:
            migration.move()
        for migration in self._migrations:
            migration.fill()
        for step in self._steps:
            step()

    def _follow(self, kind: type, value: Any, old: Declaration, new: Declaration) -> None:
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
        old: dict[str, bytes] | None = None,
        new: dict[str, bytes] | None = None,
    ) -> None:
        live = self._world._slot_for(type(fresh)).value
        self._edit.stands_for(fresh, live)
        if old is not None and new is not None:
            self._edit.take_edited(live, fresh, old, new)


def _successor_of(value: object, new: Any, declared: object) -> object:
    if isinstance(value, new):  # It has been given the new class.
        return value
    if not isinstance(value, Record) or not is_record_type(new, "resource"):
        return declared
    # Actions has a row for each member of its Enum.
    is_remade = hasattr(new, "_enum") and not issubclass(new, State)
    return declared if is_remade else migrated(value, new, declared)
