"""Two Ray nodes on this machine, a core each: their rate against one node's, and a node killed in mid-run. Needs Linux.

    python benchmarks/cluster.py

Each node is held to one processor, and the coordinator shares them. The rate is that of a run under way, from the end
of its first fifth to its last episode: `seconds` also holds the start, which two nodes do not shorten. Every farm is
compared with a local run's, file by file. The rates mean nothing on a busy machine.
"""

import argparse
import json
import os
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import tiny
from nodes import Nodes

from rigfarm import api
from rigfarm.model import cache_folder

LEAST_GAIN = 1.7
JOB = {"task": "place-block", "rig": "piper-dual", "size": (160, 120)}


def measure(out: Path, n: int, halfway: Callable[[], None] = lambda: None, **options: object) -> dict[str, float]:
    times: dict[int, float] = {}

    def watch(progress: api.Progress) -> None:
        if progress.admitted == n // 2 and progress.admitted not in times:
            halfway()
        times.setdefault(progress.admitted, time.perf_counter())

    result = api.run(**JOB, out=out, n=n, progress=watch, **options)
    if result.shortfall:
        sys.exit(result.shortfall)
    rate = 60 * (n - n // 5) / (times[n] - times[n // 5])
    return {"episodes_a_minute": round(rate, 2), "seconds": round(result.seconds, 1), "attempts": result.attempts}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-n", type=int, default=60, help="episodes")
    parser.add_argument("--kill", action="store_true", help="kill a node, and measure no gain")
    options = parser.parse_args()
    first, second, *_ = sorted(os.sched_getaffinity(0))
    os.sched_setaffinity(0, {first, second})
    with tempfile.TemporaryDirectory() as scratch, Nodes() as nodes:
        os.environ |= nodes.environment
        folder, n = Path(scratch), options.n
        # This also compiles the kernels, so the nodes are given its cache.
        figures, warm = {"local": measure(folder / "local", n, workers=2)}, {"RIGFARM_CACHE": str(cache_folder())}
        nodes.add(1, on=first, **warm)
        if not options.kill:
            figures["one_node"] = measure(folder / "one_node", n, ray=nodes.address)
        other = nodes.add(1, on=second, **warm)
        if options.kill:
            figures["killed"] = measure(folder / "killed", n, lambda: nodes.kill(other), ray=nodes.address)
        else:
            figures["two_nodes"] = measure(folder / "two_nodes", n, ray=nodes.address)
        equal = all(tiny.content(folder / name) == tiny.content(folder / "local") for name in figures)
    verdicts: dict[str, object] = {"equal_to_local": equal}
    if not options.kill:
        one, two = figures["one_node"], figures["two_nodes"]
        verdicts["gain"] = round(two["episodes_a_minute"] / one["episodes_a_minute"], 2)
        verdicts["gain_with_the_start"] = round(one["seconds"] / two["seconds"], 2)
    print(json.dumps(figures | verdicts, indent=2))
    return int(not equal or verdicts.get("gain", LEAST_GAIN) < LEAST_GAIN)


if __name__ == "__main__":
    sys.exit(main())
