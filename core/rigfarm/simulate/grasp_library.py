"""Where the planner gets grasps: a gripper's from geometry, and a hand's from a search that is tried and kept."""

import hashlib
import io
import logging
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
from scipy.spatial import ConvexHull

from rigfarm.expert.skills.carrying import Seed
from rigfarm.model import (
    Arm,
    Floats,
    Item,
    Link,
    Pose,
    Rig,
    cache_folder,
    invert,
    transform,
    vertices_of,
    write_atomically,
)
from rigfarm.model.objects.spec import point_inertia
from rigfarm.motion import Grasp, HandSearch, floating, jaw_grasps
from rigfarm.protocols import Simulator
from rigfarm.simulate.lift_test import lift_test

log = logging.getLogger(__name__)

DENSITY, FRICTION, SOFTNESS = 500.0, 0.5, 0.5
LOAD_SHARE = 0.25
"""Of the grip's force, that the weight in a trial is at most."""
_FIELDS = ("world_from_tool", "openings", "closed", "released", "cost", "approach")
_known: dict[str, list[Grasp]] = {}


class GraspLibrary:
    """A `GraspSource`. What it gives never depends on whether the cache had it."""

    def __init__(self, rig: Rig, simulator: Simulator) -> None:
        self._rig, self._simulator = rig, simulator

    def __call__(self, arm: Arm, link: Link, world_from_link: Floats, seeds: Sequence[Seed]) -> Iterable[Grasp]:
        if not arm.hand:
            return jaw_grasps(arm, link, world_from_link, seeds)
        assert arm.grip
        item, alone = (
            _standing(_dummy(link.but(pose=Pose(), visuals=()), arm.grip.force), world_from_link),
            floating(self._rig, arm),
        )
        parts = [_code(), self._simulator.name, alone.digest(), item.digest(), *(seed.digest() for seed in seeds)]
        key = hashlib.sha256(" ".join(parts).encode()).hexdigest()[:32]
        if key not in _known:
            path = cache_folder() / "grasps" / f"{key}.npz"
            grasps = _read(path)
            _known[key] = _keep(path, self._search(alone, item, seeds)) if grasps is None else grasps
        world_from_standing = world_from_link @ invert(item.links[0].pose.matrix)
        return [grasp.moved(world_from_standing) for grasp in _known[key]]

    def _search(self, alone: Rig, item: Item, seeds: Sequence[Seed]) -> list[Grasp]:
        def holding(*, by_tips: bool) -> list[Grasp]:
            families = filter(None, HandSearch(alone, item).families(seeds, by_tips=by_tips))
            good = (it for it in families if lift_test(alone, alone.arms[0], item, it[0], self._simulator).passed)
            return [grasp for family in good for grasp in family]

        return holding(by_tips=False) or holding(by_tips=True)


@lru_cache(maxsize=256)
def _dummy(link: Link, force: float) -> Link:
    """The shape with a typical mass, friction and softness, so that one search serves all that are drawn.

    The trial shows that a grasp is stable. Whether it bears the object's own weight is shown by each episode.
    """
    hulls = [ConvexHull(vertices_of([collider])) for collider in link.colliders]
    mass = min(DENSITY * sum(hull.volume for hull in hulls), LOAD_SHARE * force / 9.81)
    corners = np.concatenate([hull.points[hull.vertices] for hull in hulls])
    inertia = point_inertia(corners, np.ones(len(corners)), mass)
    colliders = [each.but(friction=FRICTION, softness=SOFTNESS if each.softness else 0) for each in link.colliders]
    centre = np.round(link.inertia.centre if link.inertia else inertia.centre, 5) + 0.0
    return Link(name="object", inertia=inertia.but(centre=centre.tolist()), colliders=tuple(colliders))


def _standing(link: Link, world_from_link: Floats) -> Item:
    """At the origin, on the side that it now lies on."""
    up = int(np.abs(world_from_link[2, :3]).argmax())
    z = np.eye(3)[up] * np.sign(world_from_link[2, up])
    x = np.eye(3)[(up + 1) % 3]
    rotation = np.array([x, np.cross(z, x), z])
    pose = Pose.of(transform((0, 0, -(vertices_of(link.colliders) @ z).min()), rotation))
    return Item(name=link.name, kind="object", links=(link.but(pose=pose),))


@cache
def _code() -> str:
    """Grasps that another version of the search found are not this version's."""
    here = Path(__file__)
    motion = here.parent.with_name("motion")
    used = [motion / f"{name}.py" for name in ("collision", "floating", "grasps", "kinematics", "pinches", "stage")]
    files = [here, here.with_name("lift_test.py"), *used, *sorted(motion.glob("hands/*.py"))]
    return hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()


def _read(path: Path) -> list[Grasp] | None:
    try:
        with np.load(path, allow_pickle=False) as arrays:
            rows = zip(*(arrays[name] for name in _FIELDS), strict=True)
            return [Grasp(pose, tuple(openings), *rest) for pose, openings, *rest in rows]
    except (OSError, ValueError, KeyError, EOFError, BadZipFile):
        return None


def _keep(path: Path, grasps: list[Grasp]) -> list[Grasp]:
    buffer = io.BytesIO()
    arrays = {name: np.array([getattr(grasp, name) for grasp in grasps]) for name in _FIELDS}
    np.savez_compressed(buffer, allow_pickle=False, **arrays)
    try:
        write_atomically(path, buffer.getvalue())
    except OSError as error:
        log.warning("Grasps cannot be kept in %s (%s), so each run searches again.", path.parent, error.strerror)
    return grasps
