"""The embedded platform alone, as a real process."""

import sqlite3
from contextlib import closing
from functools import cached_property
from pathlib import Path

import grpc
import pytest

from tests.support.processes import Process, free_port
from thumbnails.local.environment import GENERATION_DEFAULTS, connection_variables
from thumbnails.local.notification.broker import DEAD_LETTERS
from thumbnails.local.notification.durable import DeadLetter
from thumbnails.local.notification.limits import Limits
from thumbnails.local.options import Options
from thumbnails.local.progress import READY
from thumbnails.local.state import StateFolder
from thumbnails.local.storage.addresses import SOURCES, Place


class PlatformView:
    """How to reach a running platform, and a look into its queues."""

    def __init__(self, state, variables):
        self.state = state
        self.thumbnails = StateFolder(state).thumbnails
        self.token_file = StateFolder(state).token_file
        self.storage_endpoint = variables["STORAGE_GRPC_ENDPOINT"]
        self.publisher_endpoint = variables["NOTIFICATIONS_EVENT_AGGREGATION_ENDPOINT"]
        self.consumer_endpoint = variables["NOTIFICATIONS_EVENT_CONSUMER_ENDPOINT"]

    @cached_property
    def token(self):
        return StateFolder(self.state).token

    @property
    def authorization(self):
        return (("authorization", f"Bearer {self.token}"),)

    def address(self, path):
        """Of a path relative to the root."""
        return Place(SOURCES, str(path)).address

    def channel(self, endpoint):
        options = [("grpc.enable_http_proxy", 0), ("grpc.use_local_subchannel_pool", 1)]
        return grpc.insecure_channel(endpoint, options)

    def queue_ids(self):
        return [queue_id for (queue_id,) in self._query("SELECT id FROM queues")]

    def queue_length(self, queue_id):
        """Messages not yet acknowledged, whether a stream holds them or not."""
        return self._query("SELECT count(*) FROM messages WHERE queue = ?", queue_id)[0][0]

    def dead_letters(self):
        """DeadLetteredEvent messages, oldest first."""
        rows = self._query("SELECT body FROM messages WHERE queue = ? ORDER BY id", DEAD_LETTERS)
        return [DeadLetter.FromString(body) for (body,) in rows]

    def _query(self, query, *parameters):
        with closing(sqlite3.connect(StateFolder(self.state).database, timeout=60)) as connection:
            return connection.execute(query, parameters).fetchall()


class Platform(PlatformView):
    """Keeps its files in `home`/root and `home`/state. Keywords are fields of `Limits`."""

    def __init__(self, home, *, root=None, state=None, **limits):
        self.root = root or Path(home, "root")
        self.root.mkdir(parents=True, exist_ok=True)
        state = state or Path(home, "state")
        self._ports = [free_port() for _ in range(3)]
        self.options = Options(
            folder=str(self.root),
            state=str(state),
            storage_port=self._ports[0],
            publisher_port=self._ports[1],
            consumer_port=self._ports[2],
            limits=Limits(**{"missing_queue_delay_seconds": 0.05, **limits}),
        )
        super().__init__(state, connection_variables(self.options))
        self.process = None

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *error):
        self.process.__exit__(*error)

    def start(self):
        """After `stop` or `kill`, with the same ports and token."""
        if self.process:
            self.process.close()
        self.process = Process(self.options.command())
        self.process.wait_for_log(READY)

    def stop(self):
        assert self.process.stop() == 0, self.process.output
        self._keep_ports()

    def kill(self):
        self.process.kill()
        self._keep_ports()

    def environment(self, **overrides):
        """Production variables for an API process or a worker, less their own ports and the API's endpoint."""
        variables = GENERATION_DEFAULTS | connection_variables(self.options) | overrides
        return {name: str(value) for name, value in variables.items() if value is not None}

    def _keep_ports(self):
        for port in self._ports:
            free_port(port)


@pytest.fixture
def platform(tmp_path):
    with Platform(tmp_path / "platform") as running:
        yield running
