"""Clean episodes for the benchmarks of the verifier and the reviewer. Each is made once, and kept in a folder."""

import io
import sys
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import av
import cv2
import numpy as np
from excerpts import excerpt

from rigfarm.export.video import encode_clip
from rigfarm.model import Image, Provenance, Rollout, Scene, SceneCamera, SceneTable, matrices, pack, unpack
from rigfarm.optics import Appearance, Lens, Shapes, draw_appearance, morphs_of, parse_look, rigid_links
from rigfarm.protocols import Renderer
from rigfarm.registry import Registry
from rigfarm.simulate import LocalExpert, execute, load_task, resolve
from rigfarm.verify import audit, judge

VISIBLE = 0.001
"""The share of a picture below which a thing is not worth spoiling: 18 x 18 pixels of 640 x 480."""
registry = Registry()


def read(content):
    """An MP4's frames, steps x H x W x 3."""
    with av.open(io.BytesIO(content)) as video:
        video.streams.video[0].thread_count = 1
        return np.array([cv2.cvtColor(frame.to_ndarray(), cv2.COLOR_YUV2RGB_I420) for frame in video.decode(video=0)])


def write(frames, rate, **options):
    """The inverse, by default as the farm encodes."""
    file = io.BytesIO()
    with av.open(file, "w", format="mp4") as video:
        stream = video.add_stream("libx264", rate=rate, options=options or {"preset": "ultrafast", "qp": "22"})
        stream.height, stream.width = frames[0].shape[:2]
        stream.thread_count = 1
        for frame in frames:
            planes = cv2.cvtColor(np.ascontiguousarray(frame), cv2.COLOR_RGB2YUV_I420)
            video.mux(stream.encode(av.VideoFrame.from_numpy_buffer(planes, format="yuv420p")))
        video.mux(stream.encode(None))
    return file.getvalue()


