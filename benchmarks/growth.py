"""Time and memory of a farm of 100 episodes and of one of 1,000, and how fast each report opens. Needs Linux.

    python benchmarks/growth.py

The job is a small one, so that whatever grows with the farm is not hidden behind the episodes' own cost. CPU seconds
are those of every process. Memory is the sum of the high-water marks of the coordinator, its worker and the sandbox.
"""

import argparse
import json
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import tiny

MOST_TIME, MOST_MEMORY = 1.1, 1.3
"""The first is a share of the growth in episodes."""


def high_water(pid: int) -> float:
    with suppress(OSError, IndexError):
        return int(Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0]) / 1024
    return 0


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(command: list[str], farm: Path, episodes: int) -> dict[str, float]:
    """From the start of the command to its exit."""
    start, cpu, own, whole = time.perf_counter(), cpu_seconds(), 0.0, 0.0
    with subprocess.Popen(
        [*command, "--workers", "1", "-n", str(episodes), "--out", farm], stdout=subprocess.PIPE
    ) as process:
        while process.returncode is None:
            workers = tiny.children(process.pid)
            wardens = [pid for worker in workers for pid in tiny.children(worker)]
            own = max(own, high_water(process.pid))
            whole = max(whole, sum(map(high_water, (process.pid, *workers, *wardens))))
            with suppress(subprocess.TimeoutExpired):
                output, _ = process.communicate(timeout=0.1)
    seconds = time.perf_counter() - start
    tiny.reap()
    if process.returncode:
        sys.exit(f"The run ended with status {process.returncode}.")
    figures = {name: json.loads(output)[name] for name in ("admitted", "attempts", "frames")}
    figures |= {"seconds": seconds, "cpu_seconds": cpu_seconds() - cpu, "peak_mib": whole, "coordinator_peak_mib": own}
    return figures | {"report_kib": (farm / "report.html").stat().st_size / 1024} | opening(farm)


def opening(farm: Path) -> dict[str, float]:
    """Milliseconds until Chromium has laid the report out, by the page's own clock. Nothing without Chromium."""
    if not (browser := shutil.which("chromium") or shutil.which("google-chrome")):
        return {}
    clock = "<script>document.body.offsetHeight; document.title = `opened in ${performance.now()} ms`</script>"
    (page := farm / "timed.html").write_text((farm / "report.html").read_text() + clock)
    with tempfile.TemporaryDirectory() as profile:
        flags = ["--headless", "--no-sandbox", "--disable-gpu", f"--user-data-dir={profile}", "--dump-dom"]
        # The browser has errands of its own on the network, so it is given none.
        done = subprocess.run(["unshare", "-rn", browser, *flags, page.as_uri()], capture_output=True, check=True)
        tiny.reap()
    return {"report_opens_ms": float(done.stdout.split(b"opened in ")[1].split()[0])}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs=2, default=(100, 1000), help="episodes")
    parser.add_argument("--keep", type=Path, help="a new folder to leave the farms in")
    options = parser.parse_args()
    tiny.adopt_orphans()
    with tempfile.TemporaryDirectory() as scratch:
        folder = (options.keep or Path(scratch)).absolute()
        command = tiny.command(folder)
        # This fills the caches. Another seed leaves no episode to reuse.
        subprocess.run(
            [*command, "-n", "1", "--seed", "1", "--workers", "1", "--out", folder / "warm"], stdout=subprocess.DEVNULL
        )
        tiny.reap()
        small, large = (measure(command, folder / f"farm-{size}", size) for size in options.sizes)
    sides = {"small": small, "large": large, "growth": {name: large[name] / small[name] for name in small}}
    print(json.dumps({side: {k: round(v, 2) for k, v in each.items()} for side, each in sides.items()}, indent=2))
    growth = sides["growth"]
    memory = max(growth["peak_mib"], growth["coordinator_peak_mib"])
    return int(growth["cpu_seconds"] > MOST_TIME * growth["admitted"] or memory > MOST_MEMORY)


if __name__ == "__main__":
    sys.exit(main())
