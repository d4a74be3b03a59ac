"""Chooses and checks the watched folder and the state folder."""

import hashlib
import os
from pathlib import Path

import platformdirs

from thumbnails.local.state import StartError, StateFolder


def claim_folders(folder: Path | None, state_path: Path | None, beside: bool) -> tuple[Path, StateFolder]:
    if folder:
        folder = _readable(folder.expanduser())
    state = StateFolder((state_path or _default_state(folder, beside)).expanduser().resolve())
    if folder and folder != state.samples and folder.is_relative_to(state.path):
        raise StartError(f"The folder to watch must not be inside the state folder {state.path}.")
    state.claim("local")
    if not folder and not state.samples.exists():
        from thumbnails.cli.local.samples import draw_samples  # Only this needs Pillow.

        draw_samples(state.samples)
    state.dedicate_to(folder or state.samples)
    return folder or state.samples, state


def _readable(folder: Path) -> Path:
    try:
        os.scandir(folder).close()
    except FileNotFoundError:
        raise StartError(f"There is no folder {folder}.") from None
    except OSError as error:
        raise StartError(f"Cannot watch {folder}: {error.strerror}.") from None
    return folder.resolve()


def _default_state(folder: Path | None, beside: bool) -> Path:
    """A state folder replaces its thumbnails when the template changes. A plain run must not take those beside."""
    name = f"{folder.name[:40]}-{hashlib.sha256(bytes(folder)).hexdigest()[:12]}" if folder else "samples"
    return platformdirs.user_cache_path("thumbnails") / (f"{name}-beside" if beside else name)
