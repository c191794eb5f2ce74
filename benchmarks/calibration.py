"""How well and how fast `calibrate` fits real recordings, and synthetic ones whose cameras are known.

    python benchmarks/calibration.py [--shared ../shared] [--synthetic 20]

Each real fit runs in a process of its own, so its time includes starting Python and reading the rig.
"""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from rigfarm.ground import calibrate, load_scene
from rigfarm.registry import Registry

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT / "tests"))
from ground import synthetic  # noqa: E402

PANDA, XARM = "robots/panda/panda_description/urdf/panda.urdf", "robots/xarm7/xarm7_nohand.xml"
REAL = {"easyhec_franka": PANDA, "easyhec_franka/all_stills.yaml": PANDA, "roboreg_xarm7": XARM}
ROS_FROM_OPENCV = [[0, 0, 1, 0], [-1, 0, 0, 0], [0, -1, 0, 0], [0, 0, 0, 1]]
BARREL = (-0.25, 0.08, 0.001, -0.001, 0.0)


def real(shared: Path, name: str, scratch: Path) -> None:
    """Run the command on one recording, and print what it found."""
    recording, rig, out = shared / "recordings" / name, scratch / "rig.yaml", scratch / "scene"
    rig.write_text(json.dumps({"version": 1, "arms": {"arm": {"robot": str(shared / REAL[name])}}}))
    command = [Path(sys.executable).with_name("rigfarm"), "calibrate", recording, "--rig", rig, "--out", out]
    start, cpu = time.perf_counter(), _children_seconds()
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    seconds = f"{time.perf_counter() - start:.0f} s ({_children_seconds() - cpu:.0f} CPU s)"
    if done.returncode not in (0, 1):
        raise SystemExit(done.stderr)
    camera = load_scene(out).cameras["front"]
    print(f"{name}: {camera.verdict}, mean IoU {camera.iou:.3f}, {seconds}")
    if (reference := recording / "HT_hydra_robust.npy").is_file():
        error = synthetic.error_of(camera.parent_from_camera, np.load(reference) @ ROS_FROM_OPENCV)
        print("  {:.1f} mm and {:.2f} degrees from the reference".format(*error))
    if camera.verdict == "poor":
        print(*(f"  {line}" for line in (done.stdout + done.stderr).splitlines()), sep="\n")


def _children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def made_up(count: int, scratch: Path) -> None:
    """Two PiPERs in 3 to 8 stills with rough masks; every second camera is close, and every third lens bends."""
    rig, errors = Registry().rig("piper-dual"), []
    for seed in range(count):
        rng = np.random.default_rng(seed)
        joints = synthetic.random_joints(rig, rng, int(rng.integers(3, 9)))
        true = synthetic.random_camera(rig, joints, rng, close=seed % 2, distortion=() if seed % 3 else BARREL)
        recording = synthetic.recording_of(joints, {"front": synthetic.recorded_camera(rig, joints, true, rng)})
        result = calibrate(recording, rig, scratch / "scene")
        if result.good:
            errors.append(synthetic.error_of(result.scene.cameras["front"].parent_from_camera, true.parent_from_camera))
    print(f"synthetic: {len(errors)} of {count} called good")
    for name, statistic in (("median", np.median), ("worst", np.max)) if errors else ():
        print("  {} of those: {:.1f} mm and {:.2f} degrees".format(name, *statistic(errors, axis=0)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--shared", type=Path, default=ROOT.parent / "shared", help="holds robots/ and recordings/")
    parser.add_argument("--synthetic", type=int, default=20, help="how many synthetic recordings to fit")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for name in REAL:
            if (options.shared / "recordings" / name).exists():
                real(options.shared.resolve(), name, Path(scratch))
            else:
                print(f"{name}: not in {options.shared}")
        if options.synthetic:
            made_up(options.synthetic, Path(scratch))


if __name__ == "__main__":
    main()
