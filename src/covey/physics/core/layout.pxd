# The core's own memory. All of it is made again from the components, but for Contact.

from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t, uintptr_t

from covey.physics.core.chipmunk cimport (
    Arbiter, Body, Bounds, Index, IndexMethods, Library, Space, Vec
)


cdef enum:
    BUCKETS = 4096


cdef enum:  # The values of BodyKind.
    DYNAMIC, KINEMATIC, STATIC


cdef enum:  # The values of Role.
    SCENERY, RIGID, CHARACTER


cdef enum:  # The passes of a step over the columns.
    READ, MOVE, WRITE


cdef enum Problem:
    NONE, BAD_POSITION, BAD_ROTATION, BAD_VELOCITY, BAD_MASS, BAD_FORCE, BAD_SETTING, BAD_WALKER


cdef struct List:
    char* items
    Py_ssize_t count, capacity

# All within `radius` of a point, of a segment, or of a convex polygon that goes anticlockwise.
cdef struct Hull:
    Vec* points
    int count
    double radius

# How far a hull is from an obstacle. The normal points out of the obstacle, at `point`.
cdef struct Gap:
    double distance
    Vec normal, point
    int corner  # Of the obstacle, or -1.

cdef struct Node

# One convex part of a collider.
cdef struct Piece:
    int64_t entity
    Node* node
    Bounds bounds
    uint32_t layers, mask
    int32_t part
    int interest  # Above 0, its contacts are reported. The higher one comes first in an event.
    bint is_sensor, is_one_way, is_hull_stale
    double friction, restitution
    void* shape
    uintptr_t hash
    Vec* local_points
    Hull hull  # In the world.

# The world pose of a body's parent.
cdef struct Frame:
    Vec origin, turn, scale

# An entity that has a body, with its pieces and those of the colliders below it.
cdef struct Node:
    int64_t entity
    Body* body
    int role, kind
    bint is_absent  # It has no valid pose or shapes, so nothing meets it.
    bint is_placed, is_misshapen, is_stepped, is_in_moving_index
    Problem pose_problem, value_problem
    float seen[6]  # The Transform that it was placed by: x, y, the rotation's z and w, the scale.
    Frame frame
    double unit_moment, gravity_scale, damping, angular_damping
    int64_t ground
    Piece* pieces
    int piece_count

cdef struct Key:
    int64_t first, second
    int32_t first_part, second_part

cdef struct Pair:
    Key key
    Piece* first
    Piece* second

# What the next step starts from. Saves hold these as rows of int64, so it must not change.
cdef struct Contact:
    Key key
    uint64_t features[2]
    double normal_impulse[2]
    double tangent_impulse[2]

cdef struct Solved:
    Key key
    Arbiter* arbiter

cdef struct Touch:
    Piece* first
    Piece* second
    Vec point, normal
    Arbiter* arbiter  # NULL unless it is solved.

cdef struct Engine:
    Index stand_in  # Comes first, so that its address is the engine's.
    IndexMethods stand_in_methods
    Library library
    Space* space
    Index* fixed
    Index* moving
    Body* clock
    Body* anchor
    int64_t is_index_stale
    int64_t index_lock  # Held for renewing the index, which the first of several searchers does.
    bint is_idle, is_out_of_memory
    double delta
    Vec gravity
    List nodes  # By the entity's index.
    List falling, pairs, sorted_pairs, solved, touches, found
    List dead_shapes, dead_bodies
    Pair* pair
    Contact* earlier
    Contact* earlier_end
    int32_t bucket_ends[BUCKETS]

cdef struct Hit:
    Piece* piece  # NULL for none.
    double fraction
    Gap gap

# A character during its move. Its pieces stay where they began, and `shift` says how far it is.
cdef struct Walker:
    Engine* engine
    Node* node
    Node* ignored
    Vec shift, velocity
    double feet, least_up, step_height, push_force
    bint is_dropping, on_ceiling
    Hit ground
    Vec wall_normal

cdef enum:  # What a search takes along.
    POINT, CIRCLE, BOX, CAPSULE

cdef enum:  # What a search gives in place of a count.
    UNFIT = -1
    NO_MEMORY = -2

# A search, as both the interpreter and compiled systems ask for it. Each member has 8 bytes.
cdef struct Request:
    int64_t form
    Vec size, offset  # A circle's radius is `size.x`.
    double angle
    Vec start, end
    int64_t is_sweep, mask, exclude, with_sensors

cdef struct Finding:
    int64_t entity
    Vec point, normal
    double fraction
    int64_t order  # Of the hull, and of the piece. It settles what would be a tie.

# A search under way. It changes nothing in the engine, so several can run at once.
cdef struct Search:
    Engine* engine
    Request* request
    Hull hull
    int64_t hull_number
    Vec motion
    bint is_ray, is_out_of_memory
    Finding* findings  # At first, these are the few below.
    int64_t count, capacity
    Finding few[16]
