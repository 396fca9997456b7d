import contextlib

import pytest

import evalkit
from evalkit.servers.processes.warm import warm_pool

pytest_plugins = ["analysis_fixtures", "build_fixtures", "report_fixtures"]


def pytest_configure(config):
    """All servers of a test run, those of its other processes too, fork from shared warm processes."""
    resources = contextlib.ExitStack()
    resources.enter_context(warm_pool())
    config.add_cleanup(resources.close)


@pytest.fixture(scope="session")
def glm_server():
    """One real vLLM 0.32.0, scripted, for every test that needs nothing special of its server."""
    with evalkit.serve("0.32.0", "glm") as server:
        yield server
