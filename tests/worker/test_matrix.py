"""Each row of the acknowledgement matrix and each failure class."""

import pytest
from grpc import StatusCode as Code

from tests.support.identity_provider import IdentityProvider
from tests.support.waiting import wait_until
from tests.worker.rig import MADE, REJECTED, SPACING, WITHHELD, destination, growth
from thumbnails.domain.events import ROUND_HEADER
from thumbnails.pb import thumbnail_service_pb2 as pb
from thumbnails.pb.reconcile_pb2 import ReconcileRequest


def run(rig, messages):
    """The change in the metrics."""
    before = rig.worker.metrics()
    rig.publish(messages)
    rig.finish()
    return growth(before, rig.worker.metrics())


def assert_rejected(rig, messages, failure_class, reason):
    known = len(rig.worker.logs(REJECTED))
    grown = run(rig, messages)
    (line,) = rig.worker.logs(REJECTED)[known:]
    assert (line["level"], line["failure_class"]) == ("error", failure_class)
    assert line["destination"] == messages[0]["destination_resource_address"].strip()
    assert reason in line["reason"]
    assert grown["outcomes_total permanent_failure"] == grown[f"failures_total {failure_class}"] == 1
    assert "nacks_total retryable_failure" not in grown
    is_timed = failure_class in ("decode", "encode", "upload", "associate")
    assert ("conversion_duration_seconds_count" in grown) == is_timed
    return grown


def assert_retried(rig, name, messages, failure_class):
    grown = run(rig, messages)
    (line,) = rig.worker.logs(WITHHELD, destination=destination(name))
    assert (line["level"], line["failure_class"]) == ("warn", failure_class)
    scheduled = rig.worker.logs("Retryable failure; scheduling a spaced redelivery", level="warn")
    assert scheduled[-1]["delivery_key"].startswith(destination(name))
    for counter in ("outcomes_total retryable_failure", "nacks_total retryable_failure"):
        assert grown[counter] == grown[f"failures_total {failure_class}"] == 1
    rig.assert_made_once([name])


def test_the_sizes_of_a_source_are_made_from_one_download(running):
    messages = running.messages("plain", widths=(256, 512, 1024))
    messages[0]["specification"]["preserve_aspect_ratio"] = False
    messages[1]["unknown member"] = {"__type__": "nonsense", "__value__": 1}
    # Behind two busy slots, so that all three have arrived whatever the load on this machine.
    for blocker in ("plain-a", "plain-b"):
        running.order(blocker, "wait plain")
    running.publish(messages)
    wait_until(lambda: running.attempts("plain-a") and running.attempts("plain-b"))
    before = running.worker.metrics()
    running.open_gate("plain")
    running.finish()

    assert [running.thumbnail("plain", width) for width in (256, 512)] == [b"plain at 256", b"plain at 512"]
    assert [attempt.sizes for attempt in running.attempts("plain")] == [3]
    grown = growth(before, running.worker.metrics())
    assert (grown["outcomes_total success"], grown["decode_outputs_total"], grown["decodes_total"]) == (
        5,
        5,
        3,
    )
    assert (grown["stage_runs_total download"], grown["stage_runs_total upload"]) == (3, 5)
    line = running.worker.wait_for_log(MADE, destination=destination("plain"))
    assert (line["level"], line["source"]) == ("info", messages[0]["source"]["resource_address"])
    assert line["elapsed_ms"] > 0
    (request,) = (
        each
        for each in running.associations.requests
        if each.thumbnail.resource_address == destination("plain")
    )
    assert request.association_target.resource_identity == messages[0]["source"]["resource_identity"]
    assert request.thumbnail.resource_identity == running.files.identity_of(destination("plain"))
    assert request.specification.image_to_image.HasField("preserve_aspect_ratio")
    assert not request.specification.image_to_image.preserve_aspect_ratio


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"schema_version": 0}, "schema_version"),
        ({"source": "not a struct"}, "source.resource_address"),
        ({"specification": {"width": 256}}, "required"),
        ({"destination_resource_address": " "}, "destination_resource_address"),
        ({"destination_resource_address": "relative.png"}, "absolute"),
        ({"destination_resource_address": "file-storage://local/invalid.png"}, "differ"),
    ],
)
def test_an_invalid_message_is_rejected(running, change, reason):
    assert_rejected(running, [running.messages("invalid")[0] | change], "validation", reason)
    assert not running.attempts("invalid")


def test_a_newer_schema_is_withheld_until_the_broker_dead_letters_it(running):
    known = len(running.platform.dead_letters())
    grown = run(running, [running.messages("newer")[0] | {"schema_version": 2}])
    assert grown["failures_total validation"] == grown["nacks_total retryable_failure"] == 11
    (letter,) = running.platform.dead_letters()[known:]
    assert letter.event.message["destination_resource_address"] == destination("newer")


def test_a_missing_source_is_rejected(running):
    messages = running.messages("gone")
    (running.platform.root / "gone.png").unlink()
    assert_rejected(running, messages, "source_missing", "NOT_FOUND")


def test_a_source_over_the_bound_is_rejected(running):
    assert_rejected(running, running.messages("large", content=bytes(1001)), "decode", "MAX_SOURCE_BYTES")


@pytest.mark.parametrize("failure_class", ["unsupported_format", "decode", "encode"])
def test_what_cannot_be_converted_is_rejected(running, failure_class):
    messages = running.messages(failure_class, f"fail {failure_class}")
    assert_rejected(running, messages, failure_class, "as the test asked")


