import pytest

from covey import App
from covey.scripting import ScriptPlugin


@pytest.fixture
def app():
    """Each `update(1 / 60)` has one fixed step."""
    with App(threads=1).add_plugins(ScriptPlugin()) as app:
        yield app


@pytest.fixture
def isolating():
    with App(threads=1, on_error="isolate").add_plugins(ScriptPlugin()) as app:
        yield app


@pytest.fixture
def frames():
    def run(app, count=1):
        for _ in range(count):
            app.update(1 / 60)

    return run


@pytest.fixture
def seen():
    return []
