"""Takes the gallery's pictures by running the examples that draw, with no window.

python3 run.py python -m manual.pictures             # all of them
python3 run.py python -m manual.pictures cube menu   # only these
"""

import io
import runpy
import sys
from pathlib import Path
from unittest.mock import patch

from PIL import Image, ImageChops, ImageOps

from covey import App, Headless
from covey.render import RenderWorld, screenshot
from manual.gallery import examples

SIZE = (560, 315)
FRAMES_OF_A_RUN = 180


def most_detailed_frame(script: Path, import_paths: list[Path]) -> Image.Image:
    """Run a program, and return the last of its frames that take the most bytes as a PNG."""
    best: tuple[int, Image.Image] | None = None
    update = App.update

    def update_and_look(app: App, *arguments: float, **keywords: float) -> None:
        nonlocal best
        update(app, *arguments, **keywords)
        if app.world.has_resource(RenderWorld):
            frame, encoded = Image.fromarray(screenshot(app).pixels[:, :, :3]), io.BytesIO()
            frame.save(encoded, "PNG")
            if best is None or encoded.tell() >= best[0]:
                best = encoded.tell(), frame

    def run_briefly(app: App) -> int:
        with app.insert_resource(Headless()):
            for _ in range(FRAMES_OF_A_RUN):
                app.update(1 / 60)
        return 0

    with (
        patch.multiple(App, update=update_and_look, run=run_briefly),
        patch.multiple(sys, path=[*map(str, import_paths), *sys.path], argv=[str(script)]),
    ):
        runpy.run_path(str(script), run_name="__main__")
    if best is None:
        sys.exit(f"{script} drew no frame. Have it call app.update() or app.run().")
    return best[1]


def thumbnail(frame: Image.Image) -> Image.Image:
    """Cut away most of an empty border, and bring the rest to the gallery's size."""
    background = frame.getpixel((0, 0))
    drawn = ImageChops.difference(frame, Image.new("RGB", frame.size, background)).getbbox()
    if drawn is None or 0 in drawn or drawn[2] == frame.width or drawn[3] == frame.height:
        return ImageOps.fit(frame, SIZE)
    border = max(drawn[2] - drawn[0], drawn[3] - drawn[1]) // 8
    return ImageOps.pad(
        ImageOps.expand(frame.crop(drawn), border, background), SIZE, color=background
    )


def main(names: list[str]) -> None:
    drawing = {each.path.stem: each for each in examples() if each.drawing_script}
    if unknown := set(names) - set(drawing):
        sys.exit(f"Unknown: {', '.join(sorted(unknown))}. These draw: {', '.join(drawing)}.")
    for example in (drawing[name] for name in names or drawing):
        project = [example.path, example.path / "src"] if example.path.is_dir() else []
        picture = thumbnail(most_detailed_frame(example.drawing_script, project))
        example.picture.parent.mkdir(exist_ok=True)
        picture.save(example.picture, quality=85)
        print("Wrote", example.picture)


if __name__ == "__main__":
    main(sys.argv[1:])
