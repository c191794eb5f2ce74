"""`rigfarm compare`, and its measures on clips whose faults are known."""

import json
import shutil
import sys
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from farm.farms import OPTIONS, files, write_task
from rigfarm import api
from rigfarm.api.comparing import compare
from rigfarm.cli import main
from rigfarm.errors import InputError, RigfarmError
from rigfarm.farm.comparison import comparing, realism
from rigfarm.farm.comparison.agreement import agreement
from rigfarm.model import Image, Scene
from rigfarm.model.scene_frames import Reference, UsedFrames

STEPS = 48


def clip(lag=0, ground=60, ink=200):
    frames = np.full((STEPS, 144, 256), ground, np.uint8)
    for step, frame in enumerate(frames):
        turn = (step - lag) / 12
        x, y = round(128 + 40 * np.cos(turn)), round(72 + 30 * np.sin(turn))
        cv2.rectangle(frame, (x - 20, y - 14), (x + 20, y + 14), ink, -1)
        cv2.circle(frame, (x, y), 7, ground, -1)
        frame[:] = cv2.GaussianBlur(frame, (5, 5), 1.2)
    return frames


def test_other_colours_agree_and_a_late_video_does_not():
    recoloured, late = agreement(clip(), clip(ground=180, ink=70)), agreement(clip(), clip(lag=12))
    assert min(recoloured.motion, recoloured.structure) > 0.99 and recoloured.flow_agreement > 0.9
    assert max(late.motion, late.structure, late.flow_agreement) < 0.4
    assert late.flow_error > 3 * recoloured.flow_error
    assert recoloured.jumps == late.jumps == 0


def test_a_jump_counts_unless_the_plain_pictures_have_it_too():
    jumping = clip()
    jumping[20:] += 30
    assert agreement(clip(), jumping).jumps == pytest.approx(1000 / (STEPS - 1))
    assert agreement(jumping, jumping).jumps == 0


def test_a_frozen_video_scores_nothing_and_a_still_rollout_gives_no_figure():
    frozen = np.repeat(clip()[:1], STEPS, axis=0)
    assert agreement(clip(), frozen).motion == 0
    assert agreement(frozen, frozen)[::3] == (None, None)


def test_kid_is_zero_within_a_distribution_and_as_published_between_orthogonal_ones():
    axes = np.eye(768)
    assert realism.kid(axes[[0] * 5], axes[[1] * 7]) == pytest.approx(7.8, abs=0.03)
    samples = np.random.default_rng(0).normal(1, 1, (200, 2, 6, 16))
    distances = [realism.kid(*(pair / np.linalg.norm(pair, axis=-1, keepdims=True))) for pair in samples]
    assert abs(np.mean(distances)) < 3 * np.std(distances) / np.sqrt(len(distances))


def test_frames_that_made_the_scene_are_left_out():
    cameras = {"top": SimpleNamespace(images=range(21)), "side": SimpleNamespace(images=range(4))}
    used = UsedFrames(recording="since renamed", camera="top", frames=(0, 5, 6))
    middle = Reference(progress=0.5, positions={}, images={"top": Image(np.zeros((2, 2, 3)))})
    scene = Scene(cameras={}, frames_used=(used,), references=(middle,))
    frames = realism.unused_frames(SimpleNamespace(cameras=cameras), [scene])
    assert frames == {"top": tuple(sorted(set(range(21)) - {0, 5, 6, 10}))}


def test_dinov2_finds_a_shifted_picture_nearer_than_another():
    hub = pytest.importorskip("huggingface_hub")
    if not isinstance(hub.try_to_load_from_cache(realism.MODEL, "model.safetensors"), str):
        pytest.skip(f"{realism.MODEL} has not been downloaded")
    noise = np.random.default_rng(0).integers(0, 255, (144, 256), np.uint8)
    pictures = [realism.cropped(np.dstack([each] * 3)) for each in (clip()[0], clip()[3], noise)]
    first, shifted, other = realism.load_features()(pictures)
    assert first @ first == pytest.approx(1) and first @ shifted > first @ other + 0.3


