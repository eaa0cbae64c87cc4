"""Things that stand about in the level, or hang in it."""

import numpy as np

from covey.demos.platformer.workshop.paint import (
    CLEAR,
    EARTH,
    FIRE,
    LEAF,
    ROCK,
    Picture,
    blank,
    dither,
    grid,
    noise,
    outlined,
    ridge,
    shade,
    sketch,
    stamp,
)

PLANK = sketch("""
    jjjjjjj7jjjjjjji iiiiijiiiiiiijih ihiiiiihhiiiiiih hhhhhhhhhhhhhhhg
    .gg..........gg. .hg..........hg. ..g...........g.
""")
SIGN = sketch("""
    .jjjjjjjjjj... .iiiiiii8iij.. .ii8888888iij. .iiiiiii8iih.. .hhhhhhhhhh...
    .....gg....... .....ih....... .....ih....... .....ih....... .....ih.......
""")
MUSHROOMS = sketch("..qqq..... .qwqqq.... qqqqwqp... .ppppp.qq. ..8w..qwqp ..8w...8.. ..8w...8..")
FLOWERS = sketch(".y....... ywy....8. .y....8s8 .c..y..8. .cd.c..c. dc..c.dc. .c..c..c.")
STONE = sketch("...onn.... .oonnnm... onnnnmmnn. nnmmmmlnmm mmmmlllmml")
TORCH = sketch("onnnm .mml. .jih. .jih. ..ih. .nmml ..ih. ..h..")
LANTERN = sketch("""
    ...nn... ..n..m.. ..onnm.. .onnmml. .msswsl. .mswwsl. .mswwsl. .mrssrl. .nnmmml. ...ml...
""")
LOGS = sketch("""
    .....ji..ij..... ...jiihjihhij... .onjihgiihghion. onnmhonnmonmonnm nmmlnnmmlnmlnmml
""")


