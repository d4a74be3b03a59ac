"""A real worker on the real embedded platform, with a proxy on each connection and a stand-in for the API."""

import http.client
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from typing import NamedTuple

import grpc
import psutil
from prometheus_client.parser import text_string_to_metric_families

from tests.support.platform import Platform
from tests.support.processes import Process
from tests.support.proxy import FaultProxy
from tests.support.tools import CHECKOUT
from tests.support.waiting import wait_until
from thumbnails.clients.channel import open_channel
from thumbnails.clients.credentials import CallerToken
from thumbnails.clients.notifications import OutgoingEvent, Publisher, Queues
from thumbnails.clients.storage import Storage
from thumbnails.domain.events import GENERATE, worker_queue
from thumbnails.local.storage.addresses import SOURCES, THUMBNAILS
from thumbnails.pb import thumbnail_service_pb2 as pb
from thumbnails.pb import thumbnail_service_pb2_grpc as rpc

SPACING = 0.2
QUEUE = worker_queue([SOURCES])
CONSUME = "ConsumeDurableEventsWithAcks"
CELERY = [sys.executable, "-m", "celery"]
FAULTY_WORKER = [*CELERY, "-A", "tests.worker.faulty_app", "worker"]

MADE = "Thumbnail generated and associated"
REJECTED = "Permanently rejecting a generate message"
WITHHELD = "Retryable failure; withholding the acknowledgement"


class Attempt(NamedTuple):
    time: float
    pid: float
    sizes: float


class Associations(rpc.ThumbnailServiceServicer):
    """Like an older API, it has neither a health service nor Reconcile."""

    def __init__(self):
        self.requests = []
        self.refusals = {}  # by destination, used once
        self.server = grpc.server(ThreadPoolExecutor(4))
        rpc.add_ThumbnailServiceServicer_to_server(self, self.server)
        self.endpoint = f"127.0.0.1:{self.server.add_insecure_port('127.0.0.1:0')}"
        self.server.start()

    def AssociateThumbnail(self, request, context):
        if refusal := self.refusals.pop(request.thumbnail.resource_address, None):
            return pb.AssociateThumbnailResponse(**refusal)
        self.requests.append(request)
        return pb.AssociateThumbnailResponse(success=True)

    def counts(self):
        return Counter(request.thumbnail.resource_address for request in self.requests)


class Worker(Process):
    def __init__(self, command, environment):
        super().__init__(command, environment, cwd=CHECKOUT)
        self.port = self.wait_for_log("[HTTP] Server listening on")["port"]

    def get(self, path):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=30)
        connection.request("GET", path)
        response = connection.getresponse()
        return response.status, response.read().decode()

    def is_ready(self):
        return self.get("/readyz") == (200, "ready")

    def metrics(self):
        """By name without the prefix, and then any label's value: `outcomes_total success`."""
        return {
            " ".join([sample.name.removeprefix("thumbnail_worker_"), *sample.labels.values()]): sample.value
            for family in text_string_to_metric_families(self.get("/metrics")[1])
            for sample in family.samples
            if sample.name.startswith("thumbnail_worker_")
        }

    def slots(self):
        slots = []
        for child in self.descendants():
            with suppress(psutil.NoSuchProcess):
                if "spawn_main" in " ".join(child.cmdline()):
                    slots.append(child)
        return slots


