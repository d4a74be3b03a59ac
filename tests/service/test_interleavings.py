"""Sources come and go while events are late, workers overlap and calls fail. Once quiet, all must be right."""

import os
from random import Random

import pytest

from tests.service.simulation import World, picture
from thumbnails.clients.rpc import Code, RpcFailure
from thumbnails.domain import address
from thumbnails.domain.association import Association, Resource, TargetType
from thumbnails.domain.specification import Encoding, ImageSpecification, ManualSpecification
from thumbnails.domain.template import DestinationTemplate

# Raise it to search further.
SEEDS = int(os.environ.get("INTERLEAVING_SEEDS", "80"))
ROOT = "s3://assets/"
SOURCES = [f"{ROOT}a%20b.png", f"{ROOT}dir/c.png"]
SIZES = [ImageSpecification(64, 64), ImageSpecification(128, 128)]
CALLERS_FILES = ["s3://callers/own.png", "s3://thumbnails/own.png", f"{ROOT}.thumbs/64x64/a%20b.png.jpg"]
TEMPLATES = {
    "beside": "{resource_path}/.thumbs/{width}x{height}/{resource_filename}.auto.{output_encoding}",
    "elsewhere": "s3://thumbnails/{resource_address_md5}/{width}x{height}.{output_encoding}",
    "by-version": "s3://thumbnails/{resource_address_md5}/{resource_identity_md5}/{width}x{height}.{output_encoding}",
}


@pytest.mark.parametrize("respelled", [False, True], ids=["one-spelling", "two-spellings"])
@pytest.mark.parametrize("template", TEMPLATES)
def test_thumbnails_are_right_once_all_is_quiet(template, respelled):
    for seed in range(SEEDS):
        random = Random(f"{template} {respelled} {seed}")
        templates = [DestinationTemplate(TEMPLATES[template])]
        world = World(random, templates, SIZES, ROOT, versioned=seed % 2 == 1, respelled=respelled)
        try:
            _play(world, templates[0])
            _check(world)
        except AssertionError:
            print(f"Seed {seed}", *world.scheduler.trace, sep="\n")
            raise


def _play(world, template):
    random = world.random
    for file in CALLERS_FILES:
        world.objects.put(file, b"the caller's own")
    world.scheduler.fault_rate = random.choice([0, 0.05, 0.15])
    for version in range(random.randint(2, 8)):
        source = random.choices(SOURCES, [4, 1])[0]
        if random.random() < 0.15:
            world.caller_associates(_misleading_association(world, source, template))
        if world.objects.current(source)[0] and random.random() < 0.5:
            world.objects.remove(source)
        else:
            world.objects.put(source, f"{source} version {version}".encode())
        for _ in range(random.choice([0, 10, 30, 100, 300])):
            world.advance()
    for step in range(200_000):
        if step == 300:
            world.scheduler.fault_rate = 0
        if not world.advance():
            return
    raise AssertionError("it never became quiet")


def _misleading_association(world, source, template):
    """A caller's file, or another source's thumbnail, passed off as one that we generated for this source."""
    other = next(one for one in SOURCES if one != source)
    others_thumbnail = template.render(Resource(other, world.objects.current(other)[0]), SIZES[0])
    file = world.random.choice([*CALLERS_FILES, other, others_thumbnail])
    specification = world.random.choice([SIZES[0], ManualSpecification(64, 64, Encoding.PNG)])
    target = Resource(source, world.objects.current(source)[0] or "unknown")
    return Association(Resource(file, "the caller's word"), target, TargetType.FILE, specification)


def _check(world):
    expected_files = {address.location(file) for file in CALLERS_FILES}
    assert expected_files.union(map(address.location, SOURCES)).isdisjoint(world.objects.deleted_by_service)
    for source in SOURCES:
        identity, content = world.objects.current(source)
        entries = [
            one for one in world.store.entries(source) if one.thumbnail.identity != "the caller's word"
        ]
        sizes = sorted(entry.specification["width"] for entry in entries)
        assert sizes == ([64, 128] if identity else []), source
        for entry in entries:
            specification = ImageSpecification.from_fields(entry.specification)
            assert world.objects.content_of(entry.target.identity) == content
            assert world.objects.current(entry.thumbnail.address) == (
                entry.thumbnail.identity,
                picture(content, specification),
            )
            expected_files |= {address.location(source), address.location(entry.thumbnail.address)}
    assert set(world.objects.versions) == expected_files


def quiet_world():
    template = DestinationTemplate(TEMPLATES["beside"])
    return World(Random(1), [template], SIZES, ROOT, versioned=False, respelled=False)


def settle(world):
    while world.advance():
        pass


def test_entries_do_not_pile_up_where_write_and_stat_spell_a_thumbnail_differently():
    world = quiet_world()
    write = world.objects.write
    world.objects.write = lambda where, content: write(where, content) + "&from=write"
    for content in (b"first", b"second"):
        world.objects.put(SOURCES[0], content)
        settle(world)
        assert sorted(entry.specification["width"] for entry in world.store.entries(SOURCES[0])) == [64, 128]


def test_a_blob_that_may_not_be_deleted_is_logged_and_its_entry_still_goes(capsys):
    world = quiet_world()
    world.objects.put(SOURCES[0], b"picture")
    settle(world)

    def refuse(_where):
        raise RpcFailure(Code.PERMISSION_DENIED, "no")

    world.objects.delete = refuse
    world.objects.remove(SOURCES[0])
    settle(world)
    assert not world.store.entries(SOURCES[0])
    assert capsys.readouterr().out.count("the blob is orphaned") == 2


def test_a_failure_that_only_mentions_a_duplicate_is_retried():
    world = quiet_world()
    world.objects.put(SOURCES[0], b"picture")
    settle(world)
    delete, faults = world.metadata.delete, [RpcFailure(Code.UNAVAILABLE, "timed out on duplicate.png")]

    def fail_once(removal):
        if faults:
            raise faults.pop()
        delete(removal)

    world.metadata.delete = fail_once
    world.objects.remove(SOURCES[0])
    settle(world)
    assert not world.store.entries(SOURCES[0])
