"""Where an AnimationPlayer stands after a frame: its clip, its time and its cross-fade."""

import math
from typing import NamedTuple

from covey.gltf.clips import AnimationClips
from covey.gltf.player import AnimationPlayer, Playhead

# Sixty deltas of 1/60 must end a second, whichever way their sum rounds. A duration is a 32-bit
# float, so the tolerance is a share of it.
_TOLERANCE = 1e-7


class ActiveClip(NamedTuple):
    """A clip that is playing or fading out."""

    clip: int
    time: float
    speed: float
    looping: bool


class PlayerStep(NamedTuple):
    """What one frame makes of an AnimationPlayer and its Playhead."""

    clips: AnimationClips
    new: ActiveClip
    old: ActiveClip
    fade: float
    fade_left: float
    share: float  # that the new clip has in the pose
    done: bool
    is_start: bool
    changes_pose: bool


def next_step(
    player: AnimationPlayer, head: Playhead, clips: AnimationClips, clip: int, delta: float
) -> PlayerStep:
    """Work out a player's next state, and change nothing."""
    length, time, done = clips.duration(clip), player.time, player.done
    old = ActiveClip(head.old_clip, head.old_time, head.old_speed, head.old_looping)
    fade, fade_left = head.fade, head.fade_left
    delta = 0.0 if player.paused else delta
    is_start = not head.has_started or player._restarts or clip != head.clip
    if is_start and head.has_started:
        # An interrupted fade is no single clip, so the next one starts from the pose as it is.
        old = ActiveClip(-1 if fade_left > 0.0 else head.clip, head.time, head.speed, head.looping)
        fade = player._fade if player._fade >= 0.0 else player.fade
        fade = fade_left = fade if 0.0 < fade < math.inf else 0.0
        if not player._restarts and time == head.time:
            time = 0.0  # The game has assigned `animation`, and no time with it.
        done = False
    if is_start and player.speed < 0.0 and time == 0.0 and not done:
        time = length
    step = player.speed * delta
    if is_start or not math.isfinite(step):  # A clip's first frame shows its very beginning.
        step = 0.0
    time = _moved(time, step, length, player.looping)
    if player.looping or clip < 0:
        done = False
    elif step != 0.0:
        done = time == (length if step > 0.0 else 0.0)
    is_fading = fade_left > 0.0 and delta > 0.0
    if is_fading:
        if math.isfinite(step := old.speed * delta):
            later = _moved(old.time, step, clips.duration(old.clip), old.looping)
            old = ActiveClip(old.clip, later, old.speed, old.looping)
        fade_left = 0.0 if fade_left - delta <= _TOLERANCE * fade else fade_left - delta
    has_moved = time != head.time or time != player.time or done != player.done
    new = ActiveClip(clip, time, player.speed, player.looping)
    changes_pose = is_start or is_fading or has_moved
    share = 1.0 - fade_left / fade if fade_left > 0.0 else 1.0
    return PlayerStep(clips, new, old, fade, fade_left, share, done, is_start, changes_pose)


def _moved(time: float, step: float, length: float, is_looping: bool) -> float:
    """A loop that stands still can show both of its ends."""
    time += step
    if length <= 0.0 or not math.isfinite(time):
        return length if time > 0.0 and not is_looping else 0.0
    if is_looping and not 0.0 <= time <= length:
        time = math.fmod(time, length)
        time += length if time < 0.0 else 0.0
    if step > 0.0 and time >= length * (1.0 - _TOLERANCE):
        return 0.0 if is_looping else length
    if step < 0.0 and time <= length * _TOLERANCE:
        return length if is_looping else 0.0
    return min(max(time, 0.0), length)
