"""What Python sees of the core."""

import cython
import numpy as np
from cython import address, cast, double, p_void, pointer, sizeof
from cython.cimports.covey.physics.core.chipmunk import Body, Handler, Library, Space, Vec
from cython.cimports.covey.physics.core.layout import (
    CHARACTER,
    KINEMATIC,
    MOVE,
    NONE,
    READ,
    RIGID,
    SCENERY,
    STATIC,
    WRITE,
    Contact,
    Engine,
    Finding,
    Hull,
    Node,
    Piece,
    Request,
    Search,
    Touch,
)
from cython.cimports.cpython.buffer import PyBUF_SIMPLE, PyBuffer_Release, PyObject_GetBuffer
from cython.cimports.libc.math import atan2
from cython.cimports.libc.stdint import int64_t, uint32_t, uintptr_t
from cython.cimports.libc.stdlib import calloc, free

if not cython.compiled:
    from .columns import set_kind
    from .contacts import (
        accelerate_all,
        before_solving,
        collide_in_order,
        remember_contacts,
        run_solver,
        skip_placing,
    )
    from .geometry import along, turned, vec
    from .nodes import (
        add_piece,
        drop_node,
        drop_pieces,
        free_the_dead,
        hold_still,
        hull_of,
        item_at,
        make_room,
        node_of,
    )
    from .searching import begin_search, end_search, fill_hull, search_with, sort_findings
    from .tables import place_all, visit

CONTACT_WIDTH = sizeof(Contact) // 8


