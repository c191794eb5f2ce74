"""What the grippers did in an episode, as far as it tells of the table."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from rigfarm.ground.moments import length_of
from rigfarm.ground.workcell import Workcell
from rigfarm.model import Array, Floats, apply, vertices_of

MOST_SAMPLES = 160
EARLY = 0.35
"""The share of an episode in which most objects have not been moved yet."""
NEAR = 0.04
"""Metres from an object within which a tool may have moved it."""


@dataclass(frozen=True, kw_only=True)
class Motion:
    """Evenly spaced frames of one episode."""

    frames: Array
    tools: Floats
    """Frames x arms x 3, in the world."""
    lowest: float
    """The z of the lowest point that any hand reached."""

    @classmethod
    def of(cls, cell: Workcell, episode: int) -> Self:
        """Of the arms that were recorded."""
        rig, recorded = cell.rig, cell.recordings[episode].arms
        length = length_of(cell.recordings[episode])
        frames = np.unique(np.linspace(0, length - 1, MOST_SAMPLES).astype(int))
        arms = [rig.arm(name) for name in recorded]
        hands = {link.name: vertices_of(link.colliders) for arm in arms for link in rig.hand(arm) if link.colliders}
        tools, lowest = [], np.inf
        for frame in frames:
            world_from = cell.world_from_links(frame, episode)
            tools.append([apply(world_from[arm.tool.link], arm.tool.pose.xyz) for arm in arms])
            depths = [
                (points @ world_from[name][2, :3]).min() + world_from[name][2, 3] for name, points in hands.items()
            ]
            lowest = min(lowest, *depths, *(tool[2] for tool in tools[-1]))
        return cls(frames=frames, tools=np.array(tools), lowest=float(lowest))

    def varied(self, early: int, anywhere: int) -> list[int]:
        """The first frame, and those with the tools as far apart as can be: some of the start, and some of any time."""
        rows = self.tools.reshape(len(self.frames), -1)
        # A little of the time counts too, so that a robot that stands still gives frames all the same.
        rows = np.column_stack([rows, np.linspace(0, 0.05, len(rows))])
        chosen, gaps = [0], np.linalg.norm(rows - rows[0], axis=1)
        for step in range(early + anywhere):
            chosen.append(int(gaps[: max(round(EARLY * len(rows)), 1) if step < early else None].argmax()))
            gaps = np.minimum(gaps, np.linalg.norm(rows - rows[chosen[-1]], axis=1))
        return sorted(set(self.frames[chosen].tolist()))

    def first_touch(self, middle: Floats, radius: float) -> int:
        """The first frame in which a tool is at a ball, or one past the last."""
        near = (np.linalg.norm(self.tools - middle, axis=2) < radius + NEAR).any(axis=1)
        return int(self.frames[near.argmax()] if near.any() else self.frames[-1] + 1)

    def places(self, height: float, scatter: float) -> Floats:
        """Points of a plane under where the tools went, which are likely to be on the table."""
        rng, xy = np.random.default_rng(0), self.tools[..., :2].reshape(-1, 2)
        travelled = np.linalg.norm(np.diff(self.tools, axis=0, prepend=self.tools[:1]), axis=2).ravel() + 1e-5
        chosen = rng.choice(xy, 1200, p=travelled / travelled.sum()) + rng.normal(0, scatter, (1200, 2))
        return np.column_stack([chosen, np.full(len(chosen), height)])
