"""Thumbnails next to their source, where Omniverse's file browser looks for them.

`.thumbs/<WxH>/<name>.png` is an artist's own and wins in the browser; `.auto` marks those that tools may replace.
"""

from pathlib import Path

from thumbnails.domain.specification import ImageSpecification

BESIDE_TEMPLATE = "{resource_path}/.thumbs/{width}x{height}/{resource_filename}.auto.{output_encoding}"


def beside(source: Path, specification: ImageSpecification) -> Path:
    return Path(
        BESIDE_TEMPLATE.format(
            resource_path=source.parent,
            resource_filename=source.name,
            width=specification.width,
            height=specification.height,
            output_encoding=specification.encoding_format.extension,
        )
    )