def flame(width: int, height: int, frame: int) -> Picture:
    """One of four frames. The tongues rise by a quarter of their pattern in each."""
    x, y = grid(width, height)
    rise, phase = 1 - (y + 0.5) / height, (y + frame * height // 4) % height
    sway = (ridge(phase, height // 4, height, seed=3) - 0.5) * width * 0.55 * rise
    reach = width / 2 * np.minimum(0.55 + rise * 2.2, (1.05 - rise) * 1.35).clip(0.01, 1)
    heat = (1 - abs(x - (width - 1) / 2 - sway) / reach) * (1.15 - rise * 0.8)
    return np.where(heat > 0.03, shade(FIRE, 1 + heat * 4.4), CLEAR)


def torch(frame: int) -> Picture:
    return stamp(stamp(blank(16, 32), TORCH, 6, 14), flame(7, 12, frame), 5, 3)


def tuft(frame: int, seed: int) -> Picture:
    """Blades of grass, whose tips lean with the wind."""
    canvas = blank(16, 16)
    for blade in range(7):
        root, height = 2 + blade * 2 - blade // 4, 2 + int(noise(blade, seed) * 6)
        for up in range(height):
            lean = (0, 1, 1, 0)[(frame + blade // 3) % 4] * (up > 2)
            canvas[15 - up, root + lean] = LEAF[min(2 + (up + blade % 2) // 2, 4)]
    return canvas


def foliage(canvas: Picture, clumps: list[tuple[int, int, int]], ramp: str = LEAF) -> Picture:
    """Round clumps of leaves, given as x, y and radius. The sun is on their upper right."""
    x, y = grid(*canvas.shape[::-1])
    leaves = noise((x + y // 2 % 2 * 2) // 3, y // 2) - 0.5
    for middle_x, middle_y, radius in clumps:
        across, down = (x - middle_x) / radius, (y - middle_y) / radius * 1.3
        inside = across**2 + down**2 + leaves * 0.35 < 1
        sunny = (across - 0.35) ** 2 + (down + 0.65) ** 2
        canvas[inside] = shade(ramp, 3.9 - np.sqrt(sunny) * 2.1 + leaves * 0.9)[inside]
    return canvas


def tree() -> Picture:
    x, y = grid(80, 112)
    middle = 38 + 5 * ridge(y, 28, 112, seed=2)
    half = 3.5 + y / 70 + (y - 100).clip(0) ** 2 / 24
    bark = 1.9 + (x - middle) / half * 1.3 + noise(x, y // 6) * 0.8 - (y < 70) * 1.0
    canvas = np.where((abs(x - middle) < half) & (y > 40), shade(EARTH, bark), CLEAR)
    canvas[(abs(x - middle - (78 - y) * 1.2) < 2.2) & (y > 55) & (y < 76)] = "h"
    canvas[(abs(x - middle + (70 - y) * 1.1) < 2.2) & (y > 50) & (y < 68)] = "g"
    clumps = [(40, 17, 19), (23, 29, 17), (58, 29, 17), (40, 37, 19), (16, 47, 14), (64, 50, 14)]
    return foliage(canvas, [*clumps, (35, 52, 12)])


def bush() -> Picture:
    return foliage(blank(48, 16), [(24, 11, 12), (12, 15, 9), (35, 15, 10)])


def shards(tips: list[tuple[int, int]], ramp: str, half_width: float = 2.6) -> Picture:
    """Crystals or spikes, given as x and height."""
    x, y = grid(16, 16)
    canvas = blank(16, 16)
    for middle, height in tips:
        below = y - (16 - height)
        inside = abs(x - middle) < np.minimum((below + 1) * 0.45, half_width)
        level = 1 + (x >= middle) * 1 + ((x == middle) & (below < 6)) - (x < middle - 1)
        canvas[inside] = shade(ramp, level)[inside]
    return canvas


def crate() -> Picture:
    x, y = grid(16, 16)
    edge = np.minimum(np.minimum(x, 15 - x), np.minimum(y, 15 - y))
    canvas = np.where(x % 3 == 0, "g", "h")
    canvas[abs(x + y - 15) < 2] = "i"
    canvas[edge == 3] = "g"
    canvas[edge < 3] = np.where((y == 1) | (x == 14), "j", "i")[edge < 3]
    canvas[(edge == 2) & (abs(x - 7.5) == abs(y - 7.5))] = "o"
    canvas[edge == 0] = "K"
    return canvas


def raft() -> Picture:
    """A floating slab, with a rune that glows."""
    x, y = grid(48, 12)
    slab = shade(ROCK, 4.2 - y * 0.9 + (y > 2) * (y * 0.55) - (x % 16 == 0) * (y > 0))
    canvas = np.where(abs(x - 23.5) < 24 - (y - 4).clip(0) ** 2 / 2.4, slab, CLEAR)
    return stamp(canvas, sketch("...vv... uuvxxvuu ...vv..."), 20, 3)


def beacon() -> Picture:
    """A bowl on a pillar of bricks."""
    x, y = grid(32, 40)
    across = x - 15.5
    half = np.select([y < 3, y < 9, y < 12, y < 32, y < 36], [14, 15 - (y - 1), 9, 7, 10], 13)
    mortar = (y > 8) & ((y % 4 == 3) | ((x + y // 4 * 3) % 7 == 0))
    level = 2.2 + across / half * 0.9 + dither(x, y) * 0.6 - mortar + (y == 1)
    canvas = np.where((abs(across) < half) & (y > 0), shade(ROCK, level), CLEAR)
    canvas[(y == 3) & (abs(across) < 13)] = "s"
    return outlined(foliage(canvas, [(7, 39, 6), (11, 31, 3)]))


def title() -> Picture:
    letters = {
        "E": "wwwww ww... ww... wwww. ww... ww... wwwww",
        "M": "ww...ww www.www wwwwwww ww.w.ww ww...ww ww...ww ww...ww",
        "B": "wwwww. ww..ww ww..ww wwwww. ww..ww ww..ww wwwww.",
        "R": "wwwww. ww..ww ww..ww wwwww. ww.ww. ww..ww ww..ww",
        "W": "ww...ww ww...ww ww...ww ww.w.ww wwwwwww www.www ww...ww",
        "O": ".wwww. ww..ww ww..ww ww..ww ww..ww ww..ww .wwww.",
        "D": "wwwww. ww..ww ww..ww ww..ww ww..ww ww..ww wwwww.",
    }
    word = np.hstack([np.hstack([sketch(letters[each]), blank(1, 7)]) for each in "EMBERWOOD"])
    inside = word[:, :-1].repeat(3, 0).repeat(2, 1) != CLEAR
    x, y = grid(*inside.shape[::-1])
    canvas = blank(inside.shape[1] + 2, inside.shape[0] + 4)
    stamp(canvas, np.where(inside, "p", CLEAR), 1, 3)
    stamp(canvas, np.where(inside, shade(FIRE, 4.1 - y / 8 + dither(x, y) * 0.5), CLEAR), 1, 1)
    return outlined(canvas)
