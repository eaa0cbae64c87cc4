"""What Python sees of the core."""

import cython
import numpy as np
from cython import address, cast, double, p_char, p_void, pointer, size_t, sizeof
from cython.cimports.covey.physics.core.chipmunk import Body, Handler, Library, Space, Vec
from cython.cimports.covey.physics.core.layout import (
    KINEMATIC,
    NONE,
    SCENERY,
    STATIC,
    Contact,
    Engine,
    Finding,
    Hull,
    Key,
    KinematicPose,
    List,
    Node,
    Piece,
    Request,
    RestingContact,
    Search,
    Stillness,
    Tie,
    Touch,
)
from cython.cimports.cpython.buffer import PyBUF_SIMPLE, PyBuffer_Release, PyObject_GetBuffer
from cython.cimports.cpython.ref import Py_REFCNT
from cython.cimports.libc.math import atan2
from cython.cimports.libc.stdint import int64_t, uintptr_t
from cython.cimports.libc.stdlib import calloc
from cython.cimports.libc.string import memcpy

if not cython.compiled:
    from .contacts import accelerate_all, before_solving, collide_in_order, run_solver, skip_placing
    from .geometry import along, turned, vec
    from .index import limit_foresight, list_pieces
    from .lists import free_lists, make_room, node_at, node_of
    from .nodes import (
        add_piece,
        disturb,
        drop_node,
        drop_pieces,
        free_the_dead,
        hold_still,
        hull_of,
        new_node,
        note_absence,
        set_active,
        set_kind,
        take_settings,
    )
    from .resting import remember_contacts, renew_resting, resting_contact
    from .searching import begin_search, end_search, fill_hull, search_with, sort_findings
    from .sleeping import fall_asleep, read_stillness
    from .stepping import move_all, read_bodies, wake_and_pair
    from .tables import follow_body_tables, place_all


@cython.cfunc
def memory_of(array: object) -> p_void:
    view = cython.declare(cython.Py_buffer)
    PyObject_GetBuffer(array, address(view), PyBUF_SIMPLE)
    memory: p_void = view.buf
    PyBuffer_Release(address(view))
    return memory


@cython.cfunc
def borrow_rows(array: object, size: size_t) -> List:
    count: cython.Py_ssize_t = cast(size_t, array.nbytes) // size
    return List(cast(p_char, memory_of(array)), count, count)


