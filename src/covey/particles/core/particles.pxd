# The memory of particles. particles.wgsl reads Speck.

from libc.stdint cimport int64_t, uint32_t


cdef enum Column:        # of a swarm. Times count from a moment that moves up now and then.
    X, Y, VELOCITY_X, VELOCITY_Y, BORN, DIES
    LUCK                 # 32 random bits, for what only drawing needs
    COLUMN_COUNT


cdef enum Shape:         # as in EmitterShape
    IN_BOX, IN_ELLIPSE, ON_RING


cdef struct Settings:    # the fields of ParticleEmitter that decide where particles are
    double rate, burst_interval, duration, prewarm
    int64_t burst, seed
    float life, life_variation, direction, spread, speed, speed_variation
    float width, height, gravity_x, gravity_y, drag
    int shape
    bint emitting, despawn, outward, local


cdef struct Stroke:      # those that decide how each is drawn
    float size, size_variation, angle, angle_spread, spin, spin_spread
    float reach          # from a particle's middle, as a multiple of its size
    bint align


cdef struct Place:       # a GlobalTransform in the plane
    float x, y, a, b, c, d


# Over some time, velocity v and gravity g become the velocity `kept * v + gained * g`, and move a
# particle by `gained * v + fallen * g`.
cdef struct Flight:
    float kept, gained, fallen


cdef struct Speck:       # one instance of a draw call
    float x, y           # in the world
    float size, angle
    float lived          # from 0 to 1
    float chance         # likewise, for picking a frame
    uint32_t record      # where its emitter's words begin
