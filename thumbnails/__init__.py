"""A thumbnail service for NVIDIA Omniverse Storage."""

import os

# Children are spawned, never forked, and gRPC reads this once, when it is first imported.
os.environ.setdefault("GRPC_ENABLE_FORK_SUPPORT", "0")
