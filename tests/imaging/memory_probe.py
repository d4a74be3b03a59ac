"""Converts a file in a fresh process, and prints the memory that it took and the memory that was admitted."""

import json
import re
import sys
from pathlib import Path

from thumbnails.domain.bounds import Bounds
from thumbnails.domain.conversion import ConversionOptions
from thumbnails.domain.failures import Failure
from thumbnails.domain.formats import installed_formats
from thumbnails.domain.specification import ImageSpecification
from thumbnails.imaging import render
from thumbnails.imaging.decoders import vips  # noqa: F401  (a library's code is not the conversion's memory)


def status_bytes(name):
    return 1024 * int(re.search(rf"{name}:\s*(\d+)", Path("/proc/self/status").read_text())[1])


def at_the_least_budget(path, specification):
    """Raises the budget to each figure that a refusal names, until the source is admitted or has another fault."""
    source, budget = Path(path).read_bytes(), 1
    while True:
        options = ConversionOptions(Bounds(2**30, max_transform_peak_bytes=budget), installed_formats())
        Path("/proc/self/clear_refs").write_text("5")
        before = status_bytes("VmRSS") - len(source)
        (result,) = render(source, [specification], options)
        if not (isinstance(result, Failure) and (figure := re.search(r"peak at (\d+)", result.reason))):
            reason = result.reason if isinstance(result, Failure) else None
            return {"used": status_bytes("VmHWM") - before, "budget": budget, "reason": reason}
        budget = int(figure[1])


if __name__ == "__main__":
    specification = ImageSpecification.from_fields(ImageSpecification().to_fields() | json.loads(sys.argv[1]))
    print(json.dumps([at_the_least_budget(path, specification) for path in sys.argv[2:]]))
