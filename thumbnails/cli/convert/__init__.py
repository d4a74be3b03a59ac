"""`thumbnails convert`: files and folders to thumbnails, with no service."""

import sys
import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click
from pydantic import PositiveInt

from thumbnails.cli.convert.plan import Order, Problem, plan
from thumbnails.cli.convert.pool import convert_all
from thumbnails.cli.flags import load
from thumbnails.cli.machine import usable_cores
from thumbnails.cli.text import printable
from thumbnails.domain.bounds import DESKTOP_BOUNDS
from thumbnails.domain.formats import how_to_enable, installed_formats
from thumbnails.domain.specification import QUALITY_RANGE, Crop, Encoding, ImageSpecification, Size, Transform
from thumbnails.settings.conversion import ConversionSettings, Formats


class DesktopSettings(ConversionSettings):
    max_source_bytes: PositiveInt = DESKTOP_BOUNDS.max_source_bytes
    max_decoded_pixels: PositiveInt = DESKTOP_BOUNDS.max_decoded_pixels
    max_transform_peak_bytes: PositiveInt = DESKTOP_BOUNDS.max_transform_peak_bytes
    thumbnail_extra_formats: Formats = installed_formats()


@dataclass(slots=True)
class _Tally:
    converted: int = 0
    failed: int = 0


def _choice(names: Iterable[str]) -> click.Choice[str]:
    return click.Choice([name.lower() for name in names], case_sensitive=False)


@click.command("convert")
@click.argument(
    "paths", metavar="PATH...", nargs=-1, required=True, type=click.Path(readable=False, path_type=Path)
)
@click.option(
    "--out", type=click.Path(file_okay=False, path_type=Path), help="Write OUT/<WxH>/<name>.<format>."
)
@click.option("--beside", is_flag=True, help="Write .thumbs/<WxH>/<name>.auto.png next to each source.")
@click.option(
    "--size",
    "sizes",
    type=Size.parse,
    metavar="WxH",
    multiple=True,
    default=("256x256", "512x512"),
    help="Repeatable.",
)
@click.option(
    "--format", "encoding", type=_choice([*Encoding, "jpg"]), default="png", help="Of the thumbnails."
)
@click.option(
    "--transform", type=_choice(Transform), default="fit", help="How a picture is brought to the size."
)
@click.option("--crop", type=_choice(Crop), default="smart", help="What crop and scale_and_crop keep.")
@click.option(
    "--quality", type=click.IntRange(*QUALITY_RANGE), default=85, help="For JPEG, and WebP if WEBP_LOSSY."
)
@click.option(
    "--aspect/--no-aspect", default=True, help="With --no-aspect, fit stretches and crop does not scale."
)
@click.option(
    "--jobs", type=click.IntRange(1), default=usable_cores, show_default="all cores", help="Files at once."
)
def command(
    paths: tuple[Path, ...], out: Path | None, beside: bool, sizes: tuple[Size, ...], jobs: int, **look: Any
) -> None:
    """Make thumbnails of files and folders, with no service.

    Folders are searched all the way down, less hidden files, and keep their layout. A bad file is reported
    and the rest go on; the exit status is then 1.

    MAX_SOURCE_BYTES, MAX_DECODED_PIXELS, MAX_TRANSFORM_PEAK_BYTES, CONVERSION_TIME_LIMIT, WEBP_LOSSY and
    THUMBNAIL_EXTRA_FORMATS are read from the environment.
    """
    if beside == (out is not None):
        raise click.UsageError("Say where the thumbnails go: either --out FOLDER or --beside.")
    if beside and look["encoding"] != "png":
        raise click.UsageError("--beside writes PNG, which is what Omniverse's file browser looks for.")
    started = time.monotonic()
    settings = load(DesktopSettings)
    specifications = [_specification(size, **look) for size in dict.fromkeys(sizes)]
    orders, problems, left_out = plan(paths, out, specifications, settings.thumbnail_extra_formats)
    for entry, count in left_out.items():
        click.echo(f"Left out {count} of the images: {how_to_enable(entry)}", err=True)
    for problem in problems:
        _report(problem)
    tally = _run(orders, settings, jobs)
    tally.failed += len(problems)
    where = f"into {click.format_filename(out)}" if out else "beside their sources"
    files = f"{tally.converted} file{'s' * (tally.converted != 1)}"
    failures = f"; {tally.failed} failed" if tally.failed else ""
    click.echo(f"Converted {files} {where} in {time.monotonic() - started:.1f} s{failures}.")
    sys.exit(1 if tally.failed else 0)


def _specification(
    size: Size, encoding: str, transform: str, crop: str, quality: int, aspect: bool
) -> ImageSpecification:
    choices = Encoding(encoding.upper()), Transform(transform.upper()), Crop(crop.upper())
    return ImageSpecification(size.width, size.height, *choices, quality, aspect)


def _run(orders: list[Order], settings: ConversionSettings, jobs: int) -> _Tally:
    tally = _Tally()
    results = convert_all(orders, settings.conversion_options, settings.conversion_time_limit, jobs)
    if sys.stderr.isatty():
        from rich.console import Console
        from rich.progress import track

        results = track(results, "Converting", len(orders), console=Console(stderr=True), transient=True)
    for problem in results:
        if problem:
            _report(problem)
            tally.failed += 1
        else:
            tally.converted += 1
    return tally


def _report(problem: Problem) -> None:
    print(printable(f"{problem.path}: {problem.reason}"), file=sys.stderr)
