"""Ray nodes on this machine, for the cluster's benchmark and its tests. Needs Linux.

They listen on 127.0.0.1 alone, and reach for nothing else. `ray start` cannot be made to do that: its head always
starts the dashboard's process, which asks the clouds' metadata addresses even when usage statistics are off, and any
other node finds its address by aiming a socket at a public DNS server. So each is one of Ray's `Node` objects here.
"""

import os
import secrets
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from rigfarm.farm.cluster.crew import SETTINGS

LOOPBACK = "127.0.0.1"
TRIES = 3


class Nodes:
    """A cluster. Each node has a cache and a temporary folder of its own. A client needs `environment`."""

    def __init__(self) -> None:
        # A socket's path may have only 107 bytes.
        self._folder = Path(tempfile.mkdtemp(prefix="ray", dir="/tmp"))
        self._processes: list[subprocess.Popen[str]] = []
        self.environment = {"RAY_AUTH_MODE": "token", "RAY_AUTH_TOKEN": secrets.token_hex(32)}
        self.address = ""

    def __enter__(self) -> "Nodes":
        return self

    def __exit__(self, *_: object) -> None:
        for process in reversed(self._processes):
            self.kill(process)
        shutil.rmtree(self._folder, ignore_errors=True)

    def add(self, cores: int, gpus: int = 0, on: int | None = None, **settings: str) -> subprocess.Popen[str]:
        """The first is the head. `gpus` are only declared, and `on` is the one processor that it may use."""
        # Ray gives a node 30 s to start, which a busy machine may miss.
        for _ in range(TRIES):
            process = self._start(cores, gpus, on, settings)
            if (address := process.stdout.readline().strip()).startswith(f"{LOOPBACK}:"):
                self.address = address
                return process
            self.kill(process)
        raise RuntimeError("The node did not start.")

    def _start(self, cores: int, gpus: int, on: int | None, settings: dict[str, str]) -> subprocess.Popen[str]:
        (own := self._folder / str(len(self._processes))).mkdir()
        places = dict.fromkeys(("TMPDIR", "RAY_TMPDIR", "RIGFARM_CACHE"), str(own))
        process = subprocess.Popen(
            [sys.executable, "-P", __file__, self.address, str(cores), str(gpus), "" if on is None else str(on)],
            env=os.environ | places | settings | self.environment | SETTINGS,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )
        self._processes.append(process)
        return process

    @staticmethod
    def kill(node: subprocess.Popen[str]) -> None:
        """With no warning. What it has started in other groups goes with its parent."""
        if node.returncode is None:
            with suppress(ProcessLookupError):
                os.killpg(node.pid, signal.SIGKILL)
            node.communicate()


def serve(head: str, cores: str, gpus: str, processor: str) -> None:
    """Be a node until the standard input ends."""
    if processor:
        os.sched_setaffinity(0, {int(processor)})
    address, sys.stdout = os.fdopen(os.dup(1), "w"), sys.stderr
    os.dup2(2, 1)

    from ray._private import ray_constants
    from ray._private.node import Node
    from ray._private.parameter import RayParams

    class QuietNode(Node):
        def start_api_server(self, **_: object) -> None:
            """That is the dashboard's process."""

    # A release that has renamed either would be back to probing.
    assert "start_api_server" in vars(Node) and not ray_constants.ENABLE_RAY_CLUSTER
    options = RayParams(
        gcs_address=head or None,
        node_ip_address=LOOPBACK,
        num_cpus=int(cores),
        num_gpus=int(gpus),
        resources={"TPU": 0},
        object_store_memory=100 << 20,
        temp_dir=os.environ["RAY_TMPDIR"],
        min_worker_port=0,
        max_worker_port=0,
        include_dashboard=False,
        include_log_monitor=False,
        no_monitor=True,
    )
    node = QuietNode(options, head=not head)
    print(node.gcs_address, file=address, flush=True)
    sys.stdin.read()


if __name__ == "__main__":
    serve(*sys.argv[1:])
