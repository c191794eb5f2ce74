"""Ways to make an episode's videos contradict its Rollout, and ways to change them that do not.

Each takes a `Film` and a random generator, and returns new frames for the cameras that it touches, or None where the
episode has nothing for it to spoil. Some work on the pixels, and some draw a changed Rollout.
"""

from dataclasses import replace

import cv2
import numpy as np
from films import VISIBLE, read, stream, write

from rigfarm.model import WORLD, Item, Link, Material, Mesh, Surface, Visual, apply, triangulate

VISIBLE_STEP = 12
"""Levels of 255 in some channel. Encoding again changes a picture by less."""


def _warped(image, matrix, border=cv2.BORDER_REFLECT):
    return cv2.warpAffine(image, np.float32(matrix), image.shape[1::-1], borderMode=border)


def _pasted(frame, source, mask, matrix, opacity=1.0, behind=False):
    alpha = _warped((mask * opacity).astype(np.float32), matrix, cv2.BORDER_CONSTANT) * np.logical_not(behind)
    return cv2.blendLinear(_warped(source, matrix), frame, alpha, 1 - alpha)


def _middle(mask):
    moments = cv2.moments(mask.view(np.uint8), binaryImage=True)
    return np.array([moments["m10"], moments["m01"]]) / max(moments["m00"], 1)


