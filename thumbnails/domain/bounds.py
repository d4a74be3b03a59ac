"""How large a conversion may be. Each refusal names the figure, the limit and the variable to raise."""

from dataclasses import dataclass

from thumbnails.domain.failures import Failure, FailureClass

MIB = 1024 * 1024


@dataclass(frozen=True, slots=True)
class Bounds:
    max_source_bytes: int = 64 * MIB
    max_decoded_pixels: int = 64_000_000
    max_transform_peak_bytes: int = 1024 * MIB

    def admit_source(self, size_bytes: int) -> None:
        _admit("the source has", size_bytes, "bytes", self.max_source_bytes, "MAX_SOURCE_BYTES")

    def admit_pixels(self, pixels: int) -> None:
        _admit("the source has", pixels, "pixels", self.max_decoded_pixels, "MAX_DECODED_PIXELS")

    def admit_peak(self, peak_bytes: int) -> None:
        limit = self.max_transform_peak_bytes
        _admit("the conversion would peak at", peak_bytes, "bytes", limit, "MAX_TRANSFORM_PEAK_BYTES")


# One machine has no pod limit to fit in, and 8K textures and large phone photos should just work.
DESKTOP_BOUNDS = Bounds(512 * MIB, 250_000_000, 2048 * MIB)


def _admit(subject: str, figure: int, unit: str, limit: int, variable: str) -> None:
    if figure > limit:
        raise Failure(
            FailureClass.DECODE, f"{subject} {figure} {unit}, over the limit of {limit} ({variable})"
        )
