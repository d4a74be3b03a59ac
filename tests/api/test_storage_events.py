"""Files arrive and go. These tests play the worker."""

import uuid

import pytest
from grpc import StatusCode as Code

from tests.api.playing_worker import as_worker, blobs_of, carry_out, ordered
from tests.api.requests import flat, grpc_association, image_to_image, resource, rest_association
from tests.api.watching import as_value, stored
from tests.support.waiting import wait_until
from thumbnails.clients.credentials import CallerToken
from thumbnails.clients.thumbnail_api import ThumbnailApi
from thumbnails.domain.association import Resource
from thumbnails.domain.events import DISASSOCIATED, GENERATE, ROUND_HEADER, GenerateMessage


@pytest.fixture
def picture(shared_platform, store, events):
    address = shared_platform.address(f"{uuid.uuid4()}.png")
    store.objects.write(address, b"version 1")
    return address


@pytest.mark.parametrize(
    "name", ["a b.png", "100%.JPG", "50%20.png", "#1 + 2?.Jpeg", "[x] (y) {z}^|.png", "été ö.TIF", "é.png"]
)
def test_a_file_on_disk_gets_thumbnails_and_loses_them_whatever_its_name(api, store, events, name):
    path, source = api.platform.root / name, api.platform.address(name)
    path.write_bytes(b"a picture")
    messages = ordered(events, source)
    made = [carry_out(api, store, message) for message in messages]
    assert [entry["thumbnail"] for entry in api.listed(source)] == [
        thumbnail.to_fields() for thumbnail in made
    ]

    path.unlink()
    assert len(events.wait_for(DISASSOCIATED, source, 2)) == 2
    assert (api.listed(source), blobs_of(store, messages), stored(store, made[0].address)) == ([], [], {})
    assert len(events.about(GENERATE, source)) == 2


def test_a_new_version_replaces_its_entries(api, store, events, picture):
    for message in ordered(events, picture):
        carry_out(api, store, message)
    identity = store.objects.write(picture, b"version 2")
    for message in ordered(events, picture, 4)[2:]:
        carry_out(api, store, message)
    assert [entry["association_target"] for entry in api.listed(picture)] == [resource(picture, identity)] * 2


def test_a_late_workers_thumbnail_is_ordered_again_with_a_round_count(api, store, events, picture):
    late = ordered(events, picture)[0]
    identity = store.objects.write(picture, b"version 2")
    ordered(events, picture, 4)
    carry_out(api, store, late)
    [again] = ordered(events, picture, 5)[4:]
    assert again == GenerateMessage(
        Resource(picture, identity), late.destination, late.specification, reconcile_round=1
    )


def test_reconcile_stops_at_the_fifth_round(api, events, picture):
    message = ordered(events, picture)[0]
    request = grpc_association(
        picture,
        thumbnail=resource(message.destination),
        specification=image_to_image(**message.specification.to_fields()),
    )
    for rounds in ("5", "4"):
        assert api.rpc(
            "AssociateThumbnail", metadata=(*api.platform.authorization, (ROUND_HEADER, rounds)), **request
        ).success
    assert [one.reconcile_round for one in ordered(events, picture, 3)] == [0, 0, 5]
    assert len(api.process.logs("Reconcile gave up", source=picture)) == 1


@pytest.mark.parametrize("associated", [True, False])
def test_a_thumbnail_uploaded_after_its_source_was_deleted_is_removed(
    api, store, events, picture, associated
):
    messages = ordered(events, picture)
    store.objects.delete(picture)
    for message in messages:
        carry_out(api, store, message) if associated else store.objects.write(
            message.destination, b"a thumbnail"
        )
    if not associated:
        as_worker(api).report_stale_source(messages)
    wait_until(lambda: (api.listed(picture), blobs_of(store, messages)) == ([], []))


def test_the_sweep_deletes_no_file_that_the_template_does_not_render_for_this_source(
    api, store, events, picture, source
):
    [others_message, _] = ordered(events, picture)
    others_thumbnail = carry_out(api, store, others_message).address
    for claim, file in enumerate([others_thumbnail, picture]):
        specification = flat(**others_message.specification.to_fields())
        api.associate(
            rest_association(source, thumbnail=resource(file, str(claim)), specification=specification)
        )
    # Metadata can also be written directly, claiming another source.
    store.metadata.update(source, "thumbnail_256x256_PNG_copied", as_value(api.listed(picture)[0]))
    store.metadata.update(source, "thumbnail_1x1_PNG_malformed", as_value({"thumbnail": {}}))

    store.objects.delete(source)
    api.process.wait_for_log(
        f"sweep on {source} complete: 3 succeeded, 1 failed, 2 blobs left", level="error"
    )
    assert store.objects.identity_of(others_thumbnail)
    assert store.objects.identity_of(picture)


@pytest.mark.parametrize("is_gone", [True, False])
def test_a_deleted_thumbnail_takes_its_entries_along_only_if_it_is_gone(api, store, source, is_gone):
    thumbnail, other, marker = (f"{source}.{name}.bin" for name in ("thumbnail", "other", "marker"))
    for file in (thumbnail, other):
        store.objects.write(file, b"a thumbnail")
        api.associate(rest_association(source, thumbnail=resource(file)))
    if is_gone:
        store.objects.delete(thumbnail)
    else:
        # A file whose record claims to be the thumbnail's.
        store.objects.write(marker, b"anything")
        store.metadata.update(
            marker, "thumbnail_metadata", as_value(stored(store, thumbnail)["thumbnail_metadata"])
        )
        store.objects.delete(marker)
    wait_until(lambda: stored(store, thumbnail if is_gone else marker) == {})
    left = [entry["thumbnail"]["resource_address"] for entry in api.listed(source)]
    assert left == ([other] if is_gone else [other, thumbnail])


@pytest.mark.parametrize(("fault", "succeeds"), [(Code.PERMISSION_DENIED, True), (Code.UNAVAILABLE, False)])
def test_an_association_stands_when_reconcile_is_denied_and_is_retried_when_it_fails(
    faulty, events, picture, fault, succeeds
):
    message = ordered(events, picture)[0]
    request = grpc_association(
        picture,
        thumbnail=resource(message.destination),
        specification=image_to_image(**message.specification.to_fields()),
    )
    faulty.storage.fail("Stat", code=fault)
    assert faulty.api.rpc("AssociateThumbnail", **request).success is succeeds
    assert len(faulty.api.listed(picture)) == 1


def test_reconcile_never_borrows_the_services_token(faulty, picture, events):
    messages = ordered(events, picture)
    with pytest.raises(Exception, match="UNAUTHENTICATED"):
        ThumbnailApi(faulty.api.channel, CallerToken("a-stranger"), 60).report_stale_source(messages)
    assert {call.metadata["authorization"] for call in faulty.storage.calls} == {"Bearer a-stranger"}


def test_a_record_that_names_an_unusable_target_does_not_hold_up_the_sweep(api, store, source):
    api.associate(rest_association(source))
    store.metadata.update(source, "thumbnail_metadata", as_value(rest_association("not an address")))
    store.objects.delete(source)
    api.process.wait_for_log(f"sweep on {source} complete: 1 succeeded")
