"""A whole `rigfarm run` for each delivered image, against stock `mujoco.Renderer` drawing one. Needs Linux, and EGL
or OSMesa.

    python benchmarks/speed.py --meshes FOLDER

Both are held to the same two cores, and draw the same episode's scene with shadows. Run it on a quiet machine.
"""

import argparse
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import numpy as np

TARGET = 25
MOST_MEMORY = 2**30
RIGFARM = Path(sys.executable).with_name("rigfarm")
RUN = ("run", "stack-cups", "--rig", "piper-dual", "--look", "random", "--size", "640x480", "--workers", "2", "--json")


def rigfarm(*arguments: object) -> None:
    subprocess.run([RIGFARM, *map(str, arguments)], check=True, stdout=subprocess.DEVNULL)


def worker_peaks(coordinator: int) -> dict[int, int]:
    """The most memory, in bytes, that each child of a process has held so far."""
    peaks = {}
    for children in Path(f"/proc/{coordinator}/task").glob("*/children"):
        with suppress(OSError, IndexError):
            for child in children.read_text().split():
                status = Path(f"/proc/{child}/status").read_text()
                peaks[int(child)] = 1024 * int(status.split("VmHWM:")[1].split()[0])
    return peaks


def child_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def time_run(farm: Path, episodes: int) -> dict[str, float]:
    """From the start of the command to its exit."""
    peaks: dict[int, int] = {}
    start, cpu = time.perf_counter(), child_cpu_seconds()
    with subprocess.Popen([RIGFARM, *RUN, "-n", str(episodes), "--out", farm], stdout=subprocess.PIPE) as process:
        while process.returncode is None:
            with suppress(OSError):
                peaks |= worker_peaks(process.pid)
            with suppress(subprocess.TimeoutExpired):
                output, _ = process.communicate(timeout=0.2)
    seconds, cpu = time.perf_counter() - start, child_cpu_seconds() - cpu
    if process.returncode or not peaks:
        sys.exit(f"The run ended with status {process.returncode}, and {len(peaks)} workers were seen.")
    summary = json.loads(output)
    images = summary["frames"] * len(summary["cameras"])
    return {
        "episodes": summary["admitted"],
        "attempts": summary["attempts"],
        "images": images,
        "seconds": seconds,
        "wall_ms_an_image": 1e3 * seconds / images,
        "cpu_ms_an_image": 1e3 * cpu / images,
        "peak_worker_mib": max(peaks.values()) / 2**20,
    }


def time_stock(folder: Path, moments: int) -> dict[str, float]:
    """Only `update_scene` and `render`, for every camera at moments spread over an episode."""
    os.environ.setdefault("MUJOCO_GL", "egl")
    import mujoco

    model = mujoco.MjModel.from_xml_path(str(folder / "scene.xml"))
    data, seconds, cpu = mujoco.MjData(model), 0.0, 0.0
    mujoco.mj_resetDataKeyframe(model, data, model.key("start").id)
    mujoco.mj_forward(model, data)
    with mujoco.Renderer(model, 480, 640) as renderer:
        renderer.update_scene(data, 0)
        renderer.render()
        for stretch in np.array_split(np.load(folder / "ctrl.npy"), moments):
            for row in stretch:
                data.ctrl[:] = row
                mujoco.mj_step(model, data)
            start, start_cpu = time.perf_counter(), time.process_time()
            for camera in range(model.ncam):
                renderer.update_scene(data, camera)
                renderer.render()
            seconds, cpu = seconds + time.perf_counter() - start, cpu + time.process_time() - start_cpu
    images = moments * model.ncam
    return {"images": images, "wall_ms_an_image": 1e3 * seconds / images, "cpu_ms_an_image": 1e3 * cpu / images}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--meshes", type=Path, help="the maker's PiPER description; else it is downloaded")
    parser.add_argument("-n", type=int, default=6, help="episodes")
    parser.add_argument("--moments", type=int, default=20, help="how often MuJoCo draws every camera")
    options = parser.parse_args()
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        os.environ["RIGFARM_CACHE"] = str(folder / "cache")
        # Packages have their bytecode, as pip leaves them, however this environment was made.
        os.environ["PYTHONPYCACHEPREFIX"] = str(folder / "bytecode")
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        rigfarm("meshes", "fetch", "piper", *(("--from", options.meshes) if options.meshes else ()))
        # This compiles the kernels and simplifies the meshes. Another seed leaves no episode to reuse.
        rigfarm(*RUN, "-n", 1, "--seed", 1, "--out", folder / "warm")
        run = time_run(folder / "farm", options.n)
        rigfarm("export", folder / "farm", "--format", "mjcf", "--episode", 0, "--out", folder / "mjcf")
        stock = time_stock(folder / "mjcf", options.moments)
    ratio = stock["wall_ms_an_image"] / run["wall_ms_an_image"]
    cpu_ratio = stock["cpu_ms_an_image"] / run["cpu_ms_an_image"]
    sides = {"rigfarm_run": run, "mujoco_renderer": stock}
    rounded = {side: {name: round(value, 2) for name, value in figures.items()} for side, figures in sides.items()}
    ratios = {"ratio": round(ratio, 1), "cpu_ratio": round(cpu_ratio, 1)}
    print(json.dumps({"cores": len(os.sched_getaffinity(0)), **rounded, **ratios}, indent=2))
    return int(ratio < TARGET or run["peak_worker_mib"] * 2**20 >= MOST_MEMORY)


if __name__ == "__main__":
    sys.exit(main())
