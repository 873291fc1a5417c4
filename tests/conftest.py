import hypothesis
import pytest
from harness import Processes

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis.settings.load_profile("seeded")


@pytest.fixture(scope="session")
def api(tmp_path_factory):
    """One service for every test that does it no harm."""
    with Processes(tmp_path_factory.mktemp("service")) as processes:
        yield processes.serve()


@pytest.fixture
def processes(tmp_path):
    with Processes(tmp_path) as started:
        yield started
