import os
from concurrent.futures import ThreadPoolExecutor

import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc

from tests.local.calls import LOCAL, Calls, Code, event, refused, unique
from tests.support.platform import Platform
from thumbnails.pb import capabilities_pb2 as capabilities
from thumbnails.pb import event_consumer_pb2 as consumer
from thumbnails.pb import event_publisher_pb2 as publisher
from thumbnails.pb import filefolder_service_pb2 as folders
from thumbnails.pb import fileobject_service_pb2 as objects


@pytest.fixture
def here(shared):
    """A new folder, and its address."""
    name = unique()
    (shared.root / name).mkdir()
    return shared.root / name, f"{LOCAL}{name}/"


@pytest.mark.parametrize("size", [0, 1, 4 * 1024 * 1024])
def test_what_is_written_is_on_disk_and_reads_back(calls, here, size):
    folder, prefix = here
    content = os.urandom(size)
    identity = calls.write(f"{prefix}new/a.bin", content)
    assert calls.identity(f"{prefix}new/a.bin") == identity
    assert calls.read(identity) == content == (folder / "new/a.bin").read_bytes()


def test_a_superseded_or_deleted_version_is_not_found(calls, here):
    address = f"{here[1]}a"
    identities = [calls.write(address, b"%d" % n) for n in range(10)]
    assert len(set(identities)) == 10
    with refused(Code.NOT_FOUND):
        calls.read(identities[-2])
    calls.delete(address)
    calls.delete(address)
    with refused(Code.NOT_FOUND):
        calls.read(identities[-1])


def test_a_refused_write_leaves_the_old_bytes_and_no_draft(calls, here):
    folder, prefix = here
    stale = {"encoded_identity": calls.write(f"{prefix}a", b"old")}
    current = {"encoded_identity": calls.write(f"{prefix}a", b"kept", previous_version=stale)}
    for code, params in [
        (Code.FAILED_PRECONDITION, {"previous_version": stale}),
        (Code.ALREADY_EXISTS, {"fail_if_exists": True}),
        (Code.INVALID_ARGUMENT, {"previous_version": current, "fail_if_exists": True}),
        (Code.INVALID_ARGUMENT, {"data_object_size": 99}),
        (Code.UNIMPLEMENTED, {"native_metadata": {"a": {"bool_value": True}}}),
    ]:
        with refused(code):
            calls.write(f"{prefix}a", b"new", **params)
    with refused(Code.FAILED_PRECONDITION):
        calls.delete(f"{prefix}a", previous_version=stale)
    with refused(Code.INVALID_ARGUMENT):
        calls.write(f"{prefix}new/folder/a", data_object_size=99)
    with refused(Code.INVALID_ARGUMENT, "params"):
        list(calls.Write(iter([objects.WriteRequest(chunk={"chunk": b"x"})])))
    assert [(path.name, path.read_bytes()) for path in folder.iterdir()] == [("a", b"kept")]


def test_bytes_beyond_the_declared_size_are_dropped(calls, here):
    assert calls.read(calls.write(f"{here[1]}a", b"12345", data_object_size=3)) == b"123"


def test_a_file_that_changes_while_it_is_read_fails_the_read(calls, here):
    folder, prefix = here
    with (folder / "big").open("wb") as file:
        file.truncate(300_000_000)
    identity = {"encoded_identity": calls.identity(f"{prefix}big")}
    replies = calls.Read(objects.ReadRequest(resource_identity=identity))
    assert next(replies).metadata.data_object_size == 300_000_000
    (folder / "big").write_bytes(b"other")
    with refused(Code.FAILED_PRECONDITION):
        list(replies)


def test_every_spelling_of_an_address_names_one_object(calls, here):
    folder, prefix = here
    identity = calls.write(f"{prefix}caf%C3%A9%20(1)+.png")
    assert (folder / "café (1)+.png").exists()
    for name in ("café (1)+.png", "%63af%c3%a9%20%281%29%2B.png", "x/%2e%2E//./café (1)+.png?q#f"):
        assert calls.identity(prefix.replace("local", "LOCAL") + name) == identity


def test_a_name_too_long_for_the_disk_still_works(calls):
    first, second = (f"file-storage://thumbnails/{'é' * 140}{n}{'x' * 20}.png" for n in (1, 2))
    identities = calls.write(first, b"1"), calls.write(second, b"2")
    assert [calls.read(identity) for identity in identities] == [b"1", b"2"]


@pytest.mark.parametrize("address", ["", "s3://bucket/a", LOCAL, f"{LOCAL}folder/", f"{LOCAL}a%00b"])
def test_stat_refuses_what_is_no_object_address(calls, address):
    with refused(Code.INVALID_ARGUMENT):
        calls.identity(address)


