"""Running a loop that can raise at the speed of one that cannot.

A loop that may stop at any row is not vectorised. So the compiler adds a *hopeful* version, which
goes on through its rows and says only at the end whether one of them may have had to raise. Those
rows are then put back as they were, and run again by the exact version.
"""

import cython
from cython import address, p_void, pointer, sizeof
from cython.cimports.covey.ecs.core.layout import Body, Bytes, Call, Matches, Share, Written
from cython.cimports.libc.stdint import int64_t

if not cython.compiled:
    from .splitting import next_rows
    from .undo import back_up, take_back

HOPED_BYTES = cython.declare(int64_t, 8192)  # With their backup, they stay in the first cache.
FEWEST_HOPED_ROWS = cython.declare(int64_t, 64)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def run_hopefully(
    call: pointer[Call],
    hopeful: Body,
    exact: Body,
    captured: p_void,
    share: pointer[Share],
    matches: pointer[Matches],
    written: pointer[Written],
) -> cython.int:
    room = cython.declare(cython.char[16384])
    rows = cython.declare(Share)
    rest: Share = share[0]
    size: int64_t = 0
    each: pointer[Written] = written
    while each.size:
        size += each.size
        each += 1
    most: int64_t = max(HOPED_BYTES // max(size, 1) // FEWEST_HOPED_ROWS, 1) * FEWEST_HOPED_ROWS
    while next_rows(matches, address(rest), most, address(rows)):
        log: Bytes = Bytes(address(room[0]), 0, sizeof(room))
        is_worth_it: cython.bint = rows.last_stop - rows.first_row >= FEWEST_HOPED_ROWS
        if is_worth_it and back_up(call, matches, address(rows), written, address(log), False):
            if not hopeful(call, captured, address(rows)):
                continue
            take_back(address(log))
        if exact(call, captured, address(rows)):
            return 1
    return 0
