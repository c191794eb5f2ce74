"""Watch a person's recording, and make a Scene and semantics of it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from rigfarm.errors import InputError
from rigfarm.ground.human.backdrop import Backdrop, clear, plate_frame
from rigfarm.ground.human.changes import find_moves
from rigfarm.ground.human.doubting import faults_of
from rigfarm.ground.human.furnishing import cameras_of, head_name, table_of
from rigfarm.ground.human.naming import likenesses, white_of
from rigfarm.ground.human.piecing import piece_together
from rigfarm.ground.human.placing import rig_from_person
from rigfarm.ground.human.refining import refine, settle
from rigfarm.ground.human.regions import ColorRegions, LearnedRegions, Regions
from rigfarm.ground.human.stops import UNTOUCHED, Stop, find_stops, table_under
from rigfarm.ground.human.telling import Teller
from rigfarm.ground.human.things import Thing
from rigfarm.ground.human.views import Footage
from rigfarm.model import Recording, Rig, Scene
from rigfarm.model.scene_frames import UsedFrames
from rigfarm.model.semantics import Semantics

MOST_STOPS = 120
BY_COLOR = (
    "Without the segmenter, things were told apart by colour alone. One of several colours, or of the table's, "
    "is then missed or cut short: check the masks in the report."
)
NO_REST = (
    "No hand rests on the table, so its height is a guess, and the sizes may be a tenth too small. Check them in "
    "scene.json, or begin the video with a hand flat on the table."
)


@dataclass(frozen=True, kw_only=True)
class Demonstration:
    """What a video showed, and the evidence for it."""

    scene: Scene
    semantics: Semantics
    good: bool
    """Whether every shape fits its masks, the layout can stand, and every plain change is in a subgoal."""
    messages: tuple[str, ...]
    footage: Footage
    backdrop: Backdrop
    things: Mapping[str, Thing]
    """By name, in the recording's own world."""


def watch(
    recording: Recording, rig: Rig, say: Callable[[str], None], *, segmenter: bool = True, mirrored: bool = False
) -> Demonstration:
    """Raises `InputError` for a video in which nothing is moved. `mirrored` only says that the recording is."""
    assert recording.person and recording.fps
    stops = find_stops(recording.person, recording.fps)
    _check(recording, stops)
    footage = Footage(recording, _regions(recording, segmenter))
    height, origin = table_under(recording.person, stops, recording.fps)
    story = piece_together(footage, *find_moves(footage, stops, say), stops, height, say)
    if not story.deeds:
        raise _nothing_moved(recording, f"Nothing changes at any of the hands' {len(stops)} stops.")
    frame = plate_frame(footage, story)
    refine(story, footage, frame, say)
    say("painting out the person and the things")
    backdrop, faults, white = clear(footage, story, frame), settle(story), white_of(footage.image(frame))
    words = likenesses(story, white, recording.person.objects)
    rig_from_world = rig_from_person(rig, backdrop.view.eye, story)
    teller = Teller(story, footage, stops, words, rig_from_world, origin.uncertainty["m"])
    cameras, head = cameras_of(rig, backdrop, rig_from_world, white), head_name(rig)
    cameras[head] = cameras[head].but(iou=round(float(np.mean([np.mean(thing.ious) for thing in story.things])), 3))
    faults += faults_of(story)
    used = UsedFrames(recording=recording.path.name, episode=recording.episode, camera=head, frames=backdrop.frames)
    table = table_of(rig, cameras[head], backdrop, origin)
    return Demonstration(
        scene=Scene(cameras=cameras, table=table, objects=teller.objects(), frames_used=(used,)),
        semantics=teller.semantics(mirrored),
        good=not (faults or story.remarks),
        messages=(
            *(f'"{words[thing].name}" {fault}. Check it in the report.' for thing, fault in faults),
            *story.remarks,
            *[NO_REST] * (origin.uncertainty["m"] >= UNTOUCHED),
            *[BY_COLOR] * (not segmenter),
            *recording.notices,
        ),
        footage=footage,
        backdrop=backdrop,
        things={words[thing].name: thing for thing in story.things},
    )


def _regions(recording: Recording, segmenter: bool) -> Regions:
    if not segmenter:
        return ColorRegions()
    learned = LearnedRegions(wanted=True)
    if learned.lacking:
        raise InputError(
            f"{recording.path}: things in a person's video are found with SAM 2, but {learned.lacking}. "
            "--no-segmenter goes by colour instead, which finds only plain things on a table of another colour."
        )
    return learned


def _check(recording: Recording, stops: Sequence[Stop]) -> None:
    if len(stops) > MOST_STOPS:
        raise InputError(
            f"{recording.path}: the hands stop {len(stops)} times, and the limit is {MOST_STOPS}. "
            "Record one demonstration at a time."
        )
    if all(not stop.first for stop in stops):
        raise _nothing_moved(recording, "Neither hand comes to a stop anywhere but where it starts.")


def _nothing_moved(recording: Recording, why: str) -> InputError:
    return InputError(
        f"{recording.path}: nothing is moved in this video. {why} Record a hand taking something from a table and "
        "putting it down elsewhere, with both places in view before and after. For anything else, an agent can write "
        'the task from words: rigfarm author "REQUEST".'
    )
