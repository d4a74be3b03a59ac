"""The conversion worker: a parent that holds the stream, and a child for each conversion slot.

`celery -A thumbnails.worker` finds `app` here. It is built on first use, since children get theirs from the parent.
"""

from typing import Any


def __getattr__(name: str) -> Any:
    if name != "app":
        raise AttributeError(name)
    from thumbnails.worker.configuration import create_app

    return create_app()
