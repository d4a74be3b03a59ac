"""Where thumbnails go, and how to tell that an address is one of them."""

import hashlib
import re
from collections.abc import Callable, Iterable
from functools import partial
from urllib.parse import unquote

from thumbnails.domain import address
from thumbnails.domain.association import Resource
from thumbnails.domain.specification import Crop, ImageSpecification, Transform

# One step of the guard: from the places where it may start in a text, the places where it can end.
_Step = Callable[[str, set[int]], set[int]]

_PLACEHOLDER = re.compile(r"\{([^{}]+)\}")
# Side by side, these two would give different thumbnails one address: 1x23 and 12x3, a/b + c and a + bc.
_AMBIGUOUS = re.compile(r"(\{(width|height|quality)\}){2}|\{resource_path\}\{resource_filename\}")
_TRIAL_SOURCE = Resource(
    "https://storage.example/path/source.png", "https://storage.example/path/source.png?version=1"
)


class TemplateError(ValueError):
    """The template is unusable, or gives no address for one source."""


class DestinationTemplate:
    def __init__(self, text: str) -> None:
        self.text = text.strip()
        self._names = _checked_names(self.text)
        trial = self.render(_TRIAL_SOURCE, ImageSpecification())
        self._steps = self._guard_steps()
        if _AMBIGUOUS.search(self.text) or not self.matches(trial):
            raise TemplateError(
                f"thumbnail path template does not recognize its own rendered output '{trial}'; "
                "separate its placeholders, and leave out queries and '..'"
            )

    def render(self, source: Resource, specification: ImageSpecification) -> str:
        source_address = address.canonical(source.address)
        url = address.parse(source_address)
        if url is None or not url.host:
            raise TemplateError(f"the source address has no host: {source_address}")
        # Storage reads an escaped slash as a slash, and collapses the dot segments that it then finds.
        name = re.sub("%2[fF]", "/", address.without_query(source_address))
        if {".", ".."} & set(re.split(r"[/\\]", unquote(name))):
            raise TemplateError(f"the source address has an escaped dot segment: {source_address}")
        path, _, filename = name.rpartition("/")
        if not (filename and url.pathname) and self._names & {"resource_path", "resource_filename"}:
            raise TemplateError(f"the source address has no file name: {source_address}")
        return self._fill(
            {
                "resource_path": path,
                "resource_filename": filename,
                "resource_address_md5": _md5(source_address),
                "resource_identity_md5": _md5((source.identity or "").strip()),
                "width": str(specification.width),
                "height": str(specification.height),
                "quality": str(specification.quality).removesuffix(".0"),
                "output_encoding": specification.encoding_format.extension,
                "transform": specification.transform_type.lower(),
                "crop": specification.crop_strategy.lower(),
            }
        )

    def matches(self, candidate: str) -> bool:
        """The recursion guard: could this template have rendered `candidate`?

        It follows every way of splitting the address at once, so it needs no backtracking and takes linear time.
        """
        # Decoded, since Storage may escape an address differently from us.
        text = unquote(address.without_query(address.canonical(candidate)))
        positions = {0}
        for step in self._steps:
            if not (positions := step(text, positions)):
                return False
        return len(text) in positions

    def _fill(self, values: dict[str, str]) -> str:
        rendered = _PLACEHOLDER.sub(lambda match: values[match[1]], self.text)
        url = address.parse(rendered)
        if url is None or not url.host:
            raise TemplateError(
                f"thumbnail path template must render an absolute storage address: {rendered}"
            )
        return url.href

    def _guard_steps(self) -> list[_Step]:
        # The literals are taken from a rendering with markers, so they are spelled as real renderings spell them.
        markers = {name: f"zq{number}qz" for number, name in enumerate(_STEPS)}
        markers["resource_path"] = "https://zq/pathqz"
        steps = {marker: _STEPS[name] for name, marker in markers.items()}
        pieces = re.split(f"({'|'.join(steps)})", unquote(self._fill(markers)))
        return [steps.get(piece) or _one_of([piece]) for piece in pieces if piece]


def _checked_names(text: str) -> set[str]:
    if re.search("[{}]", _PLACEHOLDER.sub("", text)):
        raise TemplateError("thumbnail path template has malformed brace syntax")
    names = _PLACEHOLDER.findall(text)
    for name in names:
        if name not in _STEPS:
            raise TemplateError(f"thumbnail path template references unknown variable '{name}'")
    if "resource_address_md5" not in names and not {"resource_path", "resource_filename"} <= set(names):
        raise TemplateError(
            "thumbnail path template must identify its source with '{resource_address_md5}' "
            "or both '{resource_path}' and '{resource_filename}'"
        )
    return set(names)


def _md5(text: str) -> str:
    return hashlib.md5(text.encode(), usedforsecurity=False).hexdigest()


def _one_of(words: Iterable[str]) -> _Step:
    return partial(_ends_of_words, tuple(words))


def _ends_of_words(words: tuple[str, ...], text: str, starts: set[int]) -> set[int]:
    return {start + len(word) for word in words for start in starts if text.startswith(word, start)}


def _ends_of_md5(text: str, starts: set[int]) -> set[int]:
    return {start + 32 for start in starts if re.fullmatch("[0-9a-fA-F]{32}", text[start : start + 32])}


def _ends_of_anything(text: str, starts: set[int]) -> set[int]:
    return set(range(min(starts), len(text) + 1))


def _ends_of_run(is_allowed: Callable[[str], bool], text: str, starts: set[int]) -> set[int]:
    ends, in_run = set(), False
    for index in range(min(starts), len(text)):
        in_run = (in_run or index in starts) and is_allowed(text[index])
        if in_run:
            ends.add(index + 1)
    return ends


_DIGITS = partial(_ends_of_run, "0123456789".__contains__)
_STEPS: dict[str, _Step] = {
    "resource_path": _ends_of_anything,
    "resource_filename": partial(_ends_of_run, lambda character: character != "/"),
    "resource_address_md5": _ends_of_md5,
    "resource_identity_md5": _ends_of_md5,
    "width": _DIGITS,
    "height": _DIGITS,
    "quality": _DIGITS,
    # More than we write: these are the endings that NVIDIA's guard takes for thumbnails.
    "output_encoding": _one_of(
        ["jpeg", "webp", "heic", "heif", "avif", "tiff", "jpg", "png", "gif", "bmp", "tif"]
    ),
    "transform": _one_of(transform.lower() for transform in Transform),
    "crop": _one_of(crop.lower() for crop in Crop),
}
