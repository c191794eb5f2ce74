"""How near each look comes to a real recording, by KID. Needs the vision extra.

    python benchmarks/realism.py RECORDING --rig RIG --scene SCENE --out FOLDER [--bind A=B]... [--cycles 12]

The Scene is the recording's. One farm of `examples/press-buttons` is drawn under each look, through the Scene's
cameras. The same command resumes. `--cycles` also draws so many moments with Cycles, which takes seconds an image.
"""

import argparse
import json
import sys
from dataclasses import fields, replace
from pathlib import Path

import numpy as np

from rigfarm import api
from rigfarm.farm.comparison.realism import SHORTER_SIDE, Realism, cropped, evenly, load_features
from rigfarm.farm.origin import job_in
from rigfarm.farm.store import Farm
from rigfarm.model import Rollout, Trace
from rigfarm.optics import draw_appearance
from rigfarm.recordings import source_of
from rigfarm.registry import Registry

TARGET = 0.5
"""The most that the KID of `real` may be of that of `plain`, and of `random`."""
TASK = Path(__file__).parents[1] / "examples" / "press-buttons"
OTHER_LOOKS = ("plain", "random")


def thinned(rollout: Rollout, count: int) -> Rollout:
    """Evenly spaced steps of a rollout, without its contacts."""
    steps, trace = list(evenly(range(rollout.steps), count)), rollout.trace
    rows = {each.name: getattr(trace, each.name)[steps] for each in fields(Trace) if each.name != "contacts"}
    trace = Trace(contacts=trace.contacts[:0], **rows)
    return replace(rollout, state=rollout.state[steps], action=rollout.action[steps], trace=trace, phases=())


def few_frames(root: Path, recording: Path, real_frames: dict, count: int) -> dict[str, dict[str, float]]:
    """KID by camera of the same few moments from Cycles and from raster, unencoded, at the size that KID reads."""
    registry, farm = Registry(), Farm.open(root)
    job, rollout = job_in(farm), thinned(Rollout.load(farm.episode(0)), count)
    realism = Realism(source_of(registry.sources, recording).read(recording, job.rig), real_frames, load_features())
    appearance, found = draw_appearance(job.look, rollout.model, job.scene, 0), {}
    zooms = {name: SHORTER_SIDE / min(each.width, each.height) for name, each in appearance.cameras.items()}
    cameras = {
        name: each.resized(2 * round(each.width * zooms[name] / 2), 2 * round(each.height * zooms[name] / 2))
        for name, each in appearance.cameras.items()
    }
    appearance = appearance.but(cameras=cameras)
    for renderer in ("raster", "cycles"):
        crops = {name: [] for name in appearance.cameras}
        for pictures in registry.renderers[renderer].render(rollout, appearance):
            for name, picture in pictures.items():
                crops[name].append(cropped(np.ascontiguousarray(picture.rgb())))
        distances = realism.distances(crops)
        found[renderer] = {
            name: round(kid, 2) for name, kid in {"mean": np.mean([*distances.values()]), **distances}.items()
        }
    return found


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("recording", type=Path)
    for name in ("--rig", "--scene", "--out"):
        parser.add_argument(name, required=True)
    parser.add_argument("--bind", action="append", default=[], metavar="TASK_OBJECT=SCENE_OBJECT")
    parser.add_argument("-n", type=int, default=3, help="episodes")
    parser.add_argument("--workers", type=int)
    parser.add_argument("--cycles", type=int, default=0, metavar="MOMENTS")
    options = parser.parse_args()
    out, bindings = Path(options.out), dict(each.split("=", 1) for each in options.bind)
    scene = {"rig": options.rig, "scene": options.scene, "bindings": bindings}
    api.run(TASK, out=out / "real", look="real", n=options.n, workers=options.workers, **scene)
    for look in OTHER_LOOKS:
        api.render(out / "real", out=out / look, look=look, workers=options.workers)
    farms = [out / look for look in ("real", *OTHER_LOOKS)]
    comparison = api.compare(farms, real=options.recording, n=options.n, out=out / "comparison.html")
    rows = {row.look: row for row in comparison.farms}
    if rows["real"].kid is None:
        sys.exit(f"No KID: {rows['real'].kid_missing}")
    figures = {look: {"kid": row.kid, **row.kid_by_camera, "admitted": row.admitted} for look, row in rows.items()}
    ratio = rows["real"].kid / min(rows["plain"].kid, rows["random"].kid)
    print(json.dumps({**figures, "ratio": round(ratio, 3), "target": TARGET}, indent=1), flush=True)
    if options.cycles:
        print(json.dumps(few_frames(out / "real", options.recording, comparison.real_frames, options.cycles), indent=1))
    return 0 if ratio < TARGET else 1


if __name__ == "__main__":
    sys.exit(main())
