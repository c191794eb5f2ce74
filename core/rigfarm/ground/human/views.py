"""The head camera's frames, turned and zoomed onto places of the world, and where the person is in them."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from rigfarm.ground.human.regions import Asker, Regions, overlap, share, tidy
from rigfarm.ground.imaging import blurred, grown
from rigfarm.model import HEAD, Array, Floats, Recording, apply, invert, look_at
from rigfarm.model.human import HAND_JOINTS, HAND_PARENTS, Side

PIXELS = 256
"""A side of a close view."""
LONGEST_SIDE = 1920
KEPT_FRAMES = 24
FINGER, WRIST, ELBOW, SHOULDER = 0.011, 0.03, 0.05, 0.06
"""Radii, in metres."""
MISS = 0.035
"""Metres by which a tracked hand may lie beside the filmed one. An elbow may by twice as much."""
LAG = 0.1
"""Seconds by which it may be ahead or behind."""
NEAR = 0.06
KNUCKLES = [HAND_JOINTS.index(f"{digit}_knuckle") for digit in ("index", "middle", "ring")]


@dataclass(frozen=True, eq=False)
class Eye:
    """A pinhole somewhere."""

    K: Floats
    world_from_camera: Floats
    size: tuple[int, int]

    @property
    def position(self) -> Floats:
        """In the world."""
        return self.world_from_camera[:3, 3]

    @cached_property
    def matrix(self) -> Floats:
        """3 x 4, from the world to pixels times their depth."""
        return self.K @ invert(self.world_from_camera)[:3]

    def project(self, points: Floats) -> tuple[Floats, Floats]:
        """Pixels and depths."""
        seen = apply(self.matrix, points)
        return seen[..., :2] / np.maximum(seen[..., 2:], 1e-3), seen[..., 2]

    def at_height(self, pixels: Floats, height: float) -> Floats:
        """Where lines of sight meet a level plane. Those that rise are taken to fall a little."""
        ways = np.insert(pixels, 2, 1, axis=-1) @ np.linalg.inv(self.matrix[:, :3]).T
        return np.asarray(self.position + ways * (height - self.position[2]) / np.minimum(ways[..., 2:], -0.02))

    def outline(self, points: Floats) -> Array:
        """The mask of the convex hull of some points."""
        corners = cv2.convexHull(np.rint(16 * self.project(points)[0].clip(-9000, 9000)).astype(np.int32))
        return cv2.fillConvexPoly(np.zeros(self.size[::-1], np.uint8), corners, 1, shift=4) > 0

    def from_other(self, other: "Eye", height: float | None = None) -> Floats:
        """The homography from another's pixels: for a level plane, or else for a turn on the spot."""
        if height is None:
            return self.matrix[:, :3] @ np.linalg.inv(other.matrix[:, :3])
        plane = np.array([[1, 0, 0], [0, 1, 0], [0, 0, height], [0, 0, 1]])
        return self.matrix @ plane @ np.linalg.inv(other.matrix @ plane)

    def resized(self, longest: int) -> "Eye":
        """With no side longer than this."""
        scale = min(longest / max(self.size), 1)
        width, height = (2 * round(scale * side / 2) for side in self.size)
        x, y = width / self.size[0], height / self.size[1]
        stretch = np.array([[x, 0, (x - 1) / 2], [0, y, (y - 1) / 2], [0, 0, 1]])
        return Eye(stretch @ self.K, self.world_from_camera, (width, height))


