"""An Event Consumer that does only what a test tells it to, for cases that a healthy broker never shows."""

import queue
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import grpc

from tests.support.waiting import wait_until
from thumbnails.domain.structs import to_struct
from thumbnails.pb import event_consumer_pb2 as pb
from thumbnails.pb import event_consumer_pb2_grpc as rpc

WORK = "test.work"


class ScriptedStream:
    def __init__(self, context):
        self.token = dict(context.invocation_metadata())["authorization"].removeprefix("Bearer ")
        self.opened_at = time.monotonic()
        self.closed_at = None
        self.requests = []
        self.acks = {}  # by tag, when it came
        self.nacks = {}
        self.script = queue.SimpleQueue()

    def deliver(self, tag, *names, event_type=WORK, **fields):
        events = [
            pb.Event(event_type=event_type, message=to_struct({"name": name, **fields})) for name in names
        ]
        self.script.put(pb.ConsumeDurableEventsWithAcksResponse(events=events, delivery_tag=tag))

    def end(self, code):
        self.script.put(code)

    def listen(self, requests):
        try:
            for request in requests:
                self.requests.append(request)
                self.acks |= dict.fromkeys(request.ack_delivery_tags, time.monotonic())
                self.nacks |= dict.fromkeys(request.nack_delivery_tags, time.monotonic())
        except grpc.RpcError:
            pass

    def on_close(self):
        self.closed_at = time.monotonic()
        self.script.put(grpc.StatusCode.OK)


class ScriptedBroker(rpc.EventConsumerServiceServicer):
    def __init__(self):
        self.streams = []
        self.creations = 0
        self.creation_errors = []
        self.server = grpc.server(ThreadPoolExecutor(8))
        rpc.add_EventConsumerServiceServicer_to_server(self, self.server)
        self.endpoint = f"127.0.0.1:{self.server.add_insecure_port('127.0.0.1:0')}"
        self.server.start()

    def stream(self, number):
        wait_until(lambda: len(self.streams) > number, f"stream {number}")
        return self.streams[number]

    def CreateDurableQueue(self, request, context):
        self.creations += 1
        if self.creation_errors:
            context.abort(self.creation_errors.pop(0), "scripted")
        return pb.CreateDurableQueueResponse(queue_id=request.queue_id, created=self.creations == 1)

    def ConsumeDurableEventsWithAcks(self, requests, context):
        stream = ScriptedStream(context)
        next(requests)
        context.add_callback(stream.on_close)
        threading.Thread(target=stream.listen, args=(requests,), daemon=True).start()
        self.streams.append(stream)
        while not isinstance(step := stream.script.get(), grpc.StatusCode):
            yield step
        if step is not grpc.StatusCode.OK:
            context.abort(step, "scripted")