@cython.cfunc
def memory_of(array: object) -> p_void:
    view = cython.declare(cython.Py_buffer)
    PyObject_GetBuffer(array, address(view), PyBUF_SIMPLE)
    memory: p_void = view.buf
    PyBuffer_Release(address(view))
    return memory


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
    problems = cython.declare(list, visibility="readonly")

    def __cinit__(self, functions: list):
        engine: pointer[Engine] = address(self.engine)
        library: pointer[Library] = address(engine.library)
        for at in range(sizeof(Library) // sizeof(p_void)):
            cast(pointer[uintptr_t], library)[at] = functions[at]
        self.problems = []
        engine.space, engine.delta = library.new_space(), 1
        engine.clock, engine.anchor = library.new_body(), library.new_body()
        engine.clock.data = engine
        check_layout(library, engine.space, engine.clock)
        engine.clock.accelerate = accelerate_all
        library.add_body(engine.space, engine.clock)
        engine.space.persistence, engine.space.slop = 1, 0.2
        engine.fixed, engine.moving = engine.space.fixed, engine.space.moving
        engine.stand_in.methods = address(engine.stand_in_methods)
        engine.stand_in_methods.each = skip_placing
        engine.stand_in_methods.find_pairs = collide_in_order
        handler: pointer[Handler] = library.global_handler(engine.space)
        handler.before_solving, handler.data = before_solving, engine

    def __dealloc__(self):
        engine: pointer[Engine] = address(self.engine)
        if not engine.space:
            return
        for at in range(engine.nodes.capacity):
            if item_at(address(engine.nodes), at):
                drop_node(engine, cast(pointer[Node], item_at(address(engine.nodes), at)))
        engine.library.free_space(engine.space)
        engine.library.free_body(engine.clock)
        engine.library.free_body(engine.anchor)
        free_the_dead(engine)
        free(engine.nodes.items)
        free(engine.falling.items)
        free(engine.pairs.items)
        free(engine.sorted_pairs.items)
        free(engine.solved.items)
        free(engine.touches.items)
        free(engine.found.items)
        free(engine.dead_shapes.items)
        free(engine.dead_bodies.items)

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
            index: int64_t = cast(uint32_t, entity)
            make_room(engine, address(engine.nodes), index + 1, sizeof(p_void))
            self.check_memory()
            node = cast(pointer[Node], calloc(1, sizeof(Node)))
            if not node:
                raise MemoryError
            cast(pointer[p_void], engine.nodes.items)[index] = node
            node.entity, node.body, node.is_absent = entity, engine.library.new_body(), True
        node.role, node.ground, node.is_placed = role, 0, False
        node.frame.origin, node.frame.turn = vec(frame[0], frame[1]), vec(frame[2], frame[3])
        node.frame.scale = vec(frame[4], frame[5])
        set_kind(engine, node, STATIC if role == SCENERY else KINEMATIC)

    def remove_body(self, entity: int64_t):
        drop_node(address(self.engine), self.node(entity))

    def set_pieces(self, entity: int64_t, pieces, centre: tuple, unit_moment: double):
        """With None for the pieces, the body stays out of the simulation."""
        engine: pointer[Engine] = address(self.engine)
        node: pointer[Node] = self.node(entity)
        drop_pieces(engine, node)
        node.is_misshapen, node.unit_moment = pieces is None, unit_moment
        node.is_absent = node.is_misshapen or node.pose_problem != NONE
        body: pointer[Body] = node.body
        body.local_centre = vec(centre[0], centre[1])
        body.centre = along(body.origin, turned(body.local_centre, body.x_axis), 1)
        if pieces:
            node.pieces = cast(pointer[Piece], calloc(len(pieces), sizeof(Piece)))
            if not node.pieces:
                raise MemoryError
            for described in pieces:
                add_piece(engine, node, described)

    @property
    def litter(self):
        """How many shapes and bodies wait for a step to free them."""
        return self.engine.dead_shapes.count + self.engine.dead_bodies.count

    def free_litter(self):
        """Take a step in which nothing touches. The space must have no joints."""
        self.engine.is_idle, self.engine.falling.count = True, 0
        run_solver(address(self.engine))

    def standing_problems(self):
        """All that `problems` has had, and that have not been mended since."""
        engine: pointer[Engine] = address(self.engine)
        found = []
        for at in range(engine.nodes.capacity):
            node: pointer[Node] = cast(pointer[Node], item_at(address(engine.nodes), at))
            if node and node.pose_problem != NONE:
                found.append((node.entity, node.pose_problem))
            if node and node.value_problem != NONE:
                found.append((node.entity, node.value_problem))
        return found

    def place(self, query, is_thorough: cython.bint):
        """Follow the Transforms that changed, or all. Returns the bodies whose scale is new."""
        return place_all(address(self.engine), query, is_thorough, self.problems)

    def read(self, bodies, characters):
        """Begin a step."""
        self.engine.falling.count = 0
        visit(address(self.engine), bodies, RIGID, READ, self.problems)
        visit(address(self.engine), characters, CHARACTER, READ, self.problems)

    def for_joint(self, entity: int64_t):
        """A body's address and angle, and whether it can be moved and turned. 0 is the world."""
        node: pointer[Node] = self.node(entity) if entity else cython.NULL
        if node and node.is_absent:
            return None
        body: pointer[Body] = node.body if node else self.engine.anchor
        if not node or node.kind == STATIC:
            hold_still(body)
        body.angle = atan2(body.x_axis.y, body.x_axis.x)
        return cast(uintptr_t, body), body.angle, body.inverse_mass > 0, body.inverse_moment > 0

    def solve(self, delta: double, gravity: tuple, iterations: cython.int, earlier):
        """Takes the last step's contacts. Returns this step's, and the touches to report."""
        engine: pointer[Engine] = address(self.engine)
        engine.delta, engine.gravity = delta, vec(gravity[0], gravity[1])
        engine.is_idle, engine.space.iterations = False, iterations
        engine.earlier = cast(pointer[Contact], memory_of(earlier))
        engine.earlier_end = engine.earlier + cast(cython.Py_ssize_t, earlier.size // CONTACT_WIDTH)
        run_solver(engine)
        self.check_memory()
        contacts = np.empty((engine.solved.count, CONTACT_WIDTH), np.int64)
        remember_contacts(engine, cast(pointer[Contact], memory_of(contacts)))
        touches = {}
        for at in range(engine.touches.count):
            touch: pointer[Touch] = cast(pointer[Touch], engine.touches.items) + at
            impulse: double = 0
            for which in range(touch.arbiter.count if touch.arbiter else 0):
                impulse += touch.arbiter.points[which].normal_impulse
            where = touch.point.x, touch.point.y, touch.normal.x, touch.normal.y
            pair = touch.first.entity, touch.second.entity
            touches.setdefault(pair, [0.0, where])[0] += impulse
        return contacts, touches

    def write(self, bodies, characters):
        """End a step. Characters move among the bodies' new places, and may push them."""
        visit(address(self.engine), bodies, RIGID, MOVE, self.problems)
        visit(address(self.engine), characters, CHARACTER, MOVE, self.problems)
        self.engine.is_index_stale = True
        visit(address(self.engine), bodies, RIGID, WRITE, self.problems)
        self.check_memory()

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