class Footage:
    """A person's recording, of which few frames are ever decoded."""

    def __init__(self, recording: Recording, regions: Regions) -> None:
        camera = recording.cameras[HEAD]
        assert recording.person and recording.fps and camera.K is not None
        self.person, self.fps, self.regions = recording.person, recording.fps, regions
        self.count, self._camera, self._K = len(camera.images), camera, camera.K
        self._images: dict[int, Array] = {}

    def eye(self, frame: int) -> Eye:
        """The head camera."""
        return Eye(self._K, self.person.world_from_camera[frame], self.person.size).resized(LONGEST_SIDE)

    def image(self, frame: int) -> Array:
        """As `eye` has it."""
        if frame not in self._images:
            image = next(self._camera.images.read([frame]))
            self._images = dict(list(self._images.items())[-KEPT_FRAMES:])
            self._images[frame] = cv2.resize(image, self.eye(frame).size, interpolation=cv2.INTER_AREA)
        return self._images[frame]

    def whole(self, frame: int, longest: int) -> "View":
        """All of a frame."""
        return View(self, frame, self.eye(frame).resized(longest))

    def close(self, frame: int, place: Floats, radius: float, pixels: int = PIXELS) -> "View":
        """Upright, with a place in the middle and `radius` metres to each side of it."""
        pose = self.person.world_from_camera[frame]
        focal, middle = pixels / 2 * np.linalg.norm(place - pose[:3, 3]) / radius, (pixels - 1) / 2
        K = np.array([[focal, 0, middle], [0, focal, middle], [0, 0, 1]])
        return View(self, frame, Eye(K, look_at(pose[:3, 3], place, (0, 0, 1) - 0.01 * pose[:3, 1]), (pixels, pixels)))

    def arm(self, side: Side, frame: int) -> Floats:
        """The wrist, the elbow and the shoulder. What the recording lacks is guessed from the head and the hand."""
        body, head, sign = self.person.body, self.person.world_from_camera[frame], 1 if side == "right" else -1
        wrist = self.person.hands[side].world_from_wrist[frame]
        shoulder = head[:3, 3] + np.array([*(0.19 * sign * head[:2, 0] - 0.1 * head[:2, 2]), -0.24])
        shoulder = body[f"{side}_arm"].position[frame] if f"{side}_arm" in body else shoulder
        back = _unit(shoulder - (0, 0, 0.2) - wrist[:3, 3]) - wrist[:3, 0]
        elbow = wrist[:3, 3] + 0.27 * _unit(back)
        elbow = body[f"{side}_forearm"].position[frame] if f"{side}_forearm" in body else elbow
        return np.array([wrist[:3, 3], elbow, shoulder])

    def limb(self, side: Side, frame: int) -> tuple[Floats, Floats, Floats]:
        """Balls that fill a hand and its arm: their middles, their radii, and how many misses each may be off by."""
        hand, (wrist, elbow, shoulder) = self.person.hands[side], self.arm(side, frame)
        arm = np.concatenate([np.linspace(wrist, elbow, 14), np.linspace(elbow, shoulder, 10)])
        radii = np.concatenate([np.linspace(WRIST, ELBOW, 14), np.linspace(ELBOW, SHOULDER, 10)])
        if hand.has_fingers:
            joints = hand.joints[frame]
            balls = np.linspace(joints[list(HAND_PARENTS)], joints, 3)[1:].reshape(-1, 3)
        else:
            balls = np.linspace(wrist, wrist + 0.15 * hand.world_from_wrist[frame, :3, 0], 8)
        sizes = np.full(len(balls), FINGER if hand.has_fingers else WRIST)
        doubts = np.concatenate([np.ones(len(balls)), np.linspace(1, 2, 14), np.full(10, 2)])
        return np.concatenate([balls, arm]), np.concatenate([sizes, radii]), doubts


def _unit(vector: Floats) -> Floats:
    return vector / max(float(np.linalg.norm(vector)), 1e-9)


