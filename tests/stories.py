"""Made-up demonstrations, as `calibrate` would tell them. Places are from the middle of the rig's workspace."""

import numpy as np

from rigfarm.model import Pose, Scene, SceneObject, apply
from rigfarm.model.human import FINGERTIPS, HAND_JOINTS
from rigfarm.model.semantics import Actor, HandPose, Outcome, Semantics, Subgoal, worded

FPS, FRAMES, REACH = 30, 300, 25


def arc(start, end, count, rise, bow=0.0):
    share = np.linspace(0, 1, count)[:, None]
    eased = share**2 * (3 - 2 * share)
    tremor = np.random.default_rng(count).normal(0, 0.001, (count, 3)) * np.sin(np.pi * share)
    return start + eased * np.subtract(end, start) + np.abs(np.sin(np.pi * eased)) ** 0.8 * (bow, 0, rise) + tremor


class Story:
    def __init__(self, rig, side=1):
        """With `side` -1 it is seen in a mirror."""
        self.rig, self.side, self.things, self.actors, self.subgoals = rig, side, {}, [], []
        self.wrists = {hand: [None] * FRAMES for hand in ("left", "right")}

    def place(self, x, y, z=0.0):
        return np.add((x, self.side * y, z), (*self.rig.workspace.centre, self.rig.table.height))

    def thing(self, name, kind, size, at, yaw=None, **actor):
        yaw, color = None if yaw is None else self.side * yaw, np.roll((0.7, 0.3, 0.2), len(self.things)).tolist()
        position = self.place(*at).tolist()
        self.things[name] = SceneObject(name=name, kind=kind, position=position, yaw=yaw, size=size, color=color)
        self.actors.append(Actor(**{"name": name, "noun": name, "role": "manipulated", **actor}))
        return self

    def deed(self, hand, name, frames, goal, target=None, to=None, yaw=None, height=0.7, lean=0.6, rise=0.08, bow=0.05):
        """The thumb and fingers close across the thing's y, at a share of its height. The carry bows away."""
        hand = hand if self.side > 0 else {"left": "right", "right": "left"}[hand]
        thing, (first, last), right = self.things[name], frames, 1 if hand == "right" else -1
        grip = np.array([0.02 * (thing.yaw is not None), 0, height * thing.size[2]])
        wrist, joints = grip + 0.15 * np.array([-np.sin(lean), 0, np.cos(lean)]), np.zeros((len(HAND_JOINTS), 3))
        across = np.array([0.003, thing.size[1] / 2 + 0.005, 0]) * right
        joints[0], joints[list(FINGERTIPS)], joints[FINGERTIPS[0]] = wrist, grip - across, grip + across
        start, end = np.array(thing.position), self.place(*to) if to else np.array(thing.position)
        path = arc(start, end, last - first + 1, rise, bow)
        above = apply(Pose.at(rpy=(0, 0, thing.yaw or 0)).matrix, wrist)
        lap = self.place(-0.35, -0.2 * right * self.side, 0.05)
        track = [*arc(lap, start + above, REACH, 0.06), *(path + above), *arc(end + above, lap, REACH, 0.08)]
        self.wrists[hand][first - REACH : last + REACH + 1] = [Pose(xyz=each.tolist()) for each in track]
        subgoal = Subgoal(
            action="move" if to else "hold",
            hand=hand,
            object=name,
            goal=Outcome(type=goal, target=target, position=end.tolist(), yaw=None if yaw is None else self.side * yaw),
            grasp_frame=first,
            release_frame=last,
            window=((first - REACH) / FPS, (last + REACH) / FPS),
            grasp=HandPose(wrist=Pose(xyz=wrist.tolist()), joints=joints.tolist()),
            path=path.tolist() if to else (),
        )
        self.subgoals.append(subgoal)
        return self

    @property
    def scene(self):
        table = {"height": self.rig.table.height, "centre": self.rig.table.centre, "size": self.rig.table.size}
        return Scene(cameras={}, table=table, objects=tuple(self.things.values()))

    @property
    def semantics(self):
        parts = {"objects": self.actors, "subgoals": self.subgoals, "wrists": self.wrists}
        return Semantics(instruction=worded(self.actors, self.subgoals), fps=FPS, frames=FRAMES, **parts)


def into_tray(rig, side=1, name="case", **manner):
    story = Story(rig, side).thing(name, "bar", (0.16, 0.04, 0.05), (-0.03, -0.27), 0.4)
    story.thing("tray", "tray", (0.28, 0.22, 0.035), (0.03, 0.02), 1.5)
    return story.deed("right", name, (30, 70), "inside", "tray", (0.03, -0.03, 0.003), 0.2, **manner)


def lid_off(rig):
    story = Story(rig).thing("cup", "cup", (0.07, 0.07, 0.11), (0.06, 0))
    story.thing("lid", "cup_lid", (0.074, 0.074, 0.018), (0.063, 0.002, 0.11), support="cup")
    story.deed("left", "cup", (30, 70), "held", height=0.4, lean=1.3)
    return story.deed("right", "lid", (35, 90), "at", to=(0.03, -0.16), lean=0.3)


def lid_on(rig):
    story = Story(rig).thing("cup", "cup", (0.07, 0.07, 0.11), (0.06, 0))
    story.thing("lid", "cup_lid", (0.074, 0.074, 0.018), (0.03, -0.2))
    story.deed("left", "cup", (60, 100), "held", height=0.4, lean=1.3)
    return story.deed("right", "lid", (35, 90), "on", "cup", (0.063, 0.002, 0.11), lean=0.3)


def tidying(rig):
    story = Story(rig).thing("plate", "plate", (0.17, 0.17, 0.02), (0.02, 0.05))
    story.thing("block", "block", (0.05, 0.035, 0.035), (-0.03, 0.26), 0.2)
    story.thing("tray", "tray", (0.2, 0.16, 0.03), (0.02, -0.36), 0.1)
    story.thing("case", "bar", (0.09, 0.035, 0.035), (0.03, -0.35, 0.003), 0.2, support="tray", starts="inside")
    story.deed("left", "block", (30, 70), "on", "plate", (0.03, 0.06, 0.005), 0.2)
    return story.deed("right", "case", (130, 170), "beside", "plate", (0.0, -0.1), 0.0)
