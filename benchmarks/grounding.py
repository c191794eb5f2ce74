"""How near `calibrate` comes to the truth of 20 synthetic recordings, over three rigs, without masks or intrinsics.

    python benchmarks/grounding.py FOLDER [--seeds 0 1 ...] [--shared ../shared]

Recordings, scenes and results stay in FOLDER, so a run that is stopped goes on where it was. To measure again, remove
FOLDER/results. Filming needs EGL, and the xArm7's description in the shared folder.
"""

import argparse
import json
import sys
import time
from pathlib import Path

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial.transform import Rotation

from rigfarm import api
from rigfarm.errors import RigfarmError
from rigfarm.model import Rig, Scene, forward_kinematics, invert
from rigfarm.registry import Registry

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT / "tests"))
from ground.filmed import filmed  # noqa: E402

FAR_OFF, SAME_OBJECT = 50, 50
"""Millimetres."""
MISSING = float("inf")
"""The error of what was not found. It counts in the medians."""


def camera_errors(scene: Scene, rig: Rig, name: str, true: dict) -> dict:
    """A fixed camera is compared in the world, and one on an arm in the link that truly carries it."""
    found, errors = scene.cameras.get(name), {"name": name, "kind": "wrist" if true["arm"] else "fixed"}
    if found is None:
        return errors | {"verdict": "left out", "mm": MISSING, "deg": MISSING, "focal": MISSING}
    world_from = forward_kinematics(rig.links, rig.home())
    step = invert(world_from[true["parent"]] @ true["parent_from_camera"])
    step = step @ world_from[found.parent] @ found.parent_from_camera
    misplaced = found.fixed == bool(true["arm"]) or not found.parent.startswith(true["arm"] or "")
    return errors | {
        "verdict": found.verdict or "assumed",
        "mm": MISSING if misplaced else 1000 * np.linalg.norm(step[:3, 3]),
        "deg": MISSING if misplaced else np.degrees(Rotation.from_matrix(step[:3, :3]).magnitude()),
        "focal": 100 * abs(found.K[0][0] / true["K"][0][0] - 1),
        "claimed": 1000 * found.provenance["parent_from_camera"].uncertainty.get("m", MISSING),
    }


def object_errors(scene: Scene, objects: list[dict]) -> list[float]:
    """For each true object, the millimetres to the one that was found for it."""
    errors = np.full(len(objects), MISSING)
    if scene.objects:
        true, found = [each["position"] for each in objects], [each.position for each in scene.objects]
        apart = 1000 * np.linalg.norm(np.array(true)[:, None] - found, axis=2)
        rows, columns = linear_sum_assignment(np.minimum(apart, SAME_OBJECT))
        errors[rows] = np.where(apart[rows, columns] < SAME_OBJECT, apart[rows, columns], MISSING)
    return errors.tolist()


def measured(recording: Path, out: Path) -> dict:
    """Calibrate one recording, and compare the scene with its truth."""
    truth, rig = json.loads((recording / "truth.json").read_text()), Registry().rig(recording / "rig.yaml")
    start, refusal = time.process_time(), None
    try:
        scene = api.calibrate(recording, rig=recording / "rig.yaml", out=out).scene
    except RigfarmError as error:
        scene, refusal = Scene(cameras={}), str(error)
    objects = object_errors(scene, truth["objects"])
    offsets = scene.corrections.joint_offsets
    return {
        "rig": truth["rig"],
        "refusal": refusal,
        "seconds": time.process_time() - start,
        "cameras": [camera_errors(scene, scene.corrected(rig), *each) for each in truth["cameras"].items()],
        "objects": objects,
        "invented": len(scene.objects) - int(np.isfinite(objects).sum()),
        "table": MISSING if refusal else 1000 * abs(scene.table.height - truth["table"]["height"]),
        "lag": MISSING if refusal else 1000 * abs(scene.corrections.lag - truth["lag"]),
        "offsets": [np.degrees(abs(offsets.get(joint, 0) - true)) for joint, true in truth["offsets"].items()],
    }


def line(seed: int, result: dict) -> str:
    """One recording's figures."""
    cameras = "; ".join("{name} {verdict} {mm:.1f} mm {deg:.2f}° {focal:.1f}%".format(**k) for k in result["cameras"])
    objects = " ".join(f"{each:.0f}" for each in result["objects"])
    figures = f"{cameras}; table {result['table']:.1f} mm; objects {objects} mm, {result['invented']} invented"
    return f"{seed} {result['rig']} ({result['seconds']:.0f} CPU s): {result['refusal'] or figures}"


def summary(results: list[dict]) -> bool:
    """Print the table, and say whether every target was met."""
    cameras = [camera for result in results for camera in result["cameras"]]
    fixed, wrist = ([each for each in cameras if each["kind"] == kind] for kind in ("fixed", "wrist"))
    rows = {
        "Fixed cameras, mm": ([each["mm"] for each in fixed], 10),
        "Fixed cameras, degrees": ([each["deg"] for each in fixed], 0.7),
        "Fixed cameras' focal length, %": ([each["focal"] for each in fixed], 2),
        "Wrist cameras, mm": ([each["mm"] for each in wrist], 5),
        "Wrist cameras, degrees": ([each["deg"] for each in wrist], 1.5),
        "Wrist cameras' focal length, %": ([each["focal"] for each in wrist], 2),
        "Objects, mm": ([each for result in results for each in result["objects"]], 10),
        "Table height, mm": ([result["table"] for result in results], None),
        "Video's lag, ms": ([result["lag"] for result in results], None),
        "Joint offsets, degrees": ([each for result in results for each in result["offsets"]], None),
        "CPU seconds": ([result["seconds"] for result in results], None),
    }
    print("\n| Error | Count | Not found | Median | Worst found | Target |\n| --- | --- | --- | --- | --- | --- |")
    met = True
    for label, (errors, target) in rows.items():
        if errors:
            found, median = [each for each in errors if each < MISSING], np.median(errors)
            figures = f"{len(errors)} | {len(errors) - len(found)} | {median:.2f} | {max(found, default=MISSING):.2f}"
            print(f"| {label} | {figures} | {target or ''} |")
            met &= target is None or median <= target
    good = [each for each in cameras if each["verdict"] == "good"]
    wrong = sum(each["mm"] > FAR_OFF for each in good)
    print(f"\nCalled good: {len(good)} of {len(cameras)} cameras. Of those, over {FAR_OFF} mm off: {wrong} (target 0).")
    print(f"Off by more than three of their stated deviations: {sum(k['mm'] > 3 * k['claimed'] for k in good)}.")
    print(f"Objects found where there is none: {sum(result['invented'] for result in results)}.")
    return bool(met) and not wrong


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seeds", type=int, nargs="+", default=range(20))
    parser.add_argument("--shared", type=Path, default=ROOT.parent / "shared", help="holds robots/")
    options, results = parser.parse_args(), []
    (options.folder / "results").mkdir(parents=True, exist_ok=True)
    for seed in options.seeds:
        kept = options.folder / "results" / f"{seed}.json"
        if not kept.is_file():
            recording = filmed(options.folder / "recordings", seed, options.shared)
            kept.write_text(json.dumps(measured(recording, options.folder / "scenes" / str(seed))))
        results.append(json.loads(kept.read_text()))
        print(line(seed, results[-1]), flush=True)
    raise SystemExit(0 if summary(results) else 1)


if __name__ == "__main__":
    main()