@cython.cfunc
def copy_rows(rows: pointer[List], size: size_t, earlier: object, buffers: list) -> object:
    """An array of int64, or None if neither this step nor the last has left any rows.

    It is a view of one of the last two buffers, if nothing else still has that. For a new one in
    each step, the system would have to clear fresh pages.
    """
    if not (rows.count or len(earlier)):
        return None
    words: cython.Py_ssize_t = rows.count * size // 8
    for buffer in buffers:
        if Py_REFCNT(buffer) == 2 and words <= len(buffer) <= 2 * words:
            break
    else:
        buffer = np.empty(words + words // 8, np.int64)
        buffers[:] = buffer, *buffers[:1]
    if rows.count:
        memcpy(memory_of(buffer), rows.items, rows.count * size)
    return buffer[:words].reshape(rows.count, size // 8)


def reported_pair_rests(resting: object, a: int64_t, b: int64_t) -> bool:
    """Whether these rows of RestingContact have the two colliders, in either order."""
    rows: List = borrow_rows(resting, sizeof(RestingContact))
    one: Key = Key(a, b, -1, -1)
    other: Key = Key(b, a, -1, -1)
    if resting_contact(address(rows), address(one)):
        return True
    return resting_contact(address(rows), address(other)) != cython.NULL


@cython.cfunc
def check_layout(
    library: pointer[Library], space: pointer[Space], body: pointer[Body]
) -> cython.int:
    space.data, space.shape_counter = body, 12345
    if (
        library.space_data(space) != body
        or library.shape_counter(space) != 12345
        or library.body_data(body) != body.data
    ):
        raise RuntimeError("This build of pymunk is not one that Covey knows. Install pymunk 7.4.")
    return 0


@cython.final
@cython.cclass
class Simulation:
    """The bodies of one world. `problems` gathers (entity, code) for each new bad value."""

    engine: Engine
    buffers: list  # For each array of PhysicsMemory, those of `copy_rows`.
    problems = cython.declare(list, visibility="readonly")

    def __cinit__(self, functions: list):
        engine: pointer[Engine] = address(self.engine)
        library: pointer[Library] = address(engine.library)
        for at in range(sizeof(Library) // sizeof(p_void)):
            cast(pointer[uintptr_t], library)[at] = functions[at]
        self.problems, self.buffers = [], [[], [], [], []]
        engine.space, engine.delta = library.new_space(), 1
        engine.clock, engine.anchor = library.new_body(), library.new_body()
        engine.clock.data = engine
        check_layout(library, engine.space, engine.clock)
        engine.clock.accelerate = accelerate_all
        library.add_body(engine.space, engine.clock)
        engine.space.persistence, engine.space.slop = 1, 0.2
        engine.fixed, engine.moving = engine.space.fixed, engine.space.moving
        limit_foresight(engine)
        engine.stand_in.methods = address(engine.stand_in_methods)
        engine.stand_in_methods.each = skip_placing
        engine.stand_in_methods.find_pairs = collide_in_order
        handler: pointer[Handler] = library.global_handler(engine.space)
        handler.before_solving, handler.data = before_solving, engine

    def __dealloc__(self):
        engine: pointer[Engine] = address(self.engine)
        if not engine.space:
            return
        engine.sleeper_count = 0
        for at in range(engine.nodes.capacity):
            if node_at(address(engine.nodes), at):
                drop_node(engine, node_at(address(engine.nodes), at))
        engine.library.free_space(engine.space)
        engine.library.free_body(engine.clock)
        engine.library.free_body(engine.anchor)
        free_the_dead(engine)
        free_lists(engine)

    @property
    def space(self):
        return cast(uintptr_t, self.engine.space)

    @cython.cfunc
    def check_memory(self) -> cython.int:
        if self.engine.is_out_of_memory:
            self.engine.is_out_of_memory = False
            raise MemoryError
        return 0

    @cython.cfunc
    def node(self, entity: int64_t) -> pointer[Node]:
        node: pointer[Node] = node_of(address(self.engine), entity)
        if not node:
            raise KeyError(entity)
        return node

    def set_body(self, entity: int64_t, role: cython.int, frame: tuple):
        """Make it if it is new, which the index must be free for. `place` has to follow."""
        engine: pointer[Engine] = address(self.engine)
        node: pointer[Node] = node_of(engine, entity)
        if not node:
            node = new_node(engine, entity)
        if role != node.role:
            disturb(engine, node)
            set_kind(engine, node, STATIC if role == SCENERY else KINEMATIC, False)
            node.role, node.ground, node.value_problem = role, 0, NONE
            node.is_stepped = node.is_stirring = node.is_driven = False
            node.depth = 0
        node.frame.origin, node.frame.turn = vec(frame[0], frame[1]), vec(frame[2], frame[3])
        node.frame.scale, node.is_placed = vec(frame[4], frame[5]), False
        set_active(engine, entity, True)

    def remove_body(self, entity: int64_t):
        drop_node(address(self.engine), self.node(entity))

    def set_pieces(self, entity: int64_t, pieces, centre: tuple, unit_moment: double):
        """With None for the pieces, the body stays out of the simulation."""
        engine: pointer[Engine] = address(self.engine)
        node: pointer[Node] = self.node(entity)
        drop_pieces(engine, node)
        node.is_misshapen, node.unit_moment = pieces is None, unit_moment
        note_absence(node)
        body: pointer[Body] = node.body
        body.local_centre = vec(centre[0], centre[1])
        body.centre = along(body.origin, turned(body.local_centre, body.x_axis), 1)
        if pieces:
            node.pieces = cast(pointer[Piece], calloc(len(pieces), sizeof(Piece)))
            if not node.pieces:
                raise MemoryError
            for described in pieces:
                add_piece(engine, node, described)
        disturb(engine, node)

    def set_settings(self, entity: int64_t, by_source: dict):
        """Give its pieces new values of their Colliders. None may become a sensor, or cease to."""
        engine: pointer[Engine] = address(self.engine)
        node: pointer[Node] = self.node(entity)
        for at in range(node.piece_count):
            take_settings(engine, node.pieces + at, by_source[node.pieces[at].source])
        disturb(engine, node)

    def index_pieces(self):
        """Let searches find the pieces that have been set."""
        list_pieces(address(self.engine))

    def set_ties(self, rows):
        """Each row is a Tie."""
        engine: pointer[Engine] = address(self.engine)
        for at in range(engine.ties.count):
            set_active(engine, cast(pointer[Tie], engine.ties.items)[at].first, True)
        ties: List = borrow_rows(rows, sizeof(Tie))
        make_room(engine, address(engine.ties), ties.count + 1, sizeof(Tie))
        self.check_memory()
        memcpy(engine.ties.items, ties.items, ties.count * sizeof(Tie))
        engine.ties.count = ties.count
        for at in range(engine.ties.count):
            set_active(engine, cast(pointer[Tie], engine.ties.items)[at].first, True)

    @property
    def litter(self):
        """How many shapes and bodies wait for a step to free them."""
        return self.engine.dead_shapes.count + self.engine.dead_bodies.count

    def free_litter(self):
        """Take a step in which nothing touches. The space must have no joints."""
        self.engine.sorted_pairs.count = self.engine.stepped.count = 0
        run_solver(address(self.engine))

    def standing_problems(self):
        """All that `problems` has had, and that have not been mended since."""
        engine: pointer[Engine] = address(self.engine)
        found = []
        for at in range(engine.nodes.capacity):
            node: pointer[Node] = node_at(address(engine.nodes), at)
            if node and node.pose_problem != NONE:
                found.append((node.entity, node.pose_problem))
            if node and node.value_problem != NONE:
                found.append((node.entity, node.value_problem))
        return found

    def place(self, query, is_thorough: cython.bint, also: set):
        """Follow the Transforms that changed and those of `also`, or all.

        Returns the bodies whose scale is new.
        """
        return place_all(address(self.engine), query, is_thorough, also, self.problems)

    def begin_epoch(self):
        """Make the next step read every body, and take nothing for granted about sleepers."""
        self.engine.is_all_disturbed = self.engine.is_resting_stale = True
        self.engine.read_tick = 0

    def begin_step(self, bodies, characters, gravity: tuple, timing: tuple, stillness, kinematic):
        """Read the bodies, wake some, and find pairs. The arrays are those of PhysicsMemory."""
        engine: pointer[Engine] = address(self.engine)
        engine.delta, engine.clock_of_frame, engine.steps_left, engine.step_number = timing
        engine.is_all_disturbed |= (engine.gravity.x, engine.gravity.y) != gravity
        engine.gravity = vec(gravity[0], gravity[1])
        follow_body_tables(engine, bodies, characters, self.problems)
        read_bodies(engine, characters, self.problems)
        read_stillness(engine, borrow_rows(stillness, sizeof(Stillness)))
        wake_and_pair(engine, borrow_rows(kinematic, sizeof(KinematicPose)))

    def for_joint(self, entity: int64_t):
        """A body's address and angle, and whether it can be moved, can be turned, and sleeps.

        0 is the world.
        """
        node: pointer[Node] = self.node(entity) if entity else cython.NULL
        if node and node.is_absent:
            return None
        body: pointer[Body] = node.body if node else self.engine.anchor
        if not node or not node.is_in_moving_index:
            hold_still(body)
        body.angle = atan2(body.x_axis.y, body.x_axis.x)
        gives = body.inverse_mass > 0, body.inverse_moment > 0
        return cast(uintptr_t, body), body.angle, *gives, node != cython.NULL and node.is_asleep

    def end_step(self, characters, iterations: cython.int, earlier: tuple):
        """Solve and move. `earlier` is the contacts, resting, stillness and kinematic arrays.

        Returns their successors, with None for one that stays; the touches to report; and the
        reported pairs that have ceased to rest.
        """
        engine: pointer[Engine] = address(self.engine)
        engine.space.iterations = iterations
        contacts: List = borrow_rows(earlier[0], sizeof(Contact))
        engine.earlier = cast(pointer[Contact], contacts.items)
        engine.earlier_end = engine.earlier + contacts.count
        engine.earlier_resting = borrow_rows(earlier[1], sizeof(RestingContact))
        run_solver(engine)
        resting = None
        fall_asleep(engine)
        remember_contacts(engine)
        if renew_resting(engine):
            resting = copy_rows(
                address(engine.resting), sizeof(RestingContact), earlier[1], self.buffers[1]
            )
        move_all(engine, characters, engine.read_tick, self.problems)
        self.check_memory()
        arrays = (
            copy_rows(address(engine.contacts), sizeof(Contact), earlier[0], self.buffers[0]),
            resting,
            copy_rows(address(engine.stillness), sizeof(Stillness), earlier[2], self.buffers[2]),
            copy_rows(
                address(engine.kinematic), sizeof(KinematicPose), earlier[3], self.buffers[3]
            ),
        )
        woken = []
        for at in range(engine.woken_pairs.count):
            key: pointer[Key] = cast(pointer[Key], engine.woken_pairs.items) + at
            woken.append((key.first, key.second))
        return arrays, self.touches(), woken

    @cython.cfunc
    def touches(self) -> dict:
        """By the pair of colliders: the whole impulse, and the first point and normal."""
        found = {}
        for at in range(self.engine.touches.count):
            touch: pointer[Touch] = cast(pointer[Touch], self.engine.touches.items) + at
            impulse: double = 0
            for which in range(touch.arbiter.count if touch.arbiter else 0):
                impulse += touch.arbiter.points[which].normal_impulse
            where = touch.point.x, touch.point.y, touch.normal.x, touch.normal.y
            pair = touch.first.entity, touch.second.entity
            found.setdefault(pair, [0.0, where])[0] += impulse
        return found

    @property
    def address(self):
        return cast(uintptr_t, address(self.engine))

    def search(self, words: tuple, hulls):
        """The findings for the members of a Request, or None if that is unfit.

        `hulls` are in the world. Unless they are None, they take the place of the request's form.
        """
        request = cython.declare(Request)
        request.form, request.size.x, request.size.y, request.offset.x, request.offset.y = words[:5]
        request.angle, request.start.x, request.start.y, request.end.x, request.end.y = words[5:10]
        request.is_sweep, request.mask, request.exclude, request.with_sensors = words[10:]
        points = cython.declare(Vec[4])
        hull: Hull = Hull(address(points[0]), 0, 0)
        if not fill_hull(address(request), address(hull)):
            return None
        search = cython.declare(Search)
        begin_search(address(search), address(self.engine), address(request))
        try:
            if hulls is None:
                search_with(address(search), hull)
            for outline, radius in hulls or ():
                corners = np.array(outline, np.float64)
                hull = Hull(cast(pointer[Vec], memory_of(corners)), len(corners), radius)
                search_with(address(search), hull)
            if search.is_out_of_memory:
                raise MemoryError
            sort_findings(address(search))
            found = []
            for at in range(search.count):
                each: pointer[Finding] = search.findings + at
                point, normal = (each.point.x, each.point.y), (each.normal.x, each.normal.y)
                found.append((each.entity, point, normal, each.fraction))
            return found
        finally:
            end_search(address(search))

    def outlines(self, entity: int64_t):
        """A body's origin, turn and pieces in the world, in complex numbers. None if it is out."""
        node: pointer[Node] = self.node(entity)
        if node.is_absent:
            return None
        pieces = []
        for at in range(node.piece_count):
            hull: pointer[Hull] = hull_of(node.pieces + at)
            points = []
            for each in range(hull.count):
                points.append(complex(hull.points[each].x, hull.points[each].y))
            pieces.append((points, hull.radius, node.pieces[at].is_sensor))
        body: pointer[Body] = node.body
        return complex(body.origin.x, body.origin.y), complex(body.x_axis.x, body.x_axis.y), pieces
