"""Component types come as fixtures, so that a test that names one runs on both storages."""

import numpy as np
import pytest

from covey import App, Array, Component, Resource, f32, field


@pytest.fixture
def app():
    return App()


@pytest.fixture
def world(app):
    return app.world


@pytest.fixture
def Position(storage):
    class Position(Component, storage=storage):
        x: f32 = 0.0
        y: f32 = 0.0

    return Position


@pytest.fixture
def Velocity(storage):
    class Velocity(Component, storage=storage):
        x: f32 = 0.0
        y: f32 = 0.0

    return Velocity


@pytest.fixture
def Health(storage):
    class Health(Component, storage=storage):
        value: int = 100

    return Health


@pytest.fixture
def Brick(storage):
    class Brick(Component, storage=storage): ...

    return Brick


@pytest.fixture
def Log(world):
    """A resource of the world, through which a compiled system can report whole numbers."""

    class Log(Resource):
        values: Array[np.int64] = field(default_factory=lambda: np.zeros(20_000, np.int64))
        count: int = 0

        def add(self, value):
            self.values[self.count] = value
            self.count += 1

    world.insert_resource(Log())
    return Log


@pytest.fixture
def frame(app, Log):
    """Runs one frame, and returns what was logged in it."""

    def frame():
        log = app.world.resource(Log)
        log.count = 0
        app.update(1 / 60)
        return log.values[: log.count].tolist()

    return frame
