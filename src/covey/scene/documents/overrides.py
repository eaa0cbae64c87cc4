"""Finding how an instance differs from its prefab."""

from collections.abc import Callable
from typing import Any

from covey import Entity, World
from covey.ecs._core import MISSING, Field
from covey.ecs.descriptors import fields_by_stored_name
from covey.ecs.plain_fields import plain_value
from covey.plugin import read_field
from covey.reflect.errors import ConversionError
from covey.reflect.plain import Encoder
from covey.scene.documents.field_reader import may_refer
from covey.scene.documents.file_ids import OUTSIDE
from covey.scene.documents.plain_world import Components, is_in_scenes, plain_world
from covey.scene.documents.template import Fields, Row, Template
from covey.scene.loading.registry import TypeRegistry, is_superseded, name_in_files


class Original:
    """A prefab as it was loaded. What has changed in its file since then is no override."""

    def __init__(self, world: World, template: Template) -> None:
        assert template.blueprint is not None
        self.template = template
        self._world, self._entities = template.blueprint.trial()
        self._row_of: dict[int, int] = {e: at for at, e in enumerate(self._entities) if e}
        self._components = plain_world(self._world, list(self._row_of), int)
        named = {cls for row in template.rows for cls in row or ()}
        stale = [cls for cls in (*named, *self._world._stores) if is_superseded(cls)]
        self._heirs: dict[Any, Any] = {
            c: TypeRegistry(world).find(name_in_files(c), "component") or c for c in stale
        }
        """The code has been reloaded since, and these classes have other fields now."""

    def classes_of(self, row: int) -> dict[type, type]:
        """By each class as it is now, the one that the prefab was loaded with."""
        classes = self._components[self._entities[row] or 0]
        return {self._heirs.get(cls) or cls: cls for cls in classes}

    def changes(self, row: int, now: Components, name_of_row: Callable[[int], Any]) -> Row:
        """Whole components that are new, None for those that are gone, and the changed fields."""
        entity, before = self._entities[row], self.classes_of(row)
        assert entity is not None
        given = {self._heirs.get(c, c): f for c, f in (self.template.rows[row] or {}).items()}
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
            changed = self._changed(entity, before[cls], cls, fields, given.get(cls) or {}, encoder)
            if changed or not (cls in given or cls in required):
                changes[cls] = changed
        for cls in (*before, *filter(is_in_scenes, required)):
            if cls not in now and (given[cls] is not None if cls in given else cls in required):
                changes[cls] = None
        return changes

    def _changed(
        self, entity: Entity, was: Any, cls: Any, now: Fields, given: Fields, encoder: Encoder
    ) -> Any:
        changed, before = {}, self._components[entity][was]
        earlier = {} if was is cls else _earlier_names(cls, before)
        for name, plain in now.items():
            field, key = cls.__schema__.by_name[name], earlier.get(name, name)
            if key not in before:
                old = _plain_default(field, encoder)
            elif (old := before[key]) is not None and may_refer(own := was.__schema__.by_name[key]):
                old = plain_value(own, read_field(self._world.get(entity, was), key), encoder)
            factory = field.options.default_factory
            may_vary = key not in given and factory is not None and not isinstance(factory, type)
            if may_vary or not is_same(plain, old):
                changed[name] = plain
        return changed


def _earlier_names(cls: Any, before: Fields) -> dict[str, str]:
    return {field.name: name for name, field in fields_by_stored_name(cls, list(before)).items()}


def _plain_default(field: Field, encoder: Encoder) -> Any:
    if field.options.default is MISSING and field.options.default_factory is None:
        return MISSING
    try:
        return plain_value(field, field.make_default(), encoder)
    except ConversionError:
        return MISSING


def is_same(first: Any, second: Any) -> bool:
    """Unlike `==`, it tells 1 from true, 0.0 from -0.0, and one order of keys from another."""
    return bool(first == second) and repr(first) == repr(second)
