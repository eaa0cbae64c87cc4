"""What a few entries come to, with their prefabs and defaults, at a cost that is theirs alone."""

import re
from collections.abc import Iterator

from covey import SceneError, World
from covey.editor.model.draft import Draft
from covey.editor.model.entries import Changes, Entry, id_in, keys_in, without
from covey.tooling.documents import OUTSIDE, Components, blueprint_of, plain_world
from covey.tooling.scenes import TypeRegistry

Resolved = dict[str, Components]
"""By key, in the order of spawning. References are keys."""


def resolve(draft: Draft, changes: Changes, world: World, known: TypeRegistry) -> Resolved:
    """The entities of these entries, were they the draft's. Raises SceneError."""
    given = {own: _unordered(entry) for own, entry in changes.items() if entry is not None}
    if not given:
        return {}
    stubs = dict(_stubs(draft, changes))
    try:
        document = draft.document([*given.values(), *stubs.values()])
        document.on_placed = lambda *_: None  # So it is not taken for the scene's file.
        blueprint = blueprint_of(world, document, known)
        trial, entities = blueprint.trial()
    except SceneError as error:  # The lines are those of no file.
        place = rf"^Cannot load {re.escape(str(draft.path))}\. Line \d+[,:] "
        text = re.sub(place, "", str(error))
        raise SceneError(text[0].upper() + text[1:]) from None
    draft.prefab_files |= {each for each in document.files() - {document.on_disk} if each}
    keys = {int(e): blueprint.template.path_of(row) for row, e in enumerate(entities) if e}
    own = [entity for entity, key in keys.items() if id_in(key) in given]
    plain = plain_world(trial, own, lambda entity: keys.get(entity, OUTSIDE))
    return {keys[entity]: components for entity, components in plain.items()}


def _stubs(draft: Draft, changes: Changes) -> Iterator[tuple[str, Entry]]:
    """Just enough of the other entries to be referred to. Those with a prefab come last."""
    for key in sorted(set(keys_in(list(changes.values()))), key=lambda key: "/" in key):
        if (own := id_in(key)) not in changes and (entry := draft.entries.get(own)):
            wanted = ("id", "prefab") if "/" in key else ("id",)
            yield own, {name: entry[name] for name in wanted if name in entry}


def _unordered(entry: Entry) -> Entry:
    """A stub is nobody's child, so it can be in no child_order."""
    entry = without(entry, "child_order")
    if overrides := entry.get("overrides"):
        entry["overrides"] = {k: v and without(v, "child_order") for k, v in overrides.items()}
    return entry
