"""Water from a hose's nozzle, as thin jets that fall to the table's height while the valve is open."""

import numpy as np

from rigfarm.model import Array, Hose, Item, Material, Mesh, Rollout, joints_of, matrices
from rigfarm.model.fittings import Spray
from rigfarm.optics.morphs.morph import Morph, bounds_of

WATER = Material(color=(0.74, 0.87, 0.97), roughness=0.1)
JETS, RINGS, SIDES = 12, 6, 4
ROSE, JET = 0.009, 0.0008
"""The radius of the circle that the jets leave from, and of each."""
SPEED, FAN = 1.2, 0.08
"""m/s, and the radians by which the jets part."""
GRAVITY = 9.81


def spray_morph(rollout: Rollout, item: Item, hose: Hose, spray: Spray) -> Morph | None:
    """None where the dock has no such valve."""
    holder, steps = rollout.model.item(hose.to), rollout.steps
    valve = holder.joint_of(spray.valve) if spray.valve in holder.parts else None
    if valve is None:
        return None
    running = rollout.trace.qpos[:steps, list(joints_of(rollout.model.links)).index(valve.name)] >= spray.opens
    heads = matrices(rollout.poses(item.name)[:steps])
    nozzles = heads @ item.parts[spray.nozzle].pose.matrix
    paths = np.array([_fall(nozzle, rollout.model.rig.table.height) for nozzle in nozzles])
    paths = (paths - heads[:, None, None, :3, 3]) @ heads[:, None, :3, :3] * running[:, None, None, None]
    return Morph(
        link=rollout.link_index[item.name],
        material=WATER,
        pattern=_jets(_fall(np.eye(4), -0.1)),
        bounds=bounds_of(paths, JET),
        states=paths,
        shape=_jets,
    )


def _fall(world_from_nozzle: Array, floor: float) -> Array:
    """Jets x rings x 3, in the world."""
    turn = np.linspace(0, 2 * np.pi, JETS, endpoint=False)
    outwards = np.column_stack([np.cos(turn), np.sin(turn), np.zeros(JETS)]) * np.resize([1, 1, 0.4], JETS)[:, None]
    starts = world_from_nozzle[:3, 3] + ROSE * outwards @ world_from_nozzle[:3, :3].T
    velocities = SPEED * (FAN * outwards - (0, 0, 1)) @ world_from_nozzle[:3, :3].T
    rising, height = velocities[:, 2], np.maximum(starts[:, 2] - floor, 0)
    flights = (rising + np.sqrt(rising**2 + 2 * GRAVITY * height)) / GRAVITY
    times = np.outer(flights, np.linspace(0, 1, RINGS))[..., None]
    return starts[:, None] + velocities[:, None] * times - (0, 0, GRAVITY / 2) * times**2


def _jets(paths: Array) -> Mesh:
    turn = np.linspace(0, 2 * np.pi, SIDES, endpoint=False)
    normals = np.broadcast_to(np.column_stack([np.cos(turn), np.sin(turn), 0 * turn]), (JETS, RINGS, SIDES, 3))
    a = np.arange(JETS * RINGS * SIDES).reshape(JETS, RINGS, SIDES)[: JETS if paths.any() else 0, :-1]
    b = np.roll(a, -1, axis=2)
    faces = np.stack([a, b, b + SIDES, a, b + SIDES, a + SIDES], axis=-1).reshape(-1, 3)
    return Mesh((paths[:, :, None] + JET * normals).reshape(-1, 3), faces, normals.reshape(-1, 3))
