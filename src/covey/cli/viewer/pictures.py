"""Images and sprite sheets in the viewer."""

import os
from collections.abc import Sequence

from covey import App, Vec3
from covey.cli.viewer.file import ViewedFile
from covey.cli.viewer.subject import Subject
from covey.cli.viewer.viewpoint_2d import Bounds2D, FlatSubject
from covey.input import Key, Keyboard
from covey.render import Image
from covey.sprite import Animation, Filter, Frame, Sprite, SpriteSheet
from covey.tooling.assets import composed
from covey.tooling.drawables import PLACEHOLDER_SIDE
from covey.tooling.rendering import ImageLoader
from covey.transform import Transform


def _centered(width: float, height: float) -> Bounds2D:
    return Bounds2D(-width / 2, -height / 2, width / 2, height / 2)


_PLACEHOLDER = _centered(PLACEHOLDER_SIDE, PLACEHOLDER_SIDE)


class _OneSprite(FlatSubject):
    def __init__(self, app: App, file: ViewedFile) -> None:
        super().__init__(app, file)
        self._whole = file.load()
        self._shown = file.load(file.label)
        self._entity = self.world.spawn(Sprite(self._shown))

    def zoomed(self, pixels_per_unit: float) -> None:
        sprite = self.world.get(self._entity, Sprite)
        sprite.filter = Filter.NEAREST if pixels_per_unit >= 1 else Filter.LINEAR

    def fault(self) -> str:
        return self.file.cause_of(self._whole) or self.file.cause_of(self._shown)


class ImageSubject(_OneSprite):
    plural = "images"
    extensions = tuple(f".{each}" for each in ImageLoader.extensions)

    def bounds(self) -> Bounds2D:
        image = self.file.value_of(self._shown)
        return _centered(image.width, image.height) if isinstance(image, Image) else _PLACEHOLDER

    def summary(self) -> str:
        image = self.file.value_of(self._shown)
        return f"{image.width} x {image.height}" if isinstance(image, Image) else ""


class UnknownSubject(ImageSubject):
    """No kind has its extension, so it is the placeholder."""

    def __init__(self, app: App, file: ViewedFile, kinds: Sequence[type[Subject]]) -> None:
        super().__init__(app, file)
        *others, last = (f"{kind.plural} ({', '.join(kind.extensions)})" for kind in kinds)
        self._known = f"{', '.join(others)} and {last}"

    def fault(self) -> str:
        if os.path.isdir(self.file.path):
            return "It is a folder. Name a file in it."
        if not os.path.exists(self.file.path):
            return "There is no such file."
        return f"covey view shows {self._known}. Export it, or name it, as one of those."


class SheetSubject(_OneSprite):
    plural = "sprite sheets"
    extensions = (".json",)
    keys = ("Space: pause", "Left, Right: step", "Up, Down: tag")

    def __init__(self, app: App, file: ViewedFile) -> None:
        super().__init__(app, file)
        self.world.insert(self._entity, Animation())
        self._label = file.label
        # These three follow from the sheet, which can have thousands of frames.
        self._sheet: SpriteSheet | None = None
        self._bounds = _PLACEHOLDER
        self._tags: list[str] = []

    def update(self) -> None:
        keys = self.world.resource(Keyboard)
        animation = self.world.get(self._entity, Animation)
        if turn := keys.just_typed(Key.DOWN) - keys.just_typed(Key.UP):
            choices = list(dict.fromkeys(["", *self._tags, self.file.label, self._label]))
            self._label = choices[(choices.index(self._label) + turn) % len(choices)]
            sprite = self.world.get(self._entity, Sprite)
            sprite.image = self._shown = self.file.load(self._label)
            sprite.frame = 0
        sheet = self.file.value_of(self._shown)
        if isinstance(sheet, SpriteSheet) and sheet is not self._sheet:
            self._measure(sheet)
        if keys.just_pressed(Key.SPACE):
            animation.paused = not animation.paused
            if self._sheet and not animation.paused:  # It goes on from where the steps have led.
                animation.time = sum(f.seconds for f in self._sheet.frames[: self._frame_number()])
        if self._sheet and (step := keys.just_typed(Key.RIGHT) - keys.just_typed(Key.LEFT)):
            frames = self._sheet.frames
            number = (self._frame_number() + step) % len(frames)
            self.world.get(self._entity, Sprite).frame = number
            animation.paused = True

    def bounds(self) -> Bounds2D:
        return self._bounds

    def summary(self) -> str:
        if self._sheet is None:
            return ""
        frames = self._sheet.frames
        sizes = {frame.size for frame in frames}
        width, height = map(max, zip(*sizes, strict=True))
        count = "1 frame" if len(frames) == 1 else f"{len(frames)} frames"
        tags = f"; tags: {', '.join(self._tags)}" if self._tags else ""
        return f"{count} of {'up to ' if len(sizes) > 1 else ''}{width} x {height}{tags}"

    def caption(self) -> str:
        if self._sheet is None:
            return ""
        number = self._frame_number()
        frame = self._sheet.frames[number]
        parts = (
            "{} x {}".format(*frame.size),
            self._label and f"#{self._label}",
            f"frame {number} (0 to {len(self._sheet.frames) - 1})",
            frame.name,
            "paused" if self.world.get(self._entity, Animation).paused else "",
        )
        return "     ".join(filter(None, parts))

    def fault(self) -> str:
        if cause := super().fault():
            return cause
        for frame in self._sheet.frames if self._sheet else ():
            if cause := self._fault_in(frame):
                return f"Its image {self.file.path_of(frame.image)}: {cause}"
        return ""

    def _fault_in(self, frame: Frame) -> str:
        image = self.file.value_of(frame.image)
        across, down = (frame.width, frame.height)[:: -1 if frame.rotated else 1]
        right, bottom = frame.x + across, frame.y + down
        if isinstance(image, Image) and (right > image.width or bottom > image.height):
            return (
                f"It is {image.width} x {image.height}, but a frame reaches to "
                f"({right}, {bottom}). Export the sheet again."
            )
        return self.file.cause_of(frame.image)

    def _frame_number(self) -> int:
        """A reload can leave the sheet shorter."""
        last = len(self._sheet.frames) - 1 if self._sheet else 0
        return min(self.world.get(self._entity, Sprite).frame, last)

    def _measure(self, sheet: SpriteSheet) -> None:
        self._sheet = sheet
        self.world.get(self._entity, Transform).scale = Vec3(sheet.scale, sheet.scale, 1)
        left, bottom, right, top = zip(*map(_box_of, sheet.frames), strict=True)
        self._bounds = Bounds2D(min(left), min(bottom), max(right), max(top))
        whole = self.file.value_of(self._whole)
        if isinstance(whole, SpriteSheet):
            names = {composed(frame.name) for frame in whole.frames}
            self._tags = [
                label for label in self.file.labels() if label not in names or self._plays(label)
            ]

    def _plays(self, label: str) -> bool:
        """Each named frame is a part too, but a tag may have the name of a frame."""
        part = self.file.value_of(self.file.load(label))
        return isinstance(part, SpriteSheet) and len(part.frames) > 1


def _box_of(frame: Frame) -> Bounds2D:
    """Its pivot is at the origin."""
    width, height = max(frame.size[0], 1), max(frame.size[1], 1)
    across, down = frame.pivot or (0.5, 0.5)
    return Bounds2D(-across * width, (down - 1) * height, (1 - across) * width, down * height)
