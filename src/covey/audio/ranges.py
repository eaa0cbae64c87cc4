"""The values that playing accepts. They are checked on the game's thread, not in the mixer."""

from dataclasses import dataclass
from numbers import Real

from covey.plugin import wrong_type


@dataclass(frozen=True)
class ValueRange:
    name: str
    lowest: float
    highest: float
    meaning: str

    @property
    def ends(self) -> tuple[float, float]:
        return self.lowest, self.highest

    def checked(self, value: float) -> float:
        if type(value) is not float and not isinstance(value, Real):
            raise wrong_type(self.name, "a number", value)
        if not self.lowest <= value <= self.highest:
            raise self.error_for(value)
        return float(value)

    def error_for(self, value: float) -> ValueError:
        return ValueError(
            f"{self.name} is from {self.lowest:g} to {self.highest:g} ({self.meaning}), "
            f"not {value}."
        )


VOLUME = ValueRange("volume", 0.0, 16.0, "1 is the sound's own level")
PAN = ValueRange("pan", -1.0, 1.0, "left to right")
PITCH = ValueRange("pitch", 1 / 64, 16.0, "1 is the sound's own speed")
FADE = ValueRange("fade", 0.0, 86_400.0, "in seconds")
