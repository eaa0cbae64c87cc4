"""Reading the JSON that Aseprite and TexturePacker export."""

import json
import math
import posixpath
import re
import reprlib
import unicodedata
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from covey.assets import Handle, LoadContext
from covey.assets.json_lines import Place, line_of
from covey.assets.text_files import EncodingError, decode_text
from covey.render import Image
from covey.sprite.frame_numbers import NUMBERED_NAME, Span, positions_of
from covey.sprite.sheet import Frame, SpriteSheet

_FIX = "Export the sheet again, or mend it there."
_THIS_FILE = "The file"  # The server names it. Another pack is named here.
_MOST_PACKS = 256
_MOST_REPEATS = 65_535  # as in Aseprite


class _Clip(NamedTuple):
    """The frames of one round; how many a run shows that ends; and whether it may loop instead."""

    frames: list[Frame]
    steps: int
    is_endless: bool = True


class SheetLoader:
    """Reads a sheet. Each tag, animation and named frame is a labelled part: `hero.json#run`."""

    kind = SpriteSheet
    extensions: tuple[str, ...] = ("json",)

    def load(self, data: bytes, context: LoadContext) -> SpriteSheet:
        packs = list(_packs(data, context))
        frames = [frame for _, own in packs for frame in own]
        if not frames:
            raise ValueError("The sheet has no frames. Export it with at least one.")
        first = packs[0][0]
        about = (first.children("textures") or [first.child("meta")])[0]
        if (scale := about.number("scale", 1)) <= 0:
            raise about.wrong("scale", "above 0")
        whole = SpriteSheet(frames, scale=scale)
        named = {frame.name: frame for frame in reversed(frames) if frame.name}
        parts: dict[str, _Clip] = {}
        for pack, own in packs:
            for name, played in (*_tags(pack, own), *_animations(pack, named)):
                # Aseprite lets two tags share a name, and each pack may repeat an animation.
                label, count = _composed(name), 1
                while parts.setdefault(label, played) != played:
                    count += 1
                    label = f"{_composed(name)} ({count})"
        singles = {_composed(name): _Clip([frame], 1) for name, frame in named.items()}
        for name, (shown, steps, is_endless) in (singles | parts).items():
            if name and shown:
                context.add(name, SpriteSheet._repeating(shown, scale, steps, is_endless))
        return whole


class _Pairs(dict[str, Any]):
    """A JSON object. Aseprite gives many frames one key, if told to name them so."""

    def __init__(self, pairs: list[tuple[str, Any]]) -> None:
        super().__init__(pairs)
        self.pairs = pairs


class _Object:
    """A JSON object that can say where in the file a mistake is. A null counts as absent."""

    def __init__(self, value: object, text: str, route: Place, place: str, path: str = "") -> None:
        self.text, self.route, self.place, self.path = text, route, place, path
        if not isinstance(value, _Pairs):
            what = f"{place}: {path[:-1]}" if path else place
            raise self.error(f"{what} must be an object, not {reprlib.repr(value)}.")
        self.fields = value

    def error(self, message: str, *keys: str | int) -> ValueError:
        return ValueError(f"{message} See line {line_of(self.text, [*self.route, *keys])}. {_FIX}")

    def inner(self, value: object, keys: Place, place: str, path: str = "") -> "_Object":
        return _Object(value, self.text, [*self.route, *keys], place, path)

    def within(self, part: str) -> str:
        return part if self.place == _THIS_FILE else f"{self.place}: {part}"

    def wrong(self, key: str, wanted: str) -> ValueError:
        value = self.fields.get(key)
        found = "it is missing" if value is None else f"it is {reprlib.repr(value)}"
        return self.error(f"{self.place}: {self.path}{key} must be {wanted}, but {found}.", key)

    def get(self, key: str, default: Any = None) -> Any:
        value = self.fields.get(key)
        return default if value is None else value

    def child(self, key: str) -> "_Object":
        return self.inner(self.get(key, _Pairs([])), [key], self.place, f"{self.path}{key}.")

    def items(self, key: str) -> list[Any]:
        if not isinstance(items := self.get(key, []), list):
            raise self.wrong(key, "a list")
        return items

    def children(self, key: str) -> "list[_Object]":
        numbered = enumerate(self.items(key))
        return [
            self.inner(each, [key, n], self.place, f"{self.path}{key}[{n}].")
            for n, each in numbered
        ]

    def number(self, key: str, default: float | None = None, low: float = -math.inf) -> float:
        value = self.get(key, default)
        try:
            number = math.nan if isinstance(value, bool) else float(value)
        except (TypeError, ValueError, OverflowError):
            number = math.nan
        if not (math.isfinite(number) and number >= low):
            raise self.wrong(key, "a number" if low < 0 else f"a number, {low} or more")
        return number

    def whole(self, key: str, default: int | None = None, low: float = 0) -> int:
        number = self.number(key, default, low)
        if not number.is_integer():
            raise self.wrong(key, "a whole number")
        return int(number)

    def flag(self, key: str) -> bool:
        value = str(self.get(key, False)).lower()
        if value not in ("true", "false", "1", "0"):
            raise self.wrong(key, "true or false")
        return value in ("true", "1")


