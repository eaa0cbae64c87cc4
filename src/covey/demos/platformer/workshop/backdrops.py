"""The sky, and the layers that scroll before it, whose left and right edges meet."""

import numpy as np

from covey.demos.platformer.workshop.paint import (
    CLEAR,
    SKY,
    Picture,
    blank,
    dither,
    grid,
    noise,
    ridge,
    shade,
)

WIDTH, HEIGHT = 384, 216


def sky() -> Picture:
    """It is twice as wide as the view, and goes from sunset to night."""
    x, y = grid(2 * WIDTH, HEIGHT)
    from_sun = np.sqrt((x - 272) ** 2 + (y - 90) ** 2)
    daylight = 1 - 0.55 * ((x - 380) / 200).clip(0, 1)
    level = y / 19 * daylight + (1 - from_sun / 120).clip(0) ** 2 * 2.6
    canvas = shade(SKY[:-1], level + (dither(x, y) - 0.5) * 0.4)
    stars = (noise(x, y) < 0.004) & (level < 2.8)
    canvas[stars] = shade("3478", noise(y, x) * 5 - level)[stars]
    canvas[from_sun < 23] = "8"
    canvas[from_sun < 20] = "w"
    canvas[((x - 706) ** 2 + (y - 52) ** 2 < 110) & ((x - 701) ** 2 + (y - 49) ** 2 > 90)] = "w"
    for middle, row, length in ((100, 62, 58), (142, 70, 40), (246, 86, 46), (338, 70, 52)):
        top = row - (1 - ((x - middle) / length) ** 2) * (2 + 6 * ridge(x, 8, WIDTH, seed=row))
        cloud = (y > top) & (y <= row + (abs(x - middle - 6) < length / 2))
        canvas[cloud] = shade(SKY, row / 19 + 0.6 + (y >= row - 1))[cloud]
    return canvas


def mountains() -> Picture:
    x, y = grid(WIDTH, 256)
    canvas = blank(WIDTH, 256)
    for base, ramp, seed in ((62, "456", 11), (84, "345", 6)):
        top = base - 52 * ridge(x, 48, WIDTH, seed) - 7 * ridge(x, 8, WIDTH, seed)
        spur = x + (7 * ridge(y, 6, 252, seed)).astype(int)
        faces_sun = ridge(spur + 1, 48, WIDTH, seed) < ridge(spur, 48, WIDTH, seed)
        lit = faces_sun & (y - top < 12 + 14 * dither(x, y))
        haze = (y - base - 6 + dither(x, y) * 10) > 0
        canvas[y > top] = shade(ramp, (lit | haze) * 1)[y > top]
    return canvas


def pines(ramp: str, height: int, count: int, seed: int) -> Picture:
    """A wooded ridge: trees in the ramp's first colour, with its second on their sunny edge."""
    x, y = grid(WIDTH, 256)
    wood = y > height + 22 - 16 * ridge(x, 64, WIDTH, seed)
    for number in range(count):
        middle = int((number + noise(number, seed)) * WIDTH / count)
        below = y - int(noise(seed, number) * height * 0.55) - 14 + 14 * ridge(x, 64, WIDTH, seed)
        across = abs((x - middle + WIDTH // 2) % WIDTH - WIDTH // 2)
        tier = height // 9 + 1
        wood |= (below > 0) & (across <= below * 0.17 + below % tier * 0.45)
    rim = ~np.roll(wood, (1, -1), axis=(0, 1)) & (y < height)
    return np.where(wood, shade(ramp, rim * 1), CLEAR)
