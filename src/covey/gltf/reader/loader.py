"""The loader of models."""

import logging
from dataclasses import replace

from covey.assets import LoadContext
from covey.gltf.model import Model
from covey.gltf.reader.animations import read_clips
from covey.gltf.reader.file import File, pick
from covey.gltf.reader.nodes import read_members

_log = logging.getLogger("covey")


class GltfLoader:
    """It reads buffers and textures too, so a change to any of them reloads the model."""

    kind = Model
    extensions: tuple[str, ...] = ("gltf", "glb")

    def load(self, data: bytes, context: LoadContext) -> Model:
        file = File(data, context)
        document = file.document
        members = read_members(file)
        clips = read_clips(file, members)
        model = Model(
            animations=tuple(clips.names),
            scenes=tuple(each.name or f"Scene{at}" for at, each in enumerate(document.scenes)),
            problems=tuple(file.problems),
            _members=members,
            _listed=range(len(document.nodes)),
            _clips=clips,
            _digest=file.digest(),
        )
        scenes = []
        for index, scene in enumerate(document.scenes):
            for node in scene.nodes:
                pick(document.nodes, node, "nodes", f"scenes[{index}]")
            scenes.append(replace(model, _listed=scene.nodes))
            context.add(f"Scene{index}", scenes[-1])
        if scenes:
            model = pick(scenes, document.scene or 0, "scenes", 'Its "scene"')
        if model.problems:
            more = len(model.problems) - 5
            rest = f" Model.problems has {more} more." if more > 0 else ""
            _log.warning("In %r: %s%s", context.path, " ".join(model.problems[:5]), rest)
        return model