def _parse(data: bytes, place: str) -> _Object:
    try:
        text = decode_text(data)
    except EncodingError as error:
        raise ValueError(f"{place} is not JSON, or has the wrong encoding. {error}") from None
    if not text.strip():
        raise ValueError(f"{place} is empty. Export the sheet again.")
    # Old versions of Aseprite do not escape the backslashes of a path.
    text = re.sub(r'"image"\s*:\s*"[A-Za-z]:\\[^\\"][^"]*', lambda m: m[0].replace("\\", "/"), text)
    try:
        document = json.loads(text, object_pairs_hook=_Pairs, strict=False)
    except RecursionError:
        raise ValueError(f"{place} is nested far too deeply for a sprite sheet. {_FIX}") from None
    except ValueError as error:
        raise ValueError(f"{place} is truncated, or is not JSON ({error}). {_FIX}") from None
    if not isinstance(document, _Pairs) or not {"frames", "textures"} & document.keys():
        raise ValueError(
            f'{place} is JSON, but no sprite sheet: it has no "frames". Export JSON (Hash or '
            "Array) from Aseprite or TexturePacker. Other JSON needs a loader of its own."
        )
    return _Object(document, text, [], place)


def _packs(data: bytes, context: LoadContext) -> Iterator[tuple[_Object, list[Frame]]]:
    """This file and those that it names, each with its frames. They all name each other."""
    files = [posixpath.basename(context.path.rpartition("://")[2])]
    for file in files:
        is_first = file == files[0]
        pack = _parse(data if is_first else context.read(file), _THIS_FILE if is_first else file)
        meta, frames = pack.child("meta"), []
        for page, about in [(each, each) for each in pack.children("textures")] or [(pack, meta)]:
            written = about.get("image") or posixpath.splitext(posixpath.basename(file))[0] + ".png"
            if not isinstance(written, str):
                raise about.wrong("image", "the name of a file")
            image = context.load(_find(written, file, context), Image)
            frames += [_frame(*entry, image, about.child("size")) for entry in _entries(page)]
        yield pack, frames
        for written in meta.items("related_multi_packs"):
            if (related := _find(str(written), file, context)) not in files:
                files.append(related)
        if len(files) > _MOST_PACKS:
            raise meta.wrong("related_multi_packs", f"a list of at most {_MOST_PACKS} files")


def _find(written: str, pack: str, context: LoadContext) -> str:
    """A path that led somewhere only on the artist's machine names the file beside the pack."""
    path = written.replace("\\", "/").partition("?")[0]  # A web export may end in ?v=2.
    folder = posixpath.dirname(pack)
    relative = posixpath.normpath(posixpath.join(folder, path))
    beside = posixpath.join(folder, posixpath.basename(path))
    if relative == beside or path.startswith("/") or ":" in path:
        return beside
    try:
        context.read(relative)
    except Exception:
        try:
            context.read(beside)
        except Exception:
            return relative  # Its error should name what the file says.
        return beside
    return relative


def _entries(page: _Object) -> list[tuple[str, _Object]]:
    listed = page.get("frames")
    if isinstance(listed, list):
        pairs = [((isinstance(each, dict) and each.get("filename")) or "", each) for each in listed]
        order = list(range(len(pairs)))
    elif isinstance(listed, _Pairs):
        pairs, order = listed.pairs, _in_order([name for name, _ in listed.pairs])
    else:
        raise page.wrong("frames", "a list or an object")
    entries = [
        (str(name), page.inner(entry, ["frames", n], page.within(f"Frame {name or n!r}")))
        for n, (name, entry) in enumerate(pairs)
    ]
    return [entries[position] for position in order]


