import numpy as np
from numpy.typing import NDArray

def ray_count() -> int: ...
def cast_shadows(
    lights: NDArray[np.float32],
    blockers: NDArray[np.void],
    edges: NDArray[np.float32],
    shift_x: float,
    shift_y: float,
    layers: int,
    rows: NDArray[np.float32],
) -> list[int]: ...
