"""Whole runs, with real physics and videos."""

import json
import re
import shutil
import subprocess
import sys
from urllib.parse import unquote

import av
import numpy as np
import pytest

from farm.farms import EPISODES, FICKLE, FLAGS, OPTIONS, attempts, content, files, write_task
from rigfarm import api
from rigfarm.cli import main
from rigfarm.farm.child import Child
from rigfarm.farm.pool import Pool
from rigfarm.simulate.sandbox import Guest

CAMERAS = ("cam_high", "cam_left_wrist", "cam_right_wrist")


def test_every_attempt_is_kept_and_only_accepted_ones_are_filmed(first_run):
    farm, result, _ = first_run
    lines = attempts(farm)
    rejects = [line for line in lines if line["verdict"] == "fail"]
    assert [line["index"] for line in lines] == list(range(result.attempts))
    assert [line["episode"] for line in lines if line not in rejects] == list(range(EPISODES))
    assert rejects and result.causes == {rejects[0]["cause"]: len(rejects)}
    assert all("odd" in line["detail"] and "render" not in line["seconds"] for line in rejects)
    assert (result.admitted, result.cameras, result.shortfall) == (EPISODES, CAMERAS, None)


def test_an_episode_has_a_frame_for_each_action_and_shares_it_with_the_dataset(first_run):
    farm, result, _ = first_run
    steps = 0
    for number, episode in enumerate(sorted((farm / "episodes").iterdir())):
        with np.load(episode / "rollout.npz") as rollout:
            rows = len(rollout["action"])
        for camera in CAMERAS:
            with av.open(str(episode / f"{camera}.mp4")) as video:
                assert [(frame.width, frame.height) for frame in video.decode(video=0)] == [(64, 48)] * rows
            shared = farm / f"lerobot/videos/observation.images.{camera}/chunk-000/file-{number:03d}.mp4"
            assert shared.samefile(episode / f"{camera}.mp4")
        steps += rows
    assert steps == result.frames > 0


def test_progress_counts_up_and_ends_with_no_time_left(first_run):
    _, result, seen = first_run
    assert [state.attempts for state in seen] == list(range(result.attempts + 1))
    assert seen[0].seconds_left is None
    assert all(state.seconds_left > 0 for state in seen if 0 < state.admitted < EPISODES)
    assert (seen[-1].admitted, seen[-1].seconds_left) == (EPISODES, 0)


def test_the_farm_names_no_local_path(farm, task):
    for name in ("farm.json", "attempts.jsonl", "report.html", "episodes/000000/meta.json"):
        assert task.parent.parent.name not in (farm / name).read_text()


def test_the_report_is_offline_and_shows_text_as_text(farm):
    page = (farm / "report.html").read_text()
    links = [link for link in re.findall(r'(?:src|href)="([^"#]*)', page) if not link.startswith("data:")]
    assert sum(link.endswith(".mp4") for link in links) == EPISODES * len(CAMERAS)
    assert all((farm / unquote(link)).is_file() for link in links)
    assert "&lt;b&gt;odd" in page and "<b>odd" not in page


@pytest.mark.slow
def test_a_run_that_is_killed_and_resumed_by_two_workers_gives_the_same_farm(farm, task, tmp_path, capsys, monkeypatch):
    out, temporary = tmp_path / "farm", tmp_path / "temporary"
    temporary.mkdir()
    monkeypatch.setenv("TMPDIR", str(temporary))
    script = (
        "import sys; from rigfarm import api\n"
        "def hang(state):\n"
        "    if state.admitted: print('admitted', flush=True); sys.stdin.read()\n"
        f"api.run(sys.argv[1], out=sys.argv[2], n={EPISODES}, workers=1, progress=hang, **{OPTIONS})"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script, task, out], **pipes) as victim:
        assert victim.stdout.readline() == b"admitted\n", victim.stderr.read()
        before = files(out)
        assert main(["run", str(task), *FLAGS, "--out", str(out), "--workers", "1"]) == 2
        assert "in use by another run" in capsys.readouterr().err
        assert files(out) == before
        victim.kill()
        # Its worker shares this pipe, so the pipe ends only if the worker goes too.
        victim.communicate(timeout=60)
    assert not list(temporary.iterdir())
    monkeypatch.setattr("rigfarm.farm.crews.Pool", Pool)
    api.run(task, out=out, n=EPISODES, workers=2, **OPTIONS)
    assert content(out) == content(farm)


def test_a_kill_between_an_episode_and_its_line_loses_nothing(farm, copy, task):
    ledger = copy / "attempts.jsonl"
    ledger.write_bytes(ledger.read_bytes()[:-40])
    (copy / ".partial/draft").mkdir(parents=True)
    (copy / ".partial/draft/cam_high.mp4").write_bytes(b"half")
    shutil.rmtree(copy / "lerobot")
    api.run(task, out=copy, n=EPISODES, workers=1, **OPTIONS)
    assert files(copy) == files(farm)


def test_a_larger_n_extends(farm, copy, task, capsys):
    assert main(["run", str(task), *FLAGS, "--out", str(copy), "-n", "5", "--workers", "1", "--json"]) == 0
    result = json.loads(capsys.readouterr().out)
    assert result.keys() >= {"admitted", "attempts", "frames", "cameras", "seconds"}
    assert result["admitted"] == json.loads((copy / "lerobot/meta/info.json").read_text())["total_episodes"] == 5
    assert files(farm / "episodes").items() < files(copy / "episodes").items()