@dataclass(frozen=True, eq=False)
class View:
    """A frame, as another pinhole at the same spot would have seen it."""

    footage: Footage
    frame: int
    eye: Eye

    @cached_property
    def image(self) -> Array:
        """RGB bytes."""
        return cv2.resize(self.sharp(), self.eye.size, interpolation=cv2.INTER_AREA)

    def sharp(self) -> Array:
        """At twice the size."""
        double = np.array([[2, 0, 0.5], [0, 2, 0.5], [0, 0, 1]]) @ self.eye.from_other(self.footage.eye(self.frame))
        size = 2 * self.eye.size[0], 2 * self.eye.size[1]
        return cv2.warpPerspective(self.footage.image(self.frame), double, size, borderMode=cv2.BORDER_REPLICATE)

    @cached_property
    def tones(self) -> Array:
        """Logs of brightness and of two colour ratios, of which a shadow changes little but the first."""
        logs = np.log(blurred(self.image, 1.0) + 12)
        return cv2.transform(logs, np.array([[1 / 3, 1 / 3, 1 / 3], [1, -1, 0], [0.5, 0.5, -1]]))

    @cached_property
    def edges(self) -> Array:
        """The tones' slopes, of which soft ones count for little and strong ones no more than clear ones."""
        detail = self.tones - blurred(self.tones, 4)
        slopes = np.dstack([cv2.Sobel(detail, cv2.CV_32F, dx, 1 - dx, scale=1 / 8) for dx in (0, 1)])
        return np.asarray(slopes / np.sqrt((slopes**2).sum(axis=2, keepdims=True) + 0.02**2))

    @cached_property
    def outside(self) -> Array:
        """Where the frame does not reach."""
        filmed, (width, height) = self.footage.eye(self.frame), self.eye.size
        pixels = np.dstack([*np.meshgrid(np.arange(width), np.arange(height)), np.ones((height, width))])
        there = pixels @ filmed.from_other(self.eye).T
        return np.asarray(((there[..., :2] < 0) | (there[..., :2] > there[..., 2:] * filmed.size)).any(axis=2))

    @cached_property
    def ask(self) -> Asker:
        """For the regions that points lie in."""
        return self.footage.regions.look(self.sharp(), self.eye.size)

    def drawn(self, slack: float, sides: tuple[Side, ...] = ("left", "right")) -> Array:
        """The tracked hands and arms, thicker by `slack` metres."""
        mask = np.zeros(self.eye.size[::-1], np.uint8)
        for side in (side for side in sides if self.footage.person.hands[side].known[self.frame]):
            middles, radii, doubts = self.footage.limb(side, self.frame)
            pixels, depths = self.eye.project(middles)
            sizes = (radii + slack * doubts) * self.eye.K[0, 0] / np.maximum(depths, NEAR)
            for x, y, size in np.column_stack([pixels, sizes])[depths > NEAR].round().astype(int).tolist():
                cv2.circle(mask, (x, y), size, 1, cv2.FILLED)
        return mask > 0

    def swept(self, slack: float, sides: tuple[Side, ...] = ("left", "right")) -> Array:
        """As `drawn`, and also where they were a moment before and after, which is far off when they move fast."""
        lag = round(LAG * self.footage.fps)
        frames = {min(max(self.frame + shift, 0), self.footage.count - 1) for shift in (-lag, 0, lag)}
        return np.asarray(np.any([View(self.footage, at, self.eye).drawn(slack, sides) for at in frames], axis=0))

    @cached_property
    def person(self) -> Array:
        """The filmed hands and arms."""
        return self._limb("left") | self._limb("right")

    @cached_property
    def hidden(self) -> Array:
        """Where the table and its things cannot be seen."""
        return grown(self.person, 2) | self.outside

    def _limb(self, side: Side) -> Array:
        """Regions that lie on the tracked limb, and hardly outside where it may be. Skin and sleeves are several."""
        tight, loose = self.drawn(0, (side,)) & ~self.outside, self.swept(MISS, (side,))
        if not tight.any():
            return tight
        hand, (wrist, elbow, shoulder) = self.footage.person.hands[side], self.footage.arm(side, self.frame)
        knuckles = hand.joints[self.frame, KNUCKLES].mean(axis=0) if hand.has_fingers else wrist
        line = [np.linspace(knuckles, wrist, 3), np.linspace(wrist, elbow, 6)[1:], np.linspace(elbow, shoulder, 4)[1:]]
        pixels, depths = self.eye.project(np.concatenate(line))
        places = np.rint(pixels[(depths > NEAR) & ((pixels > 0) & (pixels + 1 < self.eye.size)).all(axis=1)]).astype(
            int
        )
        deepest = cv2.minMaxLoc(cv2.distanceTransform(np.pad(tight, 1).view(np.uint8), cv2.DIST_L2, 3)[1:-1, 1:-1])[3]
        points = np.array([deepest, *places[tight[places[:, 1], places[:, 0]]]], float)
        found = np.zeros_like(tight)
        for answers in self.ask(points[:, None]):
            masks = [tidy(mask & ~self.outside) for mask, sureness in answers if sureness > 0.6]
            fitting = [mask for mask in masks if share(mask, loose) > 0.85 and share(mask, tight) > 0.3]
            found |= max(fitting, key=lambda mask: overlap(mask, tight), default=False)
        return found if found.sum() > 0.3 * tight.sum() else found | tight
