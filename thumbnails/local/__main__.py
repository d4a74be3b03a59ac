"""The platform as a process of its own. Its one argument is `Options` as JSON."""

import asyncio
import gc
import logging
import sys

from thumbnails.local.options import Options
from thumbnails.local.server import serve
from thumbnails.local.state import StartError
from thumbnails.telemetry.logs import start_logs

if __name__ == "__main__":
    start_logs(logging.INFO)
    # Each call makes many short-lived objects, and every collection would go through all that is imported.
    gc.freeze()
    gc.set_threshold(20_000)
    try:
        asyncio.run(serve(Options.from_json(sys.argv[1])))
    except StartError as error:
        sys.exit(str(error))
