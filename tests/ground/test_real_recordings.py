from dataclasses import replace

import numpy as np
import pytest

from ground.synthetic import error_of
from rigfarm.ground import calibrate

ROS_FROM_OPENCV = [[0, 0, 1, 0], [-1, 0, 0, 0], [0, -1, 0, 0], [0, 0, 0, 1]]


@pytest.mark.parametrize("masks", [True, False])
def test_the_xarm_camera_is_where_roboreg_put_it_from_depth(shared, registry, rig_of, tmp_path, masks):
    rig = rig_of(f"arms: {{arm: {{robot: '{shared}/robots/xarm7/xarm7_nohand.xml'}}}}")
    folder = shared / "recordings/roboreg_xarm7"
    recording = registry.sources["folder"].read(folder, rig)
    if not masks:
        recording = replace(recording, cameras={"front": replace(recording.cameras["front"], masks=None)})
    result = calibrate(recording, rig, tmp_path / "scene", segmenter=False)
    reference = np.load(folder / "HT_hydra_robust.npy") @ ROS_FROM_OPENCV
    millimetres, degrees = error_of(result.scene.cameras["front"].parent_from_camera, reference)
    assert result.good and millimetres < (15 if masks else 25) and degrees < 0.8


def test_only_the_franka_stills_that_were_taken_at_rest_are_believed(shared, registry, rig_of, tmp_path):
    rig = rig_of(f"arms: {{arm: {{robot: '{shared}/robots/panda/panda_description/urdf/panda.urdf'}}}}")
    chosen, everything = (
        calibrate(
            registry.sources["folder"].read(shared / "recordings/easyhec_franka" / name, rig), rig, tmp_path / name
        )
        for name in ("recording.yaml", "all_stills.yaml")
    )
    assert chosen.good and chosen.scene.cameras["front"].iou >= 0.85
    assert not everything.good
    assert everything.cameras["front"].bad_stills == tuple(f"{n:06d}.png" for n in (2, 3, 4, 6, 7, 8, 9))
