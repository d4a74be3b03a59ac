"""Celery's settings. Everything of ours is named by import path, so each process loads only its own part."""

from functools import cache
from typing import Any

from celery import Celery

from thumbnails import wiring
from thumbnails.clients.identity import ServiceIdentity
from thumbnails.domain.events import worker_queue
from thumbnails.settings.base import SettingsError
from thumbnails.settings.identity import IdentitySettings
from thumbnails.settings.worker import WorkerSettings
from thumbnails.transport.link import broker_url

QUEUE_NAME = "thumbnails"


@cache
def create_app() -> Celery:
    app = Celery("thumbnails", fixups=[])
    app.conf.update(celery_settings())
    return app


def celery_settings() -> dict[str, Any]:
    """They are pickled to the children and shown by `celery inspect stats`, so they hold no secret."""
    try:
        settings = WorkerSettings.load()
    except SettingsError as error:
        raise SystemExit(f"Error: {error}") from None
    url = broker_url(
        settings.notifications_event_consumer_endpoint, settings.notifications_event_aggregation_endpoint
    )
    return {
        # Unlike broker_url, these two do not give way to a stray CELERY_BROKER_URL.
        "broker_read_url": url,
        "broker_write_url": url,
        "broker_transport": "thumbnails.transport.broker:Transport",
        "broker_transport_options": {
            "namespace": worker_queue(settings.notifications_queue_resource_prefixes).id,
            "identity_from": f"{__name__}:inspection_identity",
            "inspection": settings.enable_task_inspection,
            "allowed_principals": list(settings.task_inspection_allowed_principals),
        },
        "accept_content": ["json"],
        "imports": ["thumbnails.worker.task"],
        "task_default_queue": QUEUE_NAME,
        "task_ignore_result": True,
        "task_acks_late": True,
        "task_reject_on_worker_lost": True,
        "task_acks_on_failure": False,
        "task_acks_on_timeout": False,
        "task_time_limit": settings.conversion_time_limit,
        "worker_concurrency": settings.max_concurrent_conversions,
        "worker_consumer": "thumbnails.worker.parent:Parent",
        "worker_pool_start_method": "spawn",
        # Messages wait in the transport, where they can be grouped or given back, and not in Celery.
        "worker_prefetch_multiplier": 1,
        # A child on a throttled pod needs more than the stock 4 s to start.
        "worker_proc_alive_timeout": 60,
        "worker_disable_rate_limits": True,
        "worker_detect_quorum_queues": False,
        "worker_redirect_stdouts": False,
        "worker_enable_remote_control": settings.enable_task_inspection,
        "worker_send_task_events": settings.enable_task_inspection,
        "thumbnails_renderer": "thumbnails.imaging:render",
    }


def inspection_identity() -> ServiceIdentity:
    """Apart from the one that the queue's stream uses, so that inspection can never hold that up."""
    return wiring.service_identity(IdentitySettings.load())
