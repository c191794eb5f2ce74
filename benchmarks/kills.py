"""Kills at random moments, Ctrl-C and a full disk: are episodes whole, and resumes as undisturbed runs? Needs Linux.

    python benchmarks/kills.py

Each upset hits a farm of its own, which is then resumed to its end. A kill takes the coordinator alone or every process
at once, in turn. Half of the moments are drawn over the whole run, and half are a few milliseconds into a write. The
full disk is a small tmpfs, in a mount namespace of this script's own, and is enlarged for the resume.
"""

import argparse
import json
import os
import random
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import tiny

EPISODES = 4


class Trial:
    """A command, and the farm that it makes when nothing happens to it."""

    def __init__(self, folder: Path) -> None:
        self.command = [*tiny.command(folder), "-n", str(EPISODES), "--workers", "1", "--out"]
        self.run(folder / "warm")
        began = time.perf_counter()
        self.run(folder / "calm").check_returncode()
        self.seconds, self.calm = time.perf_counter() - began, tiny.content(folder / "calm")
        self.size = sum(path.stat().st_blocks * 512 for path in (folder / "calm").rglob("*.*"))

    def run(self, farm: Path) -> subprocess.CompletedProcess[str]:
        return subprocess.run([*self.command, farm], capture_output=True, text=True)

    def upset(self, farm: Path, how: str, in_a_write: bool, rng: random.Random) -> dict[str, object]:
        """A run that ends before its moment is made again."""
        while True:
            shutil.rmtree(farm, ignore_errors=True)
            pipes = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
            with subprocess.Popen([*self.command, farm], text=True, start_new_session=True, **pipes) as process:
                if in_a_write:
                    self._await_write(process, farm, rng)
                else:
                    time.sleep(rng.uniform(0.3, self.seconds))
                if process.poll() is not None:
                    continue
                for pid in (process.pid, *(tiny.descendants(process.pid) if how == "all" else ())):
                    with suppress(ProcessLookupError):
                        os.kill(pid, signal.SIGINT if how == "ctrl-c" else signal.SIGKILL)
                # Every worker holds this pipe, so it ends only if none is left behind.
                _, said = process.communicate(timeout=60)
            if process.returncode:
                return {"how": how, "status": process.returncode} | self.aftermath(farm, said)

    def _await_write(self, process: subprocess.Popen[str], farm: Path, rng: random.Random) -> None:
        after = rng.randrange(EPISODES + 1)
        for path in (farm / f"episodes/{after - 1:06d}" if after else farm, farm / ".partial"):
            while process.poll() is None and not path.exists():
                time.sleep(0.001)
        time.sleep(rng.uniform(0, 0.004))

    def aftermath(self, farm: Path, said: str) -> dict[str, object]:
        """What is there, and what a resume makes of it."""
        there = sorted(path.name for path in farm.glob("episodes/*"))
        ledger = farm / "attempts.jsonl"
        lines = ledger.read_bytes().split(b"\n")[:-1] if ledger.exists() else []
        admitted = sum(json.loads(line)["verdict"] == "pass" for line in lines)
        found = {f"episodes/{name}": each for name, each in tiny.content(farm / "episodes").items()}
        due = {name: each for name, each in self.calm.items() if name.startswith(tuple(f"episodes/{n}" for n in there))}
        whole = found == due and len(there) >= admitted
        result = {"episodes": len(there), "mid_write": (farm / ".partial").exists(), "whole": whole}
        if farm.parent.is_mount():
            subprocess.run(["mount", "-o", "remount,size=64m", farm.parent], check=True)
        equal = self.run(farm).returncode == 0 and tiny.content(farm) == self.calm
        return result | {"quiet": "Traceback" not in said, "equal": equal}

    def fill(self, disk: Path, short_by: int) -> dict[str, object]:
        disk.mkdir()
        subprocess.run(["mount", "-t", "tmpfs", "-o", f"size={self.size - short_by}", "tmpfs", disk], check=True)
        try:
            done = self.run(disk / "farm")
            result = {"how": "full disk", "status": done.returncode, "named": "No space left" in done.stderr}
            return result | self.aftermath(disk / "farm", done.stderr)
        finally:
            subprocess.run(["umount", disk], check=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=20)
    parser.add_argument("--interrupts", type=int, default=4)
    parser.add_argument("--disks", type=int, default=3)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--inside", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.disks and not options.inside:
        os.execvp("unshare", ["unshare", "--map-root-user", "--mount", sys.executable, *sys.argv, "--inside"])
    # A shell's background job would hand down a Ctrl-C that is ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    rng, sound = random.Random(options.seed), True
    with tempfile.TemporaryDirectory() as scratch:
        trial, farm = Trial(folder := Path(scratch)), Path(scratch, "farm")
        ways = [("coordinator", "all")[n // 2 % 2] for n in range(options.kills)] + ["ctrl-c"] * options.interrupts
        upsets = (trial.upset(farm, how, bool(n % 2), rng) for n, how in enumerate(ways))
        shorts = (trial.size * (2 * n + 1) // (3 * options.disks) for n in range(options.disks))
        for result in (each for some in (upsets, (trial.fill(folder / str(n), n) for n in shorts)) for each in some):
            print(json.dumps(result), flush=True)
            sound &= all(result.get(name, True) for name in ("whole", "quiet", "equal", "named"))
    return int(not sound)


if __name__ == "__main__":
    sys.exit(main())
