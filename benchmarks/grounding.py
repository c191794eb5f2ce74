"""How near `calibrate` comes to the truth of 20 synthetic recordings, over three rigs, without masks or intrinsics.

    python benchmarks/grounding.py FOLDER [--seeds 0 1 ...] [--shared ../shared]

Recordings, scenes and results stay in FOLDER, so a run that is stopped goes on where it was. To measure again, remove
FOLDER/results. Filming needs EGL, and the xArm7's description in the shared folder.
"""

import argparse
import json
import sys
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial.transform import Rotation

from rigfarm import api
from rigfarm.errors import RigfarmError
from rigfarm.ground.scene_file import load_scene
from rigfarm.model import WORLD, Camera, Provenance, Rig, Scene, apply, forward_kinematics, invert
from rigfarm.registry import Registry

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT / "tests"))
from ground.filmed import filmed  # noqa: E402

FAR_OFF, SAME_OBJECT = 50, 50
"""Millimetres."""
MISSING = float("inf")
"""The error of what was not found. It counts in the medians."""
DEGREES = np.degrees(1)
TARGETS = {
    "Fixed cameras, mm": 10,
    "Fixed cameras, degrees": 0.7,
    "Fixed cameras' focal length, %": 2,
    "Wrist cameras, mm": 5,
    "Wrist cameras, degrees": 1.5,
    "Wrist cameras' focal length, %": 2,
    "Objects, mm": 10,
    "Table height, mm": None,
    "Video's lag, ms": None,
    "Joint offsets, degrees": None,
}


class Error(NamedTuple):
    """Of one quantity, in the unit of its row. `stated` is its deviation in the scene, if it is called fitted."""

    row: str
    name: str
    size: float = MISSING
    stated: float | None = None
    verdict: str = ""


def error(row: str, name: str, size: float, origin: Provenance | None, unit: str, scale: float) -> Error:
    """From a size in the `unit` of its provenance."""
    stated = origin.uncertainty.get(unit) if origin and origin.label == "fitted" else None
    return Error(row, name, scale * abs(size), stated and scale * stated)


def camera_errors(scene: Scene, rig: Rig, name: str, true: dict) -> Iterator[Error]:
    """A fixed camera is compared in the world, and one on an arm from that arm's base, with the arm at home."""
    found, arm, kind = scene.cameras.get(name), true["arm"], "Wrist" if true["arm"] else "Fixed"
    rows = [row for row in TARGETS if row.startswith(kind)]
    verdict = (found.verdict or "assumed") if found else "left out"
    if found is None or found.fixed == bool(arm) or not found.parent.startswith(arm or ""):
        yield from (Error(row, name, verdict=verdict * (row == rows[0])) for row in rows)
        return

    def pose(on: Rig, parent: str, parent_from_camera: list) -> np.ndarray:
        world_from = forward_kinematics(on.links, rig.home())
        return invert(world_from[rig.arm(arm).base if arm else WORLD]) @ world_from[parent] @ parent_from_camera

    step = invert(pose(rig, true["parent"], true["parent_from_camera"]))
    step = step @ pose(scene.corrected(rig), found.parent, found.parent_from_camera)
    origin, focal = found.provenance["parent_from_camera"], true["K"][0][0]
    yield error(rows[0], name, np.linalg.norm(step[:3, 3]), origin, "m", 1000)._replace(verdict=verdict)
    yield error(rows[1], name, Rotation.from_matrix(step[:3, :3]).magnitude(), origin, "rad", DEGREES)
    yield error(rows[2], name, found.K[0][0] - focal, found.provenance["K"], "px", 100 / focal)


def object_errors(scene: Scene, objects: list[dict], fixed: list[Camera]) -> Iterator[Error]:
    """For each true object, the distance to the one that was found for it."""
    true, found = (
        np.reshape(k, (-1, 3)) for k in ([k["position"] for k in objects], [k.position for k in scene.objects])
    )
    apart = np.linalg.norm(true[:, None] - found, axis=2)
    matches = dict(zip(*linear_sum_assignment(np.minimum(1000 * apart, SAME_OBJECT)), strict=True))
    for row, each in enumerate(objects):
        if row in matches and 1000 * (gap := apart[row, matches[row]]) < SAME_OBJECT:
            yield error("Objects, mm", each["name"], gap, scene.objects[matches[row]].provenance["position"], "m", 1000)
        else:
            seen = any(k.sees(apply(invert(np.array(k.parent_from_camera)), true[[row]])) for k in fixed)
            where = "in a fixed camera's picture" if seen else "outside the fixed cameras' pictures"
            yield Error("Objects, mm", each["name"], verdict=f"missed {where}")


