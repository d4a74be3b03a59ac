"""Results, printed as Markdown."""

from collections.abc import Iterable, Sequence


def header(cells: Sequence[str]) -> None:
    print()
    row(cells)
    row(["---", *["--:"] * (len(cells) - 1)])


def row(cells: Iterable[object]) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)
