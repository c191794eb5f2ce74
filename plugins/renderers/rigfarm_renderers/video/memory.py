"""What a model needs, reckoned from its files, and the fastest way of running it that a machine has room for."""

import math
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from rigfarm.errors import InputError
from rigfarm_renderers.video.settings import Settings
from rigfarm_renderers.video.weights import Weights

GIB = 1 << 30
OFFLOADS = ("none", "model", "layers")
"""What waits in main memory: nothing, the components that are not at work, or all but one layer."""
TILE = 256 * 256
CLIPS = 6
"""Copies of a chunk in float32 that a pipeline holds at once: control, mask, its two halves, and the result twice."""
VAE_MAPS = 64
"""Feature maps of a frame's size that Wan's decoder holds, with its cache of earlier frames."""
TOKEN_MAPS = 18
"""Copies of the tokens' states within a transformer's block."""
SPARE = 1.15
"""For the allocator's waste, and the kernels' own working space."""


@dataclass(frozen=True)
class Placement:
    """One way of running a model, and the bytes that it takes."""

    offload: str
    tiled: bool
    """Whether the autoencoder works in tiles, which may show faintly in the picture."""
    device: int
    host: int
    """In main memory, beside what the device has."""


def placements(weights: Weights, settings: Settings, dtype: str) -> list[Placement]:
    """Best first."""
    width = 4 if dtype == "float32" else 2
    sizes = {name: count * (4 if name == "vae" else width) for name, count in weights.parameters.items()}
    clips, total = CLIPS * settings.frames * settings.pixels * 3 * 4, sum(sizes.values())
    found = []
    for offload in OFFLOADS:
        for tiled in (False, True):
            work = {name: working(name, weights, settings, width, tiled) for name in sizes}
            held = {"none": dict.fromkeys(sizes, total), "model": sizes}.get(offload, dict.fromkeys(sizes, total // 8))
            peak = clips + max((held[name] + work[name] for name in sizes), default=0)
            found.append(Placement(offload, tiled, math.ceil(SPARE * peak), clips + total * (offload != "none")))
    return found


def working(name: str, weights: Weights, settings: Settings, width: int, tiled: bool) -> int:
    """The bytes that a component holds beside its weights while it runs. `width` is the bytes of a number."""
    config = weights.configs[name]
    if name == "vae":
        return int(VAE_MAPS * min(settings.pixels, TILE if tiled else math.inf) * config.get("base_dim", 96) * 4)
    # Four frames of 16 x 16 pixels make a token, and each of two references adds a frame of tokens.
    tokens = (settings.frames // 4 + 3) * settings.pixels // 256
    states = config.get("num_attention_heads", 0) * config.get("attention_head_dim", 0)
    return int(tokens * states * (TOKEN_MAPS + len(config.get("vace_layers", ()))) * width)


def best_placement(options: list[Placement], device: str, room: int | None, host: int) -> Placement:
    """The first that fits. `room` is the device's bytes, or None for one that uses main memory. Raises `InputError`."""
    if room is None:
        options = [each for each in options if each.offload == "none"]
    for each in options:
        if each.device <= (host if room is None else room) and each.host <= host:
            return each
    least = min(options, key=lambda each: each.device)
    if room is None:
        problem = f"needs about {_gib(least.device)} of memory on {device}, and {_gib(host)} is free"
    else:
        best = f"{_gib(options[0].device)} on {device}"
        otherwise = f"{_gib(least.device)} there with {_gib(least.host)} of main memory"
        problem = f"needs about {best}, or {otherwise}. There are {_gib(room)} and {_gib(host)}"
    way_out = "Use a larger GPU, or lower `size` or `frames` or take a smaller `model` with --set."
    raise InputError(f"The video model {problem}. {way_out}")


def host_memory() -> int:
    """The bytes that are free, within a container's limit."""
    import psutil  # type: ignore[import-untyped]

    free, group = psutil.virtual_memory().available, Path("/sys/fs/cgroup")
    with suppress(OSError, ValueError, KeyError):
        used = dict(line.split() for line in (group / "memory.stat").read_text().splitlines())["anon"]
        return int(min(free, int((group / "memory.max").read_text()) - int(used)))
    return int(free)


def _gib(count: int) -> str:
    return f"{count / GIB:.1f} GiB"
