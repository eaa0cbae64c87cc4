"""The assets of the random games."""

import json
import wave

from ..gltf.gltf_files import arm
from ..tilemap.map_files import SHEET, layer, objects, png, properties, tmx

CRATE = [
    {
        "Name": {"value": "crate"},
        "RigidBody": {},
        "BoxCollider": {"size": [10, 10]},
        "Collider": {"report_contacts": True},
        "Interpolated": {},
        "Sprite": {"image": "sheet.png"},
    },
    {"ChildOf": {"parent": "crate"}, "Transform": {"translation": [0, 8, 1]}, "Rectangle": {}},
]
CRATE[1]["Rectangle"]["size"] = [4, 4]


def write_assets(folder):
    frames = [{"frame": {"x": 4 * n, "y": 0, "w": 4, "h": 4}, "duration": 30} for n in range(4)]
    ground = layer([[0] * 8, [1, 2, 3, 4] * 2], inner=properties(solid=True))
    markers = objects('<object id="1" type="crate" x="30" y="-20"/>')
    for name, text in {
        "walk.json": json.dumps({"frames": frames, "meta": {"image": "sheet.png"}}),
        "crate.json": json.dumps({"covey_scene": 1, "entities": CRATE}),
        "level.tmx": tmx(ground + markers, size=(8, 2), cell=(16, 16)),
    }.items():
        (folder / name).write_text(text)
    (folder / "sheet.png").write_bytes(png(SHEET))
    (folder / "arm.glb").write_bytes(arm().glb())
    with wave.open(str(folder / "beep.wav"), "wb") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(b"\0\x10" * 400)
    return folder
