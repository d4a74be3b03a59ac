"""A dependency is down for 20 spacing intervals, with a backlog waiting."""

import itertools
import time

import pytest
from grpc import StatusCode as Code

from tests.support.identity_provider import IdentityProvider
from tests.support.waiting import wait_until
from tests.worker.rig import CONSUME, SPACING, WITHHELD


def sit_out(rig, prefix, restore):
    known = len(rig.platform.dead_letters())
    names = rig.order_many(prefix, 30)
    wait_until(lambda: rig.worker.metrics()["dependency_paused"] and not rig.consumer.open_calls(CONSUME))
    streams = len(rig.consumer.calls_to(CONSUME))
    time.sleep(20 * SPACING)  # The outage itself.
    assert (rig.backlog(), len(rig.consumer.calls_to(CONSUME))) == (30, streams)
    assert (rig.worker.get("/readyz")[0], rig.worker.get("/healthz")[0]) == (503, 200)
    restore()
    rig.finish()
    rig.assert_made_once(names)
    assert len(rig.platform.dead_letters()) == known
    assert rig.worker.is_ready()
    assert rig.worker.metrics()["dependency_paused"] == 0


@pytest.mark.parametrize("dependency", ["storage", "api"])
def test_a_service_is_down(running, dependency):
    getattr(running, dependency).fail()
    sit_out(running, f"{dependency}-outage", running.heal)


def test_only_storages_metadata_is_down(running):
    running.api.fail("AssociateThumbnail", "GetThumbnails")
    sit_out(running, "metadata-outage", running.heal)


def test_storage_refuses_the_services_token_for_a_while(running):
    running.storage.fail(code=Code.UNAUTHENTICATED)
    sit_out(running, "token-refused", running.heal)


def test_the_token_source_is_down_while_the_parent_still_has_a_good_token(rig):
    with IdentityProvider(itertools.repeat(rig.platform.token)) as provider:
        worker = rig.start_worker(**provider.environment())
        provider.is_down = True
        sit_out(rig, "no-token", lambda: setattr(provider, "is_down", False))
    assert {line["failure_class"] for line in worker.logs(WITHHELD)} == {"credential"}


def test_one_object_that_storage_cannot_serve_pauses_nothing(running):
    before = running.worker.metrics()["session_ends_total dependency_down"]

    def break_one_object(call):
        if b"cursed" in call.requests[0]:
            call.abort(Code.INTERNAL)

    running.storage.rules.append(break_one_object)
    running.order("cursed")
    names = running.order_many("beside-the-bad-object", 5)
    running.finish()
    running.assert_made_once(names)
    assert running.worker.metrics()["session_ends_total dependency_down"] == before
