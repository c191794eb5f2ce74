"""What MuJoCo's viewer and renderer need beyond the physics: visual shapes, cameras and a lamp."""

import xml.etree.ElementTree as ET

import numpy as np

from rigfarm.model import WORLD, Camera, EpisodeModel, Material, Pose
from rigfarm_sims.mujoco.elements import add, placed
from rigfarm_sims.mujoco.mjcf import Geoms

VISUAL_GROUP = 2
OPENCV_FROM_OPENGL = np.diag([1.0, -1.0, -1.0, 1.0])


def add_scenery(root: ET.Element, model: EpisodeModel) -> None:
    """Add to the document of `physics_xml`. Nothing here has mass or collides."""
    bodies = {body.attrib["name"]: body for body in root.iter("body")} | {WORLD: next(root.iter("worldbody"))}
    geoms = Geoms(root, "visual")
    for link in model.links:
        for visual in link.visuals:
            look = {"rgba": (*_color(visual.material), 1), "group": VISUAL_GROUP, "contype": 0, "conaffinity": 0}
            add(bodies[link.name], "geom", **geoms.of(visual.geometry), **placed(visual.pose), **look)
    for flex in root.iter("flex"):
        if cloth := model.item(flex.attrib["name"]).cloth:
            flex.set("rgba", " ".join(map(str, (*_color(cloth.material), 1))))
    cameras = model.rig.cameras
    for name, camera in cameras.items():
        _add_camera(bodies[camera.parent], name, camera)
    over = np.array([*model.rig.workspace.centre, model.rig.table.height])
    shine = np.array([0.3, -0.25, -1])
    add(bodies[WORLD], "light", type="directional", pos=over - 2 * shine, dir=shine, castshadow="true")
    add(root, "statistic", center=over, extent=1.5)
    settings = add(root, "visual")
    width, height = np.max([(640, 480), *((camera.width, camera.height) for camera in cameras.values())], axis=0)
    add(settings, "global", offwidth=width, offheight=height)
    add(settings, "map", znear=0.005)
    add(settings, "headlight", ambient=(0.3, 0.3, 0.3), diffuse=(0.2, 0.2, 0.2))


def _color(material: Material) -> list[float]:
    """A texture would need a file of its own, so its mean colour stands in."""
    texture = material.texture.pixels.mean(axis=(0, 1)) / 255 if material.texture else 1
    return np.multiply(material.color, texture).round(4).tolist()


def _add_camera(body: ET.Element, name: str, camera: Camera) -> None:
    (fx, _, cx), (_, fy, cy), _ = camera.K
    add(
        body,
        "camera",
        name=name,
        **placed(Pose.of(camera.parent_from_camera @ OPENCV_FROM_OPENGL)),
        resolution=(camera.width, camera.height),
        sensorsize=(camera.width * 1e-5, camera.height * 1e-5),
        focalpixel=(fx, fy),
        principalpixel=((camera.width - 1) / 2 - cx, (camera.height - 1) / 2 - cy),
    )
