"""Damaged farms, and the reruns that mend them."""

import json
import shutil

from farm.clips import read, write
from farm.farms import EPISODES, OPTIONS, content, files
from rigfarm import api
from rigfarm.farm.records import seal_of


def flip(path, at=-40):
    """In place, so that the dataset's link to a video is damaged too."""
    damaged = bytearray(path.read_bytes())
    damaged[at] ^= 1
    path.write_bytes(damaged)


def failing(farm):
    return {each.index: each.causes for each in api.verify(farm, workers=1).episodes if each.verdict != "pass"}


def test_a_rerun_replaces_what_verify_finds(farm, copy, task):
    flip(copy / "episodes/000000/rollout.npz", 999)
    (copy / "episodes/000001/cam_left_wrist.mp4").unlink()
    shutil.rmtree(copy / "episodes/000002")
    flip(copy / "episodes/000003/cam_high.mp4")
    assert failing(copy) == {0: ("damaged",), 1: ("no_file",), 2: ("damaged",), 3: ("damaged",)}
    shutil.rmtree(copy / "assets")
    result = api.run(task, out=copy, n=EPISODES, workers=1, **OPTIONS)
    assert (result.admitted, result.shortfall) == (EPISODES, None)
    assert files(copy) == files(farm)


def test_a_farm_that_was_drawn_again_is_mended_too_and_a_users_video_is_kept(farm, tmp_path):
    out, options = tmp_path / "again", {"n": 2, "seed": 9, "workers": 1}
    api.render(farm, out=out, **options)
    before = content(out)
    video = out / "episodes/000000/cam_high.mp4"
    theirs = write(read(video.read_bytes()).repeat(2, 1).repeat(2, 2))
    video.write_bytes(theirs)
    flip(out / "episodes/000001/meta.json")
    flip(max((out / "assets").iterdir(), key=lambda path: path.stat().st_size), 999)
    assert api.render(farm, out=out, **options).shortfall is None
    assert list(files(out / "replaced").values()) == [theirs]
    shutil.rmtree(out / "replaced")
    assert content(out) == before and not failing(out)


def test_an_episode_that_comes_out_otherwise_is_replaced_whole(farm, copy, task, caplog):
    path = copy / "episodes/000001/meta.json"
    meta = json.loads(path.read_text())
    # As if another processor had made it.
    meta["files"]["rollout.npz"]["sha256"] = "0" * 64
    path.write_text(json.dumps(meta | {"seal": seal_of(meta)}))
    api.run(task, out=copy, n=EPISODES, workers=1, **OPTIONS)
    assert "Episode 1 came out otherwise" in caplog.text and files(copy) == files(farm)


def test_an_episode_that_cannot_be_made_again_is_named_and_left_out_of_the_dataset(copy, tmp_path):
    out = tmp_path / "again"
    api.render(copy, out=out, n=2, workers=1)
    shutil.rmtree(out / "episodes/000001")
    (copy / "episodes/000001/rollout.npz").unlink()
    result = api.render(copy, out=out, n=2, workers=1)
    assert result.shortfall.startswith("Episode 1 is damaged") and "rollout.npz: missing" in result.shortfall
    assert result.admitted == json.loads((out / "lerobot/meta/info.json").read_text())["total_episodes"] == 1
