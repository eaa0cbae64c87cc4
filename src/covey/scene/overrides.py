"""Finding how an instance differs from its prefab."""

from collections.abc import Callable, Iterable
from typing import Any

from covey.ecs._core import read_field
from covey.ecs.entity import Entity
from covey.scene.field_reader import may_refer
from covey.scene.file_ids import OUTSIDE
from covey.scene.plain_world import Components, is_in_scenes, plain_value, plain_world
from covey.scene.template import Fields, Row, Template
from covey.scene.values import Encoder


class Original:
    """A prefab as it was loaded. What has changed in its file since then is no override."""

    def __init__(self, template: Template) -> None:
        assert template.blueprint is not None
        self.template = template
        self._world, self._entities = template.blueprint.trial()
        self._row_of: dict[int, int] = {e: at for at, e in enumerate(self._entities) if e}
        self._components = plain_world(self._world, list(self._row_of), int)

    def classes_of(self, row: int) -> Iterable[type]:
        return self._components[self._entities[row] or 0].keys()

    def changes(self, row: int, now: Components, name_of_row: Callable[[int], Any]) -> Row:
        """Whole components that are new, None for those that are gone, and the changed fields."""
        entity, given = self._entities[row], self.template.rows[row] or {}
        assert entity is not None
        before = self._components[entity]
        required = self._world._required_by(list(now))
        encoder = Encoder(
            lambda e: name_of_row(self._row_of[e]) if e in self._row_of else OUTSIDE,
            uses_hints=True,
        )
        changes: Row = {}
        for cls, fields in now.items():
            if cls not in before:
                changes[cls] = fields
                continue
            changed = self._changed(entity, cls, fields, given.get(cls) or {}, encoder)
            if changed or not (cls in given or cls in required):
                changes[cls] = changed
        for cls in (*before, *filter(is_in_scenes, required)):
            if cls not in now and (given[cls] is not None if cls in given else cls in required):
                changes[cls] = None
        return changes

    def _changed(
        self, entity: Entity, cls: Any, now: Fields, given: Fields, encoder: Encoder
    ) -> Any:
        changed, before = {}, self._components[entity][cls]
        for name, plain in now.items():
            field, old = cls.__schema__.by_name[name], before[name]
            if old is not None and may_refer(field):
                old = plain_value(field, read_field(self._world.get(entity, cls), name), encoder)
            factory = field.options.default_factory
            may_vary = name not in given and factory is not None and not isinstance(factory, type)
            if may_vary or not is_same(plain, old):
                changed[name] = plain
        return changed


def is_same(first: Any, second: Any) -> bool:
    """Unlike `==`, it tells 1 from true, 0.0 from -0.0, and one order of keys from another."""
    return bool(first == second) and repr(first) == repr(second)
