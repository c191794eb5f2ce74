"""Everything of a Scene that follows from its cameras."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from rigfarm.ground.imaging import scaled
from rigfarm.ground.table import assume_table, reach_of
from rigfarm.ground.tabletop.clearing import clear_plate, response_of
from rigfarm.ground.tabletop.describing import described, merged
from rigfarm.ground.tabletop.extent import clear_of, with_extent
from rigfarm.ground.tabletop.finding import Room
from rigfarm.ground.tabletop.forms import FORMS
from rigfarm.ground.tabletop.hand import photograph_hand
from rigfarm.ground.tabletop.height import Level
from rigfarm.ground.tabletop.lamp import fit_lamp
from rigfarm.ground.tabletop.motions import Motion
from rigfarm.ground.tabletop.solids import Solid
from rigfarm.ground.tabletop.surface import find_surfaces
from rigfarm.ground.tabletop.survey import Survey
from rigfarm.ground.tabletop.texture import Piece, make_texture
from rigfarm.ground.tabletop.views import View, read_views
from rigfarm.ground.workcell import Workcell
from rigfarm.model import Array, Floats, Image, Provenance, Reference, Scene, SceneCamera, SceneObject, SceneTable
from rigfarm.model.scene_frames import UsedFrames

EARLY_FRAMES, LATER_FRAMES = 4, 5
MOST_EPISODES = 12
MOST_DOUBT = 0.025
"""Metres of error beyond which a table's height counts as not determined."""
BELOW, ABOVE, CLEARANCE = 0.03, 0.05, 0.005
"""Metres: the range of an assumed height, and how near a hand is taken to have come to the table at the least."""
TILT = np.radians(1.5)
FRICTION = Provenance(label="assumed", note="The rig's. Pictures do not show it.", range={"mu": (-0.1, 0.1)})


