"""Raising KeyboardInterrupt on entering each function of a frame, where CPython delivers Ctrl-C."""

import contextlib
import gc
import sys
from pathlib import Path

import covey

PACKAGE = str(Path(covey.__file__).parent)


def interrupted(action, place=None):
    """Run it until it gets to that place. Returns the engine's places that it has passed."""
    places = {}

    def trace(frame, *_):
        code, caller = frame.f_code, frame.f_back
        if code.co_filename.startswith(PACKAGE):
            here = code.co_qualname, caller.f_code.co_qualname, caller.f_lineno
            places[here] = None
            if here == place:
                raise KeyboardInterrupt

    before = sys.gettrace()
    gc.disable()  # Python would swallow an interrupt in a finalizer.
    sys.settrace(trace)
    try:
        with contextlib.suppress(KeyboardInterrupt):
            action()
    finally:
        sys.settrace(before)
        gc.enable()
    return list(places)


def spoiling_places(app, change, observe, every=1):
    """Those where two interrupts in a row lead to another result than whole frames do.

    `change(turn)` puts the game in one of two states, 0 and 1, and `observe()` gives the result.
    With `every`, only one place in so many is tried.
    """

    def play(turn, place=None):
        change(turn)
        places = [interrupted(lambda: app.update(1 / 60), place) for _ in range(2)]
        for _ in range(2):
            app.update(1 / 60)
        return places[0], observe()

    play(0), play(1)
    whole = [play(0), play(1)]
    assert whole[0][1] != whole[1][1] and len(whole[0][0]) > 10
    spoiling = []
    for place in list(dict.fromkeys(whole[0][0] + whole[1][0]))[::every]:
        for turn, (places, result) in enumerate(whole):
            if play(turn, place if place in places else None)[1] != result:
                spoiling.append(place)
    return spoiling
