"""How deep a SharpaWave thumb sinks into bread, beside the depths that DexAgent reports under 15.6 to 22.6 N.

python benchmarks/softness.py
"""

import numpy as np

from rigfarm.model.objects.breads import Loaf, Roll
from rigfarm.registry import Registry
from rigfarm.simulate.grasp_library import GraspLibrary
from rigfarm.simulate.probes.squeezing import squeeze

REPORTED = {0.0: 0.06, 0.1: 0.81, 0.4: 1.28, 0.7: 1.66, 0.9: 1.96}
"""Millimetres, by softness."""
FORCE = 19.0


def main() -> None:
    registry = Registry()
    rig, simulator = registry.rig("tianji-sharpa"), registry.simulators["mujoco"]
    arm, library = rig.arms[1], GraspLibrary(rig, simulator)
    print("| Bread | Softness | N | mm | Reported, mm |\n" + "| --- " * 5 + "|")
    for bread in (Roll(), Loaf()):
        grasp = min(library(arm, bread.build("bread").links[0], np.eye(4), ()), key=lambda each: each.cost)
        for softness, reported in REPORTED.items():
            item = bread.but(softness=softness).build("bread")
            dent = squeeze(rig, arm, item, grasp, FORCE, simulator)
            print(f"| {bread.kind} | {softness} | {dent.force:.1f} | {dent.depth * 1000:.2f} | {reported} |")


if __name__ == "__main__":
    main()
