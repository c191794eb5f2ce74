"""Where one link of an arm was at the frames that are looked at."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy.interpolate import CubicSpline

from rigfarm.ground.wrist.eye import motions
from rigfarm.model import WORLD, Arm, Array, Floats, Link, Recording, Rig, forward_kinematics, invert

LEVER = 0.25
"""Metres of travel that move a wrist camera's picture about as much as a radian of turn does."""
STRIDES = (0.008, 0.02)
"""Metres of travel between frames that are looked at: where there are few, and where there are too many."""
MOST_SHOTS, RUN = 150, 15


@dataclass(frozen=True)
class Ride:
    """A link's journey. A *shot* is a frame that is looked at, and arrays have a row for each."""

    rig: Rig
    arm: Arm
    link: str
    recordings: Sequence[Recording]
    episodes: Array
    frames: Array
    runs: Array
    """Shots of one run follow each other closely enough for points to be tracked through them."""

    @classmethod
    def of(cls, rig: Rig, arm: Arm, recordings: Sequence[Recording], most: int = MOST_SHOTS) -> Self:
        """Of an arm's last link, with shots evenly along its way; of a long way, where it turns the most."""
        link = rig.hand(arm)[0].name
        counts = [len(recording.arms[arm.name].joints) for recording in recordings]
        episodes = np.repeat(np.arange(len(counts)), counts)
        ride = cls(rig, arm, link, recordings, episodes, np.concatenate([np.arange(n) for n in counts]), episodes)
        poses = ride.poses()
        way = distances(poses[:-1], poses[1:])[np.diff(episodes) == 0].sum()
        kept = _spaced(poses, episodes, float(np.clip(way / most, *STRIDES)))
        if len(kept) > most:
            turning = np.append(angles(poses[kept[:-1]], poses[kept[1:]]) * (np.diff(episodes[kept]) == 0), 0)
            stretch = np.arange(len(kept)) // RUN
            chosen = np.isin(stretch, np.argsort(-np.bincount(stretch, turning), kind="stable")[: most // RUN])
        else:
            chosen = np.ones(len(kept), bool)
        runs = np.cumsum(~chosen | (np.diff(episodes[kept], prepend=0) != 0))
        return replace(ride.only(kept[chosen]), runs=runs[chosen])

    def only(self, shots: Array) -> Self:
        """With some of the shots."""
        return replace(self, episodes=self.episodes[shots], frames=self.frames[shots], runs=self.runs[shots])

    def at(self, episode: int, frames: Array) -> Self:
        """With other shots, all of one episode."""
        return replace(self, episodes=np.full(len(frames), episode), frames=frames, runs=np.zeros(len(frames), int))

    def __len__(self) -> int:
        return len(self.frames)

    @property
    def fps(self) -> float:
        """Frames a second."""
        return self.recordings[0].fps or 1.0

    @cached_property
    def chain(self) -> list[Link]:
        """From the world to the link."""
        links, chain, name = {link.name: link for link in self.rig.links}, [], self.link
        while name != WORLD:
            chain.append(links[name])
            name = links[name].parent
        return chain[::-1]

    @cached_property
    def joints(self) -> list[str]:
        """The arm's joints that move the link."""
        return [link.joint.name for link in self.chain if link.joint and link.joint.name in self.arm.joints]

    def link_from(self, other: str) -> Floats:
        """Where another link is in this one, with the arm at home."""
        world_from = forward_kinematics(self.rig.links, self.rig.home())
        return invert(world_from[self.link]) @ world_from[other]

    @property
    def link_from_tool(self) -> Floats:
        """The same for the grasp point."""
        return self.link_from(self.arm.tool.link) @ self.arm.tool.pose.matrix

    def readings(self, lag: float | Floats = 0.0, derivative: int = 0) -> Floats:
        """The positions of `joints`, or their speeds, `lag` seconds before each shot."""
        rows, times = np.zeros((len(self), len(self.joints))), self.frames / self.fps - lag
        for episode, spline in self._splines.items():
            own = self.episodes == episode
            rows[own] = spline(np.clip(times[own], 0, spline.x[-1]), derivative)
        return rows

    def poses(self, lag: float = 0.0) -> Floats:
        """`world_from_link` at each shot."""
        return self.kinematics(self.readings(lag))[0]

    def kinematics(self, positions: Floats) -> tuple[Floats, Floats]:
        """`world_from_link`, and each joint's twist in the world: the speed of the origin, then the turn."""
        pose, twists = np.tile(np.eye(4), (len(positions), 1, 1)), []
        for link in self.chain:
            pose = pose @ link.pose.matrix
            if link.joint and link.joint.name in self.joints:
                local = np.roll([*link.joint.axis, 0, 0, 0], 3 * (link.joint.kind == "revolute"))
                slide, turn = pose[:, :3, :3] @ local[:3], pose[:, :3, :3] @ local[3:]
                twists.append(np.hstack([slide + np.cross(pose[:, :3, 3], turn), turn]))
                pose = pose @ motions(np.outer(positions[:, self.joints.index(link.joint.name)], local))
        return pose, np.stack(twists, axis=2)

    @cached_property
    def _splines(self) -> dict[int, CubicSpline]:
        columns, splines = [self.arm.joints.index(name) for name in self.joints], {}
        for episode in np.unique(self.episodes).tolist():
            rows = self.recordings[episode].arms[self.arm.name].joints[:, columns]
            splines[episode] = CubicSpline(np.arange(len(rows) + 1) / self.fps, np.vstack([rows, rows[-1]]))
        return splines


def angles(first: Floats, second: Floats) -> Floats:
    """Radians between poses."""
    return np.arccos(np.clip(((first[..., :3, :3] * second[..., :3, :3]).sum(axis=(-1, -2)) - 1) / 2, -1, 1))


def distances(first: Floats, second: Floats) -> Floats:
    """How far poses are apart, in metres, with a turn counted by `LEVER`."""
    return np.linalg.norm(first[..., :3, 3] - second[..., :3, 3], axis=-1) + LEVER * angles(first, second)


def _spaced(poses: Floats, episodes: Array, stride: float) -> Array:
    kept = [0]
    for index in range(1, len(poses)):
        if episodes[index] != episodes[kept[-1]] or distances(poses[kept[-1]], poses[index]) >= stride:
            kept.append(index)
    return np.array(kept)