def furnish(cell: Workcell, say: Callable[[str], None], points: Floats | None = None) -> tuple[Scene, list[str]]:
    """A Scene with the cell's cameras, their plates, the table and the objects on it; and what the user should know.

    `points` are still points of the world (N x 3) that cameras on the arms have triangulated.
    """
    say("reading frames")
    motion = Motion.of(cell, 0)
    moments = sorted({0, int(motion.frames[-1]) // 2, int(motion.frames[-1])})
    frames = sorted({*motion.varied(EARLY_FRAMES, LATER_FRAMES), *moments})
    images = {name: list(cell.recordings[0].cameras[name].images.read(frames)) for name in _recorded(cell, 0)}
    views = {name: read_views(cell, name, 0, frames, each) for name, each in images.items()}
    say("finding the table")
    survey, table, messages = _table(cell, motion, views, points)
    say("finding objects")
    sightings = survey.objects()
    solids = [each.solid for each in sightings]
    say("painting out the robots and the objects")
    cameras = dict(cell.cameras)
    for name in (name for name in views if cameras[name].fixed):
        cameras[name] = _with_plate(cell, views[name], images[name], survey, solids)
    table = _with_texture(table, cameras, survey, solids)
    episodes = [[described(each, cameras, table) for each in sightings]]
    if sightings:
        forms = [form for form in FORMS if any(thing.kind in form.kinds for thing in episodes[0])]
        for later in _later_surveys(cell, survey.room, say):
            episodes.append([described(each, cameras, table) for each in later.objects(forms)])
    recording = cell.recordings[0]
    riding = [name for name in survey.views if not cameras[name].fixed]
    scene = Scene(
        cameras=cameras,
        table=table,
        objects=tuple(merged(episodes)),
        hands={name: photos for name in riding if (photos := photograph_hand(cell, name, frames, images[name]))},
        lamp=fit_lamp(cell, [each for name, each in survey.views.items() if cameras[name].fixed], table),
        references=tuple(
            Reference(
                progress=round(frame / max(moments[-1], 1), 4),
                positions=cell.positions(frame),
                images={name: Image(each[frames.index(frame)]) for name, each in images.items()},
            )
            for frame in moments
        ),
        frames_used=tuple(
            UsedFrames(recording=recording.path.name, episode=recording.episode, camera=name, frames=tuple(frames))
            for name in images
        ),
    )
    return scene, [*messages, *_remarks(scene.objects, survey, len(episodes))]


def _recorded(cell: Workcell, episode: int) -> list[str]:
    return [name for name in cell.cameras if name in cell.recordings[episode].cameras]


def _trusted(camera: SceneCamera) -> bool:
    return camera.verdict != "poor" and camera.provenance["parent_from_camera"].label in ("fitted", "measured")


def _table(
    cell: Workcell, motion: Motion, views: dict[str, list[View]], points: Floats | None
) -> tuple[Survey, SceneTable, list[str]]:
    rig, fixed = cell.rig, [camera for camera in cell.cameras.values() if camera.fixed]
    bases = np.array([cell.world_from_links(0)[arm.base][:3, 3] for arm in rig.arms])
    guess = _under(assume_table(rig, [])[0], motion.lowest)
    room = Room(height=guess.height, bases=bases, reach=reach_of(rig))
    survey = Survey(
        motion=motion, views={name: each for name, each in views.items() if _trusted(cell.cameras[name])}, room=room
    )
    survey.look()
    level = survey.level(points)
    level = level if level and level.sd < MOST_DOUBT else None
    origin = guess.provenance["height"]
    if level:
        # A hand did not pass through the table.
        survey.room = replace(room, height=round(min(level.height, motion.lowest + level.sd), 4))
        origin = Provenance(label="fitted", note=f"To {level.source}.", uncertainty={"m": round(level.sd, 4)})
        if abs(survey.room.height - room.height) > 0.08:
            survey.look()
    table, in_view = assume_table(rig, fixed, survey.room.height)
    table = table.but(provenance={**table.provenance, "height": origin, "friction": FRICTION})
    table = with_extent(table, [each for each in survey.surfaces if each.view.camera.fixed], survey.room)
    table = clear_of(table, rig, survey.places[:, :2].mean(axis=0))
    return survey, table, list(_warnings(table, level, in_view or not fixed))


def _under(table: SceneTable, lowest: float) -> SceneTable:
    """An assumed table that no hand went through."""
    height, note = table.height, table.provenance["height"].note
    if lowest < height - CLEARANCE:
        height, note = round(lowest - CLEARANCE, 4), "Just under the lowest that a hand went."
    span = (-BELOW, round(float(np.clip(lowest - height, 0, ABOVE)), 4))
    return table.but(height=height, provenance={"height": Provenance(label="assumed", note=note, range={"m": span})})


def _warnings(table: SceneTable, level: Level | None, in_view: bool) -> Iterator[str]:
    if level is None:
        yield (
            f"The table is assumed, with its top at z = {table.height:g} m. If yours is higher or lower, set "
            "table.height in scene.json. To have it fitted, record with an object on it that two cameras see, "
            "or move a wrist camera 10 cm across it."
        )
    elif level.tilt > TILT:
        yield (
            f"The table seems tilted by {np.degrees(level.tilt):.1f}° against the robot's base, but is simulated "
            "level. Check that the base is mounted flat, and that the joints' zeros are right."
        )
    if not in_view:
        yield "No fixed camera sees much of that table where the robot reaches, so tasks may find no room in view."


def _remarks(things: Sequence[SceneObject], survey: Survey, episodes: int) -> Iterator[str]:
    if not survey.surfaces:
        why = "no table was found in the pictures" if survey.views else "no camera was fitted well"
        yield f"As {why}, the scene has no objects and no texture, and whatever stood there is still in the plates."
    elif not things:
        yield "No object was found on the table. One of the table's own colour is not seen: add it to scene.json."
    elif episodes > 1 and (missed := [each.name for each in things if each.spread is None]):
        yield f"Only the first episode shows {', '.join(missed)}, so a task's own variation holds there."


def _with_plate(
    cell: Workcell, views: Sequence[View], images: Sequence[Array], survey: Survey, solids: Sequence[Solid]
) -> SceneCamera:
    camera = cell.cameras[views[0].name]
    mounts = survey.room.mounts()
    plate = clear_plate(views, find_surfaces(views, survey.places), images, solids if _trusted(camera) else (), mounts)
    blended = f"Blended from {len(views)} frames; {plate.invented.mean():.1%} never showed and is painted in."
    origins = {
        "plate": Provenance(label="measured", note=blended),
        "response": Provenance(label="fitted", note="From the robot's white, grey and black parts, and the room."),
    }
    response = response_of(cell, views, plate)
    return camera.but(plate=Image(plate.pixels), response=response, provenance={**camera.provenance, **origins})


def _with_texture(
    table: SceneTable, cameras: dict[str, SceneCamera], survey: Survey, solids: Sequence[Solid]
) -> SceneTable:
    plates: list[Piece] = []
    for view in (each.view for each in survey.surfaces):
        if plate := cameras[view.name].plate:
            cleared = replace(view, image=scaled(plate.pixels, view.image.shape))
            plates += [Piece.of_plate(each, plate.pixels) for each in find_surfaces([cleared], survey.places)]
    frames = [Piece.of_frame(each, solids) for each in survey.surfaces if not each.view.camera.fixed]
    texture = make_texture(table, plates, frames)
    return texture.on(table) if texture else table


def _later_surveys(cell: Workcell, room: Room, say: Callable[[str], None]) -> Iterator[Survey]:
    """Of the start of each further episode, one at a time. Fixed cameras alone are enough to tell places."""
    count = len(cell.recordings)
    for episode in np.unique(np.linspace(0, count - 1, MOST_EPISODES).round().astype(int))[1:].tolist():
        say(f"finding objects in episode {episode + 1} of {count}")
        motion, names = (
            Motion.of(cell, episode),
            [name for name in _recorded(cell, episode) if _trusted(cell.cameras[name])],
        )
        frames, recorded = motion.varied(EARLY_FRAMES, 0), cell.recordings[episode].cameras
        names = [name for name in names if cell.cameras[name].fixed] or names
        views = {
            name: read_views(cell, name, episode, frames, list(recorded[name].images.read(frames))) for name in names
        }
        survey = Survey(motion=motion, views=views, room=room)
        survey.look()
        yield survey
