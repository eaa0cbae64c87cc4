"""The columns that the core reads and writes. They are found by name as the module loads.

Each struct has a pointer for each of the names below it, in their order.
"""

import cython
from cython import cast, p_char, p_float, p_void, pointer
from cython.cimports.covey.ecs.core.layout import Columns
from cython.cimports.libc.stdint import int32_t, int64_t, uint8_t, uint64_t

from covey.physics.bodies import CharacterController, RigidBody
from covey.plugin.native import column_index
from covey.transform import Transform


@cython.cfunc
def indices_of(component, names: str) -> bytes:
    return bytes([column_index(component, name) for name in names.split()])


Poses = cython.struct(
    x=p_float,
    y=p_float,
    rotation_x=p_float,
    rotation_y=p_float,
    rotation_z=p_float,
    rotation_w=p_float,
    scale_x=p_float,
    scale_y=p_float,
)
POSE_COLUMNS = cython.declare(
    bytes,
    indices_of(
        Transform,
        "translation.x translation.y rotation.x rotation.y rotation.z rotation.w scale.x scale.y",
    ),
)

Bodies = cython.struct(
    kind=pointer[int32_t],
    velocity_x=p_float,
    velocity_y=p_float,
    spin=p_float,
    mass=p_float,
    gravity_scale=p_float,
    damping=p_float,
    angular_damping=p_float,
    is_upright=pointer[uint8_t],
    force_x=p_float,
    force_y=p_float,
    torque=p_float,
    is_bullet=pointer[uint8_t],
    can_sleep=pointer[uint8_t],
    rest=pointer[uint64_t],
)
BODY_COLUMNS = cython.declare(
    bytes,
    indices_of(
        RigidBody,
        """kind velocity.x velocity.y angular_velocity mass gravity_scale damping angular_damping
        fixed_rotation force.x force.y torque bullet can_sleep _rest""",
    ),
)

Characters = cython.struct(
    velocity_x=p_float,
    velocity_y=p_float,
    gravity_scale=p_float,
    max_slope=p_float,
    step_height=p_float,
    push_force=p_float,
    drop_through=pointer[uint8_t],
    on_ground=pointer[uint8_t],
    on_wall=pointer[uint8_t],
    on_ceiling=pointer[uint8_t],
    ground=pointer[int64_t],
    ground_normal_x=p_float,
    ground_normal_y=p_float,
    ground_velocity_x=p_float,
    ground_velocity_y=p_float,
    wall_normal_x=p_float,
    wall_normal_y=p_float,
    air_time=p_float,
    is_top_down=pointer[uint8_t],
    carrier=pointer[int64_t],
    foothold_x=p_float,
    foothold_y=p_float,
    foothold_in_world_x=p_float,
    foothold_in_world_y=p_float,
    drop_left=p_float,
)
CHARACTER_COLUMNS = cython.declare(
    bytes,
    indices_of(
        CharacterController,
        """velocity.x velocity.y gravity_scale max_slope step_height push_force drop_through
        on_ground on_wall on_ceiling ground ground_normal.x ground_normal.y ground_velocity.x
        ground_velocity.y wall_normal.x wall_normal.y air_time top_down _carrier _foothold.x
        _foothold.y _foothold_in_world.x _foothold_in_world.y _drop_left""",
    ),
)


@cython.cfunc
def gather_columns(columns: pointer[Columns], indices: bytes, into: p_void) -> cython.int:
    """Fill one of the structs above for one table."""
    for at in range(len(indices)):
        cast(pointer[p_char], into)[at] = columns.leaves[cast(p_char, indices)[at]]
    return 0
