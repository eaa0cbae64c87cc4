"""Putting many pictures on few textures, so that they can share a draw call."""

from __future__ import annotations

import itertools
from collections import defaultdict
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary, WeakValueDictionary

from numpy.typing import ArrayLike

from covey.render import Gpu, Image
from covey.render.drawing import ErrorReporter, Texture, Textures, bind_group, texture_layout

if TYPE_CHECKING:
    import wgpu

PAGE_SIDE = 2048
LARGEST_SHARED = 1024

Size = tuple[int, int]


class Page:
    """A texture that a draw call can use. It lasts while a Region is on it."""

    def __init__(self, number: int, texture: Texture) -> None:
        self.number = number
        self.texture = texture
        self.group = bind_group(texture_layout(), texture.view)
        self.vacant: defaultdict[Size, list[Size]] = defaultdict(list)
        self._shelves: dict[int, Size] = {}  # by height, the next place on the one that is open
        self._bottom = 0

    def claim(self, room: Size) -> Size | None:
        if self.vacant.get(room):
            return self.vacant[room].pop()
        width, height = room
        x, y = self._shelves.get(height, (PAGE_SIDE, 0))
        if x + width > PAGE_SIDE:
            if self._bottom + height > PAGE_SIDE:
                return None
            x, y = 0, self._bottom
            self._bottom += height
        self._shelves[height] = x + width, y
        return x, y


class Region:
    """Where a picture is: at `x` and `y` on the atlas page whose number is `page.number`.

    The place is given back when nothing refers to this.
    """

    _room: Size | None = None  # for `__del__`, if Ctrl-C has ended `__init__`

    def __init__(self, page: Page, corner: Size = (0, 0), room: Size | None = None) -> None:
        self.page = page
        self.x, self.y = corner
        self._room = room

    def __del__(self) -> None:
        if self._room is not None:
            self.page.vacant[self._room].append((self.x, self.y))


class Atlas:
    """The textures that quads take their pictures from. Small pictures share a page."""

    def __init__(self, gpu: Gpu, textures: Textures, errors: ErrorReporter) -> None:
        self.pages: WeakValueDictionary[int, Page] = WeakValueDictionary()
        self._gpu, self._errors = gpu, errors
        self.textures = textures
        self._shared: WeakValueDictionary[int, Page] = WeakValueDictionary()
        self._regions: WeakKeyDictionary[Image, Region] = WeakKeyDictionary()
        self._latest: Page | None = None  # so that a lone image which keeps changing reuses it
        self._blank = self.pages[0] = Page(0, Texture(gpu, (1, 1)))

    def region_of(self, image: Image) -> Region:
        """Return where an image is, after sending it to the GPU if it is not there."""
        own = self.textures.find(image)
        if own is not None and not own.is_target and image in self._regions:
            own = None  # A material uses it too. That is no reason to move.
        if image not in self._regions or own not in (None, self._regions[image].page.texture):
            if own is None and max(image.width, image.height) <= LARGEST_SHARED:
                self._regions[image] = self._add(image)
            else:
                self._regions[image] = Region(self._new_page(self.textures.upload(image)))
        return self._regions[image]

    def _group_of(self, page: int) -> wgpu.GPUBindGroup:
        if (found := self.pages.get(page)) is None:
            self._errors.report(
                f"A quad is on the atlas page {page}, which does not exist. Set its style to "
                "region.page.number, and keep the Region for as long as the quad is shown."
            )
        return (found or self._blank).group

    def _page_number_of(self, texture: Texture) -> int | None:
        return next((page.number for page in self.pages.values() if page.texture is texture), None)

    def add(self, pixels: ArrayLike) -> Region:
        """Put pixels, in any form that Image takes, on a page. They need no margin."""
        return self._add(Image(pixels))

    def _add(self, image: Image) -> Region:
        width, height = image.width, image.height
        if max(width, height) > LARGEST_SHARED:
            region = Region(self._new_page(Texture(self._gpu, (width, height))))
        else:
            region = self._claim((_rounded(width), _rounded(height)))
        region.page.texture.write(image.pixels, region.x, region.y)
        return region

    def _claim(self, room: Size) -> Region:
        while True:
            for page in self._shared.values():
                if (corner := page.claim(room)) is not None:
                    return Region(page, corner, room)
            self._latest = self._new_page(Texture(self._gpu, (PAGE_SIDE, PAGE_SIDE)))
            self._shared[self._latest.number] = self._latest

    def _new_page(self, texture: Texture) -> Page:
        page = Page(next(n for n in itertools.count() if n not in self.pages), texture)
        self.pages[page.number] = page
        return page


def _rounded(side: int) -> int:
    """With few sizes, a place that is given back is likely to be wanted again."""
    step = 1 << max(3, side.bit_length() - 4)
    return -(-side // step) * step