def test_listings_hold_files_and_folders_but_no_pipe(calls, here):
    folder, prefix = here
    (folder / "sub").mkdir()
    for n in range(450):
        (folder / "sub" / str(n)).touch()
    identity = calls.write(f"{prefix}a%20b")
    os.mkfifo(folder / "pipe.png")
    assert sorted(calls.enumerate(prefix)) == sorted(
        [f"{prefix}a%20b", *(f"{prefix}sub/{n}" for n in range(450))]
    )
    [page] = calls.ListStat(folders.ListStatRequest(folder={"uri": prefix}))
    assert [entry.resource_info.resource_identity.encoded_identity for entry in page.entries] == [identity]
    assert [subfolder.uri for subfolder in page.subfolder_addresses] == [f"{prefix}sub/"]
    with refused(Code.NOT_FOUND):
        calls.identity(f"{prefix}pipe.png")
    with refused(Code.NOT_FOUND):
        calls.enumerate(f"{prefix}a%20b")


def test_only_an_empty_folder_can_be_deleted(calls, here):
    folder, prefix = here
    calls.CreateFolder(folders.CreateFolderRequest(folder={"uri": f"{prefix}sub/"}))
    with refused(Code.FAILED_PRECONDITION):
        calls.DeleteFolder(folders.DeleteFolderRequest(folder={"uri": prefix}))
    calls.DeleteFolder(folders.DeleteFolderRequest(folder={"uri": f"{prefix}sub"}))
    assert list(folder.iterdir()) == []


def test_no_address_or_link_leads_out_of_the_root_or_into_the_state(tmp_path):
    root, outside = tmp_path / "root", tmp_path / "root-sibling"
    outside.mkdir()
    (outside / "secret").write_text("secret")
    with Platform(tmp_path, root=root, state=root / "state") as platform:
        calls = Calls(platform)
        (root / "inside").write_text("inside")
        links = {
            "file": outside / "secret",
            "folder": outside,
            "token": platform.token_file,
            "alias": "inside",
        }
        for name, target in {**links, "dangling": outside / "new", "loop": "."}.items():
            (root / name).symlink_to(target)
        assert sorted(calls.enumerate(LOCAL)) == [f"{LOCAL}alias", f"{LOCAL}inside"]
        escapes = [
            "file",
            "folder/secret",
            "folder/new",
            "dangling",
            "token",
            "state/token.json",
            "loop/state/format",
        ]
        climbs = ["../root-sibling/secret", "%2e%2e%2froot-sibling%2fsecret", f"/{outside}/secret"]
        for address in [
            *(LOCAL + path for path in escapes + climbs),
            "file-storage://thumbnails/../token.json",
        ]:
            with refused(Code.NOT_FOUND):
                calls.identity(address)
            calls.delete(address)
        for path in escapes:
            with refused(Code.PERMISSION_DENIED):
                calls.write(LOCAL + path)
        for path in climbs:
            calls.write(LOCAL + path)
        assert calls.read(calls.identity(f"{LOCAL}alias")) == b"inside"
        calls.delete(f"{LOCAL}alias")
        assert (root / "inside").exists() and platform.token_file.exists()
    assert [(path.name, path.read_text()) for path in outside.iterdir()] == [("secret", "secret")]


def test_each_server_wants_the_token_except_for_health(shared, calls):
    for credential in ("", shared.token, f"bearer {shared.token}", f"Bearer {shared.token}x"):
        metadata = [("authorization", credential)] if credential else []
        with refused(Code.UNAUTHENTICATED):
            list(calls.Enumerate(objects.EnumerateRequest(resource_address=LOCAL), metadata=metadata))
        with refused(Code.UNAUTHENTICATED):
            calls.PublishEvent(publisher.PublishEventRequest(event=event("a")), metadata=metadata)
        with refused(Code.UNAUTHENTICATED):
            calls.DeleteDurableQueue(consumer.DeleteDurableQueueRequest(queue_id="a"), metadata=metadata)
    health = health_pb2_grpc.HealthStub(shared.channel(shared.consumer_endpoint))
    assert health.Check(health_pb2.HealthCheckRequest()).status == health_pb2.HealthCheckResponse.SERVING


def test_the_roots_are_advertised_under_both_versions(shared):
    for version in ("v1alpha", "v1beta"):
        method = f"/nvidia.omniverse.storage.capabilities.{version}.CapabilitiesService/ListTopLevelAddresses"
        reply = shared.channel(shared.storage_endpoint).unary_unary(method)(
            b"", metadata=shared.authorization
        )
        roots = capabilities.ListTopLevelAddressesResponse.FromString(reply).items
        assert [root.top_level_address for root in roots] == [LOCAL, "file-storage://thumbnails/"]


def test_racing_writers_never_mix_their_bytes(calls, here):
    folder, prefix = here
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda n: calls.write(f"{prefix}a", bytes([n]) * 200_000), range(16)))
    [file] = folder.iterdir()
    assert file.read_bytes() in [bytes([n]) * 200_000 for n in range(16)]
