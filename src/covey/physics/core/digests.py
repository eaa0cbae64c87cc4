"""The digest of all that keeps a body at rest: its own values, its joints and its neighbours.

A body sleeps for as long as this equals the digest in its RigidBody. So whether it wakes follows
from the components, and not from which changes this process happens to have seen.
"""

import cython
from cython import address, double, pointer
from cython.cimports.covey.physics.core.chipmunk import Vec
from cython.cimports.covey.physics.core.layout import STATIC, Engine, Node, Piece, Tie
from cython.cimports.libc.stdint import uint64_t
from cython.cimports.libc.string import memcpy

if not cython.compiled:
    from .index import find_pieces, found_at
    from .lists import node_of
    from .nodes import are_solid, can_meet
    from .ties import first_tie, next_tie

MULTIPLIER = cython.declare(uint64_t, 0x9E3779B97F4A7C15)


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def mix(digest: uint64_t, word: uint64_t) -> uint64_t:
    digest = (digest ^ word) * MULTIPLIER
    digest = (digest ^ (digest >> 32)) * MULTIPLIER
    return digest ^ (digest >> 29)


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def mix_two(digest: uint64_t, first: double, second: double) -> uint64_t:
    both: Vec = Vec(first + 0, second + 0)  # A negative zero becomes a plain one.
    words = cython.declare(uint64_t[2])
    memcpy(words, address(both), 16)
    return mix(mix(digest, words[0]), words[1])


@cython.cfunc
@cython.exceptval(check=False)
def digest_of_shape(piece: pointer[Piece]) -> uint64_t:
    """It leaves out the part's number, which an edit far away in the same collider can change."""
    digest: uint64_t = mix(mix(mix(1, piece.entity), piece.layers), piece.mask)
    digest = mix(mix(digest, piece.interest), piece.is_one_way)
    digest = mix_two(mix_two(digest, piece.friction, piece.restitution), piece.hull.radius, 0)
    for at in range(piece.hull.count):
        digest = mix_two(digest, piece.local_points[at].x, piece.local_points[at].y)
    return digest


@cython.cfunc
@cython.exceptval(check=False)
def digest_of_pose(node: pointer[Node]) -> uint64_t:
    if not node or node.is_absent:
        return 0
    digest: uint64_t = mix(mix(mix(2, node.entity), node.kind), node.role)
    digest = mix_two(digest, node.body.origin.x, node.body.origin.y)
    return mix_two(digest, node.body.x_axis.x, node.body.x_axis.y)


@cython.cfunc
@cython.exceptval(check=False)
def digest_of_surroundings(engine: pointer[Engine], node: pointer[Node]) -> uint64_t:
    """A sensor that can move is no part of it, since its pairs are found in every step."""
    digest: uint64_t = 0
    for at in range(node.piece_count):
        own: pointer[Piece] = node.pieces + at
        digest += own.digest
        find_pieces(engine, own.bounds, True)
        for each in range(engine.found.count):
            other: pointer[Piece] = found_at(engine, each)
            if can_meet(own, other) and (are_solid(own, other) or other.node.kind == STATIC):
                digest += mix(digest_of_pose(other.node), other.digest)
    return digest


@cython.cfunc
@cython.exceptval(check=False)
def digest_of_rest(engine: pointer[Engine], node: pointer[Node]) -> uint64_t:
    """It is never 0, which stands for a body that is awake."""
    if not node.knows_surroundings:
        node.surroundings, node.knows_surroundings = digest_of_surroundings(engine, node), True
    digest: uint64_t = mix(mix(digest_of_pose(node), node.surroundings), node.is_upright)
    digest = mix_two(digest, node.mass, node.gravity_scale)
    digest = mix_two(digest, node.damping, node.angular_damping)
    digest = mix_two(digest, engine.gravity.x, engine.gravity.y)
    tie: pointer[Tie] = first_tie(engine, node)
    while tie:
        digest += mix(tie.digest, digest_of_pose(node_of(engine, tie.second)))
        tie = next_tie(engine, tie)
    return digest | 1
