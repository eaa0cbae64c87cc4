"""From a Document to a Template: finding the classes, and applying overrides to prefabs."""

from collections.abc import Callable
from typing import Any

from covey.assets import Handle
from covey.assets.json_lines import Place
from covey.ecs import mistakes
from covey.reflect.errors import ConversionError, wrong
from covey.scene.components import is_derived
from covey.scene.documents.document import ENTITY_KEYS, Document
from covey.scene.documents.field_reader import FieldReader
from covey.scene.documents.file_ids import completed, is_id, key_of
from covey.scene.documents.template import Template
from covey.scene.loading.registry import TypeRegistry, name_in_files


class Expander:
    """`check` gets each prefab before it is used, so that a mistake is found in its own file."""

    def __init__(self, known: TypeRegistry, check: Callable[[Template], object]) -> None:
        self._known = known
        self._check = check
        self._prefabs: dict[Document, Template] = {}
        self._handles: dict[str, Handle[Any]] = {}

    def expand(self, document: Document) -> Template:
        template = Template(document)
        template.handles = self._handles
        for prefab in document.prefabs.values():
            if prefab not in self._prefabs:
                self._check(inner := self.expand(prefab))
                self._prefabs[prefab] = inner.as_prefab
        _name_entries(template)
        for entry in document.entries:
            start = len(template.rows)
            inner_prefab = "prefab" in entry and self._prefabs[document.prefabs[entry["prefab"]]]
            template.starts.append(start)
            template.prefabs.append(inner_prefab or None)
            template.rows += inner_prefab.rows if inner_prefab else [{}]
            for parent, order in inner_prefab.orders.items() if inner_prefab else ():
                template.orders[start + parent] = [start + each for each in order]
        _Filler(template, self._known).fill()
        return template


def _name_entries(template: Template) -> None:
    document, given, names = template.document, [], []
    for at, entry in enumerate(document.entries):
        own, name = entry.get("id"), entry.get("Name")
        if "id" in entry:
            if not is_id(key := key_of(own)) or key is None:
                cause = wrong("text without a slash, or a whole number from 1", own).cause
                raise document.error(["entities", at, "id"], cause, '"id"')
            if (other := template.entry_of.setdefault(key, at)) != at:
                line = document.line_of(["entities", other, "id"])
                cause = f"The id {own!r} is taken, on line {line}. Give one of them another."
                raise document.error(["entities", at, "id"], cause)
        given.append(int(own) if type(own) is float else own)
        names.append(name.get("value") if type(name) is dict else None)
    template.ids = completed(given, names)
    for at, own in enumerate(template.ids):
        if given[at] is None:
            template.entry_of[str(own)] = at
            if type(own) is int:
                template.unnamed.add(str(own))


class _Filler:
    def __init__(self, template: Template, known: TypeRegistry) -> None:
        self._template = template
        self._document = template.document
        self._known = known
        self._readers: dict[str, FieldReader] = {}
        self._removed: list[int] = []

    def fill(self) -> None:
        template = self._template
        for at, entry in enumerate(self._document.entries):
            self._apply(template.own_row(at), entry, ("entities", at), ENTITY_KEYS)
            if "overrides" in entry:
                self._override(at, entry["overrides"])
        if self._removed:
            self._remove_families()

    def _override(self, at: int, overrides: Any) -> None:
        template, place = self._template, ("entities", at, "overrides")
        what = f"the overrides of {template.describe(template.own_row(at))}"
        if (prefab := template.prefabs[at]) is None:
            raise self._document.error(place, 'Only an entity with a "prefab" has them.', what)
        if type(overrides) is not dict:
            cause = wrong("an object whose keys are ids of the prefab", overrides).cause
            raise self._document.error(place, cause, what)
        for path, changes in overrides.items():
            try:
                row = template.starts[at] + prefab.find(path)
                if template.rows[row] is None:
                    raise ConversionError(
                        f"The prefab has removed {path!r}. Remove this override too."
                    )
                if changes is None and row == template.own_row(at):
                    raise ConversionError(
                        f"{path!r} is the instance itself. Remove its whole entry."
                    )
                if changes is not None and type(changes) is not dict:
                    raise wrong("an object of components, or null to remove the entity", changes)
            except ConversionError as problem:
                raise self._document.error((*place, path), problem.cause, what) from None
            if changes is None:
                self._removed.append(row)
            else:
                self._apply(row, changes, (*place, path), ("child_order",))

    def _apply(self, at: int, entry: dict[str, Any], place: Place, keys: tuple[str, ...]) -> None:
        row = self._template.rows[at] = dict(self._template.rows[at] or ())
        for name, given in entry.items():
            if name not in keys:
                reader = self._readers.get(name) or self._reader_of(name, at, place, keys)
                cls = reader.cls
                row[cls] = None if given is None else reader.read(given, row.get(cls), at)
        if "child_order" in entry:
            self._order(at, entry["child_order"], place)

    def _order(self, at: int, order: Any, place: Place) -> None:
        try:
            if type(order) is not list:
                raise wrong("a list of ids", order)
            rows = dict.fromkeys(map(self._template.referred, order))
        except ConversionError as problem:
            what = f"the child_order of {self._template.describe(at)}"
            raise self._document.error((*place, "child_order"), problem.cause, what) from None
        self._template.orders[at] = [row for row in rows if row is not None]

    def _reader_of(self, name: str, at: int, place: Place, keys: tuple[str, ...]) -> FieldReader:
        cls = self._known.find(name, "component")
        if cls is not None and not is_derived(cls):
            self._readers[name] = FieldReader(cls, self._template)
            return self._readers[name]
        if cls is not None:
            cause = f"The engine computes {name}, so a scene cannot give it. Remove it."
        elif self._known.find(name, "resource"):
            cause = f"{name} is a resource, and a scene has only components. Remove it."
        elif name in ENTITY_KEYS:
            cause = f"An override cannot have {name!r}. It has components, and a child_order."
        else:
            names = [
                name_in_files(c) for c in self._known.of_role("component") if not is_derived(c)
            ]
            advice = mistakes.did_you_mean(name, [*names, *keys])
            cause = f"No component {name!r} is known.{advice} "
            cause += "A class that no system uses must be passed in types=, or be in a module "
            cause += "that has a system."
        raise self._document.error((*place, name), cause, self._template.describe(at))

    def _remove_families(self) -> None:
        template = self._template
        children: dict[int | None, list[int]] = {}
        for row in range(len(template.rows)):
            children.setdefault(template.parent_of(row), []).append(row)
        for row in self._removed:
            template.rows[row] = None
            self._removed += children.pop(row, ())
