"""A picture in memory."""

import io
import os
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from covey.plugin import replacing, wrong_type

MAX_SIDE = 8192
"""The most pixels that an image may have each way. Every WebGPU device takes such a texture."""

_FORMATS: dict[str, tuple[str, dict[str, Any]]] = {
    ".png": ("RGBA", {"format": "PNG"}),
    ".webp": ("RGBA", {"format": "WEBP", "lossless": True, "exact": True}),
    ".jpg": ("RGB", {"format": "JPEG", "quality": 95}),
    ".jpeg": ("RGB", {"format": "JPEG", "quality": 95}),
}


class Image:
    """A picture that never changes: sRGB with straight alpha, the top row first.

    `pixels` has the shape (height, width) for grey, or (height, width, channels) for grey, grey
    and alpha, RGB or RGBA. Its values are uint8, or floats from 0 to 1. They are copied.
    """

    MAX_SIDE: ClassVar[int] = MAX_SIDE
    """The most pixels that an image may have each way."""

    __slots__ = ("__weakref__", "_pixels")

    def __init__(self, pixels: ArrayLike) -> None:
        if isinstance(pixels, str | os.PathLike):
            raise TypeError(
                f"Image takes pixels. For a file, call AssetServer.load({os.fspath(pixels)!r})."
            )
        if isinstance(pixels, bytes):
            raise TypeError("Image takes pixels. For a file's bytes, call Image.from_bytes(data).")
        given = np.asarray(pixels)
        if given.ndim == 2:
            given = given[:, :, np.newaxis]
        if given.ndim != 3 or not 1 <= given.shape[2] <= 4:
            raise ValueError(
                f"An image's pixels have the shape (height, width), (height, width, 3) or "
                f"(height, width, 4), but these have {given.shape}."
            )
        height, width, channels = given.shape
        check_size(width, height)
        values = _as_bytes(given)
        if channels == 4:
            rgba = values.copy(order="C")
        else:
            rgba = np.empty((height, width, 4), np.uint8)
            rgba[:, :, :3] = values if channels == 3 else values[:, :, :1]
            rgba[:, :, 3] = values[:, :, 1] if channels == 2 else 255
        rgba.flags.writeable = False
        self._pixels: NDArray[np.uint8] = rgba

    @classmethod
    def blank(cls, width: int, height: int) -> Self:
        """Return a wholly transparent image."""
        check_size(width, height)
        return cls._of_bytes(bytes(4 * width * height), width, height)

    @staticmethod
    def from_bytes(data: bytes) -> "Image":
        """Decode the contents of a PNG, JPEG, WebP, GIF or BMP file, or raise ValueError."""
        from covey.render.image_loader import upright_image  # It needs this module.

        if not isinstance(data, bytes):
            advice = "A save that has no picture has None as its thumbnail." * (data is None)
            raise wrong_type("Image.from_bytes", "the bytes of a file", data, advice)
        return upright_image(data)

    @classmethod
    def _of_bytes(cls, rgba: bytes, width: int, height: int) -> Self:
        """Bytes cannot change, so they need no copy."""
        image = cls.__new__(cls)
        image._pixels = np.frombuffer(rgba, np.uint8).reshape(height, width, 4)
        return image

    @property
    def pixels(self) -> NDArray[np.uint8]:
        """The pixels, as a read-only array of the shape (height, width, 4). Edit a `copy()`."""
        return self._pixels[:]  # A view of a read-only array cannot be made writable.

    @property
    def width(self) -> int:
        """The number of columns of pixels."""
        return int(self._pixels.shape[1])

    @property
    def height(self) -> int:
        """The number of rows of pixels."""
        return int(self._pixels.shape[0])

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a .png or a .webp, which lose nothing, or a .jpg, which has no alpha.

        If writing fails, a file that was there stays whole.
        """
        target = Path(path)
        if target.suffix.lower() not in _FORMATS:
            raise ValueError(
                f"An image cannot be saved as {target.name}. End the name in .png, .webp or .jpg."
            )
        with replacing(target) as new:
            new.write_bytes(self._encoded(target.suffix.lower()))

    def _encoded(self, suffix: str) -> bytes:
        import PIL.Image

        mode, options = _FORMATS[suffix]
        encoded = io.BytesIO()
        PIL.Image.fromarray(self._pixels).convert(mode).save(encoded, **options)
        return encoded.getvalue()

    def _repr_png_(self) -> bytes:
        return self._encoded(".png")

    def __copy__(self) -> Self:
        return self

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __repr__(self) -> str:
        return f"<Image {self.width} x {self.height}>"


def check_size(width: int, height: int) -> None:
    if width < 1 or height < 1:
        raise ValueError(f"An image needs at least one pixel, but this one is {width} x {height}.")
    if width > MAX_SIDE or height > MAX_SIDE:
        raise ValueError(
            f"The image is {width} x {height} pixels, and the limit is {MAX_SIDE} each way. "
            "Scale it down, or cut it into pieces."
        )


def _as_bytes(values: NDArray[Any]) -> NDArray[np.uint8]:
    if values.dtype == np.uint8:
        return values
    if values.dtype.kind != "f":
        raise TypeError(
            f"An image's pixels are uint8, or floats from 0 to 1, but these are {values.dtype}. "
            "For values from 0 to 255, write np.asarray(pixels, np.uint8)."
        )
    low, high = values.min(), values.max()
    if not (low > -0.5 / 255 and high < 1 + 0.5 / 255):  # A rounding error is no mistake; NaN is.
        raise ValueError(
            f"Float pixels lie from 0 to 1, but these go from {low:g} to {high:g}. "
            "Divide them by 255, or use np.clip(pixels, 0, 1)."
        )
    return (values.astype(np.float64) * 255 + 0.5).astype(np.uint8)
