"""Every benchmark but the soak, one after another: `python -m benchmarks [NAME]...`."""

import subprocess
import sys

for name in sys.argv[1:] or ("imaging", "pipeline", "service", "calls", "scale"):
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=True)
