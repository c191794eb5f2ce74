"""How many defects the verifier catches, how many clean episodes it refuses, and what it costs.

    python benchmarks/verifier.py --cache FOLDER [--photos JPG...] [--set tuning|measured] [--only clean|defects]

The thresholds were set on the `tuning` tasks. Rollouts and videos are made once and kept in the cache. Any photographs
of workcells serve as plates. The status is 1 below a target.
"""

import argparse
import sys
import time
import zlib
from collections import Counter
from itertools import cycle
from pathlib import Path

import cv2
import numpy as np
from defects import DEFECTS, Film, harmless_copy, write

from rigfarm import api
from rigfarm.export.video import encode_clip
from rigfarm.farm.filming import photographs_in
from rigfarm.model import Image, Provenance, Rollout, Scene, SceneCamera, SceneTable, pack, unpack
from rigfarm.optics import Appearance, draw_appearance, parse_look
from rigfarm.registry import Registry
from rigfarm.verify.pixels.inspection import Inspector

SETS = {
    "tuning": [
        ("place-block", "piper-dual", 2),
        ("pull-drawer", "piper-dual", 1),
        ("serve-bread", "tianji-sharpa", 1),
        ("beat-drum", "yam-dual", 1),
    ],
    "measured": [
        ("stack-cups", "piper-dual", 2),
        ("stack-cups", "yam-sharpa", 1),
        ("weigh-apple", "piper-dual", 1),
        ("weigh-apple", "yam-dual", 2),
        ("water-flowers", "tianji-sharpa", 2),
        ("fold-towel", "yam-dual", 1),
    ],
}
WORDS = [
    "red checked tablecloth, blue light",
    "black table, dim light",
    "white marble table",
    "green striped tablecloth, warm light",
    "grey table, bright light",
]
LOOKS = [
    ("raster", "random"),
    ("raster", "words"),
    ("raster", "real"),
    ("mujoco", "random"),
    ("raster", "random"),
    ("raster", "real+random"),
]
LEAST_CAUGHT, MOST_REFUSED = 0.95, 0.02
registry = Registry()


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


def filmed(folder, name, rollout, renderer, look, size, photos):
    def make():
        rng, rig = stream(name), rollout.model.rig
        model = rollout.model.but(rig=rig.but(cameras={k: each.resized(*size) for k, each in rig.cameras.items()}))
        scene = scene_of(model, rng.choice(photos), rng.choice(["assumed", "measured"])) if "real" in look else None
        appearance = draw_appearance(parse_look(look, scene), model, scene, int(rng.integers(1 << 30)))
        videos = encode_clip(registry.renderers[renderer].render(rollout, appearance), appearance.cameras, rig.rate)
        text, assets = pack(appearance)
        files = {digest: asset.to_bytes() for digest, asset in assets.items()} | {"appearance": text.encode()}
        return files | {camera: video.content for camera, video in videos.items()}

    files = cached(folder / f"{name}.npz", make)
    appearance = unpack(Appearance, files["appearance"], files.__getitem__)
    return Film(rollout, appearance, registry.renderers[renderer], {each: files[each] for each in appearance.cameras})


def films(options):
    """Each rollout under each look, with a name."""
    words, number = cycle(WORDS), 0
    for task, rig, count in SETS[options.set]:
        farm = options.cache / "rollouts" / f"{task}.{rig}"
        if not (farm / "episodes" / f"{count - 1:06d}").exists():
            api.run(task, rig=rig, out=farm, n=count, renderer="none", seed=1, workers=1)
        for episode in range(count):
            rollout, number = Rollout.load(farm / "episodes" / f"{episode:06d}"), number + 1
            for index, (renderer, look) in enumerate(LOOKS):
                look = next(words) if look == "words" else look if options.photos or "real" not in look else "plain"
                name, size = f"{task}.{rig}.{episode}.{index}", (640, 480) if (number + index) % 18 == 0 else (320, 240)
                # Defects go into two looks of each rollout, and into each look in turn.
                spoilt = (index - number) % 3 == 0
                if index in options.looks and options.match in name and (spoilt or options.only != "defects"):
                    film = filmed(options.cache / "clean", name, rollout, renderer, look, size, options.photos)
                    yield name, f"{renderer}, {look}", film, spoilt


