"""What the sandbox costs: to start, and for each attempt. Usage: python benchmarks/sandbox.py"""

import os
import resource
import statistics
import time

from rigfarm.errors import InputError
from rigfarm.expert.messages import Snapshot
from rigfarm.registry import Registry
from rigfarm.simulate import SandboxedExpert, load_task, require_sandbox
from rigfarm.simulate.sandbox import DESCRIPTIONS, wardens

ATTEMPTS = 40


def cpu_seconds() -> float:
    """Of this process, and of all that it has started and waited for."""
    wardens.dismiss_all()
    return sum(sum(resource.getrusage(who)[:2]) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))


def main() -> None:
    task = load_task(Registry().task_path("place-block")).but(expert="def solve(w):\n while True: yield w.wait(1)")
    snapshot = Snapshot(time=0, objects={}, arms={})
    print("method      CPU s to start  ms an attempt of 10 requests (median)")
    for method in DESCRIPTIONS:
        os.environ["RIGFARM_SANDBOX"] = method
        before = cpu_seconds()
        try:
            require_sandbox()
        except InputError as error:
            print(f"{method:<12}{error}")
            continue
        start, times = cpu_seconds() - before, []
        for _ in range(ATTEMPTS):
            began = time.perf_counter()
            with SandboxedExpert(task) as expert:
                assert all(expert.reply(snapshot).request for _ in range(10))
            times.append(time.perf_counter() - began)
        print(f"{method:<12}{start:<16.2f}{statistics.median(times) * 1000:.0f}")


if __name__ == "__main__":
    main()