@pytest.mark.parametrize(
    ("flags", "named"),
    [
        (["--seed", "4"], "--seed was 3, not 4"),
        (["--size", "32x32"], "--size was 64x48, not 32x32"),
        (["--look", "plain"], "--look was random, not plain"),
        (["--instruction", "Wave."], "the task differs in: instruction"),
    ],
)
def test_other_options_are_refused_and_nothing_is_touched(farm, task, capsys, flags, named):
    before = files(farm)
    assert main(["run", str(task), *FLAGS, "--out", str(farm), "--workers", "1", *flags]) == 2
    [message] = capsys.readouterr().err.splitlines()
    assert named in message
    assert files(farm) == before


def test_an_edited_expert_cannot_add_to_a_farm(farm, tmp_path):
    with pytest.raises(api.InputError, match="the task differs in: expert"):
        api.run(write_task(tmp_path / "point", FICKLE.replace("0.02", "0.03")), out=farm, workers=1, **OPTIONS)


@pytest.mark.slow
def test_a_run_that_keeps_failing_stops_and_names_the_cause(tmp_path, capsys):
    task = write_task(tmp_path / "broken", "def solve(world):\n    yield world['cube']\n")
    out = tmp_path / "farm"
    assert main(["run", str(task), *FLAGS, "--out", str(out), "--renderer", "none", "--workers", "1"]) == 1
    printed, lines = capsys.readouterr(), attempts(out)
    assert f'commonest cause is "{lines[0]["cause"]}" (20 of 20 attempts)' in printed.err
    assert 'no object "cube"' in printed.err
    assert printed.out.rstrip().endswith(str(out / "report.html"))
    assert len(lines) == 20 and not (out / "episodes").exists()


@pytest.mark.slow
def test_a_worker_that_dies_is_replaced_and_its_attempt_is_made_again(
    farm, task, tmp_path, caplog, monkeypatch, processes
):
    send, victims, out = Child.send, [], tmp_path / "farm"

    def fatal(child, parcel):
        if parcel.header.get("stage") == "attempt" and not victims:
            victims.append(child)
            child.kill()
        send(child, parcel)

    monkeypatch.setattr(Child, "send", fatal)
    result = api.run(task, out=out, n=1, workers=1, renderer="none", **OPTIONS)
    assert "A worker died with status -9" in caplog.text
    assert files(out / "episodes/000000").keys() == {"rollout.npz", "meta.json"} and result.cameras == ()
    assert (out / "episodes/000000/rollout.npz").read_bytes() == (farm / "episodes/000000/rollout.npz").read_bytes()


def test_the_lerobot_export_is_the_farms_dataset(farm, tmp_path):
    assert api.export(farm, format="lerobot-v3", out=tmp_path).episodes == tuple(range(EPISODES))
    assert files(tmp_path) == files(farm / "lerobot")


def test_plain_mujoco_repeats_an_exported_episode(farm, tmp_path):
    import mujoco

    assert main(["export", str(farm), "--format", "mjcf", "--episode", "2", "--out", str(tmp_path)]) == 0
    model = mujoco.MjModel.from_xml_path(str(tmp_path / "scene.xml"))
    data = mujoco.MjData(model)
    mujoco.mj_resetDataKeyframe(model, data, model.key("start").id)
    for row in np.load(tmp_path / "ctrl.npy"):
        data.ctrl = row
        mujoco.mj_step(model, data)
    with np.load(farm / "episodes/000002/rollout.npz") as rollout:
        np.testing.assert_allclose(data.body("block").xpos, rollout["object/block"][-1, :3], atol=0.001)


@pytest.mark.parametrize(
    ("options", "message"),
    [({"format": "lerobot"}, 'Did you mean "lerobot-v3"'), ({"format": "mjcf", "episode": 4}, "Choices: 0 to 3")],
)
def test_a_bad_export_leaves_no_folder(farm, tmp_path, options, message):
    with pytest.raises(api.InputError, match=message):
        api.export(farm, out=tmp_path / "export", **options)
    assert not (tmp_path / "export").exists()


def test_an_export_leaves_damaged_episodes_out_and_names_the_file(copy, tmp_path, capsys):
    (copy / "episodes/000003/rollout.npz").write_bytes(b"PK")
    (video := copy / "episodes/000000/cam_high.mp4").write_bytes(video.read_bytes()[:-9])
    assert main(["export", str(copy), "--format", "lerobot-v3", "--out", str(tmp_path / "all"), "--json"]) == 1
    printed = capsys.readouterr()
    assert json.loads(printed.out)["episodes"] == [1, 2] and str(video) in printed.err
    assert json.loads((tmp_path / "all/meta/info.json").read_text())["total_episodes"] == 2
    with pytest.raises(api.InputError, match=r"000003/rollout\.npz: it is not the file"):
        api.export(copy, format="mjcf", episode=3, out=tmp_path / "one")
    assert not (tmp_path / "one").exists()
    assert api.export(copy, format="mjcf", out=tmp_path / "one").shortfall is None


def test_an_expert_that_something_else_kills_is_no_reject(farm, task, tmp_path, monkeypatch):
    ask, victims = Guest.ask, []

    def fatal(guest, *lines):
        if lines and "solve" in lines[0] and not victims:
            victims.append(guest)
            raise guest._post_mortem()
        return ask(guest, *lines)

    monkeypatch.setattr(Guest, "ask", fatal)
    api.run(task, out=tmp_path, n=1, workers=1, renderer="none", **OPTIONS)
    first = attempts(tmp_path)[0]
    assert victims[0].close().status == -9
    assert (first["verdict"], first["detail"]) == (attempts(farm)[0]["verdict"], attempts(farm)[0]["detail"])
