"""The fox, and what it meets. Each function gives the frames of one animation."""

import numpy as np

from covey.demos.platformer.workshop.paint import (
    CLEAR,
    Picture,
    blank,
    grid,
    outlined,
    shade,
    sketch,
    stamp,
)

HEAD = sketch("""
    .g......g....
    .gr....gr....
    .ryr...rrr...
    .ryrrrrrrr...
    qrrrssssrrr..
    qrrrrKrrrKr..
    qrrrrKrrrKr..
    wwqrrrrwwwwwK
    .wwwwwwwwwww.
    ..8wwwwww8...
""")
BODY = sketch("uvvvvvv .uuuuu. qrrwww. qrrww8. .qrrr..")
SCARVES = sketch("..u .vu .v. .u."), sketch("v.vvu .vu.. ....."), sketch(".v..u vuvvu .....")
TAILS = (
    sketch(".ww.... www.... wwrr... 8rrrr.. .qrrrrq ..qqqq."),
    sketch("....... ww..... wwwr... wwrrr.. .8rrrrq ..qqqq."),
    sketch("....... ....... ....... .wwrr.. wwwrrrq .8qqqq."),
)
LEGS = {
    "stand": sketch("..q..q... ..gg.gg.. ........."),
    "reach": sketch(".qq..qq.. gg.....gg ........."),
    "land": sketch(".gq..q... .....g... .....gg.."),
    "pass": sketch("...qq.... ..ggg.... ........."),
    "push": sketch("..q..qg.. .g....g.. .g......."),
}


def fox(legs: str, lift: int = 0, nod: int = 0, tail: int = 0, scarf: int = 0) -> Picture:
    """Its middle is that of its collider, 7 pixels above the ground."""
    canvas = blank(28, 28)
    stamp(canvas, TAILS[tail], 4, 13 - lift)
    stamp(canvas, LEGS[legs], 10, 19 - lift)
    stamp(canvas, BODY, 11, 14 - lift)
    stamp(canvas, SCARVES[scarf], 11 - SCARVES[scarf].shape[1], 14 - lift - bool(scarf))
    return outlined(stamp(canvas, HEAD, 9, 4 - lift + nod))


def fox_idle() -> list[Picture]:
    return [fox("stand", nod=nod, tail=tail) for nod, tail in ((0, 0), (0, 1), (1, 1), (1, 0))]


def fox_run() -> list[Picture]:
    return [
        fox("reach", lift=2, tail=2, scarf=1),
        fox("land", lift=1, tail=1, scarf=2),
        fox("pass", nod=1, tail=1, scarf=1),
        fox("push", lift=1, tail=2, scarf=2),
    ]


def beetle() -> list[Picture]:
    shell = sketch("""
        ....vvvvu......w
        ..uvxxuvuut...w8
        .uuvvuuuuutt..8.
        .uuuuuutuutm8o8.
        tuuttuuuuttKnnm.
        ttttuuuttttKnswm
        .ttttttttttmmmm.
    """)
    legs = sketch("..n...n...n.. .n.....n.n..."), sketch("..n...n...n.. ...n.n.....n.")
    return [
        outlined(stamp(stamp(blank(20, 16), legs[step], 3, 11), shell, 2, 4 + step))
        for step in (0, 1)
    ]


def bat() -> list[Picture]:
    body = sketch("4....4 44..44 344443 3s44s3 344443 .w33w. ..22..")
    wings = (
        sketch("yy..... 44yy... .344y.. .3344y. ..3.344 .....33 ....... ....... ......."),
        sketch("....... ....... ....... ..yyyy. yy44444 4343433 3..3... ....... ......."),
        sketch("....... ....... ....... .....y. ...yy44 ..y4433 .y443.. .443... .4....."),
    )
    frames = []
    for wing in (0, 1, 2, 1):
        canvas = stamp(stamp(blank(24, 16), wings[wing], 2, 3), wings[wing][:, ::-1], 15, 3)
        frames.append(outlined(stamp(canvas, body, 9, 5 - wing // 2)))
    return frames


def ember() -> list[Picture]:
    """A gem that turns."""
    x, y = grid(12, 14)
    across, down = x - 5.5, y - 6.5
    frames = []
    for half_width, facet in ((4.9, 0), (4.4, 1), (3.4, 2), (2.6, 0), (3.4, -2), (4.4, -1)):
        inside = abs(across) / half_width + abs(down) / 6.4 < 1
        level = 1 + (across < facet) * 1 + (down < 0) + ((down < 0) & (abs(across - facet + 1) < 1))
        frames.append(outlined(np.where(inside, shade("pqrsw", level), CLEAR)))
    return frames


def heart() -> list[Picture]:
    """A full one, and an empty one."""
    full = sketch(".55.55. 5w55554 5555554 .55554. ..554.. ...4...")
    return [
        outlined(stamp(blank(9, 8), picture, 1, 1))
        for picture in (full, np.where(full == CLEAR, CLEAR, "1"))
    ]
