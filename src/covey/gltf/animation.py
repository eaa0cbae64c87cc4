"""The system that advances each AnimationPlayer and poses the nodes of its model."""

import logging

from covey import (
    Entity,
    Event,
    EventReader,
    EventWriter,
    Local,
    Mut,
    Query,
    Res,
    Time,
    compiled,
    external,
)
from covey.assets import AssetFreed, Assets, Handle
from covey.gltf.clips import ROTATION, SCALE, TRANSLATION, WEIGHTS, Parts, lerp, normalized, slerp
from covey.gltf.components import ModelNodes
from covey.gltf.model import Model
from covey.gltf.playback import PlayerStep, next_step
from covey.gltf.player import AnimatedNode, AnimationPlayer, ClipFinished, HeldWeights, Playhead
from covey.math import Quat, Vec3
from covey.mesh import MorphWeights
from covey.transform import Transform

_log = logging.getLogger("covey")


class UnknownAnimation(Event, transient=True):
    """A player has asked for an animation that its model lacks."""

    model: Handle[Model] | None
    animation: str | int | None


@external
class ReportedAnimations(set[tuple[int, object]]):
    """The ids of models and the animations that they lack, as far as those have been logged."""


def report_unknown_animations(
    unknown: EventReader[UnknownAnimation],
    models: Res[Assets[Model]],
    reported: Local[ReportedAnimations],
) -> None:
    """Log each animation that a model lacks, once."""
    for each in unknown:
        handle, animation = each.model, each.animation
        if handle and (handle.id, animation) not in reported and (model := models.find(handle)):
            reported.add((handle.id, animation))
            _log.error("%r %s", handle.path, model._clips.lacks(animation))


def has_players(players: Query[AnimationPlayer], freed: EventReader[AssetFreed]) -> bool:
    """Tell whether `animate_models` has work, which includes letting go of freed models."""
    return len(players) > 0 or len(freed) > 0


@compiled(lazy=True)
def animate_models(
    players: Query[tuple[Entity, Mut[AnimationPlayer], Mut[Playhead], ModelNodes]],
    nodes: Query[
        tuple[Mut[AnimatedNode], Mut[Transform], Mut[MorphWeights] | None, Mut[HeldWeights] | None]
    ],
    time: Res[Time],
    models: Res[Assets[Model]],
    finished: EventWriter[ClipFinished],
    unknown: EventWriter[UnknownAnimation],
) -> None:
    """Advance each AnimationPlayer, and pose the nodes of its model."""
    steps: dict[Entity, PlayerStep] = {}
    for entity, player, head, spawned in players:
        model = models.find(spawned._model)
        if model is None:
            continue
        clip = model._clips.number_of(player.animation)
        if clip < 0 and player.animation is not None and player.animation != 0:  # 0 is the default.
            unknown.send(UnknownAnimation(spawned._model, player.animation))
        step = next_step(player, head, model._clips, clip, time.delta)
        if step.changes_pose:
            steps[entity] = step
        elif head.speed != player.speed or head.looping != player.looping:
            head.speed, head.looping = player.speed, player.looping
    if not steps:
        return

    root, found = None, None
    for node, transform, morphed, held in nodes:
        if node.root != root:
            root, found = node.root, steps.get(node.root)
        # A node from a save may belong to another version of the model, and will be replaced.
        if found is not None and 0 <= node.member < len(found.clips.rest_poses):
            _pose_transform(node, transform, found)
            if morphed is not None and held is not None:
                _pose_weights(node, morphed, held, found)

    # The players change last, and with no call in between, so after Ctrl-C the frame is done again.
    for entity, step in steps.items():
        _, player, head, _ = players[entity]
        has_ended = step.done and not player.done
        event = ClipFinished(entity, step.clips.names[step.new.clip]) if has_ended else None
        head.clip, head.time, head.speed, head.looping = step.new
        head.old_clip, head.old_time, head.old_speed, head.old_looping = step.old
        head.fade, head.fade_left = step.fade, step.fade_left
        player.time, player.done = step.new.time, step.done
        if step.is_start:
            head.has_started, player._restarts, player._fade = True, False, -1.0
        if event is not None:
            finished.send(event)


def _pose_transform(node: AnimatedNode, transform: Transform, step: PlayerStep) -> None:
    """What a clip leaves behind goes back to rest, and is then the game's."""
    clips, member, share = step.clips, node.member, step.share
    if step.is_start and step.fade_left > 0.0:
        node.translation, node.rotation = transform.translation, transform.rotation
        node.scale = transform.scale
    channels = clips.channels_of(member, step.new.clip)
    for path in range(WEIGHTS):
        channel = channels[path]
        if channel >= 0:
            parts = clips.sample_parts(channel, step.new.time, path == ROTATION)
        elif node.driven & 1 << path:
            parts = clips.rest_parts(member, path)
        else:
            continue
        if share < 1.0:
            old = _faded_parts(node, path, step)
            if path == ROTATION:
                parts = normalized(slerp(parts, old, 1.0 - share))
            else:
                parts = lerp(old, parts, share)
        x, y, z, w = parts
        if path == TRANSLATION:
            transform.translation = Vec3(x, y, z)
        elif path == SCALE:
            transform.scale = Vec3(x, y, z)
        else:
            transform.rotation = Quat(x, y, z, w)
        _set_driven(node, path, channel >= 0 or share < 1.0)


def _faded_parts(node: AnimatedNode, path: int, step: PlayerStep) -> Parts:
    """Return the value that a cross-fade is leaving."""
    channel = step.clips.channels_of(node.member, step.old.clip)[path]
    if channel >= 0:
        return step.clips.sample_parts(channel, step.old.time, path == ROTATION)
    if path == ROTATION:
        return node.rotation.x, node.rotation.y, node.rotation.z, node.rotation.w
    held = node.translation if path == TRANSLATION else node.scale
    return held.x, held.y, held.z, 0.0


def _pose_weights(
    node: AnimatedNode, morphed: MorphWeights, held: HeldWeights, step: PlayerStep
) -> None:
    clips, member, share = step.clips, node.member, step.share
    if step.is_start and step.fade_left > 0.0:
        held.weights = morphed.weights
    channel = clips.channels_of(member, step.new.clip)[WEIGHTS]
    if channel >= 0:
        weights = clips.sample_weights(channel, step.new.time)
    elif node.driven & 1 << WEIGHTS:
        weights = clips.weights_at_rest(member)
    else:
        return
    if share < 1.0:
        faded = clips.channels_of(member, step.old.clip)[WEIGHTS]
        old = list(held.weights) if faded < 0 else clips.sample_weights(faded, step.old.time)
        for at in range(len(weights)):
            start = old[at] if at < len(old) else 0.0
            weights[at] = start + share * (weights[at] - start)
    morphed.weights = tuple(weights)
    _set_driven(node, WEIGHTS, channel >= 0 or share < 1.0)


def _set_driven(node: AnimatedNode, path: int, is_driven: bool) -> None:
    node.driven = node.driven | 1 << path if is_driven else node.driven & ~(1 << path)
