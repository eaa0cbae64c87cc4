import numpy as np
import pytest

from covey import App, Changed, ChildOf, Entity, Last, Query
from covey.transform import GlobalTransform, Transform, TransformPlugin


@pytest.fixture(params=[1, 2], ids=["one thread", "two threads"])
def app(request):
    with App(threads=request.param).add_plugins(TransformPlugin()) as app:
        yield app


@pytest.fixture
def step(app):
    """Runs a frame, and returns the entities whose GlobalTransform was stamped since the last."""
    stamped = set()

    def watch(changed: Query[Entity, Changed[GlobalTransform]]):
        stamped.update(changed)

    def step():
        stamped.clear()
        app.update(1 / 60)
        return set(stamped)

    app.add_systems(Last, watch)
    return step


def local_matrix(transform):
    """Its columns are the three axes and the translation."""
    x, y, z, w = transform.rotation
    rotation = np.array(
        [
            [1 - 2 * (y * y + z * z), 2 * (x * y - w * z), 2 * (x * z + w * y)],
            [2 * (x * y + w * z), 1 - 2 * (x * x + z * z), 2 * (y * z - w * x)],
            [2 * (x * z - w * y), 2 * (y * z + w * x), 1 - 2 * (x * x + y * y)],
        ]
    )
    return np.column_stack([rotation * tuple(transform.scale), tuple(transform.translation)])


def recomputed(world, entity, known):
    """The world matrix that the entity hands to its children, or None if it hands them none."""
    if entity not in known:
        link = world.try_get(entity, ChildOf)
        known[entity] = above = recomputed(world, link.parent, known) if link else None
        if world.has(entity, Transform) and world.has(entity, GlobalTransform):
            matrix = local_matrix(world.get(entity, Transform))
            if above is not None:
                matrix = sum(np.outer(above[:, axis], matrix[axis]) for axis in range(3))
                matrix[:, 3] += above[:, 3]
            known[entity] = matrix.astype(np.float32).astype(np.float64)
    return known[entity]


@pytest.fixture
def assert_recomputed(app):
    """Compares every GlobalTransform with a computation from scratch, exactly."""

    def check():
        known = {}
        for entity, _, placed in list(app.world.query(Entity, Transform, GlobalTransform)):
            columns = (placed.x_axis, placed.y_axis, placed.z_axis, placed.translation)
            expected = recomputed(app.world, entity, known).T.tolist()
            assert [list(column) for column in columns] == expected, entity

    return check
