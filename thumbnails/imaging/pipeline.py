"""The steps from a source's bytes to its thumbnails, in order."""

import copy
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from PIL import Image

from thumbnails.domain.conversion import ConversionOptions
from thumbnails.domain.failures import Failure
from thumbnails.domain.specification import ImageSpecification
from thumbnails.imaging import alpha, colour, geometry, memory, orientation, smart
from thumbnails.imaging.decoders import decode, open_source
from thumbnails.imaging.decoders.source import Source
from thumbnails.imaging.encode import encode
from thumbnails.imaging.geometry import Layout
from thumbnails.imaging.resample import Resampler


@dataclass(frozen=True, slots=True)
class _Job:
    specification: ImageSpecification
    layout: Layout
    reduction: int


def render(
    source: bytes, specifications: Sequence[ImageSpecification], options: ConversionOptions
) -> list[bytes | Failure]:
    """One thumbnail, or the reason for none, for each specification. An exception is a defect."""
    results: dict[ImageSpecification, bytes | Failure] = {}
    try:
        opened = open_source(source, options)
        jobs = []
        for specification in dict.fromkeys(specifications):
            try:
                jobs.append(_admit(opened, specification, options))
            except Failure as refusal:
                results[specification] = _detached(refusal)
        for reduction, batch in _by_decode(jobs).items():
            results.update(_convert(opened, reduction, batch, options))
    except Failure as failure:
        return [_detached(failure)] * len(specifications)
    return [results[specification] for specification in specifications]


def _admit(source: Source, specification: ImageSpecification, options: ConversionOptions) -> _Job:
    layout = geometry.lay_out(orientation.turned(source.size, source.orientation), specification)
    reduction = source.reduction_within(layout.harmless_reduction)
    options.bounds.admit_peak(memory.specified_peak(source, layout))
    options.bounds.admit_peak(memory.own_peak(source, layout, reduction, specification.encoding_format))
    return _Job(specification, layout, reduction)


def _by_decode(jobs: list[_Job]) -> dict[int, list[_Job]]:
    """All share the finest decode, but a smart crop keeps its own: on other pixels it could choose another place.

    Sizes of one shape up to 512 ask for the same decode in any case.
    """
    finest = min((job.reduction for job in jobs), default=1)
    batches = defaultdict(list)
    for job in sorted(jobs, key=lambda job: geometry.area(job.layout.size), reverse=True):
        batches[job.reduction if job.layout.follows_subject else finest].append(job)
    return batches


def _convert(
    source: Source, reduction: int, jobs: list[_Job], options: ConversionOptions
) -> Iterator[tuple[ImageSpecification, bytes | Failure]]:
    picture = decode(source, reduction, options.bounds)
    layouts = [job.layout for job in jobs]
    if any(layout.follows_subject for layout in layouts):
        interest = smart.interest_map(picture, source.orientation)
        layouts = [smart.follow(interest, layout) if layout.follows_subject else layout for layout in layouts]
    resampler = Resampler(picture, source.scale_of(picture, reduction), source.orientation, layouts)
    for job, layout in zip(jobs, layouts, strict=True):
        yield job.specification, encode(_draw(source, resampler, layout), job.specification, options)


def _draw(source: Source, resampler: Resampler, layout: Layout) -> Image.Image:
    """Resampling comes first, so that every other step works on few pixels."""
    picture = resampler.resample(layout)
    picture = orientation.upright(picture, source.orientation)
    picture = colour.to_srgb(picture, source.profile, source.colour_space)
    return alpha.letterbox(picture, layout.canvas, layout.on_white) if layout.canvas else picture


def _detached(failure: Failure) -> Failure:
    """A copy with no traceback, whose frames would keep the pixels alive."""
    return copy.copy(failure)
