"""The entries of a scene's file, as plain data. One is never changed, but replaced.

A *key* names an entity as the file's references do: "hero", or "hero/body" inside an instance.
A *part* is where an entry gives that entity's components: itself, or one of its overrides.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from covey.assets import Handle
from covey.plugin.fields import Decoder, Encoder
from covey.tooling.documents import ENTITY_KEYS, OUTSIDE, key_of, may_refer
from covey.tooling.fields import EntityDescriptor, fields_by_stored_name, plain_value, read_field
from covey.tooling.scenes import TypeRegistry
from covey.tooling.values import Field

Entry = dict[str, Any]
Changes = dict[str, Entry | None]
"""By id. None is for an entry that is not there."""


def id_in(key: str) -> str:
    return key.partition("/")[0]


def part_of(entry: Entry, key: str) -> Entry:
    path = key.partition("/")[2]
    return (entry.get("overrides", {}).get(path) or {}) if path else entry


def parts_of(entries: Iterable[Entry]) -> list[Entry]:
    return [p for entry in entries for p in (entry, *entry.get("overrides", {}).values()) if p]


def with_part(entry: Entry, key: str, part: Entry | None) -> Entry:
    """None removes an entity of an instance."""
    if not (path := key.partition("/")[2]):
        assert part is not None
        return part
    overrides = {k: v for k, v in {**entry.get("overrides", {}), path: part}.items() if v != {}}
    return without(entry, "overrides") | ({"overrides": overrides} if overrides else {})


def without(members: dict[str, Any], *names: str) -> dict[str, Any]:
    return {name: value for name, value in members.items() if name not in names}


def merged(own: Any, shown: Any, new: Any) -> Any:
    """`own`, with the parts in which `new` differs from `shown`."""
    if not type(own) is type(shown) is type(new):
        return new
    if isinstance(new, dict) and own.keys() == shown.keys() == new.keys():
        return {name: own[name] if part == shown[name] else part for name, part in new.items()}
    if isinstance(new, list) and len(own) == len(shown) == len(new):
        return [o if n == s else n for o, s, n in zip(own, shown, new, strict=True)]
    return new


def spellings_of(cls: Any, field: Field) -> list[str]:
    """All the names under which a file can give the field, or a part of it."""
    aliases = [alias for alias, (whole, _) in cls._aliases.items() if whole == field.name]
    earlier = [name for name in field.options.was if name not in cls.__schema__.by_name]
    return [field.name, *aliases, *earlier]


def with_components(entry: Entry, change: Callable[[str, dict[str, Any]], Any]) -> Entry:
    """`change` gets each component's name and fields, in the overrides too."""

    def changed(part: Entry) -> Entry:
        return {
            name: given if name in ENTITY_KEYS or given is None else change(name, given)
            for name, given in part.items()
        }

    new = changed(entry)
    if overrides := entry.get("overrides"):
        new["overrides"] = {path: part and changed(part) for path, part in overrides.items()}
    return new


def keys_in(plain: Any) -> Iterator[str]:
    """All that might be a reference."""
    if isinstance(plain, dict):
        yield from plain
        plain = list(plain.values())
    if isinstance(plain, list):
        for each in plain:
            yield from keys_in(each)
    elif key := key_of(plain):
        yield key


class Redirection:
    """Rewrites references. In `targets`, None is for an entity that is gone."""

    def __init__(self, known: TypeRegistry, targets: dict[str, str | None]) -> None:
        self._known = known
        self._targets = targets
        self._plain = {
            name
            for name, cls in known.by_name.items()
            if hasattr(cls, "__schema__") and not any(map(may_refer, cls.__schema__.fields))
        } | {"id", "prefab"}

    def of(self, entry: Entry) -> Entry:
        if entry.keys() <= self._plain or self._targets.keys().isdisjoint(keys_in(entry)):
            return entry
        new = with_components(entry, self._fields)
        for part in filter(None, (new, *new.get("overrides", {}).values())):
            if "child_order" in part:
                part["child_order"] = [n for n in map(self._name, part["child_order"]) if n]
        return new

    def _name(self, plain: Any) -> Any:
        return self._targets.get(str(key_of(plain)), plain) or OUTSIDE

    def _fields(self, name: str, given: dict[str, Any]) -> dict[str, Any]:
        fields = fields_by_stored_name(self._known.find(name, "component"), list(given))
        return given | {
            stored: self._value(field, given[stored])
            for stored, field in fields.items()
            if may_refer(field) and not self._targets.keys().isdisjoint(keys_in(given[stored]))
        }

    def _value(self, field: Field, plain: Any) -> Any:
        if isinstance(field.type, EntityDescriptor):
            return self._name(plain) or (None if field.type.optional else OUTSIDE)
        names: list[Any] = []  # Only the annotation tells a reference from other text.

        def note(name: Any) -> int:
            names.append(self._name(name))
            return len(names)

        value = read_field(field, plain, Decoder(self._known, note, Handle._of_path))
        encoder = Encoder(lambda number: names[number - 1], uses_hints=True)
        return plain_value(field, value, encoder) if names else plain
