# What the core sees of Munk2D, the C library in pymunk: the starts of some structs, as in its
# chipmunk_structs.h, and the functions whose addresses pymunk gives. `check_layout` tests them.

from libc.stdint cimport uint8_t, uint32_t, uintptr_t


cdef enum:
    ARBITER_NORMAL = 1


cdef struct Vec:
    double x, y

cdef struct Bounds:
    double left, bottom, right, top

cdef struct Body

ctypedef void (*Accelerate)(Body*, Vec, double, double) noexcept

cdef struct Body:
    Accelerate accelerate
    void* advance
    double mass, inverse_mass, moment, inverse_moment
    Vec local_centre, centre, velocity, force
    double angle, spin, torque
    Vec x_axis, y_axis, origin
    void* data
    Vec bias  # The velocity that ends overlaps, and lasts for one step.
    double spin_bias

cdef struct ContactPoint:
    Vec first, second  # From the centres of the bodies.
    double normal_mass, tangent_mass, bounce, normal_impulse, tangent_impulse, bias_impulse, bias
    uintptr_t features

cdef struct Arbiter:
    double restitution, friction
    Vec surface_velocity
    void* data
    void* first_shape
    void* second_shape
    Body* first
    Body* second
    void* threads[4]
    int count
    ContactPoint* points
    Vec normal
    void* handlers[4]
    uint8_t is_swapped
    uint32_t stamp
    int state
    uint8_t is_solved

ctypedef void (*OnArbiter)(Arbiter*, void*, void*) noexcept

cdef struct Handler:
    uintptr_t types[2]
    OnArbiter begin, before_solving, after_solving, separate
    void* data

cdef struct Index

ctypedef uint32_t (*OnPair)(void*, void*, uint32_t, void*) noexcept
ctypedef Vec (*VelocityOf)(void*) noexcept
ctypedef double (*OnCrossing)(void*, void*, void*) noexcept

cdef struct IndexMethods:
    void* destroy
    void* count
    void (*each)(Index*, void*, void*) noexcept
    void* contains
    void (*insert)(Index*, void*, uintptr_t) noexcept
    void (*remove)(Index*, void*, uintptr_t) noexcept
    void (*update_all)(Index*) noexcept nogil
    void (*update)(Index*, void*, uintptr_t) noexcept
    void (*find_pairs)(Index*, OnPair, void*) noexcept
    void (*find_within)(Index*, void*, Bounds, OnPair, void*) noexcept nogil
    void (*find_along)(Index*, void*, Vec, Vec, double, OnCrossing, void*) noexcept nogil

cdef struct Index:
    IndexMethods* methods
    void* links[3]
    VelocityOf velocity_of  # Only a tree has this. It widens a shape's bounds by a tenth of it.

cdef struct Space:
    int iterations
    Vec gravity
    double damping, idle_speed, sleep_time, slop, bias
    uint32_t persistence
    void* data
    uint32_t stamp
    double last_delta
    void* body_lists[4]
    uintptr_t shape_counter
    Index* fixed
    Index* moving

# In the order of FUNCTIONS in library.py.
cdef struct Library:
    Space* (*new_space)() noexcept
    void (*free_space)(Space*) noexcept
    void (*step)(Space*, double) noexcept
    Handler* (*global_handler)(Space*) noexcept
    Body* (*add_body)(Space*, Body*) noexcept
    Body* (*new_body)() noexcept
    void (*free_body)(Body*) noexcept
    void* (*new_circle)(Body*, double, Vec) noexcept
    void* (*new_segment)(Body*, Vec, Vec, double) noexcept
    void* (*new_polygon)(Body*, int, Vec*, double) noexcept
    void (*free_shape)(void*) noexcept
    Bounds (*place_shape)(void*) noexcept
    void (*set_shape_hash)(void*, uintptr_t) noexcept
    void (*set_shape_data)(void*, void*) noexcept
    void* (*shape_data)(void*) noexcept nogil
    void* (*body_data)(Body*) noexcept
    void* (*space_data)(Space*) noexcept
    uintptr_t (*shape_counter)(Space*) noexcept
