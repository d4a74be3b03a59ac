"""glibc's allocator, set for a process that takes and frees whole pictures. Other systems ignore it."""

import os

_TUNABLES = {
    # A fresh picture then costs a page fault for each 2 MiB and not each 4 KiB.
    "hugetlb": 1,
    # Left alone, each decoder thread's heap would keep up to 64 MiB after the work is done.
    "arena_max": 1,
    "trim_threshold": 16 << 20,
    "mmap_threshold": 32 << 20,
}


def tune_for_children() -> None:
    """glibc reads the variable only as a process starts."""
    tunables = ":".join(f"glibc.malloc.{name}={value}" for name, value in _TUNABLES.items())
    os.environ.setdefault("GLIBC_TUNABLES", tunables)