def _vacancy(rng, masks):
    """A pixel, in the lower part of the picture, that is mostly far from everything."""
    empty = ((masks > 0).mean(axis=0) < 0.3).astype(np.uint8)
    empty[: len(empty) // 4] = empty[-1] = empty[:, 0] = empty[:, -1] = 0
    room = cv2.distanceTransform(empty, cv2.DIST_L2, 3)
    return rng.choice(np.argwhere(room >= 0.7 * room.max()))[::-1]


def _free_spot(film, rng):
    """A place on the table that the fixed camera sees, away from everything."""
    camera, height = film.appearance.cameras[film.fixed], film.rollout.model.rig.table.height
    pose, table = np.array(camera.parent_from_camera), film.rollout.model.rig.table
    for _ in range(50):
        ray = pose[:3, :3] @ np.linalg.solve(camera.K, [*_vacancy(rng, film.masks[film.fixed][::8]), 1])
        spot = pose[:3, 3] + ray * (height - pose[2, 3]) / ray[2]
        if (np.abs(spot[:2] - table.centre) < np.divide(table.size, 2) - 0.06).all():
            break
    return spot


def _with(rollout, links, poses):
    """With more links, at these poses (ticks x links x 7)."""
    bare = tuple(Link(name=f"extra/{k}", parent=WORLD, visuals=link.visuals) for k, link in enumerate(links))
    model = rollout.model.but(objects=(*rollout.model.objects, Item(name="extra/0", kind="extra", links=bare)))
    link_poses = np.concatenate([rollout.trace.link_poses, poses], axis=1, dtype=np.float32)
    return replace(rollout, model=model, trace=replace(rollout.trace, link_poses=link_poses))


def _reposed(rollout, item, change):
    """With `change` applied to the positions, over ticks, of an object's links and cloth."""
    poses, cloth = rollout.trace.link_poses.copy(), rollout.trace.cloth.copy()
    links = [rollout.link_index[link.name] for link in item.links]
    poses[:, links] = change(poses[:, links])
    if item.cloth:
        rows = rollout.model.cloth_rows(item.name)
        cloth[:, rows] = change(cloth[:, rows])
    return replace(rollout, trace=replace(rollout.trace, link_poses=poses, cloth=cloth))


def _seen_object(film, rng, steps):
    name, value = film.showing(rng, steps)
    return (name, film.rollout.model.objects[value - 2]) if name else (None, None)


def _views(film, rng, name):
    """All cameras, or this one alone."""
    return [name] if rng.random() < 0.5 else None


def inpainted(film, rng):
    name, value = film.showing(rng, steps := film.part(rng))

    def edit(frame, step):
        hole = cv2.dilate((film.masks[name][step] == value).view(np.uint8), np.ones((5, 5), np.uint8))
        # Filling a large hole is slow, and gives nothing that a small copy does not.
        scale = 4 if hole.mean() > 0.02 else 1
        holes = cv2.dilate(hole, np.ones((scale, scale), np.uint8))[::scale, ::scale]
        filled = cv2.inpaint(frame[::scale, ::scale].copy(), holes.copy(), 2, cv2.INPAINT_TELEA)
        return cv2.copyTo(cv2.resize(filled, frame.shape[1::-1]), hole, frame)

    return film.edited(name, steps, edit)


def painted_out(film, rng):
    name, value = film.showing(rng, steps := film.part(rng))

    def edit(frame, step):
        masks = film.masks[name][step]
        hole = cv2.dilate((masks == value).view(np.uint8), np.ones((3, 3), np.uint8))
        ring = (cv2.dilate(hole, np.ones((9, 9), np.uint8)) > hole) & (masks != 1)
        frame[hole > 0] = np.median(frame[ring], axis=0) if ring.any() else 128
        return frame

    return film.edited(name, steps, edit)


def left_out(film, rng):
    name, item = _seen_object(film, rng, steps := film.part(rng))
    if item is None or item.hose:
        return None
    sunk = _reposed(film.rollout, item, lambda rows: rows - 3 * np.eye(rows.shape[-1])[2])
    return film.redrawn(sunk, steps, _views(film, rng, name))


def pasted_twice(film, rng):
    name, value = film.showing(rng, steps := film.part(rng))
    if name is None:
        return None
    masks = film.masks[name]
    fullest = max(steps[::4], key=lambda step: (masks[step] == value).sum() % (masks[step].size // 8))
    shift = _vacancy(rng, masks[steps[::4]]) - _middle(masks[fullest] == value)
    matrix, source = np.column_stack([np.eye(2), shift]), film.frames[name][fullest]
    return film.edited(
        name, steps, lambda frame, step: _pasted(frame, source, masks[fullest] == value, matrix, behind=masks[step] > 0)
    )


def drawn_twice(film, rng):
    rollout, item = film.rollout, _seen_object(film, rng, steps := film.part(rng))[1]
    if item is None or item.cloth:
        return None
    poses = rollout.trace.link_poses[:1, [rollout.link_index[link.name] for link in item.links]]
    poses[..., :2] += _free_spot(film, rng)[:2] - poses[0, 0, :2]
    return film.redrawn(_with(rollout, item.links, poses.repeat(len(rollout.trace.qpos), 0)), steps)


def pasted_larger(film, rng):
    name, value = film.showing(rng, steps := film.part(rng))

    def edit(frame, step):
        mask = film.masks[name][step] == value
        return _pasted(frame, frame, mask, cv2.getRotationMatrix2D(tuple(_middle(mask)), 0, 1.5))

    return film.edited(name, steps, edit)


def drawn_larger(film, rng):
    rollout, (name, item) = film.rollout, _seen_object(film, rng, steps := film.part(rng))
    if item is None:
        return None

    def larger(visual):
        mesh = triangulate(visual.geometry)
        mesh = Mesh(1.5 * apply(visual.pose.matrix, mesh.vertices), mesh.faces, uv=mesh.uv)
        return Visual(geometry=Surface(mesh=mesh), material=visual.material)

    def spread(rows):
        rows[..., :2] += 0.5 * (rows[..., :2] - rows[..., :2].mean(axis=1, keepdims=True))
        return rows

    grown = item.but(links=[link.but(visuals=[*map(larger, link.visuals)], colliders=()) for link in item.links])
    model = rollout.model.but(objects=[grown if each is item else each for each in rollout.model.objects])
    return film.redrawn(replace(_reposed(rollout, item, spread), model=model), steps, _views(film, rng, name))


def lagging(film, rng):
    name, lag = film.moving(rng, steps := film.part(rng, 45)), rng.choice([-4, 4])
    last = film.rollout.steps - 1
    return film.edited(name, steps, lambda _, step: film.frames[name][np.clip(step - lag, 0, last)])


def robots_lagging(film, rng):
    """The objects are on time."""
    rollout, name = film.rollout, film.moving(rng, steps := film.part(rng, 45))
    if name is None or not film.appearance.cameras[name].fixed:
        return None
    poses, robots = rollout.trace.link_poses.copy(), len(rollout.model.rig.links)
    poses[:, :robots] = poses[(np.arange(len(poses)) - rng.choice([-4, 4])).clip(0, len(poses) - 1), :robots]
    return film.redrawn(replace(rollout, trace=replace(rollout.trace, link_poses=poses)), steps, [name])


def frozen(film, rng):
    length = int(rng.integers(8, 30))
    start = int(rng.integers(film.rollout.steps - length))
    name = film.moving(rng, steps := range(start, start + length))
    return film.edited(name, steps, lambda *_: film.frames[name][start])


def flickering(film, rng):
    depth, period = rng.uniform(0.08, 0.2), rng.choice([2, 3, 4, 6])
    return film.edited(
        rng.choice(list(film.videos)),
        film.part(rng),
        lambda frame, step: cv2.convertScaleAbs(frame, alpha=1 + depth * np.cos(2 * np.pi * step / period)),
    )


def swapped(film, rng):
    one, other = rng.permutation(list(film.videos))[:2]
    steps = film.part(rng)
    return film.edited(one, steps, lambda _, step: film.frames[other][step]) | film.edited(
        other, steps, lambda _, step: film.frames[one][step]
    )


def squeezed(film, rng):
    name, factor = rng.choice(list(film.videos)), rng.uniform(0.8, 0.88)
    matrix = [(factor, 0, (1 - factor) * film.frames[name].shape[2] / 2), (0, 1, 0)]
    return film.edited(name, film.part(rng), lambda frame, _: _warped(frame, matrix, cv2.BORDER_REPLICATE))


def shifted(film, rng):
    name, angle = rng.choice(list(film.videos)), rng.uniform(0, 2 * np.pi)
    shift = 0.03 * film.frames[name].shape[2] * np.array([np.cos(angle), np.sin(angle)])
    return film.edited(name, film.part(rng), lambda frame, _: _warped(frame, np.column_stack([np.eye(2), shift])))


def object_shifted(film, rng):
    name, item = _seen_object(film, rng, steps := film.part(rng))
    if name != film.fixed:
        return None
    camera = film.appearance.cameras[name]
    pose = np.array(camera.parent_from_camera)
    depth = np.median((film.rollout.poses(item.name)[steps, :3] - pose[:3, 3]) @ pose[:3, 2])
    # Away from the camera a metre covers fewer pixels, so it goes sideways.
    aside = rng.choice([-1, 1]) * 0.03 * camera.width / camera.K[0][0] * depth * pose[:3, 0]
    moved = _reposed(film.rollout, item, lambda rows: rows + np.pad(aside, (0, rows.shape[-1] - 3)))
    return film.redrawn(moved, steps, [name])


def cut_to_another_look(film, rng):
    steps, gain = film.rollout.steps, 1 + rng.choice([-1, 1], 3) * rng.uniform(0.12, 0.25, 3)
    rest = range(int(rng.integers(steps // 5, steps - steps // 5)), steps)
    return film.edited(rng.choice(list(film.videos)), rest, lambda frame, _: cv2.transform(frame, np.diag(gain)))


def cut_ahead(film, rng):
    """Frames are dropped at a seam, and the next ones hurry less until they are in time again."""
    start, skip = int(rng.integers(5, film.rollout.steps - 40)), int(rng.integers(8, 16))
    name = film.moving(rng, steps := range(start, start + 2 * skip))
    return film.edited(name, steps, lambda _, step: film.frames[name][start + skip + (step - start) // 2])


def ghost_robot(film, rng):
    """The robots of half an episode later, turned over or moved aside, and partly transparent."""
    name, steps, opacity = rng.choice(list(film.videos)), film.part(rng), rng.uniform(0.5, 1)
    masks, (height, width) = film.masks[name], film.frames[name].shape[1:3]
    aside = [(1, 0, rng.choice([-0.25, 0.25]) * width), (0, 1, 0)]
    matrix = aside if name == film.fixed else [(1, 0, 0), (0, -1, height - 1)]

    def edit(frame, step):
        other = (step + len(masks) // 2) % len(masks)
        return _pasted(frame, film.frames[name][other], masks[other] == 1, matrix, opacity, masks[step] > 0)

    return film.edited(name, steps, edit)


def phantom_arm(film, rng):
    """One more arm, which moves as one of the others does or stands still, with its tool over a free spot."""
    rollout, rig = film.rollout, film.rollout.model.rig
    arm = rig.arms[rng.integers(len(rig.arms))]
    links = [link for link in rig.links if link.name.startswith(f"{arm.name}/")]
    poses = rollout.trace.link_poses[:, [rollout.link_index[link.name] for link in links]]
    poses[..., :2] += _free_spot(film, rng)[:2] - rollout.poses(arm.tool.link)[:, :2].mean(axis=0)
    return film.redrawn(_with(rollout, links, poses), film.part(rng), _views(film, rng, film.fixed))


def future_state(film, rng):
    """The objects are already as they will end, in the first part of the episode."""
    rollout, steps = film.rollout, film.opening(rng)
    for item in rollout.model.objects:
        rollout = _reposed(rollout, item, lambda rows: rows[film.rollout.steps - 1])
    masks = film.masks[film.fixed]
    if ((masks[0] != masks[-1]) & (masks[0] != 1) & (masks[-1] != 1)).mean() < VISIBLE:
        return None
    return film.redrawn(rollout, steps, _views(film, rng, film.fixed))


def future_pasted(film, rng):
    """The objects as they will end are added to those that there are."""
    name, masks = film.fixed, film.masks[film.fixed]
    final = (masks[-1] > 1) & (masks[-1] != masks[0]) & (masks[0] != 1)
    if final.mean() < VISIBLE:
        return None
    return film.edited(
        name,
        film.opening(rng),
        lambda frame, step: _pasted(frame, film.frames[name][-1], final, np.eye(2, 3), behind=masks[step] == 1),
    )


def drawn_cloth(film, rng):
    """A rumpled sheet of any colour lies on the table."""
    side, count = rng.uniform(0.12, 0.25), 16
    x, y = np.meshgrid(*[np.linspace(-side / 2, side / 2, count)] * 2)
    z = 0.008 + 0.006 * np.sin(70 * x + 3 * np.sin(25 * y))
    a = np.arange(count * count).reshape(count, count)[:-1, :-1].ravel()
    faces = np.column_stack([a, a + 1, a + count + 1, a, a + count + 1, a + count]).reshape(-1, 3)
    sheet = Surface(mesh=Mesh(np.dstack([x, y, z]).reshape(-1, 3), faces))
    link = Link(name="sheet", visuals=(Visual(geometry=sheet, material=Material(color=rng.uniform(0.05, 0.95, 3))),))
    turn = rng.uniform(0, np.pi)
    poses = np.tile([*_free_spot(film, rng), np.cos(turn), 0, 0, np.sin(turn)], (len(film.rollout.trace.qpos), 1, 1))
    return film.redrawn(_with(film.rollout, [link], poses), film.part(rng), _views(film, rng, film.fixed))


def painted_cloth(film, rng):
    name, steps = rng.choice(list(film.videos)), film.part(rng)
    masks, (height, width) = film.masks[name], film.frames[name].shape[1:3]
    corners = cv2.boxPoints(((0, 0), rng.uniform(0.12, 0.25, 2) * width, rng.uniform(0, 90))) + rng.normal(0, 3, (4, 2))
    patch = cv2.fillConvexPoly(np.zeros((height, width)), np.int32(corners + _vacancy(rng, masks[steps[::4]])), 1)
    folds = 0.9 + 0.1 * np.sin(np.add.outer(np.arange(height) / 7, np.arange(width) / 4))
    cloth = np.uint8(folds[..., None] * rng.uniform(15, 240, 3))
    return film.edited(name, steps, lambda frame, step: _pasted(frame, cloth, patch, np.eye(2, 3), 1, masks[step] > 0))


def painted_shape(film, rng):
    """A flat box or disc, grey as often as not, lies over whatever is there."""
    name, steps = rng.choice(list(film.videos)), film.part(rng)
    width, middle = film.frames[name].shape[2], _vacancy(rng, film.masks[name][steps[::4]])
    half, disc = np.int32(rng.uniform(0.04, 0.1, 2) * width), rng.random() < 0.5
    color = np.resize(rng.uniform(15, 240, rng.choice([1, 3])), 3).tolist()

    def edit(frame, _):
        if disc:
            return cv2.circle(frame, middle.tolist(), int(half[0]), color, -1)
        return cv2.rectangle(frame, (middle - half).tolist(), (middle + half).tolist(), color, -1)

    return film.edited(name, steps, edit)


def blended(film, rng):
    """A double exposure with the frames of a third of an episode later."""
    name, share, count = rng.choice(list(film.videos)), rng.uniform(0.3, 0.5), film.rollout.steps

    def edit(frame, step):
        return cv2.addWeighted(frame, 1 - share, film.frames[name][(step + count // 3) % count], share, 0)

    return film.edited(name, film.part(rng), edit)


def spliced(film, rng):
    """A second or so is taken from elsewhere in the episode."""
    length, count = int(rng.integers(15, 40)), film.rollout.steps
    start, ahead = int(rng.integers(count - length)), int(rng.integers(count // 4, count - count // 4))
    name = film.moving(rng, steps := range(start, start + length))
    return film.edited(name, steps, lambda _, step: film.frames[name][(step + ahead) % count])


def half_frozen(film, rng):
    """The busier half of the picture stands still."""
    length = int(rng.integers(15, 45))
    start = int(rng.integers(film.rollout.steps - length))
    if (name := film.moving(rng, steps := range(start, start + length))) is None:
        return None
    moved = (film.masks[name][steps] != film.masks[name][start]).sum(axis=(0, 1))
    left = np.arange(len(moved)) < len(moved) / 2
    half = (left == (moved[left].sum() > moved[~left].sum()))[:, None]
    return film.edited(name, steps, lambda frame, _: np.where(half, film.frames[name][start], frame))


DEFECTS = {
    "delete": (inpainted, painted_out, left_out),
    "duplicate": (pasted_twice, drawn_twice),
    "1.5x scale": (pasted_larger, drawn_larger),
    "lag of 4 frames": (lagging, robots_lagging),
    "shift of 3%": (shifted, object_shifted),
    "freeze": (frozen, half_frozen),
    "flicker": (flickering,),
    "panel swap": (swapped,),
    "squeeze": (squeezed,),
    "seam jump": (cut_to_another_look, cut_ahead, spliced),
    "ghost robot": (ghost_robot, blended),
    "phantom arm": (phantom_arm,),
    "future state": (future_state, future_pasted),
    "invented cloth": (drawn_cloth, painted_cloth, painted_shape),
}


def spoil(film, name, ways):
    """One of these ways, and the frames that it changes by camera. None if twenty draws find nothing to spoil."""
    rng = stream(name)
    for _ in range(20):
        way = ways[rng.integers(len(ways))]
        if frames := way(film, rng):
            return way.__name__, frames
    return None, {}


def visible(film, frames):
    """Whether any frame differs from the clean one by `VISIBLE_STEP` over `VISIBLE` of the picture."""
    pairs = (pair for name, clip in frames.items() for pair in zip(clip, film.frames[name], strict=True))
    return any((cv2.absdiff(*pair).max(axis=-1) >= VISIBLE_STEP).mean() >= VISIBLE for pair in pairs if cv2.norm(*pair))


def harmless_copy(content, rate, rng):
    """A video with other colours and contrast, grain or softness, and more compression."""
    frames = read(content)
    grey, saturation = np.full((3, 3), 1 / 3), rng.uniform(0.7, 1.3)
    mixing = np.diag(rng.uniform(0.8, 1.2, 3)) @ (grey + saturation * (np.eye(3) - grey))
    matrix, gamma = np.column_stack([mixing, rng.uniform(-10, 15, 3)]), rng.uniform(0.8, 1.25)
    curve, blur = np.uint8(255 * (np.arange(256) / 255) ** gamma), rng.uniform(0.1, 1)
    grain = np.int16(rng.choice([0, 3, 6]) * rng.standard_normal((7, *frames.shape[1:]), np.float32))
    for step, frame in enumerate(frames):
        graded = cv2.GaussianBlur(cv2.LUT(cv2.transform(frame, matrix), curve), (3, 3), blur)
        frames[step] = cv2.add(graded, grain[rng.integers(7)], dtype=cv2.CV_8U)
    return write(frames, rate, preset="superfast", crf=str(rng.integers(20, 31)))