@pytest.fixture(scope="module")
def farms(tmp_path_factory):
    root = tmp_path_factory.mktemp("côte à côte")
    api.run(write_task(root / "task"), out=root / "plain", n=1, workers=1, look="plain", **OPTIONS)
    api.render(root / "plain", out=root / "<b>red", look="red checked tablecloth", workers=1)
    return root / "plain", root / "<b>red"


@pytest.fixture(scope="module")
def recording(farms, tmp_path_factory, piper_dual):
    """The second farm's own video, as if it were real."""
    folder = tmp_path_factory.mktemp("recording")
    shutil.copy(farms[1] / "episodes/000000/cam_high.mp4", folder)
    steps = json.loads((farms[1] / "episodes/000000/meta.json").read_text())["steps"]
    np.save(folder / "joints.npy", np.tile([piper_dual.home()[name] for name in piper_dual.arms[0].joints], (steps, 1)))
    arm = {"joints": {"path": "joints.npy", "units": "rad"}}
    described = {"version": 1, "fps": 30, "arms": {"left": arm, "right": arm}}
    (folder / "recording.yaml").write_text(
        json.dumps(described | {"cameras": {"cam_high": {"images": "cam_high.mp4"}}})
    )
    return folder


@pytest.mark.slow
def test_the_table_and_the_page_show_every_farm_and_leave_it_as_it_was(farms, tmp_path, capsys):
    before, out = files(farms[0]), tmp_path / "new" / "page.html"
    for _ in range(2):
        assert main(["compare", *map(str, farms), "--out", str(out)]) == 0
        said = capsys.readouterr().out
    assert "red checked tablecloth" in said and "1 of 1, 100%" in said and "No KID: it needs --real" in said
    page = out.read_text()
    assert page.count("data:image/jpeg") == 2 * 3 * 3 and "<b>" not in page and "&lt;b&gt;red" in page
    assert files(farms[0]) == before


def test_the_farm_that_looks_like_the_recording_has_the_least_kid(farms, recording, tmp_path, monkeypatch, capsys):
    def hues(pictures):
        means = np.array([each.mean(axis=(0, 1)) for each in pictures])
        return means / np.linalg.norm(means, axis=1, keepdims=True)

    monkeypatch.setattr(comparing, "load_features", lambda: hues)
    assert main(["compare", *map(str, farms), "--real", str(recording), "--out", str(tmp_path / "a"), "--json"]) == 0
    result = json.loads(capsys.readouterr().out)
    plain, red = result["farms"]
    assert abs(red["kid"]) < 0.1 * plain["kid"] and list(red["kid_by_camera"]) == list(result["real_frames"])
    assert plain["structure"] > red["structure"] and result["same_rollouts"]


def test_without_the_vision_extra_kid_says_why_it_is_missing(farms, recording, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(RigfarmError):
        realism.load_features()
    (row,) = compare(farms[0], real=recording, out=tmp_path / "page.html").farms
    assert row.kid is None and "rigfarm[vision]" in row.kid_missing and row.structure > 0.5


def test_bad_input_is_named_and_no_other_file_is_replaced(farms, tmp_path):
    notes, damaged = tmp_path / "notes.html", shutil.copytree(farms[0], tmp_path / "damaged")
    notes.write_text("mine")
    (damaged / "episodes/000000/cam_high.mp4").write_bytes(b"not a video")
    for arguments, message in [
        ({"out": notes}, "not an earlier comparison"),
        ({"out": tmp_path}, "is a folder"),
        ({"n": 0}, "-n"),
        ({"episode": 1}, "--real"),
        ({"real": tmp_path / "absent"}, "no such file"),
        ({"farms": [tmp_path]}, "not a farm"),
        ({"farms": [damaged]}, "cam_high.mp4: missing or damaged"),
    ]:
        with pytest.raises(InputError, match=message):
            compare(**{"farms": farms, "out": tmp_path / "page.html"} | arguments)
    assert notes.read_text() == "mine" and not (tmp_path / "page.html").exists()
