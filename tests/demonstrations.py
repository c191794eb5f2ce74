"""A made-up demonstration whose truth is known: a table, library objects, and two hands of balls that move them."""

from dataclasses import dataclass, field

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from people import hand_pose, recording_of
from rigfarm.model import Camera, Link, Sphere, Visual, apply, invert, look_at, transform
from rigfarm.model.human import FINGERTIPS, HAND_PARENTS
from rigfarm.model.likeness import LIBRARY, extent_of, resized
from rigfarm.optics import Shapes

HEIGHT, FPS = 0.72, 15
AWAY = -9
"""The z of what is not there."""
REACH, PAUSE = 10, 5
"""Frames."""
SKIN, SLEEVE = (0.78, 0.55, 0.44), (0.2, 0.24, 0.3)
RESTS = {"left": (-0.3, 0.3), "right": (0.3, 0.3)}
LAMP = look_at((0.9, 0.1, 3.2), (0, 0.45, HEIGHT))
FLOORS = {"tray": 0.003, "bowl": 0.005, "cup": 0.008}


@dataclass
class Prop:
    """The person sits at the origin and faces +y."""

    kind: str
    size: tuple
    color: tuple
    at: tuple
    yaw: float = 0.0
    z: float = 0.0

    def __post_init__(self):
        self.spec = resized(LIBRARY[self.kind](), self.size)
        self.size = tuple(extent_of(self.spec))


@dataclass
class Step:
    """`z` is above the table, and the thing falls the last `drop` metres. Without `to` it is only touched.

    On the way the hand rises by `arch` and rolls by `roll` radians. The thing `becomes` another prop as it is let go.
    """

    hand: str
    prop: str
    to: tuple | None
    z: float = 0.0
    drop: float = 0.0
    arch: float = 0.1
    roll: float = 0.0
    becomes: str | None = None


