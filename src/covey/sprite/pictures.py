"""From the handle of an image or a sheet to the cells that its sprites show."""

from covey.assets import AssetServer, Handle
from covey.render import Image
from covey.render.drawing import ErrorReporter, RenderAssets, StillLoading, Undrawable
from covey.sprite.atlas import Atlas, Region
from covey.sprite.quads import CELL, CONSTANTS
from covey.sprite.sheet import Frame, SpriteSheet

PLACEHOLDER_SIDE = 64


def _plain_cell(side: float, flags: int) -> bytes:
    return CELL.pack(side, side, 0, 0, 0.5, 0.5, 0, 0, 1, 1, flags, 0)


_SOLID = _plain_cell(1, CONSTANTS["SOLID"] | CONSTANTS["ONLY_FRAME"])
_MISSING = _plain_cell(PLACEHOLDER_SIDE, CONSTANTS["MISSING"] | CONSTANTS["ONLY_FRAME"])
_MISSING_FRAME = _plain_cell(PLACEHOLDER_SIDE, CONSTANTS["MISSING"])


class SpriteImages(RenderAssets[bytes]):
    """The bytes of a CELL for each frame, by the id of an Image or a SpriteSheet.

    The id 0 gives a plain box, what is still loading no bytes, and what has failed the placeholder.
    """

    def __init__(self, server: AssetServer, errors: ErrorReporter, atlas: Atlas) -> None:
        super().__init__(server, errors, atlas.textures)
        self._atlas = atlas
        self[0] = _SOLID

    def __missing__(self, key: int) -> bytes:
        try:
            asset: object = self.asset(key, key, Image, SpriteSheet)
            if isinstance(asset, SpriteSheet):
                cells = [self._cell_of(key, frame, asset.scale) for frame in asset.frames]
                self[key] = b"".join(cells)
            elif isinstance(asset, Image):
                whole = Frame(Handle.from_id(key), 0, 0, asset.width, asset.height)
                self[key] = _cell(whole, 1.0, self._atlas.region_of(asset), CONSTANTS["ONLY_FRAME"])
        except StillLoading:
            self[key] = b""
        except Undrawable as problem:
            self.report(problem)
            self[key] = _MISSING
        return self[key]

    def missing_frame(self, key: int, count: int, owner: str = "Sprite") -> bytes:
        """Report that a component asks for a frame beyond `count`, and return the placeholder."""
        self.errors.report(
            f"A {owner}'s frame is not in {Handle.from_id(key)}, whose frames go from 0 to "
            f"{count - 1}."
        )
        return _MISSING

    def _cell_of(self, key: int, frame: Frame, scale: float) -> bytes:
        try:
            image = self.asset(key, frame.image.id, Image)
            across, down = (frame.width, frame.height)[:: -1 if frame.rotated else 1]
            if frame.x + across > image.width or frame.y + down > image.height:
                raise Undrawable(
                    f"A frame of {Handle.from_id(key)} reaches beyond {frame.image}, which is "
                    f"{image.width} x {image.height} pixels. Check the sheet's sizes."
                )
        except Undrawable as problem:
            self.report(problem)
            return _MISSING_FRAME
        return _cell(frame, scale, self._atlas.region_of(image), 0)


def _cell(frame: Frame, scale: float, region: Region, flags: int) -> bytes:
    width, height = max(frame.size[0], 1), max(frame.size[1], 1)
    pivot = frame.pivot or (0.5, 0.5)
    flags |= CONSTANTS["PICTURE"] | (CONSTANTS["ROTATED"] if frame.rotated else 0)
    return CELL.pack(
        width / scale,
        height / scale,
        (frame.offset[0] + frame.width / 2) / width - pivot[0],
        pivot[1] - (frame.offset[1] + frame.height / 2) / height,
        frame.width / 2 / width,
        frame.height / 2 / height,
        region.x + frame.x,
        region.y + frame.y,
        frame.width,
        frame.height,
        flags | (CONSTANTS["PREMULTIPLIED"] if region.page.texture.is_target else 0),
        region.page.number,
    )