class Rig(ExitStack):
    def __init__(self, home, **limits):
        super().__init__()
        self.gates = home / "gates"
        self.gates.mkdir()
        self.platform = platform = self.enter_context(Platform(home, **limits))
        self.associations = Associations()
        self.callback(self.associations.server.stop, 0)
        self.storage, self.consumer, self.publisher, self.api = (
            self.enter_context(FaultProxy(endpoint))
            for endpoint in (
                platform.storage_endpoint,
                platform.consumer_endpoint,
                platform.publisher_endpoint,
                self.associations.endpoint,
            )
        )
        self.files, self._events, self.queues = (
            client(self.enter_context(open_channel(endpoint)), CallerToken(platform.token), 30)
            for client, endpoint in (
                (Storage, platform.storage_endpoint),
                (Publisher, platform.publisher_endpoint),
                (Queues, platform.consumer_endpoint),
            )
        )
        self.queues.ensure(QUEUE)
        self.worker = None

    def environment(self, **overrides):
        return self.platform.environment(
            **{
                "STORAGE_GRPC_ENDPOINT": self.storage.endpoint,
                "NOTIFICATIONS_EVENT_CONSUMER_ENDPOINT": self.consumer.endpoint,
                "NOTIFICATIONS_EVENT_AGGREGATION_ENDPOINT": self.publisher.endpoint,
                "THUMBNAIL_SERVICE_GRPC_ENDPOINT": self.api.endpoint,
                "HEALTH_PORT": 0,
                "TEST_GATES": self.gates,
                "TEST_SPACING": SPACING,
                **overrides,
            }
        )

    def start_worker(self, command=FAULTY_WORKER, **overrides):
        self.worker = self.enter_context(Worker(command, self.environment(**overrides)))
        wait_until(self.worker.is_ready, "the worker to be ready")
        return self.worker

    def messages(self, name, *steps, widths=(256,), content=None):
        """Stores a source that makes `faults.render` take these steps, and writes the orders for it."""
        source = f"{SOURCES}{name}.png"
        identity = self.files.write(source, content or ";".join([name, *steps]).encode())
        return [
            {
                "schema_version": 1,
                "source": {"resource_address": source, "resource_identity": identity},
                "destination_resource_address": destination(name, width),
                "target_type": "FILE",
                "specification": {
                    "width": width,
                    "height": width,
                    "encoding_format": "PNG",
                    "transform_type": "FIT",
                    "crop_strategy": "CENTER",
                    "quality": 85,
                    "preserve_aspect_ratio": True,
                },
            }
            for width in widths
        ]

    def publish(self, messages):
        events = [OutgoingEvent(GENERATE, f"{SOURCES}any", message) for message in messages]
        assert not any(self._events.publish_together(events))

    def order(self, name, *steps, **options):
        self.publish(self.messages(name, *steps, **options))

    def order_many(self, prefix, count, **options):
        names = [f"{prefix}-{number}" for number in range(count)]
        self.publish([message for name in names for message in self.messages(name, **options)])
        return names

    def thumbnail(self, name, width=256):
        path = self.platform.thumbnails / f"{name}-{width}.png"
        return path.read_bytes() if path.exists() else None

    def attempts(self, name):
        path = self.gates / f"{name}.attempts"
        lines = path.read_text().splitlines() if path.exists() else []
        return [Attempt(*map(float, line.split())) for line in lines]

    def open_gate(self, gate):
        (self.gates / gate).touch()

    def backlog(self):
        return self.platform.queue_length(QUEUE.id)

    def finish(self):
        wait_until(lambda: self.backlog() == 0, "the queue to empty", timeout=90)

    def heal(self):
        for proxy in (self.storage, self.consumer, self.publisher, self.api):
            proxy.heal()

    def assert_made_once(self, names):
        counts = self.associations.counts()
        assert {name: counts[destination(name)] for name in names} == dict.fromkeys(names, 1)

    def assert_every_slot_works(self, prefix):
        names = [f"{prefix}-left", f"{prefix}-right"]
        for name in names:
            self.order(name, f"wait {prefix}-both")
        wait_until(lambda: all(self.attempts(name) for name in names), "both slots to be busy")
        self.open_gate(f"{prefix}-both")
        self.finish()
        self.assert_made_once(names)


def destination(name, width=256):
    return f"{THUMBNAILS}{name}-{width}.png"


def growth(before, after):
    return {name: value - before[name] for name, value in after.items() if value != before[name]}