CALLS = [
    ("storage", "Read", "download"),
    ("storage", "Write", "upload"),
    ("api", "AssociateThumbnail", "associate"),
]


@pytest.mark.parametrize(("proxy", "method", "failure_class"), CALLS)
@pytest.mark.parametrize("code", [Code.PERMISSION_DENIED, Code.UNAUTHENTICATED])
def test_a_refused_call_is_permanent(running, proxy, method, failure_class, code):
    getattr(running, proxy).fail(method, code=code)
    grown = assert_rejected(running, running.messages(f"refused-{method}"), failure_class, code.name)
    assert ("orphaned_blobs_total" in grown) == (failure_class == "associate")


@pytest.mark.parametrize(("proxy", "method", "failure_class"), CALLS)
def test_a_failed_call_is_retried_after_the_spacing(running, proxy, method, failure_class):
    name = f"failed-{method}"
    getattr(running, proxy).fail(method, times=1)
    assert_retried(running, name, running.messages(name), failure_class)


def test_an_expired_token_repeats_the_call_and_nothing_else(running):
    running.api.fail("AssociateThumbnail", code=Code.UNAUTHENTICATED, times=1)
    assert "failures_total associate" not in run(running, running.messages("refreshed"))
    assert len(running.attempts("refreshed")) == 1
    running.assert_made_once(["refreshed"])


@pytest.mark.parametrize("kind", [pb.ASSOCIATION_FAILURE_KIND_RETRYABLE, None, 99])
def test_a_failed_association_is_retried_unless_it_is_called_permanent(running, kind):
    name = f"kind-{kind}"
    running.associations.refusals[destination(name)] = {"error_message": "later", "failure_kind": kind}
    assert_retried(running, name, running.messages(name), "associate")
    first, second = running.attempts(name)
    assert second.time - first.time >= SPACING


def test_a_permanently_refused_association_leaves_an_orphan(running):
    refusal = {"error_message": "never", "failure_kind": pb.ASSOCIATION_FAILURE_KIND_PERMANENT}
    running.associations.refusals[destination("orphan")] = refusal
    grown = assert_rejected(running, running.messages("orphan"), "associate", "never")
    line = running.worker.wait_for_log("Uploaded thumbnail is orphaned", destination=destination("orphan"))
    assert (line["level"], grown["orphaned_blobs_total"]) == ("error", 1)
    assert line["resource_identity"] == running.files.identity_of(destination("orphan"))


def test_each_size_keeps_its_own_acknowledgement(running):
    running.associations.refusals[destination("mixed", 512)] = {"error_message": "later"}
    run(running, running.messages("mixed", widths=(256, 512)))
    counts = running.associations.counts()
    assert (counts[destination("mixed", 256)], counts[destination("mixed", 512)]) == (1, 1)
    assert sum(attempt.sizes for attempt in running.attempts("mixed")) == 3


def test_a_size_that_always_crashes_does_not_take_its_siblings_along(running):
    known = len(running.platform.dead_letters())
    run(running, running.messages("siblings", widths=(13, 256)))
    running.assert_made_once(["siblings"])
    (letter,) = running.platform.dead_letters()[known:]
    assert letter.event.message["specification"]["width"] == 13


def test_a_newer_version_does_not_wait_on_the_failure_of_an_older_one(rig):
    worker = rig.start_worker(TEST_SPACING=3600, MAX_CONCURRENT_CONVERSIONS=1)
    rig.order("edited", "raise")
    worker.wait_for_log(WITHHELD)
    rig.order("edited")
    worker.wait_for_log(MADE, destination=destination("edited"))
    assert worker.metrics()["unacknowledged_deliveries"] == 1


def test_a_malformed_credential_is_permanent(rig):
    with IdentityProvider([rig.platform.token, "no header carries \u00e9"]) as provider:
        rig.start_worker(**provider.environment(), MAX_CONCURRENT_CONVERSIONS=1)
        assert_rejected(rig, rig.messages("malformed"), "credential", "no header can carry")


def test_a_signature_in_an_address_stays_out_of_the_log(running):
    (message,) = running.messages("signed")
    message["source"]["resource_address"] += "?sig=hush"
    running.storage.fail("Read", times=1)
    assert_retried(running, "signed", [message], "download")
    assert "hush" not in running.worker.output
    assert running.platform.token not in running.worker.output


@pytest.mark.parametrize("code", [Code.NOT_FOUND, Code.FAILED_PRECONDITION])
def test_a_version_that_is_gone_is_reported_to_the_api(running, code):
    [message] = running.messages(f"stale-{code.name}")
    running.storage.fail("Read", code=code)
    running.publish([message | {"reconcile_round": 2}])
    running.finish()
    report = running.api.calls_to("Reconcile")[-1]
    assert (
        ReconcileRequest.FromString(report.requests[0]).resource_address
        == message["source"]["resource_address"]
    )
    assert report.metadata[ROUND_HEADER] == "2"


def test_a_folder_target_is_read_by_address_and_associated_without_an_identity(running):
    [message] = running.messages("folder-like")
    del message["source"]["resource_identity"]
    running.publish([message | {"target_type": "FOLDER"}])
    running.finish()
    request = running.associations.requests[-1]
    assert request.target_type == pb.TARGET_TYPE_FOLDER
    assert not request.association_target.HasField("resource_identity")
