"""The REST transport, on Flask."""
