"""Columns, units and actions, from numbers whose truth is known."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from recordings import GRIPPERS, NAMES, take
from rigfarm.errors import InputError
from rigfarm.model import Behaviour, Dialect, Keys, Log, RecordedCamera, decode, joints_of
from rigfarm.model.decoding.ticks import ticks_between

DEGREES = 180 / np.pi


def log_of(given, cameras=("top",), **more):
    names = {"state_names": given.names, "action_names": given.names}
    cameras = dict.fromkeys(cameras, RecordedCamera(images=[]))
    return Log(
        path=Path("set"), state=given.state, action=given.action, cameras=cameras, fps=30, keys=Keys(), **names | more
    )


def rows(recording, joints="joints", gripper="gripper"):
    return np.column_stack([getattr(arm, part) for arm in recording.arms.values() for part in (joints, gripper)])


def speaking(rig, **channels):
    return Behaviour(dialect=Dialect(rate=30, channels=channels)).applied(rig)


def shares(rig, given, closed, opened):
    gripper = rig.arms[0].gripper
    slope = (opened - closed) / (gripper.max_width - gripper.travel[0].width)
    return given.scaled(gripper=slope, shut=closed - slope * gripper.travel[0].width)


@pytest.mark.parametrize(("joints", "gripper"), [(1, 1e3), (DEGREES, 1), (DEGREES, 1e3), (1e3 * DEGREES, 1e6)])
@pytest.mark.parametrize("seed", range(3))
def test_units_are_inferred_and_a_farm_would_write_the_same_numbers(joints, gripper, seed, piper_dual):
    truth = take(60, seed)
    written = truth.scaled(joints, gripper)
    recording = decode(log_of(written), piper_dual)
    np.testing.assert_allclose(rows(recording), truth.state, atol=1e-9)
    channels = Behaviour(dialect=recording.dialect).applied(piper_dual).state_channels
    again = np.column_stack([channel.encode(column) for channel, column in zip(channels, truth.state.T, strict=True)])
    np.testing.assert_allclose(again, written.state, atol=1e-6)
    assert recording.notices and not recording.arms["left"].guessed


def test_ticks_and_shares_of_the_travel_are_read_but_called_guessed(piper_dual):
    truth = take(60)
    limits = [joints_of(piper_dual.links).get(channel.source) for channel in piper_dual.state_channels]
    lower, upper = np.transpose([(joint.lower, joint.upper) if joint else (0, 1) for joint in limits])
    for state in (2048 + truth.state * 4096 / (2 * np.pi), 200 * (truth.state - lower) / (upper - lower) - 100):
        state[:, GRIPPERS] = truth.state[:, GRIPPERS]
        # At rest, where every episode begins, the shares show that they are no degrees.
        state[0, 1], expected = state[0, 1] if state.max() > 200 else -100, truth.state[1:]
        recording = decode(log_of(truth.but(state=state, action=state)), piper_dual)
        np.testing.assert_allclose(rows(recording)[1:], expected, atol=1e-9)
        assert recording.arms["left"].guessed


def test_a_gripper_that_fits_both_ways_is_asked_about(piper_dual):
    truth = take(60)
    written = shares(piper_dual, truth, 1, 0)
    with pytest.raises(
        InputError, match=r"`channels.gripper` is \{closed: 0.0, open: 1.0\} or \{closed: 1.0, open: 0.0"
    ):
        decode(log_of(written), piper_dual)
    told = speaking(piper_dual, gripper={"closed": 1, "open": 0})
    np.testing.assert_allclose(rows(decode(log_of(written), told)), truth.state, atol=1e-9)


@pytest.mark.parametrize("ends", [(0, 1), (1, 0), (255, 0)])
def test_a_gripper_that_stalls_shows_which_way_it_closes(ends, piper_dual):
    truth = take(90)
    truth.action[:, GRIPPERS] = np.repeat([0.06, 0.015, 0.06], 30)[:, None]
    truth.state[:, GRIPPERS] = np.repeat([0.06, 0.03, 0.06], [33, 30, 27])[:, None]
    recording = decode(log_of(shares(piper_dual, truth, *ends)), piper_dual)
    np.testing.assert_allclose(rows(recording, "commands", "gripper_commands"), truth.action, atol=1e-9)


def test_a_grippers_action_may_have_a_unit_of_its_own(piper_dual):
    truth = take(60)
    recording = decode(log_of(truth.but(action=shares(piper_dual, truth, 1, 0).action)), piper_dual)
    np.testing.assert_allclose(rows(recording, "commands", "gripper_commands"), truth.action, atol=1e-9)


@pytest.mark.parametrize("seed", range(3))
def test_columns_go_by_their_names(seed, piper_dual):
    truth, order = take(), np.random.default_rng(seed).permutation(16)
    names = [*(name.replace("joint", "Joint_") + ".pos" for name in NAMES), "left_joint1.vel", "right_eef_x"]
    state = np.hstack([truth.state, truth.state[:, :2] * 99])[:, order]
    recording = decode(log_of(truth.but(state=state, action=state, names=[names[n] for n in order])), piper_dual)
    np.testing.assert_allclose(rows(recording), truth.state)
    assert [channel.name for channel in Behaviour(dialect=recording.dialect).applied(piper_dual).state_channels] == [
        names[n] for n in order if n < 14
    ]
    assert "will lack" in recording.notices[-1]


@pytest.mark.parametrize("kind", ["next row's state", "copies", "changes", "neither"])
def test_actions_that_are_no_commands_are_not_taken_for_such(kind, piper_dual):
    truth = take(60)
    following = np.vstack([truth.state[1:], truth.state[-1:]])
    actions = {"next row's state": following, "copies": truth.state, "changes": truth.action - truth.state}
    recording = decode(log_of(truth.but(action=actions.get(kind, truth.action[:, ::-1]), names=None)), piper_dual)
    assert recording.arms["left"].commands is None and kind in " ".join(recording.notices)
    assert recording.dialect.dataset.deltas == (tuple(NAMES) if kind == "changes" else ())
    targets = {"changes": truth.action, "copies": truth.state}.get(kind, following)
    np.testing.assert_allclose(recording.logged.action, targets, atol=1e-9)


def test_a_wrong_rig_is_named(piper_dual):
    truth = take()
    with pytest.raises(InputError, match=r"set: episode 0: 14 values a frame.* has 7.*--arms 2"):
        decode(
            log_of(truth.but(names=None)),
            piper_dual.but(arms=piper_dual.arms[:1], state_channels=piper_dual.state_channels[:7]),
        )
    with pytest.raises(InputError, match=r"left_joint2 is -1\.\d+ in frame 0, .* Is this the robot that was recorded"):
        decode(log_of(truth.scaled(-1)), piper_dual)
    poses = [f"{side}.{axis}" for side in "lr" for axis in ("x", "y", "z", "roll", "pitch", "yaw", "gripper")]
    with pytest.raises(InputError, match="it holds no joints"):
        decode(log_of(truth.but(names=poses)), piper_dual)
    truth.state[7, 2] = np.nan
    with pytest.raises(InputError, match="column 2 of the state is no number in frame 7"):
        decode(log_of(truth), piper_dual)


def test_mounts_come_from_the_rig_then_from_names_that_leave_no_doubt(piper_dual):
    names = {"cam_right_wrist": ("right", True), "leftWristRGB": ("left", True), "overhead": (None, True)}
    names |= {"wrist": (None, False), "front": (None, False), "left": (None, False)}
    cameras = decode(replace(log_of(take(), names), keys=None), piper_dual).cameras
    assert {name: (camera.mount, camera.mount_known) for name, camera in cameras.items()} == names


@pytest.mark.parametrize("seed", range(20))
def test_the_steps_of_an_encoder_give_its_travel(seed):
    random = np.random.default_rng(seed)
    travel = int(random.integers(600, 2000)) * 2 + 1
    ticks = np.clip(travel // 2 + np.cumsum(random.integers(-12, 13, 200)), 0, travel)
    assert ticks_between((ticks / travel * 200 - 100).astype(np.float32).astype(float), -100, 100) == travel
    assert ticks_between(random.uniform(-100, 100, 200).round(seed % 4), -100, 100) is None


def test_readings_that_pass_the_grippers_width_are_no_millimetres(piper_dual):
    written = take(60).scaled(gripper=1000)
    written.state[0, GRIPPERS] = 1200 * piper_dual.arms[0].gripper.max_width
    with pytest.raises(InputError, match=r"channels\.gripper"):
        decode(log_of(written), piper_dual)
