"""Compiled functions that Python calls, against the same functions interpreted."""

import random
from collections import deque
from collections.abc import Callable, Iterator
from typing import Any

from benchmarks.race import Contender, Scale, race
from benchmarks.table import Row, speed_up
from covey import compiled


def dig_cave(width: int, height: int, seed: int) -> tuple[list[list[int]], dict[Any, int]]:
    """Smooth some noise into caves. Returns the walls, and the steps from the first open tile."""
    dice = random.Random(seed)
    walls = [[int(dice.random() < 0.42) for _ in range(width)] for _ in range(height)]
    for _ in range(4):
        smoothed = [[1] * width for _ in range(height)]
        for y in range(1, height - 1):
            for x in range(1, width - 1):
                around = sum(walls[y + dy][x + dx] for dy in (-1, 0, 1) for dx in (-1, 0, 1))
                smoothed[y][x] = int(around >= 5)
        walls = smoothed
    floor = [(x, y) for y in range(height) for x in range(width) if not walls[y][x]]
    steps = dict.fromkeys(floor[len(floor) // 2 :][:1], 0)
    frontier = deque(steps)
    while frontier:
        x, y = frontier.popleft()
        for spot in ((x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)):
            if not walls[spot[1]][spot[0]] and spot not in steps:
                steps[spot] = steps[x, y] + 1
                frontier.append(spot)
    return walls, steps


def level_generator(scale: Scale) -> Iterator[Row]:
    size = scale.entities(80, tiny=12), scale.entities(50, tiny=10)

    def contender(name: str, generate: Callable[..., Any]) -> Contender:
        def result() -> list[int]:
            walls, steps = generate(*size, 1)
            return [*(wall for row in walls for wall in row), *steps.values()]

        return Contender(name, lambda: generate(*size, 1), result)

    pair = [contender("Covey", compiled(dig_cave)), contender("interpreted", dig_cave)]
    ours, interpreted = race(pair, scale.repeats(20))
    work = f"A cave of {size[0]} by {size[1]}, from a function that Python calls"
    yield speed_up(work, ours, "interpreted", interpreted, at_least=10)
