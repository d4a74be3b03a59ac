"""The lines of the platform's log that `thumbnails local` acts on."""

from typing import NamedTuple

READY = "The platform is ready"
# Has a `progress`.
PROGRESS = "Progress"
# Has a `folder` and a `reason`.
LEFT_OUT = "Something in a folder is left out"


class Progress(NamedTuple):
    made: int = 0
    skipped: int = 0
    failed: int = 0
    pending: int = 0
    dead_letters: int = 0
    is_idle: bool = False
