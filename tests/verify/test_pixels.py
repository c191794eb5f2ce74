"""The machine checks, on one small episode that is spoilt in each way."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from episodes import executed, installed
from rigfarm.model import look_at
from rigfarm.optics import draw_appearance, parse_look
from rigfarm.verify.pixels.findings import spells
from rigfarm.verify.pixels.inspection import Inspector

HIGH, PART = "cam_high", slice(60, 120)
CLOTH = np.s_[:, 90:110, 70:95]


class Episode:
    def __init__(self, rollout, look="random", steps=None, **lens):
        if steps:
            rollout = replace(rollout, state=rollout.state[:steps], action=rollout.action[:steps])
        rig = rollout.model.rig
        cameras = {name: camera.resized(160, 120).but(**lens) for name, camera in rig.cameras.items()}
        appearance = draw_appearance(parse_look(look, None), rollout.model.but(rig=rig.but(cameras=cameras)), None, 4)
        shots = [
            {name: (picture.rgb().copy(), picture.mask().copy()) for name, picture in step.items()}
            for step in installed().renderers["raster"].render(rollout, appearance)
        ]
        self.rollout, self.inspector = rollout, Inspector(rollout, appearance.cameras)
        self.frames, self.masks = ({name: np.array([s[name][k] for s in shots]) for name in cameras} for k in (0, 1))

    def mask(self, link, camera=HIGH):
        return self.masks[camera] == self.rollout.link_index[link]

    def inspect(self, **changed):
        return self.inspector.inspect_frames(changed.items() or self.frames.items())


@pytest.fixture(scope="module")
def episode():
    return Episode(executed("weigh-apple").rollout)


def in_part(frames, spoilt):
    frames = frames.copy()
    frames[PART] = np.clip(spoilt[PART], 0, 255)
    return frames


def test_a_clean_episode_passes_in_any_colours(episode):
    grain = np.random.default_rng(0).normal(0, 3, (1, 120, 160, 3))
    assert episode.inspect().verdict == "pass"
    others = {
        name: np.uint8((each[..., ::-1] * (0.8, 0.9, 1.1) + grain).clip(0, 255))
        for name, each in episode.frames.items()
    }
    assert episode.inspect(**others).failures == []


def test_a_lens_is_honoured(episode):
    bent = Episode(episode.rollout, steps=20, distortion=(-0.3, 0.1, 0, 0))
    assert bent.inspect().failures == []
    assert bent.inspect(**{name: each[:20] for name, each in episode.frames.items()}).verdict == "fail"


def without_the_scale(episode, frames):
    masks = episode.masks[HIGH] >= episode.rollout.link_index["scale"]
    grown = np.array([cv2.dilate(np.uint8(each), np.ones((3, 3))) for each in masks])
    return np.where(grown[..., None], np.median(frames[0, 60:], axis=(0, 1)), frames)


def with_a_cloth(episode, frames, color=(30, 60, 200)):
    frames = frames.copy()
    frames[CLOTH][episode.masks[HIGH][CLOTH] == episode.rollout.link_index["table"]] = color
    return frames


SPOILERS = {
    "missing": without_the_scale,
    "invented": with_a_cloth,
    "displaced": lambda _, frames: np.roll(frames, 5, axis=2),
    "timing": lambda _, frames: np.roll(frames, 4, axis=0),
    "frozen": lambda _, frames: frames[[PART.start] * len(frames)],
    "flicker": lambda _, frames: frames * np.resize([0.9, 1.1], len(frames))[:, None, None, None],
    "blank": lambda _, frames: frames * 0,
    "seam": lambda _, frames: frames * 0.8,
}


@pytest.mark.parametrize("cause", SPOILERS)
def test_a_fault_in_one_camera_is_found_where_it_is(episode, cause):
    frames = episode.frames[HIGH]
    findings = episode.inspect(cam_high=in_part(frames, SPOILERS[cause](episode, frames))).findings
    assert cause in {finding.cause for finding in findings}
    assert all(PART.start - 4 <= finding.first <= finding.last <= PART.stop + 4 for finding in findings)


def test_a_thing_that_is_there_throughout_is_found_unless_a_photograph_shows_it(episode):
    frames = with_a_cloth(episode, episode.frames[HIGH])
    assert [finding.cause for finding in episode.inspect(cam_high=frames).findings] == ["invented"]
    plate = np.full_like(frames[0], np.median(frames[0], axis=(0, 1)))
    plate[90:110, 70:95] = 30, 60, 200
    camera = episode.inspector.cameras[HIGH]
    assert Inspector(episode.rollout, {HIGH: camera}, [(HIGH, plate)]).inspect_frames([(HIGH, frames)]).failures == []


def test_a_thing_of_a_shadows_colour_is_found_where_nothing_casts_one(episode):
    frames = episode.frames[HIGH]
    shadow = 0.7 * np.median(frames[CLOTH], axis=(0, 1, 2))
    assert [each.cause for each in episode.inspect(cam_high=with_a_cloth(episode, frames, shadow)).findings] == [
        "invented"
    ]


def test_a_faint_thing_that_comes_in_one_step_is_found_even_in_the_room(episode):
    frames = episode.frames[HIGH].copy()
    frames[PART, :10, 60:80] = 0.75 * frames[PART, :10, 60:80]
    found = [(each.cause, each.last) for each in episode.inspect(cam_high=frames).findings]
    assert found == [("seam", PART.start), ("seam", PART.stop)]


def test_a_thing_that_rides_along_with_a_camera_is_found(episode):
    name = max(episode.frames, key=lambda each: np.ptp(episode.frames[each][::20], axis=0).mean())
    frames = episode.frames[name].copy()
    frames[:, 10:35, 20:45] = 0.7 * frames[:, 10:35, 20:45]
    assert any("rides along" in each.detail for each in episode.inspect(**{name: frames}).findings)


def test_a_held_object_that_goes_is_found(episode):
    heights = episode.rollout.poses("apple")[: episode.rollout.steps, 2]
    frames, gone = episode.frames[HIGH].copy(), episode.mask("apple") & (heights > heights[0] + 0.05)[:, None, None]
    frames[gone] = np.median(frames[0, 40:], axis=(0, 1))
    assert "missing" in {each.cause for each in episode.inspect(cam_high=frames).findings}


def test_a_thing_that_a_cluttered_photograph_lacks_is_found(episode):
    clutter = cv2.resize(np.random.default_rng(0).integers(60, 200, (9, 12, 3), np.uint8), (160, 120))
    table = episode.mask("table")[..., None]
    frames, camera = np.where(table, clutter, episode.frames[HIGH]), episode.inspector.cameras[HIGH]
    inspector = Inspector(episode.rollout, {HIGH: camera}, [(HIGH, clutter)])
    assert inspector.inspect_frames([(HIGH, frames)]).failures == []
    [finding] = inspector.inspect_frames([(HIGH, with_a_cloth(episode, frames))]).findings
    assert "photograph does not have" in finding.detail


def test_a_jerk_that_the_rollout_has_is_no_seam(episode):
    rollout = episode.rollout
    poses = rollout.trace.link_poses.copy()
    poses[9:, : len(rollout.model.rig.links), :2] += 0.08
    trace = replace(rollout.trace, link_poses=poses)
    still, jerked = (Episode(each, steps=20) for each in (rollout, replace(rollout, trace=trace)))
    assert jerked.inspect().failures == []
    assert "seam" in {finding.cause for finding in still.inspect(**jerked.frames).findings}


def test_a_small_object_that_is_two_pixels_too_wide_is_found(episode):
    frames, disc = episode.frames[HIGH].copy(), cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (5, 5))
    for frame, apple in zip(frames[:45], episode.mask("apple"), strict=False):
        frame[cv2.dilate(np.uint8(apple), disc) > apple] = np.median(frame[apple], axis=0)
    assert "enlarged" in {finding.cause for finding in episode.inspect(cam_high=frames).findings}


def test_an_object_has_one_colour_in_all_views(episode):
    apple, frames = episode.mask("apple"), episode.frames[HIGH].copy()
    frames[apple] = 40, 60, 200
    findings = episode.inspect(**episode.frames | {HIGH: frames}).findings
    assert {(finding.cause, finding.camera) for finding in findings} == {("views", HIGH)}


def test_a_display_must_light_when_the_rollout_says(episode):
    early = replace(episode.rollout)
    vars(early)["signals"] = {"scale": np.full_like(episode.rollout.signals["scale"], 150)}
    assert {finding.cause for finding in episode.inspect(**Episode(early).frames).findings} == {"display"}


def test_noise_fails_and_a_camera_that_sees_nothing_abstains(episode):
    noise = np.random.default_rng(0).integers(256, size=episode.frames[HIGH].shape, dtype=np.uint8)
    assert episode.inspect(cam_high=noise).verdict == "fail"
    away = episode.inspector.cameras[HIGH].but(parent_from_camera=look_at((9, 0, 1), (10, 0, 1)).tolist())
    inspection = Inspector(episode.rollout, {HIGH: away}).inspect_frames([(HIGH, np.full_like(noise, 90))])
    assert (inspection.verdict, inspection.failures[0].cause) == ("abstain", "nothing_seen")


@given(st.lists(st.booleans()), st.integers(1, 4), st.integers(0, 3))
def test_spells_are_apart_and_long_enough(flags, least, gap):
    found = list(spells(np.array(flags, bool), least, gap))
    for first, last in found:
        assert flags[first] and flags[last] and sum(flags[first : last + 1]) >= least
        assert not any(flags[max(first - gap - 1, 0) : first] + flags[last + 1 : last + gap + 2])
    assert bool(found) >= ("1" * least in "".join(str(int(flag)) for flag in flags))
