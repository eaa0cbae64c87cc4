"""The system that keeps InheritedVisibility up to date."""

from typing import Any, NamedTuple, TypeAlias

import numpy as np

from covey import Changed, ChildOf, Entity, Mut, Or, Query, Related, Removed, Vec2, compiled
from covey.render.visibility import (
    SCREEN_LAYER,
    InheritedVisibility,
    Parallax,
    ScreenAnchor,
    Unlit,
    Visibility,
)

_Row: TypeAlias = tuple[
    Mut[InheritedVisibility], Visibility | None, Parallax | None, ScreenAnchor | None, Unlit | None
]
_AnyChange: TypeAlias = Or[
    Changed[InheritedVisibility],
    Changed[Visibility],
    Changed[Parallax],
    Changed[ScreenAnchor],
    Changed[Unlit],
    Changed[ChildOf],
]
_Links: TypeAlias = Query[tuple[Entity, ChildOf | None]]


class _State(NamedTuple):
    """The fields of an InheritedVisibility. The defaults are what a root gets from above."""

    visible: bool = True
    layers: int = 1
    shift: Vec2 = Vec2()
    is_unlit: bool = False


@compiled(lazy=True)
def propagate_visibility(
    rows: Query[_Row],
    changed: Query[Entity, _AnyChange],
    detached: Removed[ChildOf],
    without_inherited: Removed[InheritedVisibility],
    without_visibility: Removed[Visibility],
    without_parallax: Removed[Parallax],
    without_anchor: Removed[ScreenAnchor],
    without_unlit: Removed[Unlit],
    links: _Links,
    tree: Related[ChildOf],
) -> None:
    """Pass Visibility, Parallax, ScreenAnchor and Unlit down from where they have changed."""
    stripped: dict[Entity, None] = {}
    _note_removals(stripped, detached, links)
    _note_removals(stripped, without_inherited, links)
    _note_removals(stripped, without_visibility, links)
    _note_removals(stripped, without_parallax, links)
    _note_removals(stripped, without_anchor, links)
    _note_removals(stripped, without_unlit, links)
    if not stripped and not changed:
        return
    if not tree:
        for entity in changed:
            _inherit(entity, _State(), rows)
        for entity in stripped:
            _inherit(entity, _State(), rows)
        return
    # Work starts at the topmost stale entities, so each is reached once however deep the tree is.
    pending: list[tuple[Entity, _State]] = []
    passed_down: dict[Entity, _State | None] = {}
    for entity in [*changed, *[each for each in stripped if each not in changed]]:
        line: list[Entity] = []
        above: _State | None = _State()
        link = links[entity][1]
        while link is not None:
            if link.parent in changed or link.parent in stripped or link.parent in passed_down:
                above = passed_down.get(link.parent)
                break
            line.append(link.parent)
            link = links[link.parent][1]
        for each in reversed(line):
            above = passed_down[each] = None if above is None else _inherit(each, above, rows)
        if above is not None:
            pending.append((entity, above))
    while pending:
        entity, state = pending.pop()
        state = _inherit(entity, state, rows)
        for child in tree.sources(entity):
            pending.append((child, state))


def _note_removals(stripped: dict[Entity, None], removed: Removed[Any], links: _Links) -> None:
    if removed.has_missed:
        for entity, _ in links:
            stripped[entity] = None
    elif removed:
        for entity in removed:
            if entity in links:
                stripped[entity] = None


def _inherit(entity: Entity, above: _State, rows: Query[_Row]) -> _State:
    """Add an entity's own components to what it gets from above, and store the result."""
    row = rows.get(entity)
    if row is None:
        return above
    stored, own, parallax, anchor, unlit = row
    visible, layers, shift, is_unlit = above
    if own is not None:
        visible = visible and own.visible
        if own.layers and layers != SCREEN_LAYER:
            layers = own.layers
    if anchor is not None:
        layers, shift = SCREEN_LAYER, anchor.point
    elif parallax is not None and layers != SCREEN_LAYER:
        factor = parallax.factor
        x, y = 1 - (1 - shift.x) * factor.x, 1 - (1 - shift.y) * factor.y
        shift = Vec2(float(np.float32(x)), float(np.float32(y)))  # as it will be stored
    new = _State(visible, layers, shift, is_unlit or unlit is not None)
    if new != (stored.visible, stored._layers, stored._shift, stored._is_unlit):
        stored.visible, stored._layers, stored._shift, stored._is_unlit = new
    return new
