import os
from pathlib import Path

import pytest

from covey import compiled


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """Tests neither read nor fill the user's compile cache, and never run under the switch."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("COVEY_CACHE_DIR", os.fspath(tmp_path_factory.mktemp("cache")))
        patch.delenv("COVEY_INTERPRET", raising=False)
        yield


@pytest.fixture(scope="session")
def samples():
    """A folder of public sample files, which are not part of the project."""
    folder = os.environ.get("COVEY_SAMPLES")
    if not folder or not Path(folder).is_dir():
        pytest.skip("COVEY_SAMPLES does not name a folder of sample files.")
    return Path(folder)


@pytest.fixture(params=["table", "sparse"])
def storage(request):
    return request.param


@pytest.fixture(params=["interpreted", "compiled"])
def mode(request):
    """A decorator for systems, so that a test runs them both ways."""
    return compiled if request.param == "compiled" else lambda system: system
