import threading

from thumbnails.clients.rpc import Code, RpcFailure
from thumbnails.domain.association import Association, Resource, TargetType
from thumbnails.domain.specification import ImageSpecification
from thumbnails.service.announce import Announcer


class Broker:
    """Like the real one, it refuses a whole call for one resource id that is too long."""

    def __init__(self):
        self.called, self.released, self.taken = threading.Event(), threading.Event(), []

    def publish_together(self, events):
        self.called.set()
        self.released.wait(60)
        if any(len(event.resource_id) > 2048 for event in events):
            raise RpcFailure(Code.INVALID_ARGUMENT, "resource_id is too long")
        self.taken += [event.resource_id for event in events]
        return [None] * len(events)


def announce_while_the_broker_hangs(targets, max_backlog):
    broker = Broker()
    announcer = Announcer(broker, max_backlog)
    for target in targets:
        announcer.associated(
            Association(Resource("t", "1"), Resource(target), TargetType.FOLDER, ImageSpecification())
        )
        broker.called.wait(60)
    broker.released.set()
    announcer.close(60)
    return broker.taken


def test_the_backlog_is_bounded_and_sent_in_order_at_the_close():
    targets = [str(number) for number in range(200)]
    assert announce_while_the_broker_hangs(targets, max_backlog=120) == targets[:121]


def test_an_event_that_the_broker_refuses_costs_no_other():
    assert announce_while_the_broker_hangs(["a", "b", "x" * 3000, "c"], max_backlog=10) == ["a", "b", "c"]
