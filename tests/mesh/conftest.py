import pytest


@pytest.fixture
def make_studio(gpu):
    """Makes a Studio of a width and a height. Each is closed after the test."""
    from ..studio import Studio

    made = []

    def make(*size):
        made.append(Studio(*size))
        return made[-1]

    yield make
    for studio in made:
        studio.app.close()


@pytest.fixture
def studio(make_studio):
    return make_studio()
