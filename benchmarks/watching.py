"""How often `calibrate` tells a made-up demonstration right: python benchmarks/watching.py [--colors] [NAME...]"""

import sys
import time
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from demonstrations import AWAY, FLOORS, Play, Prop, Step, tidying
from rigfarm.api.arguments import installed
from rigfarm.errors import InputError
from rigfarm.ground.human.watching import watch

RED, BLUE, YELLOW, WHITE, DARK = (
    (0.8, 0.12, 0.1),
    (0.15, 0.3, 0.8),
    (0.9, 0.8, 0.1),
    (0.95, 0.95, 0.92),
    (0.1, 0.1, 0.1),
)
MISS = (0.012, -0.018, 0.0)


def cube(color, at, z=0.0, side=0.04):
    return Prop("block", (side,) * 3, color, at, 0.4, z)


def plays():
    """Every other one is on a checked cloth. Each comes with its true hands and relations."""
    bowl, plate = (
        Prop("bowl", (0.16, 0.16, 0.06), WHITE, (-0.05, 0.56)),
        Prop("plate", (0.2, 0.2, 0.02), BLUE, (0, 0.56)),
    )
    tray, ball = Prop("tray", (0.2, 0.15, 0.04), YELLOW, (0, 0.56), 0.3), Prop("orange", (0.06,) * 3, RED, (0.16, 0.45))
    can, cup = Prop("jar", (0.06, 0.06, 0.1), BLUE, (-0.16, 0.46)), Prop("cup", (0.1, 0.1, 0.12), WHITE, (0, 0.56))
    bar = Prop("bar", (0.14, 0.03, 0.035), DARK, (0, 0.56), 0.4, FLOORS["tray"])
    three = {"a": cube(RED, (0.2, 0.45)), "b": cube(YELLOW, (0.08, 0.42)), "c": cube(BLUE, (-0.03, 0.56), side=0.05)}
    tower = [Step("right", "a", (-0.03, 0.56), 0.05), Step("right", "b", (-0.03, 0.56), 0.09)]
    twins = {"a": cube(RED, (0.2, 0.45)), "b": cube(RED, (0.11, 0.41)), "tray": tray}
    both = [Step("right", "a", (-0.04, 0.56), FLOORS["tray"]), Step("right", "b", (0.05, 0.58), FLOORS["tray"])]
    towels = {
        "open": Prop("block", (0.2, 0.16, 0.012), RED, (0.06, 0.5)),
        "folded": Prop("block", (0.1, 0.16, 0.02), RED, (0, 0), z=AWAY),
    }
    cases = [
        ("bowl", {"ball": ball, "bowl": bowl}, [Step("right", "ball", bowl.at, 0.005)], ["right inside"]),
        ("plate", {"can": can, "plate": plate}, [Step("left", "can", plate.at, 0.006)], ["left on"]),
        ("out", {"bar": bar, "tray": tray}, [Step("right", "bar", (0.2, 0.42))], ["right at from inside"]),
        ("beside", {"ball": ball, "can": can}, [Step("right", "ball", (-0.075, 0.46))], ["right beside"]),
        ("dropped", {"a": three["a"], "cup": cup}, [Step("right", "a", cup.at, 0.008, 0.13)], ["right inside"]),
        ("tower", three, tower, ["right on"] * 2),
        ("twins", twins, both, ["right inside"] * 2),
        (
            "twice",
            {"can": can},
            [Step("left", "can", (0, 0.6)), Step("right", "can", (0.18, 0.46))],
            ["left at", "right at"],
        ),
        ("touched", {"can": can, "ball": ball}, [Step("left", "can", None), Step("right", "ball", None)], []),
        ("slid", {"can": can}, [Step("left", "can", (-0.02, 0.5), arch=0)], ["left changed"]),
        ("poured", {"can": can}, [Step("left", "can", (0, 0.56), roll=1.6)], ["left changed"]),
        ("folded", towels, [Step("right", "open", (-0.02, 0.54), becomes="folded")], ["right changed"]),
    ]
    for number, (name, props, steps, truth) in enumerate(cases):
        yield name, Play(props, steps, number % 2 == 0, 720, MISS), truth
    yield "tidying", tidying(side=720, miss=MISS), ["right inside", "left on"]


def told(semantics):
    starts = {each.name: f" from {each.starts}" for each in semantics.objects if each.support}
    return [f"{each.hand} {each.goal.type}{starts.pop(each.object, '')}" for each in semantics.subgoals]


def main(arguments):
    rig, names, right = installed().rig("piper-dual"), [each for each in arguments if each != "--colors"], []
    for name, play, truth in plays():
        if names and name not in names:
            continue
        began, found, sizes = time.process_time(), [], ""
        try:
            seen = watch(play.recording(), rig, lambda _: None, segmenter="--colors" not in arguments)
        except InputError:
            pass
        else:
            true = np.array([each.size for each in play.props.values()])
            errors = [np.abs(true - each.size).max(axis=1).min() for each in seen.scene.objects]
            found, sizes = (
                told(seen.semantics),
                f"{[each.kind for each in seen.scene.objects]} sizes within {1000 * max(errors):.0f} mm",
            )
        right.append(found == truth)
        print(
            f"{name:15} {'right' if right[-1] else 'WRONG'} {found} {sizes} {time.process_time() - began:.0f} CPU s",
            flush=True,
        )
    print(f"{sum(right)} of {len(right)} told right")


if __name__ == "__main__":
    main(sys.argv[1:])
