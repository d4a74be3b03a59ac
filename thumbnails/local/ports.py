"""Ports on loopback, chosen before the processes that will listen on them start."""

import socket

HOST = "127.0.0.1"


def reserve(port: int = 0) -> int:
    """Returns the port, or a free one for 0. Raises OSError if it is busy.

    One connection is made and closed, which leaves the port in TIME_WAIT: for a minute the system hands it
    to nobody else, while a server that asks for it by number gets it.
    """
    with socket.create_server((HOST, port)) as listener, socket.create_connection(listener.getsockname()):
        listener.accept()[0].close()
        return int(listener.getsockname()[1])
