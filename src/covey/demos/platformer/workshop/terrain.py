"""Paints the level's layers from plan.txt, each as one large picture.

#  ground    /\\ slopes    =  planks    ~  water     ^  spikes    !  a torch
T  a tree    t  a bush    x  crystals  >  a sign    For the other marks, see tiled.py.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from covey.demos.platformer.workshop import props
from covey.demos.platformer.workshop.paint import (
    CLEAR,
    EARTH,
    ICE,
    ROCK,
    Mask,
    Numbers,
    Picture,
    blank,
    dither,
    grid,
    grown,
    noise,
    shade,
    stamp,
)

TILE = 16
FRAMES = 4
CAVE = range(64, 111)  # In columns


def read_plan() -> Picture:
    lines = Path(__file__).with_name("plan.txt").read_text(encoding="utf-8").splitlines()
    return np.array([list(line.ljust(max(map(len, lines)))) for line in lines])


def places(plan: Picture, marks: str) -> Iterator[tuple[int, int]]:
    """The top left pixel of each cell that has one of these marks."""
    for row, column in np.argwhere(np.isin(plan, list(marks))).tolist():
        yield column * TILE, row * TILE


def cobbles(x: Numbers, y: Numbers) -> tuple[Numbers, Mask]:
    """How light each pixel of a pattern of stones is, and the cracks. It repeats every 2 tiles."""
    across, down = grid(32, 32)
    distances = []
    for stone in range(12):
        middle_x = (stone % 3 + stone // 3 % 2 / 2 + noise(stone, 1) * 0.6) * 32 / 3
        middle_y = (stone // 3 + noise(stone, 2) * 0.6) * 8
        away_x, away_y = (across - middle_x + 16) % 32 - 16, (down - middle_y + 16) % 32 - 16
        distances.append(away_x**2 + 1.5 * away_y**2)
    nearest = np.argmin(distances, axis=0)
    cracks = (nearest != np.roll(nearest, -1, 0)) | (nearest != np.roll(nearest, 1, 1))
    light = noise(nearest, 5) * 0.8 + np.roll(cracks, 1, 0) * 0.7
    return light[y % 32, x % 32], cracks[y % 32, x % 32]


def ground(plan: Picture) -> Picture:
    """A pixel's colour depends only on the cells around it, so few different tiles result."""
    marks = plan.repeat(TILE, 0).repeat(TILE, 1)
    x, y = grid(*marks.shape[::-1])
    solid = (marks == "#") | (marks == "/") & (x % TILE + y % TILE >= TILE - 1)
    solid |= (marks == "\\") & (x % TILE <= y % TILE)
    solid &= grown(grown(~grown(grown(~solid))))  # This rounds the corners.

    near_air, under_air = ~solid, ~solid
    depth, below_top = np.zeros_like(x), np.zeros_like(x)
    for _ in range(24):
        depth += ~near_air
        below_top += ~under_air
        near_air = grown(near_air)
        under_air[1:] |= under_air[:-1].copy()

    light, cracks = cobbles(x, y)
    level = np.where(cracks, 1.5, 3.05 + light) - (depth + 3) // 5 * 0.55 * (1 - cracks * 0.6)
    level[depth > 21] = 0
    is_rock = (x >= (CAVE.start - 3) * TILE) & ((y < 10 * TILE) | (x >= CAVE.start * TILE))
    canvas = np.where(is_rock, shade(ROCK, level), shade(EARTH, level))
    canvas[depth == 1] = "K"

    is_wet = np.roll(marks == "~", TILE, 0)
    is_open = ((x < CAVE.start * TILE) | (x >= CAVE.stop * TILE)) & ~is_wet
    fringe = np.array([5, 6, 7, 6, 4, 5, 5, 7, 8, 6, 5, 4, 6, 7, 5, 4])[x % TILE]
    grass = np.select([below_top < 2, below_top < fringe - 2, below_top < fringe], list("edc"), "a")
    canvas = np.where(is_open & (below_top <= fringe), grass, canvas)
    canvas = np.where(~is_open & (below_top < 3), shade(ROCK, 5 - below_top), canvas)
    canvas[~solid] = CLEAR
    for left, top in places(plan, "="):
        stamp(canvas, props.PLANK, left, top)
    return canvas


def backdrop(plan: Picture) -> Picture:
    """The cave's far wall, whose ends are ragged, and the trees."""
    x, y = grid(plan.shape[1] * TILE, plan.shape[0] * TILE)
    light, cracks = cobbles(x // 2, y // 2)
    canvas = shade("0lm", np.where(cracks, 0, 1 + (light > 1.1)))
    ragged = (noise(y // 4 % 8) * 7).astype(int)
    canvas[(x < (CAVE.start - 1) * TILE + ragged) | (x > CAVE.stop * TILE + ragged)] = CLEAR
    for mark, picture in (("T", props.tree()), ("t", props.bush())):
        height, width = picture.shape
        for left, top in places(plan, mark):
            stamp(canvas, picture, left + (TILE - width) // 2, top + TILE - height)
    return canvas


def details(plan: Picture, frame: int) -> Picture:
    canvas = blank(plan.shape[1] * TILE, plan.shape[0] * TILE)
    air = ~np.isin(plan, list("#/\\~^"))
    floors, roofs = air & np.roll(plan == "#", -1, 0), air & np.roll(plan == "#", 1, 0)
    for row, column in np.argwhere(floors & (plan == " ")).tolist():
        choice = int(noise(column, row) * 9)
        if column in CAVE:
            picture = props.STONE if choice < 2 else blank(1, 1)
        elif choice < 4:
            picture = (props.FLOWERS, props.FLOWERS, props.MUSHROOMS, props.STONE)[choice]
        else:
            picture = props.tuft(frame, seed=choice % 2)
        stamp(canvas, picture, column * TILE, (row + 1) * TILE - len(picture))
    for row, column in np.argwhere(roofs[1:]).tolist():
        tips = ([(4, 13), (10, 7)], [(8, 16), (13, 6)], [(6, 6)], [])[int(noise(column) * 4)]
        stamp(canvas, props.shards(tips, "llmn")[::-1], column * TILE, (row + 1) * TILE)
    for mark, picture in (
        (">", props.SIGN),
        ("!", props.torch(frame)),
        ("x", props.shards([(3, 8), (12, 10), (8, 15)], ICE)),
        ("^", props.shards([(2, 12), (13, 12), (8, 15)], "p45w")),
    ):
        for left, top in places(plan, mark):
            stamp(canvas, picture, left, top + TILE - len(picture))
    return canvas


def water(plan: Picture, frame: int) -> Picture:
    wet = (plan == "~").repeat(TILE, 0).repeat(TILE, 1)
    x, y = grid(*wet.shape[::-1])
    wave = np.array([0, 0, 0, 0, 0, 1, 1, 1, 2, 2, 2, 2, 2, 1, 1, 1])[(x + frame * 4) % TILE]
    depth = np.cumsum(wet, axis=0) - 3 - wave
    canvas = shade("ut0", (depth + dither(x, y) * 6 - 3) / 14 + 0.6)
    glint = (noise((x + frame * (y % 2 * 8 - 4)) % TILE // 4, y % 32) < 0.1) & (depth < 20)
    canvas[glint] = np.where(depth < 9, "v", "u")[glint]
    canvas[depth == 0], canvas[depth == 1] = "x", "v"
    return np.where(wet & (depth >= 0), canvas, CLEAR)
