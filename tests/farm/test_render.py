"""The same rollouts drawn again: by another renderer, in chunks, and under a reviewer."""

import json
import shutil

import pytest

from farm import stand_ins
from farm.farms import EPISODES, attempts, files
from rigfarm import api
from rigfarm.cli import main
from rigfarm.farm.blame import blamed
from rigfarm.farm.filming import film
from rigfarm.farm.origin import Rollouts
from rigfarm.farm.reorder import reorder_job
from rigfarm.model import Scene, SceneCamera, SceneTable
from rigfarm.optics import ArrayPicture
from rigfarm.verify.pixels import Finding
from rigfarm_renderers.raster import Raster


@pytest.fixture
def plugin(tmp_path_factory, monkeypatch):
    stand_ins.install(folder := tmp_path_factory.mktemp("site"))
    monkeypatch.syspath_prepend(folder)


@pytest.fixture
def filmed(farm):
    """The first rollout through the stand-in, in this process."""

    def filmed(bad=0, says=None):
        rollouts = Rollouts(farm)
        reviewer = says and stand_ins.Puppet().connect({"says": says}, farm)
        accepted = rollouts.outcome(rollouts.sound[0].index, rollouts.job)
        return film(rollouts.job, stand_ins.Chunky(bad), reviewer, accepted)

    return filmed


@pytest.mark.slow
def test_a_renderer_that_fails_stops_the_run_and_a_resume_gives_the_same_episodes(farm, tmp_path, plugin, monkeypatch):
    out, broken = tmp_path / "again", tmp_path / "broken"
    broken.touch()
    monkeypatch.setenv(stand_ins.BROKEN, str(broken))
    options = {"renderer": "chunky", "settings": {"bad": "1"}, "agent": "puppet:says=pass", "workers": 1}
    stopped = api.render(farm, out=out, **options)
    assert "The weights have gone." in stopped.shortfall and stopped.admitted == 1
    assert stopped.causes.keys() <= {line["cause"] for line in attempts(farm)}
    broken.unlink()
    assert api.render(farm, out=out, **options).admitted == EPISODES
    same = [{name: each for name, each in files(one / "episodes").items() if "meta" not in name} for one in (farm, out)]
    assert same[0].keys() == same[1].keys()
    assert all(same[0][name] == same[1][name] for name in same[0] if name.endswith(".npz"))
    assert [line["cause"] for line in attempts(out)] == [line["cause"] for line in attempts(farm)]
    assert not any("execute" in line["seconds"] for line in attempts(out))
    assert json.loads((out / "contract/settings.json").read_text()) == {"bad": 1}
    with pytest.raises(api.InputError, match=r"settings \(--set\) differ in: settings\.json"):
        api.render(farm, out=out, **options | {"settings": {"bad": "2"}})


def test_refused_pictures_are_kept_shown_and_not_exported(farm, tmp_path, plugin, capsys):
    flags = ["--renderer", "chunky", "--set", "bad=9", "--agent", "none", "--redraws", "0", "--size", "96x72"]
    assert main(["render", str(farm), "--out", str(tmp_path), "--workers", "1", "--json", *flags]) == 1
    result, refused = json.loads(capsys.readouterr().out), [x for x in attempts(tmp_path) if x["stage"] == "verify"]
    assert (result["admitted"], result["dataset"], len(refused)) == (0, None, EPISODES)
    evidence = f"rejects/{refused[0]['index']:06d}"
    assert files(tmp_path / evidence)["rollout.npz"] == files(farm / "episodes/000000")["rollout.npz"]
    assert json.loads((tmp_path / evidence / "meta.json").read_text())["videos"]["cam_high"]["width"] == 96
    assert f'src="{evidence}/cam_high.mp4' in (tmp_path / "report.html").read_text()
    assert len(Rollouts(tmp_path).sound) == EPISODES

    # Rejects may be deleted or damaged: the run still reports, and the others are still drawn again.
    (tmp_path / evidence / "meta.json").write_text("{")
    assert main(["render", str(farm), "--out", str(tmp_path), "--workers", "1", *flags]) == 1
    assert evidence not in (tmp_path / "report.html").read_text()
    again = api.render(tmp_path, out=tmp_path.with_name(f"{tmp_path.name}-again"), renderer="raster", workers=1)
    assert (again.admitted, again.shortfall, again.causes["no_rollout"]) == (EPISODES - 1, None, 1)
    (tmp_path / f"rejects/{refused[1]['index']:06d}/rollout.npz").unlink()
    assert Rollouts(tmp_path).wanted(None, again.report.parent) == EPISODES - 1


def test_a_renderer_without_chunks_is_checked_too(farm):
    class UpsideDown:
        def render(self, rollout, appearance):
            for step in Raster().render(rollout, appearance):
                yield {name: ArrayPicture(each.rgb()[::-1].copy()) for name, each in step.items()}

    rollouts = Rollouts(farm)
    outcome = film(rollouts.job, UpsideDown(), None, rollouts.outcome(rollouts.sound[0].index, rollouts.job))
    assert (outcome.meta.attempt.stage, outcome.meta.attempt.verdict) == ("verify", "fail")
    assert outcome.meta.findings and "cam_high.mp4" in outcome.files