def errors_of(scene: Scene, recording: Path) -> Iterator[Error]:
    """Of all that a recording's truth holds."""
    truth, rig = json.loads((recording / "truth.json").read_text()), Registry().rig(recording / "rig.yaml")
    for name, camera in truth["cameras"].items():
        yield from camera_errors(scene, rig, name, camera)
    cameras = [Camera(**{key: each[key] for key in Camera.model_fields}) for each in truth["cameras"].values()]
    yield from object_errors(scene, truth["objects"], [each for each in cameras if each.fixed])
    table, found, origins = scene.table, scene.corrections, scene.corrections.provenance
    height = table.height - truth["table"]["height"]
    yield error("Table height, mm", "table", height, table.provenance["height"], "m", 1000)
    yield error("Video's lag, ms", "lag", found.lag - truth["lag"], origins.get("lag"), "s", 1000)
    for joint, true in truth["offsets"].items():
        size, origin = found.joint_offsets.get(joint, 0) - true, origins.get(f"joint_offsets.{joint}")
        yield error("Joint offsets, degrees", joint, size, origin, "rad", DEGREES)


def calibrated(recording: Path, out: Path) -> dict:
    """Write the scene. What it cost and what was said."""
    start = time.process_time()
    try:
        refused, said = False, api.calibrate(recording, rig=recording / "rig.yaml", out=out).messages
    except RigfarmError as refusal:
        refused, said = True, (str(refusal),)
    return {"seconds": time.process_time() - start, "refused": refused, "messages": said}


def line(errors: list[Error]) -> str:
    """One recording's figures, each with its stated deviation in brackets."""
    figures: dict[str, list[str]] = {}
    for each in (k for k in errors if not k.row.startswith("Joint")):
        figure = f"{each.verdict} {each.size:.2f}" + (f" ({each.stated:.2f})" if each.stated else "")
        figures.setdefault(each.name, []).append(f"{figure} {each.row.rpartition(' ')[2]}".strip())
    return "".join(f"\n  {name}: {', '.join(each)}" for name, each in figures.items())


def summary(errors: list[Error]) -> bool:
    """Print the table, and say whether every target was met."""
    print("\n| Error | Count | Not found | Median | Target | Worst found | Fitted | Within 2 deviations | Within 3 |")
    print("| --- " * 9 + "|")
    met = True
    for row, target in TARGETS.items():
        if sizes := [each.size for each in errors if each.row == row]:
            found, median = [size for size in sizes if size < MISSING], np.median(sizes)
            ratios = np.array([each.size / each.stated for each in errors if each.row == row and each.stated])
            cells = [row, len(sizes), len(sizes) - len(found), f"{median:.2f}", target or ""]
            cells += [f"{max(found, default=MISSING):.2f}", len(ratios), (ratios <= 2).sum(), (ratios <= 3).sum()]
            print("|", " | ".join(map(str, cells)), "|")
            met &= target is None or median <= target
    print()
    for (row, verdict), count in sorted(Counter((k.row, k.verdict) for k in errors if k.verdict).items()):
        worst = max(k.size for k in errors if (k.row, k.verdict) == (row, verdict))
        print(
            f"{row.partition(',')[0]}, {verdict}: {count}"
            + f", at worst {worst:.1f} mm off" * int(worst < MISSING)
            + "."
        )
    wrong = sum(each.verdict == "good" and each.size > FAR_OFF for each in errors)
    print(f"Called good, and over {FAR_OFF} mm off: {wrong} (target 0).")
    return bool(met) and not wrong


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seeds", type=int, nargs="+", default=range(20))
    parser.add_argument("--shared", type=Path, default=ROOT.parent / "shared", help="holds robots/")
    options, errors, seconds, invented = parser.parse_args(), [], [], 0
    (options.folder / "results").mkdir(parents=True, exist_ok=True)
    for seed in options.seeds:
        recording = filmed(options.folder / "recordings", seed, options.shared)
        kept, out = options.folder / "results" / f"{seed}.json", options.folder / "scenes" / str(seed)
        if not kept.is_file():
            kept.write_text(json.dumps(calibrated(recording, out), indent=1))
        result = json.loads(kept.read_text())
        scene = Scene(cameras={}) if result["refused"] else load_scene(out)
        own = list(errors_of(scene, recording))
        extra = len(scene.objects) - sum(each.row == "Objects, mm" and each.size < MISSING for each in own)
        print(f"{seed}: {result['seconds']:.0f} CPU s, {extra} objects invented{line(own)}", flush=True)
        errors, seconds, invented = errors + own, [*seconds, result["seconds"]], invented + extra
    met = summary(errors)
    print(f"Objects found where there is none within {SAME_OBJECT} mm: {invented}.")
    print(f"CPU seconds to calibrate: {np.median(seconds):.0f} in the median, {max(seconds):.0f} at most.")
    raise SystemExit(0 if met else 1)


if __name__ == "__main__":
    main()
