"""Reporting a component whose plugin was never added. It names that plugin in `_plugin`."""

import logging

from covey.ecs.world import World

log = logging.getLogger("covey")


class MissingPlugins:
    def __init__(self, world: World, plugins: list[object]) -> None:
        self._stores, self._plugins = world._stores, plugins
        self._examined: set[type] = set()
        self._told: set[str] = set()
        self._watched: list[tuple[type, str]] = []

    def check(self) -> None:
        """Warn once for each plugin, when an entity first has a component that needs it."""
        if len(self._stores) > len(self._examined):
            new = [cls for cls in self._stores if cls not in self._examined]
            self._examined.update(new)
            self._watched += [(cls, name) for cls in new if (name := getattr(cls, "_plugin", ""))]
        if not self._watched:
            return
        present = {base.__name__ for plugin in self._plugins for base in type(plugin).__mro__}
        for cls, plugin in self._watched[:]:
            if plugin in present or plugin in self._told:
                self._watched.remove((cls, plugin))
            elif any(len(part.table) for part in self._stores[cls].parts):
                self._told.add(plugin)
                advice = "%s does nothing without its plugin. Call app.add_plugins(%s())."
                log.warning(advice, cls.__name__, plugin)
