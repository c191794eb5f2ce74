"""The evidence, drawn: skeletons on frames, and fitted shapes against their masks."""

from collections.abc import Iterator

import cv2
import numpy as np

from rigfarm.ground.human.things import Thing
from rigfarm.ground.human.views import NEAR, Footage, View
from rigfarm.ground.human.watching import Demonstration
from rigfarm.model import Array, Image, Reference
from rigfarm.model.human import HAND_PARENTS
from rigfarm.model.semantics import Semantics

COLORS = {"left": (60, 170, 255), "right": (255, 150, 40), "mask": (40, 230, 90), "shape": (255, 50, 160)}
SIDE = 640
MOST_MOMENTS, MOST_OUTLINES = 12, 6


def moments(semantics: Semantics) -> dict[int, str]:
    """The frames at which something happens, in order, and what."""
    found = {0: "The start", semantics.frames - 1: "The end"}
    for each in semantics.subgoals:
        hand, it = f"The {each.hand} hand", f"the {semantics.actor(each.object).noun}"
        if each.action == "move":
            found[(each.grasp_frame + each.release_frame) // 2] = f"{hand} carries {it}"
        found |= {each.grasp_frame: f"{hand} takes hold of {it}", each.release_frame: f"{hand} lets go of {it}"}
    frames = sorted(found)
    return {frames[at]: found[frames[at]] for at in np.linspace(0, len(frames) - 1, MOST_MOMENTS).round().astype(int)}


def references(seen: Demonstration, camera: str) -> Iterator[Reference]:
    """The plate's frame, and then the whole video, each turned to face as the plate does."""
    footage, plate = seen.footage, seen.backdrop.view
    evenly = np.linspace(0, footage.count - 1, MOST_MOMENTS).round().astype(int).tolist()
    for frame in (plate.frame, *sorted({*evenly, *moments(seen.semantics)} - {plate.frame})[: 2 * MOST_MOMENTS - 1]):
        view = View(footage, frame, plate.eye)
        image = Image(view.image * ~view.outside[..., None])
        yield Reference(progress=frame / (footage.count - 1), positions={}, images={camera: image})


def skeletons(footage: Footage, frame: int) -> Array:
    """A frame with the tracked hands and forearms."""
    view = footage.whole(frame, SIDE)
    picture = view.image.copy()
    for side, hand in footage.person.hands.items():
        if hand.known[frame]:
            pixels, depths = view.eye.project(np.vstack([hand.joints[frame], footage.arm(side, frame)[1]]))
            for bone in enumerate((*HAND_PARENTS, 0)):
                if (depths[list(bone)] > NEAR).all():
                    a, b = pixels[list(bone)].round().astype(int).tolist()
                    cv2.line(picture, a, b, COLORS[side], 1, cv2.LINE_AA)
                    cv2.circle(picture, a, 2, COLORS[side], cv2.FILLED, cv2.LINE_AA)
    return picture


def fits(thing: Thing) -> Iterator[tuple[int, float, Array]]:
    """For some of a thing's masks: the frame, the overlap, and a picture in which what says nothing is dimmed."""
    pairs = [(rest.body, outline) for rest in thing.rests for outline in rest.outlines]
    pairs.sort(key=lambda pair: pair[1].sighting.view.frame)
    for at in np.unique(np.linspace(0, len(pairs) - 1, MOST_OUTLINES).round().astype(int)):
        body, outline = pairs[at]
        view = outline.sighting.view
        picture = view.image.copy()
        picture[outline.unknown] //= 2
        for mask, name in ((outline.sighting.mask, "mask"), (view.eye.outline(body.points), "shape")):
            edges = cv2.findContours(mask.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]
            cv2.drawContours(picture, edges, -1, COLORS[name], 1, cv2.LINE_AA)
        yield view.frame, outline.iou(body), picture
