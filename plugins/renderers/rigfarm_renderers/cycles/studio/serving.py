"""Blender's side of the conversation. It answers until Rigfarm's end of the socket closes, and then leaves at once."""

import os
import queue
import shutil
import sys
import threading
import traceback
from multiprocessing.connection import Connection
from pathlib import Path

from .wire import Message, receive, send


def main() -> None:
    """The last two arguments are the socket's descriptor, and a folder that goes when this process does."""
    connection, folder = Connection(int(sys.argv[-2])), Path(sys.argv[-1])
    requests: queue.SimpleQueue[Message] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(connection, requests, folder), daemon=True).start()

    from .stage import Stage

    stage = Stage(folder)
    handlers = {"describe": stage.describe, "measure": stage.measure, "build": stage.build, "draw": stage.draw}
    while True:
        request = requests.get()
        try:
            answer = handlers[request["do"]](request)
        except Exception:
            answer = {"error": traceback.format_exc().rstrip()}
        send(connection, answer)


def _listen(connection: Connection, requests: "queue.SimpleQueue[Message]", folder: Path) -> None:
    """Keep reading while Cycles works, so that a killed parent is noticed in the middle of a picture."""
    try:
        while True:
            requests.put(receive(connection))
    finally:
        shutil.rmtree(folder, ignore_errors=True)
        os._exit(0)
