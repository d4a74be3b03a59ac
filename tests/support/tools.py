import os
import shutil
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).resolve().parents[2]


def require_tool(name):
    """The path of an outside program. Without it a test is skipped on a laptop, and fails in CI."""
    path = shutil.which(name) or shutil.which(name, path=CHECKOUT / ".tools" / "bin")
    if not path:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")
    return path
