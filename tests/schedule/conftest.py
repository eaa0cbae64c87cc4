import pytest

from covey import App


@pytest.fixture
def app():
    return App()


@pytest.fixture
def ran():
    """The names of the systems from `named` that have run, in order."""
    return []


@pytest.fixture
def named(ran):
    """Makes one system for each of the names in a string."""

    def one(name):
        def system():
            ran.append(name)

        system.__qualname__ = name
        return system

    return lambda names: [one(name) for name in names.split()]
