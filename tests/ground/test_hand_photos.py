from pathlib import Path

import cv2
import numpy as np
import pytest

from ground.painted import FITTED, Stack
from renderers.benches import pictures, rollout_of, styled
from rigfarm.ground import load_scene
from rigfarm.ground.destination import check_destination
from rigfarm.ground.scene_file import save_scene
from rigfarm.ground.tabletop.hand import photograph_hand
from rigfarm.ground.workcell import Workcell
from rigfarm.model import EpisodeModel, RecordedArm, RecordedCamera, Recording, Scene, SceneCamera

PAINT, TABLE = (30, 90, 170), (190, 165, 130)


@pytest.fixture(scope="module")
def cell(piper_dual):
    name, camera = next(each for each in piper_dual.cameras.items() if not each[1].fixed)
    camera = camera.resized(320, 240)
    arms = {arm.name: RecordedArm(joints=np.tile(arm.home, (3, 1))) for arm in piper_dual.arms}
    recording = Recording(path=Path("painted"), arms=arms, cameras={name: RecordedCamera(images=Stack([None] * 3))})
    real = SceneCamera(**dict(camera), verdict="good", provenance=FITTED)
    return Workcell(rig=piper_dual.but(cameras={name: camera}), recordings=[recording], cameras={name: real})


def photographs(cell, paint):
    (name,) = cell.cameras
    image = np.where(cell.robot_mask(name, 0)[..., None], paint, TABLE).astype(np.uint8)
    return photograph_hand(cell, name, [0, 1, 2], [image] * 3)


def test_the_drawn_gripper_takes_the_real_ones_paint_and_nothing_else_does(cell, tmp_path):
    (name,) = cell.cameras
    save_scene(Scene(cameras=cell.cameras, hands={name: photographs(cell, PAINT)}), tmp_path / "scene")
    check_destination(tmp_path / "scene")
    scene, arm = load_scene(tmp_path / "scene"), cell.rig.arms[0]
    # Half closed, so that the fingers are not where they were photographed.
    joints = {k: q for each in cell.rig.arms for k, q in each.positions(each.home, arm.gripper.max_width / 2).items()}
    rollout = rollout_of(EpisodeModel(rig=cell.rig, objects=(), instruction=""), joints)
    before, after = (pictures(rollout, styled(rollout, "real", each))[name] for each in (scene.but(hands={}), scene))
    hand = (after.mask() >= 0) & (after.depth() < 0.2)
    inner = cv2.erode(hand.view(np.uint8), np.ones((5, 5), np.uint8)) > 0
    assert (np.abs(after.rgb()[inner] - np.array(PAINT)).max(axis=1) < 8).mean() > 0.9
    assert (after.rgb()[~hand] == before.rgb()[~hand]).all()


def test_a_gripper_that_cannot_be_told_from_the_table_is_not_photographed(cell):
    assert photographs(cell, TABLE) == ()
