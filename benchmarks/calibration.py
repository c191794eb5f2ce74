"""How well and how fast `calibrate` fits real recordings, and synthetic stills whose cameras are known.

    python benchmarks/calibration.py [stills] [franka] [so101] [length] [synthetic] [--shared ../shared] [--keep FOLDER]

Each real fit is the whole command in a process of its own, so its time includes starting Python and reading the rig.
`length` plays the Franka's episode over and over, for 30 s and for 300 s.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from itertools import cycle, islice
from pathlib import Path

import av
import numpy as np
import yaml

from rigfarm import api
from rigfarm.ground import calibrate, load_scene
from rigfarm.ground.workcell import Workcell
from rigfarm.model import Scene
from rigfarm.registry import Registry

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT / "tests"))
from ground import synthetic  # noqa: E402

PANDA, XARM = "robots/panda/panda_description/urdf/panda.urdf", "robots/xarm7/xarm7_nohand.xml"
ROBOTIQ, SO101 = "robots/robotiq_2f85/2f85.xml", "robots/so101/so101_new_calib.urdf"
STILLS = (
    ("roboreg_xarm7/recording.yaml", XARM, ((), ("masks",), ("masks", "intrinsics"))),
    ("easyhec_franka/recording.yaml", PANDA, ((), ("masks",))),
    ("easyhec_franka/all_stills.yaml", PANDA, ((),)),
)
"""Each recording, its robot, and what is withheld in each run."""
ROS_FROM_OPENCV = [[0, 0, 1, 0], [-1, 0, 0, 0], [0, -1, 0, 0], [0, 0, 0, 1]]
BARREL = (-0.25, 0.08, 0.001, -0.001, 0.0)
SYNTHETIC = 20


def calibrated(title: str, recording: Path, rig: Path, out: Path) -> Scene:
    """Run the command, and print what it says and what it took."""
    command = [Path(sys.executable).with_name("rigfarm"), "calibrate", recording, "--rig", rig, "--out", out]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        said, (_, status, usage) = process.stdout.read(), os.wait4(process.pid, 0)
    if not said or os.waitstatus_to_exitcode(status) not in (0, 1):
        raise SystemExit(f"{title}: the command failed.")
    print(f"\n{title}: {usage.ru_utime + usage.ru_stime:.0f} CPU s, {usage.ru_maxrss / 1024:.0f} MiB at most")
    print(*(f"  {line}" for line in said.splitlines()), sep="\n", flush=True)
    return load_scene(out)


def stills(shared: Path, scratch: Path) -> None:
    """With their masks, and without."""
    for name, robot, runs in STILLS:
        given, rig = shared / "recordings" / name, scratch / "stills.yaml"
        rig.write_text(json.dumps({"version": 1, "arms": {"arm": {"robot": str(shared / robot)}}}))
        for withheld in runs:
            title = name + f" without {' and '.join(withheld)}" * bool(withheld)
            folder = scratch / title.replace("/", " ")
            scene = calibrated(title, _without(given, withheld, folder), rig, folder / "scene")
            if withheld:
                print(f"  IoU with the withheld masks: {np.round(_overlaps(scene, given, rig), 3)}")
            if (reference := given.with_name("HT_hydra_robust.npy")).is_file():
                found, true = scene.cameras["front"].parent_from_camera, np.load(reference) @ ROS_FROM_OPENCV
                print("  {:.1f} mm and {:.2f} degrees from the reference".format(*synthetic.error_of(found, true)))


def _without(recording: Path, keys: tuple[str, ...], folder: Path) -> Path:
    content = yaml.safe_load(recording.read_text())
    camera, joints = content["cameras"]["front"], content["arms"]["arm"]["joints"]
    content["cameras"]["front"] = {key: str(recording.parent / camera[key]) for key in camera.keys() - keys}
    joints["path"] = str(recording.parent / joints["path"])
    folder.mkdir(exist_ok=True)
    (folder / "recording.yaml").write_text(json.dumps(content))
    return folder


def _overlaps(scene: Scene, path: Path, rig_file: Path) -> list[float]:
    """By the joints as they were read."""
    rig = scene.corrected(Registry().rig(rig_file))
    recording = Registry().sources["folder"].read(path, rig)
    cell, masks = Workcell(rig=rig, recordings=[recording], cameras=scene.cameras), recording.cameras["front"].masks
    pairs = [(cell.robot_mask("front", frame), mask) for frame, mask in enumerate(masks.read(range(len(masks))))]
    return [(drawn & mask).sum() / (drawn | mask).sum() for drawn, mask in pairs]


def franka(shared: Path, scratch: Path) -> None:
    """Two fixed cameras and one on the wrist."""
    recording = shared / "recordings/robochallenge_franka"
    calibrated(recording.name, recording, _franka_rig(shared, scratch), scratch / "franka")


def _franka_rig(shared: Path, scratch: Path) -> Path:
    rig, like = scratch / "franka.yaml", shared / "recordings/robochallenge_franka"
    return rig if rig.exists() else api.new_rig(shared / PANDA, out=rig, gripper=shared / ROBOTIQ, like=like).path


def so101(shared: Path, scratch: Path) -> None:
    """Two arms with no motor calibration."""
    recording, rig = shared / "recordings/so101_lerobot_v21", scratch / "so101.yaml"
    if not rig.exists():
        api.new_rig(shared / SO101, out=rig, arms=2, like=recording)
    print(" ", calibrated(recording.name, recording, rig, scratch / "so101").behaviour.provenance["delay"].note)


def length(shared: Path, scratch: Path) -> None:
    """Time and memory by the length of an episode."""
    source = shared / "recordings/robochallenge_franka"
    for seconds in (30, 300):
        folder, frames = scratch / f"{seconds} s", 30 * seconds
        for file in [each for each in source.rglob("*") if each.suffix in (".mp4", ".jsonl", ".yaml")]:
            (copy := folder / file.relative_to(source)).parent.mkdir(parents=True, exist_ok=True)
            if file.suffix == ".mp4":
                _looped(file, copy, frames)
            else:
                lines = file.read_text().splitlines()
                copy.write_text("\n".join(islice(cycle(lines), frames if file.suffix == ".jsonl" else len(lines))))
        calibrated(f"{seconds} s, three cameras", folder, _franka_rig(shared, scratch), folder / "scene")


def _looped(video: Path, out: Path, frames: int) -> None:
    """The same packets again and again."""
    with av.open(str(video)) as source, av.open(str(out), "w") as target:
        stream = target.add_stream_from_template(source.streams.video[0])
        packets = [each for each in source.demux(video=0) if each.size]
        for index, packet in enumerate(islice(cycle(packets), frames)):
            shift, copy = index // len(packets) * source.streams.video[0].duration, av.Packet(bytes(packet))
            copy.pts, copy.dts, copy.duration = packet.pts + shift, packet.dts + shift, packet.duration
            copy.stream, copy.time_base, copy.is_keyframe = stream, packet.time_base, packet.is_keyframe
            target.mux(copy)


def made_up(shared: Path, scratch: Path) -> None:
    """Two PiPERs in 3 to 8 stills with rough masks; every second camera is close, and every third lens bends."""
    rig, errors = Registry().rig("piper-dual"), []
    for seed in range(SYNTHETIC):
        rng = np.random.default_rng(seed)
        joints = synthetic.random_joints(rig, rng, int(rng.integers(3, 9)))
        true = synthetic.random_camera(rig, joints, rng, close=seed % 2, distortion=() if seed % 3 else BARREL)
        recording = synthetic.recording_of(joints, {"front": synthetic.recorded_camera(rig, joints, true, rng)})
        result = calibrate(recording, rig, scratch / "scene")
        if result.good:
            errors.append(synthetic.error_of(result.scene.cameras["front"].parent_from_camera, true.parent_from_camera))
    print(f"synthetic: {len(errors)} of {SYNTHETIC} called good")
    for name, statistic in (("median", np.median), ("worst", np.max)) if errors else ():
        print("  {} of those: {:.1f} mm and {:.2f} degrees".format(name, *statistic(errors, axis=0)))


def main() -> None:
    parts = {"stills": stills, "franka": franka, "so101": so101, "length": length, "synthetic": made_up}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", help="by default all")
    parser.add_argument("--shared", type=Path, default=ROOT.parent / "shared", help="holds robots/ and recordings/")
    parser.add_argument("--keep", type=Path, help="a folder in which to leave the rigs and scenes")
    options = parser.parse_args()
    if not set(options.parts) <= set(parts):
        parser.error(f"the parts are {', '.join(parts)}")
    with tempfile.TemporaryDirectory() as temporary:
        (scratch := options.keep or Path(temporary)).mkdir(parents=True, exist_ok=True)
        for name in options.parts or parts:
            if name == "synthetic" or options.shared.is_dir():
                parts[name](options.shared.resolve(), scratch)
            else:
                print(f"{name}: {options.shared} is absent")


if __name__ == "__main__":
    main()
