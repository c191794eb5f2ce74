"""Writing files so that a kill leaves them whole or absent, and the user's cache and cores."""

import math
import os
import uuid
from contextlib import suppress
from pathlib import Path

import platformdirs


def write_atomically(path: Path, content: bytes | str) -> None:
    """Replace a file in one step, making its folder where needed."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        partial.write_bytes(content.encode() if isinstance(content, str) else content)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def cache_folder() -> Path:
    """Where fetched meshes and derived data are kept. `RIGFARM_CACHE` overrides it. It may not exist yet."""
    return Path(os.environ.get("RIGFARM_CACHE") or platformdirs.user_cache_path("rigfarm"))


def usable_cores() -> int:
    """The cores that this process may run on, within its container's quota."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    with suppress(OSError, ValueError):
        quota, period = Path("/sys/fs/cgroup/cpu.max").read_text().split()
        return min(cores, math.ceil(int(quota) / int(period)))
    return cores