def _in_order(names: list[str]) -> list[int]:
    """Tags count frames, and a tool that sorts keys puts "hero 10" before "hero 2"."""
    found = [each for name in dict.fromkeys(names) if (each := NUMBERED_NAME.fullmatch(name))]
    if len(found) < len(names) or len({(each[1], each[3]) for each in found}) > 1:
        return list(range(len(names)))
    return sorted(range(len(names)), key=lambda position: int(found[position][2]))


def _frame(name: str, entry: _Object, image: Handle[Image], image_size: _Object) -> Frame:
    area, trimmed, source = map(entry.child, ("frame", "spriteSourceSize", "sourceSize"))
    x, y, width, height = map(area.whole, "xywh")
    rotated = entry.flag("rotated")
    right, bottom = (x + height, y + width) if rotated else (x + width, y + height)
    across, down = image_size.whole("w", right), image_size.whole("h", bottom)
    if right > across or bottom > down:
        raise area.error(
            f"{entry.place}: frame reaches to ({right}, {bottom}), but the image's size is given "
            f"as {across} x {down}."
        )
    offset = trimmed.whole("x", 0, -math.inf), trimmed.whole("y", 0, -math.inf)
    size = source.whole("w", width), source.whole("h", height)
    point = entry.child("pivot" if entry.get("pivot") else "anchor")
    pivot = (point.number("x"), point.number("y")) if point.fields else None
    seconds = entry.number("duration", 100, 0) / 1000
    details: dict[str, Any] = {"rotated": rotated, "offset": offset, "size": size, "pivot": pivot}
    try:
        return Frame(image, x, y, width, height, **details, seconds=seconds, name=name)
    except ValueError as error:
        raise entry.error(f"{entry.place}: {error}") from None


def _composed(name: str) -> str:
    """The asset server compares names in this form."""
    return unicodedata.normalize("NFC", name)


def _tags(pack: _Object, frames: list[Frame]) -> Iterator[tuple[str, _Clip]]:
    meta, tags, spans = pack.child("meta"), [], []
    for listed in meta.children("frameTags"):
        name = str(listed.get("name", ""))
        tags.append(tag := listed.inner(listed.fields, [], pack.within(f"Tag {name!r}")))
        spans.append(Span(name, first := tag.whole("from"), tag.whole("to", None, first)))
    app, version = str(meta.get("app")), str(meta.get("version"))
    try:
        found = positions_of(spans, [frame.name for frame in frames], app, version)
    except ValueError as error:
        raise ValueError(pack.within(str(error))) from None
    for tag, span, positions in zip(tags, spans, found, strict=True):
        if positions:
            yield span.name, _played(tag, list(_with_blanks(frames, positions)))


def _with_blanks(frames: list[Frame], positions: list[int | None]) -> Iterator[Frame]:
    """The file has no duration for an empty frame, so it lasts as long as its neighbour."""
    nearest = next((each for each in positions if each is not None), 0)
    for position in positions:
        if position is None:
            yield replace(frames[nearest], width=0, height=0, name="")
        else:
            yield frames[nearest := position]


def _played(tag: _Object, frames: list[Frame]) -> _Clip:
    """As in Aseprite, each way of a ping-pong counts as one repeat, and shows no frame twice."""
    direction = str(tag.get("direction", "forward")).lower()
    if direction not in ("forward", "reverse", "pingpong", "pingpong_reverse"):
        raise tag.wrong("direction", "forward, reverse, pingpong or pingpong_reverse")
    if (repeat := tag.whole("repeat", 0)) > _MOST_REPEATS:
        raise tag.wrong("repeat", f"at most {_MOST_REPEATS}")
    frames = frames[:: -1 if direction.endswith("reverse") else 1]
    if not direction.startswith("pingpong") or len(frames) == 1:
        return _Clip(frames, len(frames) * (repeat or 1), not repeat)
    return _Clip(frames + frames[-2:0:-1], 1 + (len(frames) - 1) * (repeat or 2), not repeat)


def _animations(pack: _Object, named: dict[str, Frame]) -> Iterator[tuple[str, _Clip]]:
    animations = pack.child("animations")
    for name in animations.fields:
        members = list(map(str, animations.items(name)))
        for member in members:
            if member not in named:
                raise animations.error(
                    f"{pack.within('Animation')} {name!r} plays the frame {member!r}, "
                    "which the sheet lacks.",
                    name,
                )
        yield name, _Clip([named[member] for member in members], len(members))
