import pytest

from covey import App
from covey.input import InputPlugin, InputQueue


@pytest.fixture
def app():
    with App().add_plugins(InputPlugin()) as app:
        yield app


@pytest.fixture
def inputs(app):
    return app.world.resource(InputQueue)
