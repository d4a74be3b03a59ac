import pytest

from tests.local.calls import Calls
from tests.support.platform import Platform


@pytest.fixture(scope="session")
def shared(tmp_path_factory):
    """For tests that keep to names of their own."""
    limits = {"resume_seconds": 3, "non_durable_silence_seconds": 3, "non_durable_ack_seconds": 30}
    with Platform(tmp_path_factory.mktemp("shared"), **limits) as running:
        yield running


@pytest.fixture(scope="session")
def calls(shared):
    return Calls(shared)
