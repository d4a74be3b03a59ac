"""The real use cases and the real generation pipeline, over a Storage and a broker that live in memory.

Each actor is a greenlet: at every call to Storage or the broker it hands the turn back,
and a seeded generator picks who goes next and whether the call fails, before or after it takes effect.
"""

from collections import defaultdict
from itertools import count
from types import SimpleNamespace

from greenlet import getcurrent, greenlet

from thumbnails.clients.metadata import Stored
from thumbnails.clients.rpc import Code, RpcFailure
from thumbnails.domain import address
from thumbnails.domain.association import Association
from thumbnails.domain.bounds import Bounds
from thumbnails.domain.eligibility import Eligibility
from thumbnails.domain.events import STORAGE_CREATED, STORAGE_DELETED, GenerateMessage
from thumbnails.domain.failures import Failure, FailureClass
from thumbnails.domain.generated import Ownership
from thumbnails.generation import Generation
from thumbnails.service.announce import Announcer
from thumbnails.service.associate import AssociationFailure, Associator
from thumbnails.service.dispatch import Dispatcher
from thumbnails.service.outages import Outages
from thumbnails.service.reconcile import Reconciler
from thumbnails.service.storage_events import StorageEvents
from thumbnails.service.store import Store
from thumbnails.service.sweep import Sweeper


class Scheduler:
    def __init__(self, random):
        self.random, self.fault_rate = random, 0.0
        self.actors, self.trace = [], []

    def spawn(self, kind, work):
        actor = greenlet(work)
        actor.kind, actor.name, actor.stalled_for = kind, f"{kind}{len(self.trace)}", 0
        self.actors.append(actor)

    def step(self):
        actor = self.random.choice(self.actors)
        if actor.stalled_for:
            actor.stalled_for -= 1
            return
        actor.switch()
        if actor.dead:
            self.actors.remove(actor)

    def call(self, description, effect):
        """Outside an actor, a call simply happens."""
        if (actor := getcurrent()) not in self.actors:
            return effect()
        # Races need one actor to stand still while others get a long way, above all before it changes a file.
        if self.random.random() < (0.4 if description.startswith(("Write", "Delete")) else 0.04):
            actor.stalled_for = self.random.choice([10, 100])
        actor.parent.switch()
        roll = self.random.random()
        self.trace.append(f"{actor.name}: {description}{' FAILS' if roll < self.fault_rate else ''}")
        if roll < self.fault_rate / 2:
            raise RpcFailure(Code.UNAVAILABLE, "the request was lost")
        result = effect()
        if roll < self.fault_rate:
            raise RpcFailure(Code.DEADLINE_EXCEEDED, "the reply was lost")
        return result


class Objects:
    """With `versioned`, overwritten versions stay readable. With `respelled`, events spell identities their own way."""

    def __init__(self, scheduler, on_event, *, versioned, respelled):
        self._call, self._on_event = scheduler.call, on_event
        self._versioned, self._event_suffix = versioned, "&from=event" if respelled else ""
        self._numbers = count()
        self.versions = {}  # By location: {identity: content}, the current one last.
        self.deleted_by_service = []

    def put(self, where, content):
        identity = f"{address.canonical(where)}?etag={next(self._numbers)}"
        older = self.versions.get(address.location(where), {}) if self._versioned else {}
        self.versions[address.location(where)] = {**older, identity: content}
        self._on_event(
            STORAGE_CREATED, resource_address=where, resource_identity=identity + self._event_suffix
        )
        return identity

    def remove(self, where):
        if self.versions.pop(address.location(where), None):
            self._on_event(STORAGE_DELETED, resource_address=where)

    def current(self, where):
        """Its identity and content, or two Nones."""
        return next(reversed(self.versions.get(address.location(where), {None: None}).items()))

    def content_of(self, identity):
        versions = self.versions.get(address.location(address.without_query(identity)), {})
        if content := versions.get(identity.removesuffix(self._event_suffix)):
            return content
        raise RpcFailure(Code.FAILED_PRECONDITION if versions else Code.NOT_FOUND, "no such version")

    def identity_of(self, where):
        return self._call(f"Stat {where}", lambda: self.current(where)[0])

    def read(self, identity, _admit):
        return self._call(f"Read {identity}", lambda: self.content_of(identity))

    def write(self, where, content):
        return self._call(f"Write {where} {content}", lambda: self.put(where, content))

    def delete(self, where):
        self.deleted_by_service.append(address.location(where))
        self._call(f"Delete {where}", lambda: self.remove(where))


