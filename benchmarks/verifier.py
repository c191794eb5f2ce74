"""How many defects the verifier catches, how many clean episodes it refuses, and what it costs.

    python benchmarks/verifier.py --cache FOLDER [--photos JPG...] [--farms FARM...] [--set tuning|measured] [--seed N]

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
from defects import DEFECTS, harmless_copy, spoil, visible
from excerpts import excerpt
from films import Film, cached, executed, filmed, registry, stream, write

from rigfarm.farm.filming import photographs_in
from rigfarm.farm.origin import Rollouts
from rigfarm.farm.verifying import appearance_in
from rigfarm.model import Rollout
from rigfarm.verify.pixels.inspection import Inspector

EXAMPLES = Path(__file__).parents[1] / "examples"
BUTTONS, SOLO = EXAMPLES / "press-buttons", EXAMPLES / "rigfarm-solo" / "rigfarm_solo" / "piper-solo.yaml"
SETS = {
    "tuning": [
        ("stack-cups", "piper-dual"),
        ("water-flowers", "tianji-sharpa"),
        ("fold-towel", "yam-dual"),
        ("weigh-apple", "piper-dual"),
        ("stack-cups", "yam-dual"),
        ("place-block", "piper-dual"),
    ],
    "measured": [
        (BUTTONS, SOLO),
        ("pull-drawer", "yam-dual"),
        ("serve-bread", "piper-dual"),
        ("beat-drum", "piper-dual"),
        ("serve-bread", "tianji-sharpa"),
        (BUTTONS, "yam-dual"),
        ("pull-drawer", "yam-sharpa"),
    ],
}
COLORS = "red pink purple blue navy teal green olive yellow orange brown beige cream white grey charcoal black"
SURFACES = "table, wooden table, marble table, granite table, steel table, concrete table, tiled table, tablecloth"
FIGURES = "checked striped dotted grid"
LIGHTS = "warm, cool, dim, bright, harsh, soft, blue, green, red, harsh side, overhead, sunset, fluorescent"
LOOKS = ["random", "words", "real", "random", "real+random", "words"]
SIZES = [(320, 240), (160, 120), (96, 72), (320, 180), (160, 120), (256, 192), (128, 96)]
SLOW = {"mujoco": (72, (160, 120)), "cycles": (24, (96, 72))}
"""These draw only so many steps from the middle of a rollout, at this size."""
LEAST_CAUGHT, MOST_REFUSED = 0.95, 0.02


def in_words(rng):
    """A look of any colour, surface and light."""
    color, surface, light = (
        rng.choice(each.split(part)) for each, part in ((COLORS, " "), (SURFACES, ", "), (LIGHTS, ", "))
    )
    if rng.random() < 0.3:
        surface = f"{rng.choice(FIGURES.split())} tablecloth"
    return f"{color} {surface}, {light} light"


def films(options):
    """Each rollout under each look: a name, the look, the film, and the kinds of defect that it is to get."""
    kinds, sizes = cycle(DEFECTS), cycle(SIZES)
    for number, (task, rig) in enumerate(SETS[options.set]):
        slow = [("mujoco", LOOKS[number % 6])] * ("sharpa" not in str(rig))
        slow += [("cycles", LOOKS[number // 3])] * (number % 3 == 0)
        for index, (renderer, look) in enumerate([*(("raster", each) for each in LOOKS), *slow]):
            name = f"{Path(task).stem}.{Path(rig).stem}.{options.seed}.{index}.{renderer}"
            look = look if options.photos or "real" not in look else "plain"
            look = in_words(stream(name)) if look == "words" else look
            due = [next(kinds) for _ in range(options.each * (renderer == "raster"))]
            steps, size = SLOW.get(renderer) or (None, next(sizes))
            if re.search(options.match, name):
                rollout = executed(options.cache / "rollouts", task, rig, options.seed)
                if steps and steps < rollout.steps:
                    rollout = excerpt(rollout, range((rollout.steps - steps) // 2, (rollout.steps + steps) // 2))
                film = filmed(options.cache / "clean", name, rollout, look, size, options.photos, renderer)
                yield name, look, film, [kind for kind in due if kind in options.kinds]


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
                yield name, appearance.look, film, []


def spoilt_videos(film, name, kind):
    """With the way in which they were spoilt. Only that, if it cannot be seen, and nothing if there is no way."""
    way, frames = spoil(film, name + kind, DEFECTS[kind])
    if way is None:
        return {}
    shown = frames if visible(film, frames) else {}
    return {camera: write(each, film.rollout.model.rig.rate) for camera, each in shown.items()} | {"way": way.encode()}


def copied(film, name):
    return {
        camera: harmless_copy(each, film.rollout.model.rig.rate, stream(name)) for camera, each in film.videos.items()
    }


class Score:
    def __init__(self, cache):
        self.cache, self.unseen = cache, 0
        self.clean, self.refused, self.made, self.caught = Counter(), Counter(), Counter(), Counter()
        self.seconds, self.images = Counter(), Counter()

    def add(self, name, look, film, kinds):
        """The episode, a harmless copy, and its defects."""
        began, camera = time.process_time(), next(iter(film.appearance.cameras.values()))
        inspector = Inspector(film.rollout, film.appearance.cameras, photographs_in(film.appearance, film.rollout))
        own = inspector.inspect(film.videos)
        if self.clean:
            self.seconds[camera.width] += time.process_time() - began
            self.images[camera.width] += film.rollout.steps * len(film.videos)
        copy = inspector.inspect(cached(self.cache / "copies" / f"{name}.npz", lambda: copied(film, name)))
        for form, result in (("as drawn", own), ("copied", copy)):
            self.clean[form] += 1
            self.refused[form] += result.verdict != "pass"
            for failure in result.failures[:3]:
                print(f"refused {name}, {form} ({look}): {failure.cause}: {failure.detail}", flush=True)
        # What is found in the clean episode too gets no credit.
        anyway = {(each.camera, each.cause) for each in own.findings}
        for kind in kinds:
            videos = cached(self.cache / "defects" / f"{name}.{kind}.npz", lambda k=kind: spoilt_videos(film, name, k))
            way = videos.pop("way", None)
            self.unseen += bool(way and not videos)
            if videos:
                # The fixed camera tells where the lamps are. The other sound ones would only take time.
                found = inspector.inspect({film.fixed: film.videos[film.fixed]} | videos).findings
                caught = any((each.camera, each.cause) not in anyway for each in found)
                self.made[kind], self.caught[kind] = self.made[kind] + 1, self.caught[kind] + caught
                if not caught:
                    print(f"missed {kind} in {name} ({look}): {way.decode()} in {', '.join(videos)}", flush=True)

    def show(self):
        """Print the figures, and return whether they meet the targets."""
        for kind, made in self.made.items():
            print(f"{kind:<16} {self.caught[kind]} of {made}")
        print(f"Caught {self.caught.total()} of {self.made.total()} defects. {self.unseen} more could not be seen.")
        for form, count in self.clean.items():
            print(f"Refused {self.refused[form]} of {count} clean episodes {form}.")
        for width, images in self.images.items():
            print(f"{1000 * self.seconds[width] / images:.2f} CPU ms an image {width} wide, decoding included.")
        enough = self.caught.total() >= LEAST_CAUGHT * self.made.total()
        return enough and self.refused.total() <= MOST_REFUSED * self.clean.total()


def parsed():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--cache", type=Path, required=True)
    parser.add_argument("--photos", type=Path, nargs="*", default=[])
    parser.add_argument("--set", choices=SETS, default="measured")
    parser.add_argument("--seed", type=int, default=0, help="of the rollouts, the looks and the defects")
    parser.add_argument("--each", type=int, default=3, help="defects for each episode by raster")
    parser.add_argument("--farms", type=Path, nargs="*", default=[], help="more clean episodes, by any renderer")
    parser.add_argument("--kinds", nargs="*", choices=DEFECTS, default=list(DEFECTS))
    parser.add_argument("--match", default="", help="only the episodes whose names match this")
    return parser.parse_args()


def main():
    options = parsed()
    score = Score(options.cache)
    cv2.setNumThreads(1)
    for case in chain(films(options), farmed(options)):
        score.add(*case)
        print(f"{case[0]}: so far {score.clean.total()} clean, {score.made.total()} defects", file=sys.stderr)
    return 0 if score.show() else 1


if __name__ == "__main__":
    sys.exit(main())
