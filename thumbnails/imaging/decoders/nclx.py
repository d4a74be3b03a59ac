"""AVIF and HEIC may name their primaries by a number, in place of a profile."""

_BOX = b"colrnclx"
_DISPLAY_P3 = 12
_HEADER_BYTES = 1 << 16


def named_profile(content: bytes) -> bytes | None:
    if int.from_bytes(content[:_HEADER_BYTES].partition(_BOX)[2][:2]) != _DISPLAY_P3:
        return None
    import pyvips

    return bytes(pyvips.Image.profile_load("p3"))