def spoil(film, name, ways):
    """The videos that one of these ways changes, with its name; none if twenty draws find nothing to spoil."""
    rng = stream(name)
    for _ in range(20):
        way = ways[rng.integers(len(ways))]
        if frames := way(film, rng):
            videos = {camera: write(each, film.rollout.model.rig.rate) for camera, each in frames.items()}
            return videos | {"way": way.__name__.encode()}
    return {}


class Score:
    def __init__(self):
        self.clean, self.refused, self.made, self.caught = 0, 0, Counter(), Counter()
        self.seconds, self.images = Counter(), Counter()

    def add_clean(self, name, look, film, folder):
        """The episode, and a harmless copy."""
        began, camera = time.process_time(), next(iter(film.appearance.cameras.values()))
        inspector = Inspector(film.rollout, film.appearance.cameras, photographs_in(film.appearance, film.rollout))
        results = {name: inspector.inspect(film.videos)}
        if self.clean:
            self.seconds[camera.width] += time.process_time() - began
            self.images[camera.width] += film.rollout.steps * len(film.videos)
        rate = film.rollout.model.rig.rate
        copy = cached(
            folder / f"{name}.npz", lambda: {k: harmless_copy(v, rate, stream(name)) for k, v in film.videos.items()}
        )
        for label, result in (results | {f"a copy of {name}": inspector.inspect(copy)}).items():
            self.clean, self.refused = self.clean + 1, self.refused + (result.verdict != "pass")
            for failure in result.failures[:3]:
                print(f"refused {label} ({look}): {failure.cause}: {failure.detail}", flush=True)

    def add_defects(self, name, look, film, folder, kinds):
        photographs = photographs_in(film.appearance, film.rollout)
        inspector = Inspector(film.rollout, film.appearance.cameras, photographs)
        if inspector.inspect(film.videos).verdict != "pass":
            print(f"no defects in {name}: it is refused as it is")
            return
        for kind in kinds:
            videos = cached(folder / f"{name}.{kind}.npz", lambda k=kind: spoil(film, name + k, DEFECTS[k]))
            if way := videos.pop("way", None):
                # The other cameras have passed. Without them, agreement between views gets no credit.
                caught = any(inspector.inspect({camera: video}).findings for camera, video in videos.items())
                self.made[kind], self.caught[kind] = self.made[kind] + 1, self.caught[kind] + caught
                if not caught:
                    print(f"missed {kind} in {name} ({look}): {way.decode()} in {', '.join(videos)}", flush=True)

    def show(self):
        """Print the figures, and return whether they meet the targets."""
        for kind, made in self.made.items():
            print(f"{kind:<16} {self.caught[kind]} of {made}")
        print(f"Caught {self.caught.total()} of {self.made.total()} defects.")
        print(f"Refused {self.refused} of {self.clean} clean episodes.")
        for width, images in self.images.items():
            print(f"{1000 * self.seconds[width] / images:.2f} CPU ms an image {width} wide, decoding included.")
        return self.caught.total() >= LEAST_CAUGHT * self.made.total() and self.refused <= MOST_REFUSED * self.clean


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--cache", type=Path, required=True)
    parser.add_argument("--photos", type=Path, nargs="*", default=[])
    parser.add_argument("--set", choices=SETS, default="measured")
    parser.add_argument("--only", choices=["clean", "defects"])
    parser.add_argument("--looks", type=int, nargs="*", default=range(len(LOOKS)), help="indices of LOOKS")
    parser.add_argument("--kinds", nargs="*", choices=DEFECTS, default=list(DEFECTS))
    parser.add_argument("--match", default="", help="only the episodes whose names hold this")
    options, score = parser.parse_args(), Score()
    cv2.setNumThreads(1)
    for name, look, film, spoilt in films(options):
        if options.only != "defects":
            score.add_clean(name, look, film, options.cache / "copies")
        if spoilt and options.only != "clean":
            score.add_defects(name, look, film, options.cache / "defects", options.kinds)
    return 0 if score.show() else 1


if __name__ == "__main__":
    sys.exit(main())
