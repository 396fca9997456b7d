import pytest

import evalkit
from evalkit.servers.warm import warm_pool


@pytest.fixture(scope="session", autouse=True)
def _warm_starts():
    """All servers of a test run, those of commands too, fork from shared warm processes."""
    with warm_pool():
        yield


@pytest.fixture(scope="session")
def glm_server():
    """One real vLLM 0.32.0, scripted, for every test that needs nothing special of its server."""
    with evalkit.serve("0.32.0", "glm") as server:
        yield server
