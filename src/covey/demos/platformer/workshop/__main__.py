"""Writes all that is made by code into assets/. The scene and the prefabs there are left alone."""

import json
from pathlib import Path

from covey.demos.platformer.workshop import backdrops, figures, props, tiled
from covey.demos.platformer.workshop.paint import Picture, blank, outlined, save, sketch, stamp


def animations() -> dict[str, tuple[int, list[Picture]]]:
    """By tag: the milliseconds that a frame lasts, and the frames."""
    return {
        "idle": (220, figures.fox_idle()),
        "run": (85, figures.fox_run()),
        "rise": (100, [figures.fox("push", lift=1, tail=2)]),
        "fall": (100, [figures.fox("reach", lift=1, tail=0, scarf=2)]),
        "beetle": (160, figures.beetle()),
        "bat": (90, figures.bat()),
        "ember": (110, figures.ember()),
        "heart": (100, figures.heart()),
        "fire": (110, [props.flame(12, 16, frame) for frame in range(4)]),
        "blaze": (110, [props.flame(24, 40, frame) for frame in range(4)]),
        "logs": (100, [props.LOGS]),
        "crate": (100, [props.crate()]),
        "raft": (100, [props.raft()]),
        "lantern": (100, [outlined(stamp(blank(10, 12), props.LANTERN, 1, 1))]),
        "chain": (100, [sketch("n.m .m. .n. .m. " * 8)]),
        "beacon": (100, [props.beacon()]),
        "title": (100, [props.title()]),
        "dot": (100, [sketch("w")]),
    }


def write_sheet(folder: Path, width: int = 160) -> None:
    """One image, and JSON as Aseprite exports it."""
    sheet, frames, tags = blank(width, 256), list[object](), list[object]()
    x = y = bottom = 0
    for name, (duration, pictures) in animations().items():
        tags.append({"name": name, "from": len(frames), "to": len(frames) + len(pictures) - 1})
        for picture in pictures:
            h, w = picture.shape
            if x + w > width:
                x, y = 0, bottom
            stamp(sheet, picture, x, y)
            frames.append({"frame": {"x": x, "y": y, "w": w, "h": h}, "duration": duration})
            x, bottom = x + w, max(bottom, y + h)
    save(sheet[:bottom], folder / "sprites.png")
    text = json.dumps({"frames": frames, "meta": {"image": "sprites.png", "frameTags": tags}})
    text = text.replace(' {"frame"', '\n  {"frame"').replace(' {"name"', '\n  {"name"')
    (folder / "sprites.json").write_text(text + "\n", encoding="utf-8", newline="\n")


def write_assets(folder: Path) -> None:
    write_sheet(folder)
    save(backdrops.sky(), folder / "sky.png")
    save(backdrops.mountains(), folder / "mountains.png")
    save(backdrops.pines("23", height=40, count=46, seed=1), folder / "far_pines.png")
    save(backdrops.pines("12", height=72, count=17, seed=2), folder / "near_pines.png")
    tiled.write_map(folder)


if __name__ == "__main__":
    write_assets(Path(__file__).parent.parent / "assets")
