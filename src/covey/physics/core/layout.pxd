# The core's own memory. All of it is made again from the components, but for the rows of
# PhysicsMemory: Contact, RestingContact, Stillness and KinematicPose.

from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t, uintptr_t

from covey.ecs.core.layout cimport Matches
from covey.physics.core.chipmunk cimport (
    Arbiter, Body, Bounds, Index, IndexMethods, Library, Space, Vec
)


cdef extern from "<stdint.h>":
    ctypedef bint Flag "uint8_t"


cdef enum:
    BUCKETS = 4096


cdef enum:  # The values of BodyKind.
    DYNAMIC, KINEMATIC, STATIC


cdef enum:  # The values of Role.
    SCENERY, RIGID, CHARACTER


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
    Node* node
    Bounds bounds
    int64_t source  # The entity that has the shape: `entity`, or a child that is part of it.
    uint32_t layers, mask
    int32_t part
    uint8_t interest  # Above 0, its contacts are reported. The higher one comes first in an event.
    Flag is_sensor, is_one_way, is_hull_stale
    void* shape
    int64_t entity  # The collider that events and queries name.
    double friction, restitution
    Hull hull  # In the world.
    Vec* local_points
    double inradius  # Of a circle that fits inside.
    uint64_t digest  # Of its own shape and settings.
    uintptr_t hash

# The world pose of a body's parent.
cdef struct Frame:
    Vec origin, turn, scale

# A body's move during one step: from this centre of mass and turn, by this shift and angle.
cdef struct Path:
    Vec centre, turn, shift
    double angle

# The first thing that a body hits on its path.
cdef struct Impact:
    Piece* obstacle  # NULL for none.
    Piece* own
    double share  # Of the path.
    Gap gap
    Vec way_out  # What takes it out again, if it has sunk in.

# An entity that has a body, with its pieces and those of the colliders below it.
# Here and in Piece, what each contact reads comes first, and so lies in one line of the cache.
cdef struct Node:
    uint8_t role, kind
    Flag is_absent  # It has no valid pose or shapes, so nothing meets it.
    Flag is_placed, is_misshapen, is_in_moving_index, is_listed
    Flag is_stepped  # It takes part in this step. One that sleeps does not.
    Flag is_asleep, can_sleep, is_upright, is_bullet
    Flag is_stirring  # It is kinematic or a character, and is about to move.
    Flag is_supported  # A contact or a joint has acted on it in this step.
    Flag is_restless  # It cannot sleep in this step. In an island's root, that is for them all.
    Flag is_suspect  # It sleeps, and waits to be compared with its `rest`.
    Flag knows_surroundings
    Flag is_driven  # It is kinematic, and writes to its Transform are moving it.
    Flag is_trailing  # This step does not take it all the way there.
    int piece_count
    int64_t ground
    Node* island  # Towards the island's root.
    Body* body
    Piece* pieces
    int64_t entity
    double still_time
    Problem pose_problem, value_problem
    float seen[6]  # The Transform that it was placed by: x, y, the half turn, the scale.
    Frame frame
    double mass, unit_moment, gravity_scale, damping, angular_damping
    double reach, extent  # From its centre to its farthest point, without and with the radius.
    double thinnest, thickest  # The least inradius of its pieces, and the greatest of the solid.
    Path path
    double depth  # Of its deepest contact with what is not dynamic.
    uint64_t rest  # The digest that it fell asleep with.
    uint64_t surroundings  # The part of that digest that comes from its neighbours.
    Vec written_origin, written_turn  # Where its Transform has it, while it is put back.
    Impact impact
    Vec shove  # How far a fast kinematic body takes this character.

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

# The same for bodies that sleep. With parts of -1, it is a reported pair of colliders instead.
cdef struct RestingContact:
    Contact contact
    int64_t bodies[2]

cdef struct Stillness:
    int64_t entity
    double seconds

# Where the last step left a kinematic body, and how fast writes to its Transform were moving it.
cdef struct KinematicPose:
    int64_t entity
    Vec origin, turn
    Vec written_origin, written_turn  # It may trail a little behind these, of its Transform.
    double clock  # The game time at which that step's frame began.
    Vec velocity
    double spin
    double passed  # The share of that speed which riders take on.
    int64_t is_by_frames

# One end of a joint, as linkage.py writes it. They are sorted by `first`.
cdef struct Tie:
    int64_t first, second
    uint64_t digest
    int64_t collides, is_driven
    uint64_t seen  # The digest of the other end, as of the last step.

cdef struct SweptPiece:
    Bounds bounds
    Piece* piece
    bint is_fast, is_special
    SweptPiece* next_special

cdef struct Solved:
    Key key
    Node* first
    Node* second
    Arbiter* arbiter

cdef struct Touch:
    Piece* first
    Piece* second
    Vec point, normal
    Arbiter* arbiter  # NULL unless it is solved.

# Where each match of a query has the columns of Transform, and of the component that moves it.
cdef struct Terms:
    int transform, own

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
    bint is_out_of_memory
    bint is_all_disturbed, is_resting_stale
    bint has_kinematic  # In this step.
    int64_t sleeper_count, interest_count  # Of nodes, and of pieces.
    double delta
    double clock_of_frame, steps_left  # In this frame, with this one.
    int64_t step_number
    Vec gravity
    Matches* bodies  # The query for Transform and RigidBody, during a step.
    Terms body_terms, character_terms
    int placed_term  # All three are 0 until their queries have first been seen.
    uint32_t read_tick  # The last step's. It has read the rows of RigidBody that are no newer.
    # `free_lists` takes all from here to `dead_bodies` for an array.
    List nodes  # By the entity's index.
    List active  # A bit for each index: whether the next step must read its RigidBody.
    List unlisted  # The entities whose pieces wait to go into an index.
    List disturbed  # Bounds in which sleepers may have lost or gained a neighbour.
    List ties, suspects, waking, stepped, characters
    List pairs, sorted_pairs, solved, touches, found
    List swept, swept_pairs, points, woken_pairs
    List contacts, resting, new_resting, stillness, kinematic  # The rows that a step leaves.
    List body_tables  # For each match of `bodies`.
    List dead_shapes, dead_bodies
    Pair* pair
    Contact* earlier
    Contact* earlier_end
    List earlier_resting  # It is borrowed.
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
    bint is_shoved  # Only what is static can stop it.
    bint is_top_down, is_dropping, on_ceiling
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
