"""Which files to convert, and where each thumbnail goes."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from thumbnails.domain.beside import beside
from thumbnails.domain.formats import Format, extensions_of, left_out_by
from thumbnails.domain.specification import ImageSpecification

_SIZE_FOLDER = re.compile(r"\d+x\d+")
# Other names for JPEG and PNG. The service ignores them, as NVIDIA's does.
_ALIASES = frozenset({"jfif", "jpe", "mpo", "apng"})


class Order(NamedTuple):
    source: Path
    outputs: dict[ImageSpecification, Path]


class Problem(NamedTuple):
    path: Path
    reason: str


def plan(
    paths: Sequence[Path],
    out: Path | None,
    specifications: Sequence[ImageSpecification],
    formats: frozenset[Format],
) -> tuple[list[Order], list[Problem], Counter[Format]]:
    """With no `out`, thumbnails go beside their sources. Last come the images whose format is not enabled."""
    left_out, disabled = Counter[Format](), left_out_by(formats)
    problems: list[Problem] = []
    names: dict[Path, tuple[Path, Path]] = {}
    for path in paths:
        found = [(path, Path(path.name))]
        if os.path.isdir(path):  # noqa: PTH112  (Path.is_dir raises where it may not look)
            images = list(
                _images_in(path, out, extensions_of(formats).union(_ALIASES, disabled), problems.append)
            )
            left_out.update(disabled[_extension(image)] for image in images if _extension(image) in disabled)
            found = [
                (image, image.relative_to(path)) for image in images if _extension(image) not in disabled
            ]
        for source, name in found:
            names.setdefault(Path(os.path.abspath(source)), (source, name))  # noqa: PTH100  (links keep their names)
    if out is None:
        orders = [
            Order(source, {each: beside(source, each) for each in specifications})
            for source, _ in names.values()
        ]
        return orders, problems, left_out
    orders = [
        Order(
            source,
            {
                each: out / str(each.size) / f"{name}.{each.encoding_format.extension}"
                for each in specifications
            },
        )
        for source, name in _told_apart(names)
    ]
    return orders, problems, left_out


def _extension(path: Path) -> str:
    return path.suffix[1:].lower()


def _images_in(
    folder: Path, out: Path | None, extensions: frozenset[str], report: Callable[[Problem], None]
) -> Iterator[Path]:
    own_folder = out.resolve() if out else None
    for parent, folders, files in os.walk(
        folder, onerror=lambda e: report(Problem(Path(e.filename), str(e.strerror)))
    ):
        holds_output = Path(parent).resolve() == own_folder
        folders[:] = sorted(
            name
            for name in folders
            if not (name.startswith(".") or (holds_output and _SIZE_FOLDER.fullmatch(name)))
        )
        for name in sorted(files):
            if not name.startswith(".") and _extension(Path(name)) in extensions:
                yield Path(parent, name)


def _told_apart(names: dict[Path, tuple[Path, Path]]) -> list[tuple[Path, Path]]:
    """If two arguments bring the same name, every source is named from the folder that holds them all."""
    if len({str(name).casefold() for _, name in names.values()}) == len(names):
        return list(names.values())
    common = os.path.commonpath(list(names))
    return [(source, absolute.relative_to(common)) for absolute, (source, _) in names.items()]
