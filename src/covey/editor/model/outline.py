"""The rows of the hierarchy. They are made again only when the tree has changed."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from covey import ChildOf, Entity, Name
from covey.editor.model.poses import ancestors_of
from covey.editor.model.preview import Preview
from covey.tooling.scenes import INDEX, name_in_files
from covey.tooling.world import filled_parts, tables_of

Ids = NDArray[np.int64]
# While a game spawns in every frame, the rows follow once per so many frames' worth of entities.
_ENTITIES_PER_FRAME = 2000


class HierarchyRows:
    def __init__(self) -> None:
        self.entities: Ids = np.zeros(0, np.int64)
        """Some may have died since."""
        self.depths: Ids = np.zeros(0, np.int64)
        self.are_parents: NDArray[np.bool] = np.zeros(0, bool)
        self.search = ""
        self.rebuilds = 0
        self._open: set[str | int] = set()  # by key, so that they stay open on the next preview
        self._asked: tuple[object, ...] = ()
        self._shape: tuple[object, ...] = ()
        self._wait = 0

    def is_open(self, preview: Preview, entity: int) -> bool:
        return preview.keys.get(entity, entity) in self._open

    def toggle(self, preview: Preview, entity: int) -> None:
        self._open ^= {preview.keys.get(entity, entity)}
        self._asked = ()

    def reveal(self, preview: Preview, entity: Entity) -> None:
        for each in ancestors_of(preview.world, entity):
            if not self.is_open(preview, each):
                self.toggle(preview, each)

    def refresh(self, preview: Preview) -> None:
        world = preview.world
        asked = preview, self.search, self.search and preview.revision, len(preview.keys)
        shape = preview.shape
        self._wait = self._wait - 1 if preview.is_playing else 0
        if asked == self._asked and (shape == self._shape or self._wait > 0):
            return
        self._asked, self._shape, self._wait = asked, shape, len(world) // _ENTITIES_PER_FRAME
        self.rebuilds += 1
        if self.search.strip():
            self.entities = _in_order(preview, np.unique(_joined(self._matches(preview))))
            self.depths = np.zeros_like(self.entities)
            self.are_parents = np.zeros_like(self.entities, bool)
            return
        roots = [table.entities() for table in tables_of(world) if ChildOf not in table.types]
        self._unfold(preview, _in_order(preview, _joined(iter(roots))))
        links = filled_parts(world, ChildOf)
        self.are_parents = np.isin(self.entities, _joined(part.column(0) for part in links))

    def _unfold(self, preview: Preview, roots: Ids) -> None:
        found = [preview.entities.get(e, 0) if isinstance(e, str) else e for e in self._open]
        opened = np.array([e for e in found if e and preview.world.is_alive(Entity(e))], np.int64)
        level = rows = roots
        depths, depth = np.zeros_like(rows), 0
        while len(parents := level[np.isin(level, opened)]):
            children = [preview.world.children(Entity(each)) for each in parents.tolist()]
            places = np.repeat(np.flatnonzero(np.isin(rows, parents)) + 1, list(map(len, children)))
            level, depth = _joined(np.array(each, np.int64) for each in children), depth + 1
            rows, depths = np.insert(rows, places, level), np.insert(depths, places, depth)
        self.entities, self.depths = rows, depths

    def _matches(self, preview: Preview) -> Iterator[Ids]:
        """By name, by id in the file, or by the name of a component."""
        text = self.search.strip().casefold()
        keys = preview.entities.items()
        yield np.array([e for k, e in keys if text in k.rpartition("/")[2].casefold()], np.int64)
        for cls, store in preview.world._stores.items():
            for part in store.parts:
                if text == name_in_files(cls).casefold():
                    yield part.table.entities()
                elif cls is Name:
                    fits = [text in name.casefold() for name in part.objects[0]]
                    yield part.table.entities()[np.array(fits, bool)]


def _joined(pieces: Iterator[Ids]) -> Ids:
    return np.concatenate([np.zeros(0, np.int64), *pieces])


def _in_order(preview: Preview, ids: Ids) -> Ids:
    """The scene's own come first, and each kind is in the order of spawning."""
    assert preview.world._births is not None
    is_spawned = ~np.isin(ids, np.fromiter(preview.keys, np.int64, len(preview.keys)))
    ranks = preview.world._births[ids & INDEX] + (is_spawned.astype(np.int64) << 62)
    return ids[np.argsort(ranks, kind="stable")]
