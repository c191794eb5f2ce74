"""The raster renderer's masks and depth against MuJoCo's own, over whole episodes. Needs EGL or OSMesa.

python benchmarks/masks.py [--meshes FOLDER]
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np

os.environ.setdefault("MUJOCO_GL", "egl")

import mujoco

from rigfarm.model import Array, Rollout, joints_of
from rigfarm.motion import setpoints
from rigfarm.optics import draw_appearance, parse_look
from rigfarm.registry import Registry
from rigfarm.simulate import LocalExpert, execute, load_task, resolve

TARGET = 0.97
LEAST_PIXELS = 500
"""A robot or an object that shows less of itself in a picture is not scored in it."""


class Reference:
    """MuJoCo's renderer on the exported scene, posed by its own kinematics."""

    def __init__(self, registry: Registry, rollout: Rollout) -> None:
        with tempfile.TemporaryDirectory() as folder:
            registry.simulators["mujoco"].export(rollout.model, setpoints(rollout), Path(folder))
            self.model = mujoco.MjModel.from_xml_path(f"{folder}/scene.xml")
        # Averaging several samples would blend the colours that stand for geoms.
        self.model.vis.quality.offsamples = 0
        self.rollout, self.data = rollout, mujoco.MjData(self.model)
        camera = next(iter(rollout.model.rig.cameras.values()))
        self.renderer = mujoco.Renderer(self.model, camera.height, camera.width)
        names = [self.model.body(body).name for body in self.model.geom_bodyid]
        self.links = np.array([*(rollout.link_index[name] for name in names), -1])

    def pose(self, step: int) -> None:
        model, data, episode = self.model, self.data, self.rollout.model
        for name, position in zip(joints_of(episode.links), self.rollout.trace.qpos[step], strict=True):
            data.joint(name).qpos = position
        for item in episode.objects:
            data.joint(model.body(item.name).jntadr[0]).qpos = self.rollout.poses(item.name)[step]
        mujoco.mj_forward(model, data)

    def draw(self, camera: str) -> tuple[Array, Array]:
        self.renderer.enable_segmentation_rendering()
        self.renderer.update_scene(self.data, camera)
        links = self.links[self.renderer.render()[..., 0]]
        self.renderer.enable_depth_rendering()
        return links, self.renderer.render()


def compare(registry: Registry, rollout: Rollout, every: int) -> Iterator[tuple[str, float]]:
    """The IoU of each arm and object in each picture, and each picture's median depth error."""
    model, reference = rollout.model, Reference(registry, rollout)
    owners = np.array([*(link.name.split("/")[0] for link in model.links), ""])
    appearance = draw_appearance(parse_look("plain", None), model, None, 0)
    with reference.renderer:
        for step, pictures in enumerate(registry.renderers["raster"].render(rollout, appearance)):
            if step % every:
                continue
            reference.pose(step)
            for camera, picture in pictures.items():
                links, depth = reference.draw(camera)
                ours, theirs = owners[picture.mask()], owners[links]
                for kind, things in (("arms", model.rig.arms), ("objects", model.objects)):
                    for a, b in ((ours == thing.name, theirs == thing.name) for thing in things):
                        if (a | b).sum() >= LEAST_PIXELS:
                            yield kind, (a & b).sum() / (a | b).sum()
                yield "depth", np.median(np.abs(picture.depth() - depth)[(links >= 0) & (links == picture.mask())])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--meshes", type=Path, help="the maker's PiPER description; else the built-in shapes")
    parser.add_argument("--every", type=int, default=30, help="steps between compared pictures")
    options = parser.parse_args()
    scores = defaultdict(list)
    with tempfile.TemporaryDirectory() as cache:
        os.environ["RIGFARM_CACHE"] = cache
        if options.meshes:
            fetch = [Path(sys.executable).with_name("rigfarm"), "meshes", "fetch", "piper", "--from", options.meshes]
            subprocess.run(fetch, check=True, stdout=sys.stderr)
        registry = Registry()
        rig = registry.rig("piper-dual")
        for name in ("place-block", "stack-cups"):
            task = load_task(registry.task_path(name))
            rollout = execute(resolve(rig, None, task, 0), registry.simulators["mujoco"], LocalExpert(task)).rollout
            for kind, value in compare(registry, rollout, options.every):
                scores[kind].append(float(value))
    depths = scores.pop("depth")
    result = {"skin": rig.arms[0].skin, "pictures": len(depths), "median_depth_error_mm": round(1e3 * max(depths), 3)}
    for kind, values in scores.items():
        result[kind] = {"masks": len(values), "mean_iou": round(np.mean(values), 4), "least_iou": round(min(values), 4)}
    print(json.dumps(result, indent=2))
    return int(min(np.mean(values) for values in scores.values()) < TARGET)


if __name__ == "__main__":
    sys.exit(main())