class Metadata:
    def __init__(self, scheduler):
        self._call, self._numbers = scheduler.call, count()
        self._rows = defaultdict(dict)

    def on(self, where):
        return self._rows[address.location(address.without_query(where))]

    def listing(self, where, prefix):
        return self._call(
            f"List {where}", lambda: {k: v for k, v in self.on(where).items() if k.startswith(prefix)}
        )

    def get(self, where, key):
        return self.listing(where, key)

    def update(self, where, key, value, etag=None):
        def effect():
            self._check(where, key, etag)
            stored = self.on(where)[key] = Stored(value, f"e{next(self._numbers)}")
            return stored.etag

        return self._call(f"Update {where} {key}", effect)

    def delete(self, removal):
        def effect():
            self._check(*removal)
            self.on(removal.address).pop(removal.key, None)

        self._call(f"Remove {removal}", effect)

    def delete_many(self, removals):
        """A batch is not atomic, so each of its entries is a step."""
        results = []
        for removal in removals:
            try:
                results.append(self.delete(removal))
            except RpcFailure as failure:
                results.append(failure)
        return results

    def _check(self, where, key, etag):
        if etag is not None and self.on(where).get(key, Stored(None, None)).etag != etag:
            raise RpcFailure(Code.FAILED_PRECONDITION, "the etag differs")


def picture(content, specification):
    return content + f" at {specification.size}".encode()


class World:
    """Both queues deliver in any order, and sometimes twice."""

    def __init__(self, random, templates, specifications, watched, **storage_traits):
        self.random, self.scheduler, self._watched = random, Scheduler(random), watched
        self.events, self.messages = [], []
        self.objects = Objects(self.scheduler, self._notify, **storage_traits)
        self.metadata = Metadata(self.scheduler)
        self.store = Store(self.objects, self.metadata)
        self._callers_store = Store(self.objects, self.metadata, is_callers=True)
        announcer = Announcer(None)
        shared = {
            "eligibility": Eligibility(frozenset({"png"}), tuple(templates)),
            "specifications": specifications,
            "dispatcher": Dispatcher(templates[0], (watched,), self, None),
        }
        self.reconciler = Reconciler(ownership=Ownership(templates), sweeper=Sweeper(announcer), **shared)
        self.associator = Associator(announcer, self.reconciler)
        outages = Outages(self.store, None, None, ())
        self._storage_events = StorageEvents(
            store=self.store, reconciler=self.reconciler, outages=outages, **shared
        )
        self._generation = Generation(
            sources=self.objects,
            destinations=self.objects,
            bounds=Bounds(),
            render=lambda content, specifications: [picture(content, one) for one in specifications],
            associate=self._associate,
            report_stale_source=self._report_stale_source,
        )

    def publish_together(self, events):
        self.scheduler.call(
            f"Publish {[event.message['source'] for event in events]}",
            lambda: self.messages.extend(GenerateMessage.from_message(event.message) for event in events),
        )
        return [None] * len(events)

    def caller_associates(self, association):
        def work():
            try:
                self.associator.associate(self._callers_store, association)
            except AssociationFailure:
                work()

        self.scheduler.spawn("caller", work)

    def advance(self):
        """One step of anything. False once all is quiet."""
        running = [actor.kind for actor in self.scheduler.actors]
        choices = [self.scheduler.step] * 4 if running else []
        choices += [self._deliver_event] if self.events and running.count("api") < 3 else []
        choices += [self._deliver_messages] if self.messages and running.count("worker") < 2 else []
        if choices:
            self.random.choice(choices)()
        return bool(choices)

    def _notify(self, event_type, **message):
        self.scheduler.trace.append(f"EVENT {event_type} {message}")
        if address.is_under(message["resource_address"], self._watched):
            self.events.append((event_type, message))

    def _take(self, queue):
        index = self.random.randrange(len(queue))
        return queue[index] if self.random.random() < self.scheduler.fault_rate else queue.pop(index)

    def _deliver_event(self):
        event = self._take(self.events)
        delivery = SimpleNamespace(
            event_type=event[0], message=event[1], principal="storage", ack=lambda: None
        )
        delivery.retry = lambda _probe: self.events.append(event)
        self.scheduler.spawn("api", lambda: self._storage_events.handle(delivery))

    def _deliver_messages(self):
        group = [self._take(self.messages)]
        siblings = [one for one in self.messages if one.source == group[0].source and one not in group]
        if siblings and self.random.random() < 0.5:
            self.messages.remove(siblings[0])
            group.append(siblings[0])

        def work():
            outcomes = self._generation.run(group)
            self.messages.extend(one.message for one in outcomes if one.failure and one.failure.retryable)

        self.scheduler.spawn("worker", work)

    def _associate(self, message, thumbnail):
        association = Association(thumbnail, message.source, message.target_type, message.specification)
        try:
            self.associator.associate(self._callers_store, association, message.reconcile_round)
        except AssociationFailure as failure:
            raise Failure(FailureClass.ASSOCIATE, str(failure), failure.is_retryable) from None

    def _report_stale_source(self, messages):
        reconcile_round = max(message.reconcile_round for message in messages)
        self.reconciler.after_stale_read(
            self._callers_store, messages[0].source.address, messages, reconcile_round
        )
