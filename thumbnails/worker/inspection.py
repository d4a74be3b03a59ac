"""Keeps inspection read-only. Some of Celery's commands, such as `terminate`, would acknowledge unfinished work."""

from typing import Any

from celery.worker.control import Panel

_HARMLESS_COMMANDS = {
    "active",
    "active_queues",
    "clock",
    "enable_events",
    "heartbeat",
    "ping",
    "query_task",
    "registered",
    "reserved",
    "revoked",
    "scheduled",
    "stats",
}


def refuse_other_commands() -> None:
    for name in Panel.data.keys() - _HARMLESS_COMMANDS:
        Panel.data[name] = _refuse


def _refuse(*_: Any, **__: Any) -> dict[str, str]:
    return {"error": "this worker answers read-only commands only"}
