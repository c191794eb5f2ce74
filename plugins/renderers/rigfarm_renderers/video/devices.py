"""Where a model runs: one copy on each device. The environment says so, since a farm may go on elsewhere."""

import logging
import os
import re
import socket
from contextlib import suppress
from functools import cache

from filelock import BaseFileLock, FileLock

from rigfarm.errors import InputError, suggest
from rigfarm.model import cache_folder
from rigfarm_renderers.video.memory import OFFLOADS

log = logging.getLogger(__name__)

DEVICES, OFFLOAD = "RIGFARM_VIDEO_DEVICES", "RIGFARM_VIDEO_OFFLOAD"
_held: list[BaseFileLock] = []


def named_devices() -> list[str]:
    """Those that the user has listed, if any."""
    names = [each.strip() for each in os.environ.get(DEVICES, "").split(",") if each.strip()]
    for name in names:
        if not re.fullmatch(r"cpu|mps|cuda(:\d{1,3})?", name):
            raise InputError(f'{DEVICES}: no device "{name}". List some of cuda:0, cuda:1 and so on, mps and cpu.')
    return names


def devices() -> list[str]:
    """Those, or else every GPU, or else the CPU."""
    import torch

    gpus = [f"cuda:{index}" for index in range(torch.cuda.device_count())]
    found = gpus or (["mps"] if torch.backends.mps.is_available() else [])
    named = ["cuda:0" if name == "cuda" else name for name in named_devices()]
    for name in named:
        if name not in (*found, "cpu"):
            raise InputError(f'{DEVICES}: torch finds no "{name}". {suggest(name, [*found, "cpu"])}')
    return named or found or ["cpu"]


def forced_offload() -> str | None:
    """What the user wants in place of what seems to fit."""
    name = os.environ.get(OFFLOAD, "").strip()
    if name and name not in OFFLOADS:
        raise InputError(f'{OFFLOAD}: no such way, "{name}". {suggest(name, OFFLOADS)}')
    return name or None


@cache
def own_device() -> str:
    """One that no other process has taken. The claim is a lock on a file, which ends when this process does."""
    names, folder = devices(), cache_folder() / "devices" / socket.gethostname()
    # A cluster shows each worker another GPU as cuda:0.
    folder /= re.sub(r"\W", "-", os.environ.get("CUDA_VISIBLE_DEVICES", ""))[:200]
    for index, name in enumerate(names):
        # A lock that is taken raises an OSError too.
        with suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
            lock = FileLock(folder / f"{name.replace(':', '')}-{names[:index].count(name)}.lock", thread_local=False)
            lock.acquire(blocking=False)
            _held.append(lock)
            return name
    log.warning("Another process may hold a video model on %s already. A second is loaded if it fits.", names[0])
    return names[0]
