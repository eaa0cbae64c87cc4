"""The occluders of the game's world as arrays, which are made again only when one has changed."""

import numpy as np

from covey import Entity, Query
from covey.lighting.components import Occluder2D
from covey.lighting.edges import UNIT_BOX, UNIT_CIRCLE, Edges, edges_of
from covey.render import InheritedVisibility
from covey.render.drawing import ErrorReporter, layers_and_shift
from covey.transform import GlobalTransform

OccluderRow = tuple[Entity, Occluder2D, GlobalTransform, InheritedVisibility]

OCCLUDER = np.dtype(
    [("place", "6f4"), ("bounds", "4f4"), ("shift", "2f4"), ("edges", "2u4"), ("layers", "u4")]
)
"""An occluder as shadows.py takes it. Its place, a point and then two axes, takes its bounds and
its edges to the world. `edges` has the first of them and their number."""
_UNIT_BOUNDS = -0.5, -0.5, 0.5, 0.5


class Occluders:
    def __init__(self, errors: ErrorReporter) -> None:
        self.rows = np.zeros(0, OCCLUDER)
        self.edges = UNIT_BOX
        self._errors = errors
        self._entities = np.zeros(0, np.int64)
        self._shapes = np.zeros(0, OCCLUDER)  # each in its entity's own space
        self._outlined: dict[int, tuple[object, Edges | None]] = {}  # by the id of the outlines

    def update(self, occluders: Query[OccluderRow], has_changes: bool) -> None:
        """`has_changes` is about Occluder2D alone."""
        tables = list(occluders.columns())
        entities = np.concatenate([self._entities[:0], *(table[0] for table in tables)])
        if has_changes or not np.array_equal(entities, self._entities):
            self._read_shapes(occluders)
            self._entities = entities
        self.rows, start = self._shapes.copy(), 0
        for ids, _, placed, inherited in tables:
            rows = self.rows[start : start + len(ids)]
            start += len(ids)
            x, y, width, _, _, height = rows["place"].T
            a, b, c, d = placed.x_axis.x, placed.x_axis.y, placed.y_axis.x, placed.y_axis.y
            with np.errstate(all="ignore"):
                middle = placed.x + a * x + c * y, placed.y + b * x + d * y
                place = np.array([*middle, a * width, b * width, c * height, d * height])
            is_finite = np.abs(place).max(axis=0, initial=0) < 1e15
            for entity in ids[~is_finite]:
                self._report(entity, "Its size, offset, position and scale must be finite.")
            rows["place"] = place.T
            layers, shift = layers_and_shift(inherited)
            rows["shift"][:, 0], rows["shift"][:, 1] = shift.x, shift.y
            rows["layers"] = layers * (inherited.visible & is_finite)

    def _read_shapes(self, occluders: Query[OccluderRow]) -> None:
        known, self._outlined = self._outlined, {}
        pieces, shapes, count = [UNIT_BOX, UNIT_CIRCLE], [], len(UNIT_BOX) + len(UNIT_CIRCLE)
        for entity, own, _, _ in occluders:
            span = (len(UNIT_BOX), len(UNIT_CIRCLE)) if own.round else (0, len(UNIT_BOX))
            (width, height), bounds = own.size, _UNIT_BOUNDS
            if outlines := own.outlines:
                key = id(outlines)
                found = self._outlined.get(key) or known.get(key) or self._traced(entity, outlines)
                self._outlined[key], edges = found, found[1]
                width, height, span = 1, 1, (0, 0)
                if edges is not None and len(edges):
                    span, count = (count, len(edges)), count + len(edges)
                    points = edges.reshape(-1, 2)
                    bounds = *points.min(axis=0), *points.max(axis=0)
                    pieces.append(edges)
            shapes.append(((*own.offset, width, 0, 0, height), bounds, (0, 0), span, 0))
        self._shapes, self.edges = np.array(shapes, OCCLUDER), np.vstack(pieces)

    def _traced(self, entity: int, outlines: tuple[object, ...]) -> tuple[object, Edges | None]:
        """It holds the outlines, so that their id stays theirs."""
        try:
            return outlines, edges_of(outlines)  # type: ignore[arg-type]
        except ValueError as error:
            self._report(entity, str(error))
            return outlines, None

    def _report(self, entity: int, problem: str) -> None:
        message = f"The Occluder2D of {Entity(int(entity))} casts no shadow. {problem}"
        self._errors.report(message, problem)
