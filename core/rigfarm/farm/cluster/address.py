"""The address of `--ray`."""

import os
import socket
from importlib import util
from urllib.parse import urlsplit

from rigfarm.errors import InputError

AUTO = "auto"
_PATIENCE = 10


def check_address(address: str) -> None:
    """Raise `InputError` where Ray would start a cluster of its own, or try for minutes."""
    if util.find_spec("ray") is None:
        raise InputError("--ray: Ray is not installed. Run: pip install 'rigfarm[ray]'")
    if address == AUTO and (address := os.environ.get("RAY_ADDRESS") or AUTO) == AUTO:
        return
    try:
        parts = urlsplit(f"//{address}")
        host, port = parts.hostname, parts.port
    except ValueError:
        host = port = None
    if not (host and port) or parts.netloc != address:
        raise InputError(f'--ray: "{address}" is neither the head\'s HOST:PORT, as `ray start` prints it, nor {AUTO}.')
    try:
        socket.create_connection((host, port), _PATIENCE).close()
    except (OSError, UnicodeError) as error:
        raise InputError(f"--ray: nothing answers at {address}: {getattr(error, 'strerror', None) or error}.") from None
