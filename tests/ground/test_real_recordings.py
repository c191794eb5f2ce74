from dataclasses import replace

import numpy as np
import pytest

from ground.synthetic import error_of, fitted
from rigfarm.ground.fixed.findings import found_camera

pytestmark = pytest.mark.slow
ROS_FROM_OPENCV = [[0, 0, 1, 0], [-1, 0, 0, 0], [0, -1, 0, 0], [0, 0, 0, 1]]


def test_without_its_masks_the_xarm_camera_is_where_roboreg_put_it_from_depth(shared, registry, rig_of):
    rig = rig_of(f"arms: {{arm: {{robot: '{shared}/robots/xarm7/xarm7_nohand.xml'}}}}")
    folder = shared / "recordings/roboreg_xarm7"
    recording = registry.sources["folder"].read(folder, rig)
    recording = replace(recording, cameras={"front": replace(recording.cameras["front"], masks=None)})
    camera = found_camera(fitted(rig, recording), "front").camera
    reference = np.load(folder / "HT_hydra_robust.npy") @ ROS_FROM_OPENCV
    millimetres, degrees = error_of(camera.parent_from_camera, reference)
    assert camera.verdict == "good" and millimetres < 25 and degrees < 0.8


def test_only_the_franka_stills_that_were_taken_at_rest_are_believed(shared, registry, rig_of):
    rig = rig_of(f"arms: {{arm: {{robot: '{shared}/robots/panda/panda_description/urdf/panda.urdf'}}}}")
    read, folder = registry.sources["folder"].read, shared / "recordings/easyhec_franka"
    chosen, everything = (
        found_camera(fitted(rig, read(folder / name, rig)), "front").outcome
        for name in ("recording.yaml", "all_stills.yaml")
    )
    assert chosen.verdict == "good" and chosen.iou >= 0.85
    assert everything.verdict == "poor"
    assert everything.bad_stills == tuple(f"{n:06d}.png" for n in (2, 3, 4, 6, 7, 8, 9))
