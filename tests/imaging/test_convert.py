import os
import subprocess

from PIL import Image

from tests.imaging.pictures import mean_colour, saved
from tests.support.processes import THUMBNAILS, Process, clean_environment
from tests.support.waiting import wait_until


def convert(folder, *arguments, **variables):
    command, environment = [*THUMBNAILS, "convert", "--jobs=1", *arguments], clean_environment(**variables)
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)


def put(path, colour="red", file_format="PNG"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(saved(Image.new("RGB", (40, 20), colour), file_format))


def files_in(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file()}


def test_a_folder_keeps_its_layout_and_its_own_output_is_not_read_again(tmp_path):
    for name in ("a.jfif", "deep/Café (1).JPG", "texture.tga", ".hidden.png", ".git/b.png"):
        put(tmp_path / name, file_format="TGA" if "tga" in name else "PNG")
    (tmp_path / "notes.txt").write_text("not a picture")
    for _ in range(2):
        result = convert(tmp_path, ".", "--out=out", "--size=32x16", "--format=webp")
        assert (result.returncode, result.stderr) == (0, "")
        assert result.stdout.startswith("Converted 3 files into out")
    assert files_in(tmp_path / "out/32x16") == {"a.jfif.webp", "deep/Café (1).JPG.webp", "texture.tga.webp"}


def test_two_inputs_of_one_name_get_an_output_each(tmp_path):
    put(tmp_path / "one/a.png", "red")
    put(tmp_path / "two/a.png", "blue")
    assert (
        convert(tmp_path, "one", "two/a.png", "one/a.png", "--out=out", "--size=8x4", "--jobs=2").returncode
        == 0
    )
    colours = {name: mean_colour(Image.open(tmp_path / "out" / name)) for name in files_in(tmp_path / "out")}
    assert colours == {"8x4/one/a.png.png": (255, 0, 0), "8x4/two/a.png.png": (0, 0, 255)}


def test_bad_files_are_reported_and_the_rest_go_on(tmp_path):
    (tmp_path / "a\x1b.png").touch()
    put(tmp_path / "good.png")
    put(tmp_path / "large.bmp", file_format="BMP")
    result = convert(tmp_path, ".", "gone.png", "--out=out", MAX_SOURCE_BYTES="1000")
    assert result.returncode == 1
    empty, large, gone = result.stderr.splitlines()
    assert empty.endswith("the source is empty") and "\x1b" not in empty
    assert large.startswith("large.bmp") and "MAX_SOURCE_BYTES" in large
    assert "No such file" in gone
    assert files_in(tmp_path / "out") == {"256x256/good.png.png", "512x512/good.png.png"}


def test_a_crash_costs_one_file(tmp_path):
    os.mkfifo(tmp_path / "stuck.png")
    put(tmp_path / "good.png")
    command = [*THUMBNAILS, "convert", "stuck.png", "good.png", "--out=out", "--jobs=1"]
    with Process(command, clean_environment(), tmp_path) as process, (tmp_path / "stuck.png").open("wb"):
        (child,) = wait_until(
            lambda: [each for each in process.descendants() if "spawn_main" in str(each.cmdline())]
        )
        child.kill()
        assert process.wait() == 1
        assert "stuck.png: the converting process died with exit status -9" in process.output
    assert (tmp_path / "out/256x256/good.png.png").exists()


def test_beside_leaves_an_artists_own_thumbnail_alone(tmp_path):
    put(tmp_path / "art/a.png")
    put(own := tmp_path / "art/.thumbs/256x256/a.png.png", "blue")
    before = own.read_bytes()
    assert convert(tmp_path, ".", "--beside", "--size=256x256").returncode == 0
    assert files_in(tmp_path / "art/.thumbs/256x256") == {"a.png.png", "a.png.auto.png"}
    assert own.read_bytes() == before
