"""How large a conversion may be. Each refusal names the figure, the limit and the variable to raise."""

from dataclasses import astuple, dataclass

from thumbnails.domain.failures import Failure, FailureClass

MIB = 1024 * 1024
_FINDINGS = {
    "MAX_SOURCE_BYTES": "the source has {} bytes",
    "MAX_DECODED_PIXELS": "the source has {} pixels",
    "MAX_TRANSFORM_PEAK_BYTES": "the conversion would peak at {} bytes",
}


class OverBound(Failure):
    def __init__(self, variable: str, figure: int, limit: int) -> None:
        finding = _FINDINGS[variable].format(figure)
        super().__init__(FailureClass.DECODE, f"{finding}, over the limit of {limit} ({variable})")
        self.variable, self.figure, self.limit = variable, figure, limit

    def __reduce__(self) -> tuple[type["OverBound"], tuple[str, int, int]]:
        return OverBound, (self.variable, self.figure, self.limit)


@dataclass(frozen=True, slots=True)
class Bounds:
    max_source_bytes: int = 64 * MIB
    max_decoded_pixels: int = 64_000_000
    max_transform_peak_bytes: int = 1024 * MIB

    def admit_source(self, size_bytes: int) -> None:
        self.admit("MAX_SOURCE_BYTES", size_bytes)

    def admit_pixels(self, pixels: int) -> None:
        self.admit("MAX_DECODED_PIXELS", pixels)

    def admit_peak(self, peak_bytes: int) -> None:
        self.admit("MAX_TRANSFORM_PEAK_BYTES", peak_bytes)

    def admit(self, variable: str, figure: int) -> None:
        if figure > (limit := getattr(self, variable.lower())):
            raise OverBound(variable, figure, limit)

    def within(self, other: "Bounds") -> "Bounds":
        return Bounds(*map(min, astuple(self), astuple(other)))


# One machine has no pod limit to fit in, and 8K textures and large phone photos should just work.
DESKTOP_BOUNDS = Bounds(512 * MIB, 250_000_000, 2048 * MIB)
