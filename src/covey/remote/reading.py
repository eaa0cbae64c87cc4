"""The methods that read entities."""

import itertools
from collections.abc import Iterable
from typing import Annotated, Any, Literal

import msgspec
import numpy as np

from covey import Entity, Query, With, Without
from covey.remote import limits
from covey.remote.calls import INTEGER, NAMES, OBJECT, Call, Id, Name, Names, Params, object_of
from covey.remote.context import RequestContext, not_present
from covey.remote.errors import RpcError
from covey.tooling.documents import plain_records
from covey.tooling.scenes import name_in_files
from covey.tooling.world import Matcher, QuerySpec

Count = Annotated[int, msgspec.Meta(ge=0, le=1 << 31)]


class Data(Params):
    """What to give of each entity."""

    components: Names = []
    option: Names | Literal["all"] = []
    has: Names = []


class QueryFilter(Params):
    """What an entity must have, and must lack."""

    with_: Names = msgspec.field(default_factory=list, name="with")
    without: Names = []


class QueryEntities(Call):
    """Find entities, and read their components."""

    method = "world.query"
    result = {"type": "array", "items": object_of(entity=INTEGER, components=OBJECT, has=OBJECT)}

    data: Data = msgspec.field(default_factory=Data)
    filter: QueryFilter = msgspec.field(default_factory=QueryFilter)
    strict: bool = False
    limit: Count | None = None
    offset: Count = 0

    def run(self, context: RequestContext) -> Any:
        def classes(names: Iterable[Name]) -> dict[str, Any]:
            if self.strict:
                return {name: context.find(name) for name in names}
            return {name: context.known.find(name, "component") for name in names}

        data, world = self.data, context.world
        needed = classes(data.components)
        optional = classes(context.names("component") if data.option == "all" else data.option)
        asked = classes(data.has)
        present = [*needed.values(), *classes(self.filter.with_).values()]
        entities = self._matching(context, present, list(classes(self.filter.without).values()))
        context.allowance.spend(len(entities) * (1 + len(asked)))
        values = _components_of(context, entities, (needed | optional).values())
        rows: list[dict[str, Any]] = [{"entity": int(e), "components": values[e]} for e in entities]
        for entity, row in zip(entities, rows, strict=True) if asked else ():
            row["has"] = {n: cls is not None and world.has(entity, cls) for n, cls in asked.items()}
        return rows

    def _matching(
        self, context: RequestContext, present: list[Any], absent: list[Any]
    ) -> list[Entity]:
        """The world neither keeps this query nor meets a class through it."""
        world = context.world
        if not all(cls in world._stores for cls in present):
            return []
        tests: list[Any] = [(With, present), (Without, [c for c in absent if c in world._stores])]
        filters = tuple(kind[tuple(classes)] for kind, classes in tests if classes)
        query: Query[Entity] = Query(Matcher(world, QuerySpec(Entity, filters)), None)
        count = max(0, len(query) - self.offset)
        count = count if self.limit is None else min(count, self.limit)
        context.allowance.check(count)
        return list(itertools.islice(query, self.offset, self.offset + count)) if count else []


class GetComponents(Call):
    """Read components of one entity."""

    method = "world.get_components"
    result = OBJECT

    entity: Id
    components: Names
    strict: bool = False

    def run(self, context: RequestContext) -> Any:
        entity, classes, errors = context.living(self.entity), [], {}
        for name in dict.fromkeys(self.components):
            try:
                if not context.world.has(entity, cls := context.find(name)):
                    raise not_present(cls, entity)
                classes.append(cls)
            except RpcError as refusal:
                if self.strict:
                    raise
                errors[name] = refusal.as_json()
        values = _components_of(context, [entity], classes)[entity]
        return values if self.strict else {"components": values, "errors": errors}


class ListComponents(Call):
    """Name the components of one entity; or, without one, all that the game knows."""

    method = "world.list_components"
    result = NAMES

    entity: Id | None = None

    def run(self, context: RequestContext) -> Any:
        if self.entity is None:
            return context.names("component")
        entity = context.living(self.entity)
        classes = context.known.of_role("component")
        return [name_in_files(cls) for cls in classes if context.world.has(entity, cls)]


def _components_of(
    context: RequestContext, entities: list[Entity], classes: Iterable[Any]
) -> dict[int, dict[str, Any]]:
    """Of these classes, those that each entity has. They are read a column at a time."""
    found: dict[int, dict[str, Any]] = {entity: {} for entity in entities}
    ids, stores, work = np.array(entities, np.int64), context.world._stores, []
    for cls in (cls for cls in classes if cls in stores and entities):
        for part in stores[cls].parts:
            if len(rows := np.flatnonzero(np.isin(part.table.entities(), ids))):
                work.append((part, rows))
    costs = ((len(rows) + limits.ROWS_PER_TABLE) * _weight(part.component) for part, rows in work)
    context.allowance.spend(sum(costs))
    for part, rows in work:
        # Texts take a short cut past the writer, which would have counted them.
        texts = (column[row] for column in part.objects for row in rows.tolist())
        size = sum(len(each) for each in texts if type(each) is str)
        context.allowance.spend(size // limits.BYTES_PER_VALUE)
        name = name_in_files(part.component)
        records = plain_records(part, rows.tolist(), context.writer)
        for entity, record in zip(part.table.entities()[rows].tolist(), records, strict=True):
            found[entity][name] = record
    return found


def _weight(cls: Any) -> int:
    return int(1 + len(cls.__schema__.leaves) + cls.__schema__.object_count)
