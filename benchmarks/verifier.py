"""How many defects the verifier catches, how many clean episodes it refuses, and what it costs.

    python benchmarks/verifier.py --cache FOLDER [--photos JPG...] [--farms FARM...] [--set tuning|measured]

The thresholds were set on the `tuning` tasks. Rollouts and videos are made once and kept in the cache. Any photographs
of workcells serve as plates. The status is 1 below a target.
"""

import argparse
import re
import sys
import time
from collections import Counter
from itertools import chain, cycle
from pathlib import Path

import cv2
from defects import DEFECTS, harmless_copy, spoil
from films import Film, cached, executed, filmed, registry, stream, write

from rigfarm.farm.filming import photographs_in
from rigfarm.farm.origin import Rollouts
from rigfarm.farm.verifying import appearance_in
from rigfarm.model import Rollout
from rigfarm.verify.pixels.inspection import Inspector

SETS = {
    "tuning": [
        ("place-block", "piper-dual", 1),
        ("pull-drawer", "piper-dual", 1),
        ("serve-bread", "tianji-sharpa", 1),
        ("beat-drum", "yam-dual", 1),
        ("weigh-apple", "piper-dual", 1),
    ],
    "measured": [
        ("stack-cups", "piper-dual", 2),
        ("stack-cups", "yam-dual", 1),
        ("water-flowers", "tianji-sharpa", 2),
        ("water-flowers", "yam-dual", 1),
        ("fold-towel", "yam-dual", 1),
    ],
}
WORDS = [
    "red checked tablecloth, blue light",
    "black table, dim light",
    "white marble table",
    "green striped tablecloth, warm light",
    "grey table, harsh sunlight from the side",
]
LOOKS = ["random", "words", "real", "random", "real+random", "words"]
SIZES = [(320, 240), (160, 120), (320, 240), (320, 180), (160, 120)]
LEAST_CAUGHT, MOST_REFUSED = 0.95, 0.02


def films(options):
    """Each rollout under each look: a name, the look, the film, and whether it is to be spoilt."""
    words = cycle(WORDS)
    cases = [(task, rig, seed) for task, rig, count in SETS[options.set] for seed in range(count)]
    for number, (task, rig, seed) in enumerate(cases):
        for index, look in enumerate(LOOKS):
            look = next(words) if look == "words" else look if options.photos or "real" not in look else "plain"
            name, size = f"{task}.{rig}.{seed}.{index}", SIZES[(2 * number + index) % len(SIZES)]
            spoilt = index == number % len(LOOKS)
            if re.search(options.match, name) and (spoilt or options.only != "defects"):
                rollout = executed(options.cache / "rollouts", task, rig, seed)
                yield name, look, filmed(options.cache / "clean", name, rollout, look, size, options.photos), spoilt


def farmed(options):
    """The same for the episodes of `--farms`, with those whose pictures were refused."""
    for root in options.farms:
        rollouts = Rollouts(root)
        for attempt in rollouts.sound:
            name = f"{root.parent.name}.{root.name}.{attempt.index}"
            if re.search(options.match, name):
                folder = rollouts.farm.folder_of(attempt)
                appearance = appearance_in(rollouts.farm, rollouts.farm.meta_in(folder))
                videos = {camera: (folder / f"{camera}.mp4").read_bytes() for camera in appearance.cameras}
                film = Film(Rollout.load(folder), appearance, registry.renderers[rollouts.job.renderer], videos)
                yield name, appearance.look, film, False


def spoilt_videos(film, name, kind):
    way, frames = spoil(film, name + kind, DEFECTS[kind])
    videos = {camera: write(each, film.rollout.model.rig.rate) for camera, each in frames.items()}
    return videos | {"way": way.encode()} if way else {}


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
        # What is found in the clean episode too gets no credit.
        anyway = {(each.camera, each.cause) for each in inspector.inspect(film.videos).findings}
        for kind in kinds:
            videos = cached(folder / f"{name}.{kind}.npz", lambda k=kind: spoilt_videos(film, name, k))
            if way := videos.pop("way", None):
                # Each camera is checked alone, which is quicker and leaves out agreement between views.
                found = (each for camera in videos for each in inspector.inspect({camera: videos[camera]}).findings)
                caught = any((each.camera, each.cause) not in anyway for each in found)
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
    parser.add_argument("--farms", type=Path, nargs="*", default=[], help="more clean episodes, by any renderer")
    parser.add_argument("--kinds", nargs="*", choices=DEFECTS, default=list(DEFECTS))
    parser.add_argument("--match", default="", help="only the episodes whose names match this")
    options, score = parser.parse_args(), Score()
    cv2.setNumThreads(1)
    for name, look, film, spoilt in chain(films(options), farmed(options)):
        if options.only != "defects":
            score.add_clean(name, look, film, options.cache / "copies")
        if spoilt and options.only != "clean":
            score.add_defects(name, look, film, options.cache / "defects", options.kinds)
    return 0 if score.show() else 1


if __name__ == "__main__":
    sys.exit(main())