@dataclass
class Film:
    """A clean episode."""

    rollout: Rollout
    appearance: Appearance
    renderer: Renderer
    videos: dict[str, bytes]
    shortest: int = 24
    """Steps that a defect lasts at least."""

    @cached_property
    def frames(self):
        return {name: read(content) for name, content in self.videos.items()}

    @cached_property
    def masks(self):
        """By camera, steps x H x W: 1 for robots, 2 and up for the objects, and 0 elsewhere."""
        rollout, model, morphs = self.rollout, self.rollout.model, morphs_of(self.rollout)
        owners = [1] * len(model.rig.links) + [0] + [k + 2 for k, item in enumerate(model.objects) for _ in item.links]
        shapes, owners = Shapes(rigid_links(model), 0.001, morphs=morphs), np.array([*owners, 0], np.uint8)
        lenses = {name: Lens(camera) for name, camera in self.appearance.cameras.items()}
        masks = {name: [] for name in lenses}
        for step, poses in enumerate(matrices(rollout.trace.link_poses[: rollout.steps])):
            for morph in morphs:
                if morph.changes[step]:
                    shapes.reshape(morph, morph.at(step))
            for name, camera in self.appearance.cameras.items():
                carrier = np.eye(4) if camera.fixed else poses[rollout.link_index[camera.parent]]
                links = shapes.draw(poses, lenses[name].pinhole, carrier @ camera.parent_from_camera)[1]
                masks[name].append(owners[lenses[name].bend(links, smooth=False)])
        return {name: np.array(each) for name, each in masks.items()}

    @property
    def fixed(self):
        return next(name for name, camera in self.appearance.cameras.items() if camera.fixed)

    def part(self, rng, least=0):
        """The whole episode one time in three, and otherwise some of it."""
        steps, least = self.rollout.steps, max(least, self.shortest)
        length = steps if rng.random() < 1 / 3 else int(rng.integers(min(least, steps // 2), steps // 2 + 1))
        start = int(rng.integers(steps - length + 1))
        return range(start, start + length)

    def opening(self, rng):
        """Steps from the first on, within a third of the episode if that is long enough."""
        return range(int(rng.integers(self.shortest, max(self.rollout.steps // 3, self.shortest + 1))))

    def showing(self, rng, steps):
        """A camera, and the mask value of an object that it sees over most of these steps."""
        seen = [
            (name, value)
            for name, masks in self.masks.items()
            for value in range(2, len(self.rollout.model.objects) + 2)
            if np.median((masks[steps[::4]] == value).mean(axis=(1, 2))) > VISIBLE
        ]
        return seen[rng.integers(len(seen))] if seen else (None, None)

    def moving(self, rng, steps):
        """A camera in which a hundredth of the picture changes hands in four steps, for a third of these steps."""
        now = np.array(steps[:-4:2])
        change = {name: (masks[now] != masks[now + 4]).mean(axis=(1, 2)) for name, masks in self.masks.items()}
        names = [name for name, shares in change.items() if np.quantile(shares, 2 / 3) > 0.01]
        return names[rng.integers(len(names))] if names else None

    def edited(self, name, steps, edit: Callable):
        """One camera's frames, with `edit(frame, step)` in place of some."""
        if name is None:
            return None
        frames = self.frames[name].copy()
        for step in steps:
            frames[step] = edit(frames[step], step)
        return {name: frames}

    def redrawn(self, rollout, steps, names=None):
        """The frames, with some of them drawn from another Rollout."""
        frames = {name: self.frames[name].copy() for name in names or self.videos}
        for step, pictures in enumerate(self.renderer.render(excerpt(rollout, steps), self.appearance), steps.start):
            for name, clip in frames.items():
                clip[step] = pictures[name].rgb()
        return frames


def cached(path, make):
    """Named bytes, made once."""
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        np.savez(path, **{name: np.frombuffer(content, np.uint8) for name, content in make().items()})
    with np.load(path) as stored:
        return {name: stored[name].tobytes() for name in stored}


def stream(name):
    return np.random.default_rng(zlib.crc32(name.encode()))


def scene_of(model, photo, label):
    """The rig's own fixed cameras and table, in front of a photograph of somewhere else."""
    plate = Image(cv2.imread(str(photo))[..., ::-1])
    cameras = {name: SceneCamera(**dict(each), plate=plate) for name, each in model.rig.cameras.items() if each.fixed}
    table = SceneTable(**dict(model.rig.table), provenance={"height": Provenance(label=label, note="For the test.")})
    return Scene(cameras=cameras, table=table)


def stored(text, assets):
    return {digest: asset.to_bytes() for digest, asset in assets.items()} | {"data": text}


def executed(folder, task_name, rig_name, seed):
    """The first rollout, from a seed on, that a farm would accept."""

    def make():
        task, rig = load_task(registry.task_path(task_name)), registry.rig(rig_name)
        for attempt in range(20):
            model = resolve(rig, None, task, 20 * seed + attempt)
            done = execute(model, registry.simulators["mujoco"], LocalExpert(task))
            if not (done.failure or judge(task.goal, done.rollout) or audit(done.rollout)):
                return stored(*done.rollout.to_bytes())
        sys.exit(f"{task_name} on {rig_name}: twenty attempts failed.")

    files = cached(folder / f"{Path(task_name).stem}.{Path(rig_name).stem}.{seed}.npz", make)
    return Rollout.from_bytes(files["data"], files.__getitem__)


def filmed(folder, name, rollout, look, size, photos=(), drawn_by="raster"):
    """The photographs are those from which a real look takes its plate."""
    renderer = registry.renderers[drawn_by]

    def make():
        rng, rig = stream(name), rollout.model.rig
        model = rollout.model.but(rig=rig.but(cameras={k: each.resized(*size) for k, each in rig.cameras.items()}))
        scene = scene_of(model, rng.choice(photos), rng.choice(["assumed", "measured"])) if "real" in look else None
        appearance = draw_appearance(parse_look(look, scene), model, scene, int(rng.integers(1 << 30)))
        videos = encode_clip(renderer.render(rollout, appearance), appearance.cameras, rig.rate)
        text, assets = pack(appearance)
        return stored(text.encode(), assets) | {camera: video.content for camera, video in videos.items()}

    files = cached(folder / f"{name}.npz", make)
    appearance = unpack(Appearance, files["data"], files.__getitem__)
    return Film(rollout, appearance, renderer, {each: files[each] for each in appearance.cameras})