def test_only_the_bad_chunk_is_drawn_again(filmed):
    clean, mended = filmed(), filmed(bad=2)
    assert (clean.meta.redrawn, mended.meta.redrawn) == ((), (1, 1))
    assert mended.meta.attempt.passed and mended.files == clean.files


def test_a_chunk_that_stays_bad_uses_its_budget_and_no_more(filmed):
    outcome = filmed(bad=4, says="pass")
    assert (outcome.meta.attempt.stage, outcome.meta.attempt.verdict) == ("verify", "fail")
    assert (outcome.meta.redrawn, outcome.meta.reviews) == ((1, 1, 1), ())


@pytest.mark.parametrize(
    ("says", "cause", "redrawn"),
    [("pass", None, ()), ("unsure", "review_unsure", ()), ("fail", "review_invented", (0, 0, 0))],
)
def test_only_a_reviewers_pass_admits(filmed, says, cause, redrawn):
    meta = filmed(says=says).meta
    assert (meta.attempt.stage, meta.attempt.cause, meta.redrawn) == ("review", cause, redrawn)
    assert meta.attempt.cost is None


def test_a_reviewer_that_is_absent_gives_no_verdict(filmed):
    with pytest.raises(api.RigfarmError, match="Nobody answered"):
        filmed(says="nothing")


@pytest.mark.parametrize(
    ("findings", "chunks"),
    [
        ([], []),
        ([("missing", 18, 42), ("seam", 19, 20), ("seam", 39, 40), ("appearing", 0, 19)], [1]),
        ([("missing", 10, 30)], [0, 1]),
        ([("seam", 19, 20), ("seam", 39, 40)], [1]),
        ([("seam", 19, 20)], [0]),
        ([("seam", 39, 40)], [2]),
        ([("seam", 44, 45)], [2]),
        ([("frame_count", 0, 59)], [0, 1, 2]),
    ],
)
def test_findings_blame_their_own_chunks(findings, chunks):
    found = [Finding(cause=cause, camera="a", first=first, last=last, detail="") for cause, first, last in findings]
    assert blamed([range(20), range(20, 40), range(40, 60)], found) == chunks


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--renderer", "none"], "would draw nothing"),
        (["--renderer", "chunky"], 'renderer "chunky" are reviewed'),
        (["--set", "samples=4"], 'the renderer "raster" has no settings'),
        (["--set", "samples"], "not of the form KEY=VALUE"),
        (["--set", "a=1", "--set", "a=2"], "given twice"),
        (["--look", "real"], "needs --scene"),
        (["--redraws", "-1"], "not from 0"),
        (["-n", "9"], f"has {EPISODES} rollouts"),
    ],
)
def test_bad_options_leave_no_folder(farm, tmp_path, plugin, capsys, monkeypatch, flags, message):
    monkeypatch.delenv("ANTHROPIC_API_KEY", raising=False)
    monkeypatch.delenv("ANTHROPIC_AUTH_TOKEN", raising=False)
    assert main(["render", str(farm), "--out", str(tmp_path / "new"), "--workers", "1", *flags]) == 2
    assert message in capsys.readouterr().err and not (tmp_path / "new").exists()


def test_a_farm_is_not_drawn_into_itself_or_into_another(farm, copy):
    with pytest.raises(api.InputError, match="the farm that is read"):
        api.render(farm, out=farm / "episodes")
    with pytest.raises(api.InputError, match="made by `rigfarm run`"):
        api.render(farm, out=copy, workers=1)


def test_a_damaged_rollout_is_not_handed_on(copy):
    shutil.copy(copy / "episodes/000001/rollout.npz", copy / "episodes/000000")
    rollouts = Rollouts(copy)
    with pytest.raises(api.InputError, match=r"000000/rollout\.npz: missing or damaged"):
        rollouts.outcome(rollouts.sound[0].index, rollouts.job)


@pytest.mark.parametrize(
    ("aside", "higher", "message"), [(0, 0, None), (0.01, 0, "stands elsewhere"), (0, 0.02, "20 mm")]
)
def test_another_scene_must_have_the_same_cameras_and_table(
    farm, registry, tmp_path, monkeypatch, aside, higher, message
):
    rollouts = Rollouts(farm)
    rig = rollouts.sample.rig
    pose = [list(row) for row in rig.cameras["cam_high"].parent_from_camera]
    pose[1][3] += aside
    camera = SceneCamera(**dict(rig.cameras["cam_high"].resized(640, 480)) | {"parent_from_camera": pose})
    scene = Scene(
        cameras={"cam_high": camera}, table=SceneTable(**dict(rig.table) | {"height": rig.table.height + higher})
    )
    monkeypatch.setattr("rigfarm.farm.reorder.read_scene", lambda _: scene)
    options = dict.fromkeys(("renderer", "look", "size", "seed", "instruction"))
    if message is None:
        assert str(reorder_job(registry, rollouts, scene=tmp_path, settings={}, **options).look) == "real"
    else:
        with pytest.raises(api.InputError, match=message):
            reorder_job(registry, rollouts, scene=tmp_path, settings={}, **options)
