"""How much a file may ask for. A few bytes can name the same data any number of times."""

from dataclasses import dataclass

MOST_JSON_VALUES = 10_000_000
MOST_ENTITIES = 1_000_000
MOST_PRIMITIVES = 100_000
MOST_BYTES = 2 << 30
MOST_NUMBERS = 200_000_000
MOST_PIXELS = 1 << 29


@dataclass
class MemoryBudget:
    """Spend it before taking the memory."""

    limit: int
    unit: str
    advice: str
    spent: int = 0

    def spend(self, amount: int, place: str) -> None:
        self.spent += amount
        if self.spent > self.limit:
            raise ValueError(
                f"With {place}, it has more than the limit of {self.limit:,} {self.unit}. "
                f"{self.advice}"
            )


class MemoryBudgets:
    """Those of one file."""

    def __init__(self) -> None:
        split = "Split the model into several files."
        self.entities = MemoryBudget(MOST_ENTITIES, "entities", split)
        self.primitives = MemoryBudget(MOST_PRIMITIVES, "primitives and morph targets", split)
        self.bytes = MemoryBudget(MOST_BYTES, "bytes in buffers and image files", split)
        self.numbers = MemoryBudget(MOST_NUMBERS, "numbers in meshes, skins and animations", split)
        self.pixels = MemoryBudget(MOST_PIXELS, "pixels", "Scale its textures down.")
