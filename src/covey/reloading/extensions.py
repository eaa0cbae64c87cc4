"""Keeping a world's extensions through a reload, and adding the game's new ones."""

import logging
from collections.abc import Callable
from functools import partial

from covey import World
from covey.plugin import WorldExtension
from covey.reloading.declaration import DeclaredContents
from covey.reloading.edit import CodeEdit
from covey.reloading.mutations import is_engine_object
from covey.reloading.references import attributes_of

log = logging.getLogger("covey")


class ExtensionsChange:
    """Making it changes nothing. `commit` it once the resources have been taken over."""

    def __init__(
        self, world: World, old: DeclaredContents, new: DeclaredContents, edit: CodeEdit
    ) -> None:
        self._world, self._edit = world, edit
        self._steps: list[Callable[[], object]] = []
        for kind, fresh in new.extensions.items():
            was = edit.former(kind)
            live = world.find_extension(was)
            if live is None:
                self._steps.append(partial(self._add, fresh))
                continue
            edit.stands_for(fresh, live)
            if was in old.first_values and kind in new.first_values:
                first = old.first_values[was], new.first_values[kind]
                edit.expect_edits(live, *first)
                self._steps.append(partial(edit.take_edited, live, fresh, *first))
        for was, each in old.extensions.items():
            if edit.replaced.get(was, was) not in new.extensions and not is_engine_object(each):
                edit.notes.append(f"The extension {was.__name__} stays until you restart.")

    def commit(self) -> None:
        by_class = self._world._extensions
        for was in [each for each in by_class if each in self._edit.replaced]:
            by_class[self._edit.replaced[was]] = by_class.pop(was)
        for step in self._steps:
            step()

    def tell_all(self) -> None:
        """Call each `after_reload`. It is too late to turn back, so a failure is only logged."""
        for each in self._world._all_extensions():
            try:
                each.after_reload(self._edit.replaced)
            except Exception:
                name = type(each).__name__
                log.exception("%s.after_reload has failed. The new code runs all the same.", name)

    def _add(self, fresh: WorldExtension) -> None:
        """One that keeps a part of the scratch app, such as a query, would go on with that."""
        edit, parts = self._edit, attributes_of(fresh).values()
        is_tied = any(is_engine_object(each) and edit.live(each) is each for each in parts)
        if edit.is_of_game(type(fresh)) and not is_tied:
            self._world.add_extension(fresh)
        elif not is_engine_object(fresh):
            edit.notes.append(f"The extension {type(fresh).__name__} is added when you restart.")
