"""One pass over the players, which gives each a cue, and one over the nodes, which follow them.

Nothing outlasts a run, so there is nothing to rewind.
"""

import cython
from cython import NULL, cast, double, p_void, pointer, size_t, sizeof
from cython.cimports.covey.ecs.core.layout import Columns, Location, Matches, Rows, stamp_row
from cython.cimports.libc.stdint import int32_t, int64_t, uint32_t
from cython.cimports.libc.stdlib import calloc, free

if not cython.compiled:
    from .players import Cue, Player, advance, head_at, player_at
    from .posing import objects_of, pose_transform, pose_weights
    from .tracks import Tracks


def animate(
    players: size_t, nodes: size_t, tick: uint32_t, delta: double, look_up: object, finished: list
) -> list:
    """Take the Matches of animate_models. `look_up` gives a model's Tracks, once it has loaded.

    The entity and the name of each clip that ends are added to `finished`. It returns the model and
    the `animation` of each player that asks for one that does not exist.
    """
    run: Run = Run(players, tick, delta, look_up)
    run.finished = finished
    number: int64_t
    for number in range(run.players.count):
        run.advance_table(number)
    tables: pointer[Matches] = cast(pointer[Matches], nodes)
    for number in range(tables.count if run.has_cues else 0):
        run.pose_table(tables.pointers + number * tables.stride)
    return run.unknown


@cython.final
@cython.cclass
class Run:
    players: pointer[Matches]
    tick: uint32_t
    delta: double
    look_up: object
    cues: pointer[pointer[Cue]]  # by match and row
    count: int64_t
    has_cues: cython.bint
    tracks_of: dict  # It owns the Tracks that cues point to.
    finished: list
    unknown: list

    def __cinit__(self, players: size_t, tick: uint32_t, delta: double, look_up: object):
        self.players = cast(pointer[Matches], players)
        self.tick, self.delta, self.look_up = tick, delta, look_up
        self.tracks_of, self.unknown = {0: None}, []
        self.cues = cast(pointer[pointer[Cue]], zeroed(self.players.count, sizeof(p_void)))
        self.count = self.players.count

    def __dealloc__(self):
        number: int64_t
        for number in range(self.count):
            free(self.cues[number])
        free(self.cues)

    @cython.cfunc
    def advance_table(self, number: int64_t) -> cython.int:
        match: pointer[p_void] = self.players.pointers + number * self.players.stride
        rows: pointer[Rows] = cast(pointer[Rows], match[0])
        players: pointer[Columns] = cast(pointer[Columns], match[1])
        heads: pointer[Columns] = cast(pointer[Columns], match[2])
        models: pointer[int64_t] = cast(
            pointer[int64_t], cast(pointer[Columns], match[3]).leaves[0]
        )
        animations: object = objects_of(players)
        self.cues[number] = cast(pointer[Cue], zeroed(rows.count, sizeof(Cue)))
        tracks: Tracks = None
        row: int64_t
        for row in range(rows.count):
            if row == 0 or models[row] != models[row - 1]:
                if models[row] not in self.tracks_of:
                    self.tracks_of[models[row]] = self.look_up(models[row])
                tracks = self.tracks_of[models[row]]
            if tracks is None:
                continue
            animation = animations[row]
            clip: int32_t = tracks.find(animation)
            if clip < 0 and animation is not None and animation != 0:  # 0 is only the default.
                self.unknown.append((models[row], animation))
            player: Player = player_at(players, row)
            was_done: cython.bint = player.done[0]
            cue: pointer[Cue] = self.cues[number] + row
            if advance(player, head_at(heads, row), tracks, clip, self.delta, cue):
                cue.tracks, self.has_cues = cast(p_void, tracks), True
                stamp_row(players, row, self.tick)
                stamp_row(heads, row, self.tick)
                if player.done[0] and not was_done:
                    self.finished.append((rows.entities[row], tracks.names[clip]))
        return 0

    @cython.cfunc
    @cython.exceptval(check=False)
    def cue_of(self, root: int64_t) -> pointer[Cue]:
        """NULL unless it lives, and has a player."""
        if cast(uint32_t, root) >= self.players.index.size:
            return NULL
        location: pointer[Location] = self.players.index.locations + cast(uint32_t, root)
        if location.table == 0 or location.generation != root >> 32:
            return NULL
        match: int32_t = self.players.of_table[location.table]
        if match < 0:
            return NULL
        return self.cues[match] + location.row

    @cython.cfunc
    def pose_table(self, match: pointer[p_void]) -> cython.int:
        nodes: pointer[Columns] = cast(pointer[Columns], match[1])
        row: int64_t
        for row in range(cast(pointer[Rows], match[0]).count):
            cue: pointer[Cue] = self.cue_of(cast(pointer[int64_t], nodes.leaves[0])[row])
            if cue == NULL or cue.tracks == NULL:
                continue
            tracks: Tracks = cast(Tracks, cue.tracks)
            member: int64_t = cast(pointer[int32_t], nodes.leaves[1])[row]
            if not 0 <= member < tracks.poses.shape[0]:
                continue  # It was saved with another version of the model, and will be replaced.
            pose_transform(match, row, member, tracks, cue, self.tick)
            if match[3] != NULL and match[4] != NULL:
                pose_weights(match, row, member, tracks, cue, self.tick)
            stamp_row(nodes, row, self.tick)
        return 0


@cython.cfunc
def zeroed(count: int64_t, size: size_t) -> p_void:
    memory: p_void = calloc(count + 1, size)
    if memory == NULL:
        raise MemoryError
    return memory
