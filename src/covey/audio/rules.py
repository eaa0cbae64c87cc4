"""What `Audio.play` compiles to. Its arguments are checked at once, and the call is deferred."""

from dataclasses import dataclass

from covey.audio.audio import PLAYING_RANGES, Audio, play_error
from covey.audio.bus import DEFAULT_BUS
from covey.audio.voice import Voice
from covey.plugin.rules import (
    HANDLE,
    TEXT,
    Arguments,
    Code,
    Kind,
    Refusal,
    ServiceKind,
    Value,
    boolean,
    compiles,
    defer_method,
    number_constant,
    to_float,
    truth,
)

_ONE, _ZERO, _NO = number_constant(1.0), number_constant(0.0), number_constant(False)


@dataclass(frozen=True)
class VoiceKind(Kind):
    """There is no Voice until the system has ended."""

    advice = (
        " Its sound starts only when the system ends. To change a sound while it plays, use a "
        "SoundPlayer or an interpreted system."
    )

    def __str__(self) -> str:
        return "a Voice"

    @property
    def python_type(self) -> type:
        return Voice

    def method(self, c: Code, value: Value, name: str, arguments: Arguments) -> Value:
        raise self.cannot(f"call .{name}() of")


@compiles(Audio.play)
def _play(
    c: Code,
    audio: Value,
    sound: Value,
    *,
    volume: Value = _ONE,
    pan: Value = _ZERO,
    pitch: Value = _ONE,
    looping: Value = _NO,
    bus: Value | None = None,
) -> Value:
    assert isinstance(audio.kind, ServiceKind)
    if not audio.kind.is_writable:
        raise Refusal("Playing a sound changes Audio. Ask for ResMut[Audio].")
    if sound.kind != HANDLE:
        raise Refusal(TypeError(f"play takes the Handle of a Sound, not {sound.kind}."))
    if bus is not None and bus.kind != TEXT:
        raise Refusal(TypeError(f"bus takes a name, not {bus.kind}."))
    numbers = {"volume": volume, "pan": pan, "pitch": pitch}
    for name, given in numbers.items():
        number, (lowest, highest) = to_float(c, given, name), PLAYING_RANGES[name].ends
        is_inside = c.all(c.compare(">=", number, lowest), c.compare("<=", number, highest))
        c.fail_if(c.b.not_(is_inside), play_error, name, given, raises=ValueError)
    is_looping = boolean(truth(c, looping))
    defer_method(c, audio, "play", sound, **numbers, looping=is_looping, bus=bus or DEFAULT_BUS)
    return Value(VoiceKind())
