import json
import sqlite3
from contextlib import closing

import pytest

from tests.support.stack import Stack
from tests.support.waiting import wait_until
from thumbnails.clients.channel import open_channel
from thumbnails.clients.credentials import CallerToken
from thumbnails.clients.metadata import Metadata, Removal, RetryPolicy
from thumbnails.local.state import StateFolder


class OperatedStack(Stack):
    def json(self, *arguments, **variables):
        """The exit status and the result of a command."""
        result = self.run(*arguments, "--json", **variables)
        assert result.stdout, result.stderr
        return result.returncode, json.loads(result.stdout)

    def forget(self, *paths):
        """Make files look as if they had been there before the service."""
        with open_channel(self.env["STORAGE_GRPC_ENDPOINT"]) as channel:
            metadata = Metadata(channel, CallerToken(self.token), 60, RetryPolicy())
            for path in paths:
                self.wait_for_thumbnails(path)
            self.wait_until_idle()
            for address in map(self.address, paths):
                metadata.delete_many(
                    [Removal(address, key) for key in metadata.listing(address, "thumbnail_")]
                )

    def rows(self, query):
        with closing(sqlite3.connect(StateFolder(self.state).database, timeout=60)) as database:
            return database.execute(query).fetchall()

    def wait_until_idle(self):
        wait_until(lambda: not self.rows("SELECT 1 FROM messages"), "the queues to empty")


@pytest.fixture(scope="session")
def service(tmp_path_factory):
    """One running service for all these tests. Each keeps to a folder of its own."""
    variables = {"CONSOLE_FLOWER_URL": "http://127.0.0.1:5555/", "MAX_DECODED_PIXELS": 4_000_000}
    with OperatedStack(tmp_path_factory.mktemp("operated"), **variables) as running:
        yield running
