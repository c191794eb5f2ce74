"""Each test of each suite fails on a plugin with the fault that it is there to catch."""

from dataclasses import replace
from itertools import count
from types import SimpleNamespace

import numpy as np
import pytest

import recordings
from episodes import installed
from rigfarm.model import Hand, Pose
from rigfarm.optics import ArrayPicture
from rigfarm.testing import RendererSuite, RobotSuite, SimulatorSuite, SourceSuite

calls = count(1)


def each_link(change):
    def changed(model):
        objects = [item.but(links=[change(link) for link in item.links]) for item in model.objects]
        return model.but(rig=model.rig.but(links=[change(link) for link in model.rig.links]), objects=objects)

    return changed


def joint_with(**changes):
    return lambda link: link.but(joint=link.joint.but(**changes)) if link.joint else link


def stiffer(link):
    return joint_with(servo=link.joint.servo.but(stiffness=800))(link) if link.joint else link


def simulator(model=lambda same: same, seen=lambda same: same):
    """MuJoCo, with another model than it was given or another observation than it made."""

    def load(given):
        real = installed().simulators["mujoco"].load(model(given))
        return SimpleNamespace(advance=real.advance, observe=lambda: seen(real.observe()))

    return SimpleNamespace(name="broken", capabilities=installed().simulators["mujoco"].capabilities, load=load)


def renderer(change=lambda picture: picture, given=lambda *same: same):
    def render(*arguments):
        for pictures in installed().renderers["raster"].render(*given(*arguments)):
            yield {name: change(picture) for name, picture in pictures.items()}

    return SimpleNamespace(name="broken", render=render)


def with_hold(rollout, appearance):
    return replace(rollout, action=rollout.trace.qpos), appearance


def from_the_start(rollout, appearance):
    poses = rollout.trace.link_poses.copy()
    poses[:, 1, :3] -= poses[0, 1, :3]
    return replace(rollout, trace=replace(rollout.trace, link_poses=poses)), appearance


def robot(change):
    return SimpleNamespace(name="broken", load=lambda: change(installed().robots["piper"].load()))


def robot_links(change):
    return robot(lambda piper: piper.but(links=[change(link) for link in piper.links]))


def source(change=lambda same: same, **members):
    real = installed().sources["folder"]
    whole = {"name": "broken", "reads": real.reads, "read": lambda *arguments: change(real.read(*arguments))}
    return SimpleNamespace(**whole | members)


def joints(change):
    return source(lambda r: replace(r, arms={k: replace(arm, joints=change(arm.joints)) for k, arm in r.arms.items()}))


def masks_for_images(recording):
    return replace(recording, cameras={k: replace(each, images=each.masks) for k, each in recording.cameras.items()})


FAULTS = {
    SimulatorSuite: {
        "it_is_a_simulator": SimpleNamespace(name="broken", load=print),
        "links_are_where": simulator(seen=lambda o: replace(o, link_poses=o.link_poses[:, [0, 1, 2, 4, 5, 6, 3]])),
        "a_robot_may": simulator(seen=lambda o: replace(o, link_poses=o.link_poses.astype(np.float16))),
        "things_fall": simulator(lambda m: m.but(objects=[item.but(free=False) for item in m.objects])),
        "contacts_bear": simulator(seen=lambda o: replace(o, contacts=o.contacts[:0])),
        "a_servo_yields": simulator(each_link(stiffer)),
        "a_servo_gives": simulator(each_link(joint_with(effort=1000))),
        "a_servo_presses": simulator(each_link(stiffer)),
        "joints_stop": simulator(each_link(joint_with(upper=9))),
        "the_larger_friction": simulator(
            each_link(lambda k: k.but(colliders=[c.but(friction=0) for c in k.colliders]))
        ),
        "ignored_pairs": simulator(lambda m: m.but(rig=m.rig.but(excluded=()))),
        "a_follower": simulator(each_link(joint_with(mimic=None))),
        "an_objects_joint": simulator(each_link(joint_with(friction=0))),
        "an_episode_repeats": simulator(seen=lambda o: replace(o, qvel=o.qvel + next(calls) * 1e-6)),
    },
    RendererSuite: {
        "it_is_a_renderer": SimpleNamespace(name="broken"),
        "each_delivered_step": renderer(given=with_hold),
        "things_are_where": renderer(
            given=lambda rollout, look: (rollout, look.but(cameras=rollout.model.rig.cameras))
        ),
        "one_step": renderer(given=from_the_start),
        "a_clip_repeats": renderer(lambda picture: ArrayPicture(picture.rgb() ^ np.uint8(next(calls) % 251))),
        "yuv": renderer(lambda picture: SimpleNamespace(rgb=picture.rgb, yuv=lambda: picture.yuv()[::-1])),
        "depth_and_masks": renderer(lambda p: ArrayPicture(p.rgb(), p.depth() * 1000, p.mask())),
    },
    RobotSuite: {
        "it_is_the_same": robot(lambda piper: piper.but(notes=[str(next(calls))])),
        "its_links": robot(lambda piper: piper.but(links=[piper.links[0], *piper.links[:0:-1]])),
        "every_name": robot(lambda piper: piper.but(flange="wrist")),
        "its_joints": robot_links(joint_with(axis=(0, 1, 1))),
        "what_moves": robot_links(lambda link: link.but(inertia=None)),
        "it_has_shapes": robot_links(lambda link: link.but(pose=Pose(xyz=np.multiply(link.pose.xyz, 1000).tolist()))),
        "a_grippers_jaws": robot(lambda piper: piper.but(gripper=piper.gripper.but(jaws=piper.gripper.jaws[::-1]))),
        "a_hands": robot(lambda piper: piper.but(hand=Hand(joints=piper.joints, tips=["base_link", "link1"]))),
    },
    SourceSuite: {
        "it_claims": source(reads=lambda path: True),
        "every_arm": joints(lambda rows: rows[1:]),
        "readings": joints(np.degrees),
        "frames": source(masks_for_images),
        "a_damaged": source(read=lambda path, rig: (path / "recording.yaml").read_text(encoding="utf-8")),
    },
}


@pytest.mark.parametrize(
    ("suite", "test"), [(suite, name) for suite in FAULTS for name in vars(suite) if name.startswith("test_")]
)
def test_the_fault_is_caught(suite, test, tmp_path):
    [plugin] = [plugin for start, plugin in FAULTS[suite].items() if test.startswith(f"test_{start}")]
    tested = suite()
    setattr(tested, suite.__name__.removesuffix("Suite").lower(), plugin)
    tested.rig, tested.sample = "piper-dual", recordings.folder(tmp_path)
    with pytest.raises(AssertionError):
        getattr(tested, test)()