@dataclass
class Play:
    """Its frames are drawn when they are read. `miss` is how far the tracked hands lie from the drawn ones."""

    props: dict
    steps: list
    cloth: bool = False
    side: int = 480
    miss: tuple = (0, 0, 0)
    grasps: list = field(default_factory=list)
    """For each step, the frames in the middle of its two pauses."""

    def __post_init__(self):
        self._grips = {side: [_resting(side)] * PAUSE for side in RESTS}
        self._rolls = {side: {} for side in RESTS}
        self.feet = {name: [np.array([*it.at, HEIGHT + it.z])] * PAUSE for name, it in self.props.items()}
        for step, following in zip(self.steps, [*self.steps[1:], None], strict=False):
            self._act(step, goes_on=following is not None and following.hand == step.hand)
        self._go("left", self._grips["left"][-1], frames=PAUSE if self.steps else 30)
        times = np.arange(len(self)) / FPS
        self.heads = [
            look_at((0.02 * np.sin(t), 0.08, 1.13 + 0.01 * np.cos(t)), (0.04 * np.sin(0.8 * t), 0.5, HEIGHT))
            for t in times
        ]
        self.K = np.array([[0.48 * self.side, 0, self.side / 2], [0, 0.48 * self.side, self.side / 2], [0, 0, 1]])
        self.hands = {
            side: np.array([_hand(side, grip, self._rolls[side].get(frame, 0)) for frame, grip in enumerate(path)])
            for side, path in self._grips.items()
        }
        links = [it.spec.build(name).links[0] for name, it in self.props.items()]
        radii, colors = zip(*(ball[1:] for side in RESTS for ball in _balls(self.hands[side][0], side)), strict=True)
        balls = [Link(name=f"b{n}", visuals=(Visual(geometry=Sphere(radius=r)),)) for n, r in enumerate(radii)]
        self._shapes = Shapes([*links, *balls], detail=0.0005)
        self._colors = np.array([*(it.color for it in self.props.values()), *colors, (0, 0, 0)], np.float32)

    def _act(self, step, goes_on):
        lift = np.array([0, 0, 0.6 * self.props[step.prop].size[2]])
        self._go(step.hand, self.feet[step.prop][-1] + lift)
        self._go(step.hand, None, frames=PAUSE)
        grasp = len(self) - PAUSE // 2 - 1
        if step.to:
            end = np.array([*step.to, HEIGHT + step.z])
            self._rolls[step.hand] |= dict(enumerate(step.roll * np.hanning(REACH), len(self)))
            self._go(step.hand, end + lift + (0, 0, step.drop), carried=step.prop, arch=step.arch)
            self._go(step.hand, None, frames=PAUSE)
            self.feet[step.prop][-1] = np.add(end, (0, 0, AWAY * bool(step.becomes)))
            self.feet[step.becomes or step.prop][-1] = end
        self.grasps.append((grasp, len(self) - PAUSE // 2 - 1))
        if not goes_on:
            self._go(step.hand, _resting(step.hand))

    def _go(self, hand, to, frames=REACH, carried=None, arch=0.1):
        start = self._grips[hand][-1]
        way = np.zeros(3) if to is None else to - start
        for u in np.arange(1, frames + 1) / frames:
            s = u * u * (3 - 2 * u)
            grip = start + s * way + (0, 0, 4 * arch * s * (1 - s) * way.any())
            for name, path in self.feet.items():
                path.append(path[-1] + (grip - self._grips[hand][-1]) * (name == carried))
            for side, path in self._grips.items():
                path.append(grip if side == hand else path[-1])

    def recording(self):
        hands = {side: transform(self.miss) @ poses for side, poses in self.hands.items()}
        return recording_of(self, self.K, self.heads, hands, FPS)

    def __len__(self):
        return len(self._grips["left"])

    def label(self, index):
        return f"frame {index}"

    def read(self, indices):
        return (self.draw(index)[0] for index in indices)

    def draw(self, frame, empty=False):
        """The picture, and for each pixel a prop's number, a higher one for the person, or -1."""
        turns = [Rotation.from_euler("z", it.yaw).as_matrix() for it in self.props.values()]
        poses = [transform(path[frame], turn) for path, turn in zip(self.feet.values(), turns, strict=True)]
        poses += [transform(ball[0]) for side in RESTS for ball in _balls(self.hands[side][frame], side)]
        poses, head = transform((0, 0, AWAY * empty)) @ np.array(poses), self.heads[frame]
        depth, labels = self._shapes.draw(poses, _camera(self.K, self.side), head)
        pixels = np.dstack([*np.indices(depth.shape)[::-1], np.ones(depth.shape)])
        rays = (pixels @ (head[:3, :3] @ np.linalg.inv(self.K)).T).astype(np.float32)
        table = (HEIGHT - head[2, 3]) / np.minimum(rays[..., 2], -0.02)
        labels[depth > table + 0.001] = -1
        points = (head[:3, 3] + rays * np.minimum(depth, table)[..., None]).astype(np.float32)
        colors = np.where(labels[..., None] < 0, self._top(points), self._colors[labels])
        normals = np.cross(*np.gradient(points, axis=(0, 1)))
        facing = (normals @ -LAMP[:3, 2]) / (np.linalg.norm(normals, axis=2) + 1e-12)
        light = 0.68 + 0.32 * facing.clip(0) * self._lit(poses, points)
        return (255 * cv2.GaussianBlur(colors * light[..., None], (0, 0), 0.5)).astype(np.uint8), labels

    def _top(self, points):
        x, y = points[..., 0], points[..., 1]
        if self.cloth:
            stripes = ((x // 0.035) % 2 + (y // 0.035) % 2)[..., None] / 2
            colors = (0.85, 0.84, 0.8) - stripes * (0.3, 0.22, 0.1)
        else:
            colors = (1 + 0.025 * np.sin(170 * y + 3 * np.sin(9 * x)))[..., None] * (0.6, 0.62, 0.6)
        return np.where(((np.abs(x) < 0.65) & (y < 0.95))[..., None], colors, (0.35, 0.33, 0.38))

    def _lit(self, poses, points):
        K = np.array([[560, 0, 160], [0, 560, 160], [0, 0, 1]])
        nearest, seen = self._shapes.draw(poses, _camera(K, 320), LAMP)[0], apply(K @ invert(LAMP)[:3], points)
        columns, rows = np.moveaxis((seen[..., :2] / seen[..., 2:]).round().astype(int).clip(0, 319), 2, 0)
        return cv2.GaussianBlur(np.float32(nearest[rows, columns] > seen[..., 2] - 0.015), (0, 0), self.side / 160)


def _camera(K, side):
    return Camera(width=side, height=side, K=K.tolist(), parent_from_camera=np.eye(4).tolist())


def _resting(side):
    """The grip of a hand that lies on the table."""
    low = _hand(side, np.array([*RESTS[side], 0]))[:, 2, 3].min()
    return np.array([*RESTS[side], HEIGHT + 0.01 - low])


def _elbow(side):
    return np.array([1.15 * RESTS[side][0], -0.05])


def _hand(side, grip, roll=0.0):
    """Palm down, pointing away from its elbow."""
    heading = np.angle((grip[:2] - _elbow(side)) @ (1, 1j))
    poses = hand_pose(
        side, transform(rotation=Rotation.from_euler("xz", (roll - np.pi / 2, heading)).as_matrix()), 0.45
    )
    thumb, index, middle = poses[list(FINGERTIPS[:3]), :3, 3]
    return transform(grip - thumb / 2 - (index + middle) / 4) @ poses


def _balls(poses, side):
    joints = poses[:, :3, 3]
    bones = np.linspace(joints[list(HAND_PARENTS)], joints, 4)[1:].reshape(-1, 3)
    back = np.append(_elbow(side), HEIGHT + 0.1) - joints[0]
    arm = np.linspace(joints[0], joints[0] + 0.42 * back / np.linalg.norm(back), 24)
    return [
        *((at, 0.011, SKIN) for at in bones),
        *((at, 0.026 + 0.001 * n, SKIN if n < 8 else SLEEVE) for n, at in enumerate(arm)),
    ]


def tidying(**options):
    """The right hand puts a block in a tray, and then the left puts another on a box. A green one only lies there."""
    props = {
        "red": Prop("block", (0.07, 0.035, 0.04), (0.8, 0.12, 0.1), (0.17, 0.44), 0.5),
        "tray": Prop("tray", (0.17, 0.13, 0.035), (0.15, 0.3, 0.8), (0.07, 0.6), 0.2),
        "yellow": Prop("block", (0.04, 0.04, 0.04), (0.9, 0.8, 0.1), (-0.07, 0.42), 0.3),
        "box": Prop("block", (0.11, 0.09, 0.05), (0.55, 0.15, 0.6), (-0.15, 0.56), -0.3),
        "green": Prop("block", (0.05, 0.03, 0.02), (0.1, 0.6, 0.2), (0.3, 0.6), 1.0),
    }
    steps = [Step("right", "red", (0.07, 0.6), FLOORS["tray"]), Step("left", "yellow", (-0.15, 0.56), 0.05)]
    return Play(props, steps, **options)
