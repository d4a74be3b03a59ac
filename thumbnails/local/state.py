"""The state folder: all that the platform keeps between runs."""

import fcntl
import json
import os
import secrets
from dataclasses import dataclass
from pathlib import Path

FORMAT_VERSION = 1
_TOKEN_EXPIRY = "2999-01-01T00:00:00+00:00"


class StartError(Exception):
    """Why the platform cannot start, in one line."""


@dataclass(frozen=True, slots=True)
class StateFolder:
    path: Path

    @property
    def database(self) -> Path:
        return self.path / "platform.sqlite3"

    @property
    def thumbnails(self) -> Path:
        return self.path / "thumbnails"

    @property
    def uploads(self) -> Path:
        return self.path / "uploads"

    @property
    def logs(self) -> Path:
        return self.path / "logs"

    @property
    def samples(self) -> Path:
        return self.path / "samples"

    @property
    def env_file(self) -> Path:
        return self.path / "env"

    @property
    def token_file(self) -> Path:
        return self.path / "token.json"

    @property
    def token(self) -> str:
        return str(json.loads(self.token_file.read_bytes())["access_token"])

    def claim(self, role: str) -> None:
        """Make the folder ready, and keep other processes of this role out of it until this one ends."""
        try:
            self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._check_format()
            self.path.chmod(0o700)
            lock = os.open(self.path / f"{role}.lock", os.O_CREAT | os.O_RDWR, 0o600)
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            self.thumbnails.mkdir(exist_ok=True)
            self.uploads.mkdir(exist_ok=True)
            if not self.token_file.exists():
                token = {"access_token": secrets.token_hex(24), "expires_on": _TOKEN_EXPIRY}
                write_private(self.token_file, json.dumps(token))
        except BlockingIOError:
            raise StartError(f"The state folder {self.path} is in use by another run.") from None
        except OSError as error:
            raise StartError(f"Cannot use {self.path} as the state folder: {error.strerror}.") from None

    def dedicate_to(self, folder: Path) -> None:
        """On another folder, every file of the first would count as deleted and lose its thumbnails."""
        record = self.path / "folder"
        earlier = Path(os.fsdecode(record.read_bytes())) if record.exists() else folder
        # One that is gone has been moved or renamed.
        if earlier.exists() and not earlier.samefile(folder):
            raise StartError(f"The state folder {self.path} belongs to {earlier}. Name another with --state.")
        write_private(record, str(folder))

    def _check_format(self) -> None:
        marker = self.path / "format"
        if not marker.exists():
            if any(self.path.iterdir()):
                raise StartError(f"{self.path} holds other files. The state folder must be new or empty.")
            marker.write_text(f"{FORMAT_VERSION}\n")
        version = marker.read_text(errors="replace").strip()
        if version != str(FORMAT_VERSION):
            raise StartError(
                f"The state folder {self.path} has format {version[:20]!r}, and this release reads format "
                f"{FORMAT_VERSION}. Upgrade, or name another folder."
            )


def write_private(path: Path, text: str) -> None:
    """The file appears whole, and only its owner can ever read it."""
    draft = path.with_name(f".{path.name}.draft")
    draft.touch(mode=0o600)
    draft.write_bytes(os.fsencode(text))
    draft.replace(path)
