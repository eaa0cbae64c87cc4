"""Four systems that live on containers, written as a game would write them."""

import heapq
from collections import defaultdict, deque

import numpy as np

from covey import Array, Component, Entity, Mut, Query, Res, Resource, field

STEPS = [(1, 0), (-1, 0), (0, 1), (0, -1)]
CELL = 16.0


class Level(Resource):
    size: int
    walls: Array[np.bool]


class Walker(Component):
    x: int
    y: int
    answer: int = 0


class Spot(Component):
    x: float
    y: float
    answer: int = 0


class Fighter(Component):
    seed: int
    hits: list[int] = field(default_factory=list)
    cooldowns: dict[str, int] = field(default_factory=dict)
    answer: int = 0


def find_paths(level: Res[Level], walkers: Query[Mut[Walker]]) -> None:
    goal = (level.size - 1, level.size - 1)
    for walker in walkers:
        start = (walker.x, walker.y)
        frontier, cost, came_from = [(0, start)], {start: 0}, {}
        while frontier:
            _, current = heapq.heappop(frontier)
            if current == goal:
                break
            for dx, dy in STEPS:
                x, y = step = (current[0] + dx, current[1] + dy)
                if 0 <= x < level.size and 0 <= y < level.size and not level.walls[y, x]:
                    new_cost = cost[current] + 1
                    if step not in cost or new_cost < cost[step]:
                        cost[step], came_from[step] = new_cost, current
                        heapq.heappush(frontier, (new_cost + goal[0] - x + goal[1] - y, step))
        path = []
        while current in came_from:
            path.append(current)
            current = came_from[current]
        walker.answer = len(path) + len(cost)


def flood(level: Res[Level], walkers: Query[Mut[Walker]]) -> None:
    for walker in walkers:
        queue, seen, total = deque([(walker.x, walker.y, 0)]), {(walker.x, walker.y)}, 0
        while queue:
            old_x, old_y, distance = queue.popleft()
            total += distance
            for dx, dy in STEPS:
                x, y = old_x + dx, old_y + dy
                is_open = 0 <= x < level.size and 0 <= y < level.size and not level.walls[y, x]
                if is_open and (x, y) not in seen:
                    seen.add((x, y))
                    queue.append((x, y, distance + 1))
        walker.answer = total


def count_neighbours(spots: Query[tuple[Entity, Mut[Spot]]]) -> None:
    cells = defaultdict(list)
    for entity, spot in spots:
        cells[int(spot.x // CELL), int(spot.y // CELL)].append((entity, spot.x, spot.y))
    for entity, spot in spots:
        column, row, count = int(spot.x // CELL), int(spot.y // CELL), 0
        for dx in (-1, 0, 1):
            for dy in (-1, 0, 1):
                for other, x, y in cells.get((column + dx, row + dy), ()):
                    gap_x, gap_y = x - spot.x, y - spot.y
                    if other != entity and gap_x * gap_x + gap_y * gap_y < CELL * CELL:
                        count += 1
        spot.answer = count


SPELLS = ["fire", "frost", "heal", "dash"]


def fight(fighters: Query[Mut[Fighter]]) -> None:
    for fighter in fighters:
        fighter.seed = (fighter.seed * 1103515245 + 12345) & 0x7FFFFFFF
        fighter.hits.append(fighter.seed >> 24)
        if len(fighter.hits) > 8:
            fighter.hits.pop(0)
        for spell, left in fighter.cooldowns.items():
            fighter.cooldowns[spell] = max(0, left - 1)
        spell = SPELLS[fighter.seed >> 16 & 3]
        if fighter.cooldowns.get(spell, 0) == 0:
            fighter.cooldowns[spell] = 5
            fighter.answer += sum(fighter.hits)
