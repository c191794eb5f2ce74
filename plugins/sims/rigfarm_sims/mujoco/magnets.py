"""Magnetic docks."""

import xml.etree.ElementTree as ET

from rigfarm.model import DOCK, EpisodeModel, Pose, transform
from rigfarm_sims.mujoco.elements import add, placed

POLE = 0.008
"""Metres: the radius of a magnet's face."""
RANGE = 0.002
"""Metres of air across which it still pulls."""
FRICTION = (0.8, 0.8, POLE / 2, POLE / 2, POLE / 2)
FIRM = {"solref": (0.004, 1), "solimp": (0.99, 0.99, 0.001)}


def add_magnets(root: ET.Element, model: EpisodeModel) -> None:
    """Add to a document whose bodies are complete."""
    bodies = {body.attrib["name"]: body for body in root.iter("body")}
    for item in model.objects:
        if magnet := item.magnet:
            # A ball on a plate meets it in one point, so the adhesion of that contact is the magnet's whole force.
            # Neither geom collides but in this pair.
            dock, apart = model.item(magnet.to).parts[DOCK], {"contype": 0, "conaffinity": 0, "group": 4}
            ball, plate = f"{item.name}/magnet", f"{item.name}/keeper"
            behind = Pose.of(dock.pose.matrix @ transform((0, 0, -POLE)))
            add(bodies[item.name], "geom", name=ball, type="sphere", size=POLE, pos=(0, 0, POLE), **apart)
            add(bodies[dock.link], "geom", name=plate, type="box", size=(POLE,) * 3, **placed(behind), **apart)
            law = {"adhesion": magnet.force, "gap": RANGE, "condim": 6, "friction": FRICTION}
            add(next(root.iterfind("contact")), "pair", geom1=ball, geom2=plate, **law, **FIRM)
