"""Groups: many quads that share one entity's place in the world and in the 2D order."""

from collections.abc import Callable
from typing import Any, Protocol, Self

import numpy as np

from covey import Component, Query
from covey.plugin import wrong_type
from covey.sprite.quads import CONSTANTS, QUAD, QuadFlags
from covey.sprite.renderer import SpriteRenderer

Box = tuple[float, float, float, float]


class QuadList(Protocol):
    """The quads that one view has of a group. It is kept alive for as long as they are shown."""

    @property
    def parts(self) -> bytes:
        """The bytes of an array of QUAD, from back to front."""

    @property
    def is_provisional(self) -> bool:
        """Whether the group wants to be asked again in the next frame."""


class QuadGroup(Protocol):
    """A group whose quads may depend on how large it is shown, as the glyphs of a text do."""

    @property
    def bounds(self) -> Box:
        """The middle and half the size of a box round all its quads, for culling."""

    def at_scale(self, pixels_per_unit: float) -> QuadList:
        """Return the quads for a view that shows one of the entity's units as so many pixels."""


class StreamedGroup(Protocol):
    """A group that gives each view only its surroundings, as a layer of tiles does."""

    @property
    def is_streamed(self) -> bool:
        """The value True, which tells it from a QuadGroup."""

    @property
    def bounds(self) -> Box:
        """The middle and half the size of a box round all its quads, for culling."""

    def in_view(self, box: Box, pixels_per_unit: float, last: Any, /) -> QuadList:
        """Return the quads within the left, bottom, right and top that a view sees.

        It is asked whenever anything moves. `last` is what it gave that view before, or None, and
        it gives that back for as long as it will do.
        """


class Quads:
    """A QuadGroup, and its QuadList, that is a fixed array of QUAD. The array is copied."""

    is_provisional = False

    def __init__(self, quads: np.ndarray) -> None:
        if not isinstance(quads, np.ndarray) or quads.dtype != QUAD:
            raise wrong_type("Quads", "an array such as np.zeros(3, QUAD)", quads)
        quads = quads.ravel()
        self.parts = quads.tobytes()
        if np.count_nonzero(quads["flags"][quads["style"] == 0] & QuadFlags.PICTURE):
            raise ValueError("A quad has a picture but no page. Set style to region.page.number.")
        # The circle round a quad holds it however it is turned.
        half = quads["half_size"]
        reach = np.abs(quads["middle"].T, order="C") + np.hypot(half[:, 0], half[:, 1])
        across, along = np.fmax.reduce(reach, 1, initial=0).tolist()  # It passes over NaN.
        self.bounds: Box = 0.0, 0.0, min(across, 1e30), min(along, 1e30)

    def at_scale(self, pixels_per_unit: float) -> Self:
        """Return the same quads at any scale."""
        return self


class QuadGroups:
    """Draws a group for each entity with one type of component. Make it in RenderStartup.

    On one entity, a group is on top of a sprite or a shape, and of groups whose QuadGroups was made
    earlier.
    """

    def __init__(self, renderer: SpriteRenderer) -> None:
        self._batch = renderer._batch
        self._source = self._batch.add_source(CONSTANTS["GROUPS"])

    def sync(
        self,
        rows: Query[Any],
        component: type[Component],
        group_of: Callable[[int], QuadGroup | StreamedGroup | None],
    ) -> None:
        """Take up what has changed. Call it from a system in Extract, after `extract_sprites`.

        `rows` has the component, GlobalTransform and InheritedVisibility. `group_of` gets the id of
        each entity whose component is new or has changed, and may get others, such as one whose row
        a despawn has moved. It returns None to draw nothing. If the component has a Color called
        `color`, that multiplies the colours of the quads.
        """
        try:
            self._source.sync(rows, component, group_of)
        except AttributeError as error:  # Checking each group beforehand would take time.
            if error.name != "bounds":
                raise
            raise TypeError(
                f"The group of a {component.__name__} is a {type(error.obj).__name__}, which has "
                "no bounds. Have group_of return Quads(array), another QuadGroup, or None."
            ) from error

    def mark_stale(self) -> None:
        """Have the next `sync` ask for the group of every entity."""
        self._source.is_stale = True

    def restream(self) -> None:
        """Have each view ask its streamed groups again, though nothing has moved."""
        self._batch.touch()
