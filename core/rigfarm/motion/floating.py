"""A gripper or a hand without its arm, on a vertical slide: enough to search for grasps and to try them."""

import numpy as np

from rigfarm.model import Arm, Floats, Inertia, Joint, Link, Pose, Rig, Servo, forward_kinematics, invert, joints_of
from rigfarm.model.conventions import channels_of
from rigfarm.model.dialect import Conventions
from rigfarm.model.rig import Defaults, Servos, Workspace
from rigfarm.model.table import Table

SLIDE = Joint(
    name="slide",
    kind="prismatic",
    lower=-0.01,
    upper=0.3,
    effort=500,
    speed=2,
    armature=5,
    servo=Servo(stiffness=20_000, damping=750),
)
_CARRIAGE = Inertia(mass=0.1, tensor=((1e-4, 0, 0), (0, 1e-4, 0), (0, 0, 1e-4)))


def floating(rig: Rig, arm: Arm, world_from_tool: Floats | None = None, fingers: Floats | None = None) -> Rig:
    """A rig of one arm's end over a table at height zero. It depends on nothing else of `rig`."""
    wrist, *carried = (link for link in rig.hand(arm) if link.joint != SLIDE)
    wrist = wrist.but(parent="world", pose=Pose(), joint=None)
    wrist_from_tool = forward_kinematics([wrist, *carried], {})[arm.tool.link] @ arm.tool.pose.matrix
    pose = Pose.of((np.eye(4) if world_from_tool is None else world_from_tool) @ invert(wrist_from_tool))
    links = (Link(name="slide", joint=SLIDE, inertia=_CARRIAGE), wrist.but(parent="slide", pose=pose), *carried)
    alone = arm.but(base="slide", joints=(SLIDE.name,), home=(0.0,), flange=wrist.name, robot="", skin="")
    if fingers is not None and arm.grip:
        start = {"relaxed": fingers.tolist()} if arm.hand else {"grip": arm.grip.but(opening=float(fingers[0]))}
        alone = alone.but(**start)
    names = {link.name for link in links}
    channels, _ = channels_of(Conventions(), [alone], joints_of(links))
    return Rig(
        name="floating",
        links=tuple(link.but(visuals=()) for link in links),
        arms=(alone,),
        excluded=tuple(pair for pair in rig.excluded if names.issuperset(pair)),
        cameras={},
        table=Table(centre=(0, 0), size=(2, 2)),
        workspace=Workspace(centre=(0, 0)),
        rate=50,
        servos=Servos(),
        tempo=1,
        state_channels=channels,
        action_channels=channels,
        defaults=Defaults(),
    )
