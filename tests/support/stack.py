"""The whole service: a running `thumbnails local`."""

import shlex
import subprocess
from pathlib import Path

import httpx
import pytest
from PIL import Image

from tests.support.platform import PlatformView
from tests.support.processes import THUMBNAILS, Process, clean_environment
from tests.support.waiting import wait_until
from thumbnails.local.child import record_in
from thumbnails.local.state import StateFolder
from thumbnails.local.storage import addresses
from thumbnails.local.storage.disk import Disk


def draw(path, colour="red", size=(64, 48), image_format=None):
    """Save a picture of one colour, making its folders."""
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.new("RGB", size, colour).save(path, image_format)
    return path


class Stack:
    """Watches `home`/root. `options` go on the command line, and keywords into the environment.

    Files may be put in `root` before it starts.
    """

    def __init__(self, home, *options, **variables):
        self.root = Path(home, "root")
        self.root.mkdir(parents=True, exist_ok=True)
        self.state = Path(home, "state")
        self.thumbnails = StateFolder(self.state).thumbnails
        self._command = [*THUMBNAILS, "local", self.root, "--state", self.state, "--port", "0", *options]
        self._variables = {"MAX_CONCURRENT_CONVERSIONS": 1, **variables}

    def __enter__(self):
        # One that was killed leaves its file.
        StateFolder(self.state).env_file.unlink(missing_ok=True)
        self.process = Process(self._command, self._variables)
        env_file = StateFolder(self.state).env_file
        try:
            wait_until(
                lambda: env_file.exists() or self.process.returncode is not None, "the stack", timeout=120
            )
            assert env_file.exists(), self.process.output
        except BaseException:
            self.process.close()
            raise
        lines = shlex.split(env_file.read_text())
        # All that another worker, API process or command needs.
        self.env = dict(line.split("=", 1) for line in lines)
        self.url = self.env["THUMBNAIL_SERVICE_URL"]
        self.platform = PlatformView(self.state, self.env)
        self.token = self.platform.token
        headers = {"Authorization": f"Bearer {self.token}"}
        self.http = httpx.Client(base_url=self.url, headers=headers, timeout=60, trust_env=False)
        return self

    def __exit__(self, *error):
        self.http.close()
        try:
            self.process.stop()
        finally:
            self.process.__exit__(*error)

    def once(self, *options, **variables):
        """Instead of entering: run with --once, and return the ended Process."""
        with Process([*self._command, "--once", *options], self._variables | variables) as process:
            process.wait(timeout=180)
        return process

    def run(self, *arguments, timeout=120, **variables):
        """Run another `thumbnails` command against the stack, to its end."""
        environment = clean_environment(**self.env | variables)
        command = [*THUMBNAILS, *map(str, arguments)]
        return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=timeout)

    def address(self, path):
        """Of a path relative to the root."""
        return self.platform.address(path)

    def file_at(self, address):
        return Path(Disk(self.root, StateFolder(self.state)).path_of(addresses.parse(address).place))

    def listed(self, path):
        """The API's entries for a path relative to the root."""
        query = {"association_target_resource_address": self.address(path)}
        return self.http.get("/v1alpha/thumbnails", params=query).raise_for_status().json()["thumbnails"]

    def wait_for_thumbnails(self, path, count=2):
        wait_until(lambda: len(self.listed(path)) == count, f"{count} thumbnails of {path}", interval=0.05)
        return self.listed(path)

    def logs(self, name, message=""):
        """Records of the platform, api or worker process, from its latest start."""
        lines = (StateFolder(self.state).logs / f"{name}.log").read_bytes().splitlines()
        return [record for record in map(record_in, lines) if message in str(record.get("message"))]


@pytest.fixture
def stack(tmp_path):
    with Stack(tmp_path / "stack") as running:
        yield running
