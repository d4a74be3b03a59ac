import pytest

from tests.worker.rig import Rig


@pytest.fixture
def rig(tmp_path):
    """With no worker yet."""
    with Rig(tmp_path) as rig:
        yield rig


@pytest.fixture(scope="session")
def _shared_rig(tmp_path_factory):
    with Rig(tmp_path_factory.mktemp("worker")) as rig:
        rig.start_worker(MAX_SOURCE_BYTES=1000)
        yield rig


@pytest.fixture
def running(_shared_rig):
    """A worker that tests share. Each leaves the queue empty, and names its sources in its own way."""
    yield _shared_rig
    _shared_rig.heal()
    print(_shared_rig.worker.output[-6000:])
    _shared_rig.finish()
