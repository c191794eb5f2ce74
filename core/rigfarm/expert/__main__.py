"""The sandbox's warden. Its standard input is a socket to the host, and its argument the folder for scratch folders."""

import os
import socket
import sys
from contextlib import suppress

from rigfarm.expert.guest.warden import serve

if __name__ == "__main__":
    with suppress(ConnectionError):
        serve(socket.socket(fileno=0), sys.argv[1])
    # Nothing is left to save, and taking the libraries apart would keep the host waiting.
    os._exit(0)
