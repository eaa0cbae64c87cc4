"""The font asset, and the font that text has when it names none."""

from __future__ import annotations

import importlib.util
from functools import cache, cached_property
from pathlib import Path

from covey.assets import LoadContext
from covey.text.face import Face


class Font:
    """A font, from the bytes of a TTF, OTF, TTC or WOFF file. `index` picks one from a TTC.

    Characters that it lacks come from its fallbacks, then from the default font. One that they
    all lack is drawn as a box. Raises ValueError if the file is damaged or is not a font.
    """

    def __init__(self, data: bytes, *, index: int = 0) -> None:
        if not isinstance(data, bytes | bytearray | memoryview):
            raise TypeError(
                f"Font takes a file's bytes, not {type(data).__name__}. "
                "To read a font from a path, use server.load(path)."
            )
        self._own_faces: tuple[Face, ...] = (Face(bytes(data), index),)

    def with_fallbacks(self, *others: Font) -> Font:
        """Return a font that takes each character that this lacks from the first that has it."""
        faces = list(self._own_faces)
        for other in others:
            if not isinstance(other, Font):
                raise TypeError(
                    f"A fallback must be a Font, not {other!r}. "
                    "Assets[Font].get(handle) gives the Font once it has loaded."
                )
            faces += other._own_faces
        font = Font.__new__(Font)
        font._own_faces = tuple(dict.fromkeys(faces))
        return font

    @cached_property
    def _faces(self) -> tuple[Face, ...]:
        """The faces to try, in order. The first sets the height of lines."""
        return tuple(dict.fromkeys(self._own_faces + default_font()._own_faces))

    def __repr__(self) -> str:
        return f"<Font {', '.join(face.name for face in self._own_faces)}>"


class FontLoader:
    """Reads font files for the asset server. Of a collection, it reads the first font."""

    kind: type[Font] = Font
    extensions: tuple[str, ...] = ("ttf", "otf", "ttc", "otc", "woff", "woff2")

    def load(self, data: bytes, context: LoadContext) -> Font:
        return Font(data)


@cache
def default_font() -> Font:
    """Source Sans Pro, which has Latin, Greek and Cyrillic."""
    # Importing the package would list its folder, to no purpose.
    package = importlib.util.find_spec("font_source_sans_pro")
    if package is None or package.origin is None:
        raise ModuleNotFoundError("The default font is missing. Install font-source-sans-pro.")
    return Font((Path(package.origin).parent / "files/SourceSansPro-Regular.ttf").read_bytes())
