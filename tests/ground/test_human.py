"""A person's video, on made-up demonstrations whose truth is known. Things are told apart by colour, without SAM 2."""

import json
from copy import copy
from dataclasses import replace

import av
import numpy as np
import pytest

from aria_files import aria
from authoring.scripts import FINISH, Cast, write
from demonstrations import AWAY, FLOORS, FPS, HEIGHT, Play, Prop, Step
from people import egodex
from respondents import calling
from rigfarm.api import watching
from rigfarm.author.demonstration import write_task
from rigfarm.author.grounding import viewed
from rigfarm.author.harness.terms import Terms
from rigfarm.cli import main
from rigfarm.ground import load_scene
from rigfarm.ground.destination import check_destination
from rigfarm.ground.human.doubting import faults_of, manner_of
from rigfarm.ground.human.naming import likenesses
from rigfarm.ground.human.stops import find_stops, table_under
from rigfarm.ground.human.telling import Teller
from rigfarm.ground.human.things import Deed, Story, Thing
from rigfarm.ground.human.watching import watch
from rigfarm.model import Rollout, apply, invert
from stories import lid_off

RED, BLUE = (0.8, 0.12, 0.1), (0.15, 0.3, 0.8)
BLOCK = Prop("block", (0.07, 0.035, 0.04), RED, (0.17, 0.44), 0.5)
TRAY = Prop("tray", (0.17, 0.13, 0.035), BLUE, (0.03, 0.56), 0.2)


def tidying(**options):
    return Play({"block": BLOCK, "tray": TRAY}, [Step("right", "block", TRAY.at, FLOORS["tray"])], **options)


def watched(play, rig):
    return watch(play.recording(), rig, lambda _: None, segmenter=False)


@pytest.fixture(scope="module")
def play():
    return tidying(miss=(0.012, -0.018, 0))


@pytest.fixture(scope="module")
def seen(play, piper_dual):
    return watched(play, piper_dual)


def test_it_finds_the_hand_the_thing_the_times_and_the_container(play, seen):
    (subgoal,), semantics = seen.semantics.subgoals, seen.semantics
    assert (subgoal.hand, subgoal.object, subgoal.goal.type) == ("right", "red_object", "inside")
    assert (subgoal.grasp_frame, subgoal.release_frame) == pytest.approx(play.grasps[0], abs=2)
    assert {it.name: it.role for it in semantics.objects} == {"red_object": "manipulated", "blue_tray": "container"}
    assert seen.good and min(it.iou for it in semantics.objects) > 0.8


def test_things_have_their_true_sizes_and_start_where_the_video_shows_them(play, seen):
    head, things = seen.scene.cameras["head"], {it.name: it for it in seen.scene.objects}
    world_from_rig = play.heads[seen.backdrop.view.frame] @ invert(np.array(head.parent_from_camera))
    for name, prop in (("red_object", BLOCK), ("blue_tray", TRAY)):
        assert things[name].size == pytest.approx(prop.size, abs=0.008)
        assert apply(world_from_rig, things[name].position) == pytest.approx((*prop.at, HEIGHT), abs=0.008)


def test_the_plate_is_the_table_without_the_person_and_the_things(play, seen):
    frame = seen.backdrop.view.frame
    (filmed, labels), empty = play.draw(frame), play.draw(frame, empty=True)[0].astype(int)
    before, after = (np.abs(it - empty).max(axis=2) > 40 for it in (filmed, seen.backdrop.pixels))
    assert before[labels >= 0].mean() > 0.8 and after.sum() < 0.01 * before.sum()


def test_an_agent_corrects_names_and_what_was_done(seen, piper_dual, tmp_path):
    names = "objects: [{was: red_object, name: eraser, why: It has a sleeve.}]"
    done = """objects: {eraser: {type: deformable}}
subgoals: [{keep: 0, action: deform, goal: changed, description: Bend the eraser, why: Moment 5.}]"""
    replies = [
        calling(write("corrections.yaml", names), write("semantics.yaml", done.replace("0,", "3,")), FINISH),
        calling(write("semantics.yaml", done), FINISH, model="a model"),
    ]
    cast = Cast(viewer=replies)
    terms = Terms(agent="cast", respondent=cast, budget=None, rounds=4, say=lambda _: None)
    after = viewed(piper_dual, seen, tmp_path, terms)
    assert "keep: give a number from 0 to 0" in cast.told(1)
    assert set(after.things) == {it.name for it in after.scene.objects} == {"eraser", "blue_tray"}
    assert after.semantics.subgoals[0].provenance.note.startswith("Model-labelled by a model")
    [message] = write_task(tmp_path / "task", after.semantics, after.scene, piper_dual)
    assert "Bend the eraser" in message and "rigfarm author" in message


@pytest.mark.slow
def test_what_changes_its_shape_gets_no_task(piper_dual, tmp_path):
    props = {
        "open": Prop("block", (0.2, 0.16, 0.012), RED, (0.06, 0.5)),
        "folded": Prop("block", (0.1, 0.16, 0.02), RED, (0, 0), z=AWAY),
    }
    seen = watched(Play(props, [Step("right", "open", (-0.02, 0.54), becomes="folded")], side=320), piper_dual)
    [message] = write_task(tmp_path / "task", seen.semantics, seen.scene, piper_dual)
    assert "as in folding" in message and "rigfarm author" in message and not (tmp_path / "task").exists()


@pytest.mark.parametrize(
    ("steps", "word"),
    [
        ([Step("right", "block", (0, 0.5), roll=0.6)], ""),
        ([Step("right", "block", (0, 0.5), roll=1.6)], "Tip"),
        ([Step("right", "block", (0, 0.5), arch=0)], "Slide"),
        ([Step("right", "block", (0.1 * (-1) ** turn, 0.5)) for turn in range(4)], "Use"),
    ],
)
def test_a_carry_is_told_from_other_ways_to_another_place(steps, word):
    play = Play({"block": BLOCK}, steps, side=32)
    person = play.recording().person
    stops, times = find_stops(person, FPS), (play.grasps[0][0], play.grasps[-1][1])
    ends = [next(it for it in stops if it.hand == "right" and it.first <= at <= it.last) for at in times]
    assert manner_of(Deed("move", Thing([]), *ends, None, None), person, stops, FPS).partition(" ")[0] == word
    height, origin = table_under(person, stops, FPS)
    assert abs(height - HEIGHT) < 2 * origin.uncertainty["m"] < 0.025


def test_a_carry_across_a_long_gap_is_left_to_the_planner(seen):
    thing, person, (subgoal,) = seen.things["red_object"], seen.footage.person, seen.semantics.subgoals
    stops, middle = find_stops(person, FPS), (subgoal.grasp_frame + subgoal.release_frame) // 2
    ends = [it for it in stops if it.hand == "right" and it.slowest in (subgoal.grasp_frame, subgoal.release_frame)]
    story = Story(HEIGHT, list(seen.things.values()), [Deed("move", thing, *ends, *thing.rests)])
    footage, hand = copy(seen.footage), person.hands["right"]
    for lost, steps in ((0, len(subgoal.path)), (2, 0)):
        tracked = replace(hand, seen=np.abs(np.arange(footage.count) - middle + 0.5) > lost)
        footage.person = replace(person, hands={**person.hands, "right": tracked})
        told = Teller(story, footage, stops, likenesses(story, np.ones(3), ()), np.eye(4), 0).semantics(False)
        assert len(told.subgoals[0].path) == steps


def test_steadying_is_left_out_only_if_the_robot_manages_without(seen, piper_dual, tmp_path, monkeypatch):
    story = lid_off(piper_dual)
    seen = replace(seen, scene=story.scene, semantics=story.semantics)
    for second, kept, words in ((None, False, "only without that"), ("dropped", True, "failed with no_grasp")):
        trials = iter([watching.Trial(None, "no_grasp"), watching.Trial(None, second)])
        monkeypatch.setattr(watching, "_trial", lambda *_, trials=trials: next(trials))
        [message], _ = watching._tried_task(tmp_path, seen, piper_dual, lambda _: None)
        assert words in message and ("left.take" in (tmp_path / "expert.py").read_text()) == kept


def test_a_thing_far_from_its_hand_is_a_fault(seen):
    thing, stops = seen.things["red_object"], find_stops(seen.footage.person, FPS)
    stop = min(stops, key=lambda it: thing.rests[0].body.distance(it.place))
    for rise, faults in ((0, 0), (0.15, 1)):
        there = replace(stop, place=stop.place + np.array([0, 0, rise]))
        assert len([*faults_of(Story(HEIGHT, [thing], [Deed("move", thing, there, there, *thing.rests)]))]) == faults


@pytest.mark.parametrize(("steps", "why"), [([], "Neither hand"), ([Step("right", "block", None)], "Nothing changes")])
def test_a_video_in_which_nothing_is_moved_says_so(tmp_path, capsys, steps, why):
    video = egodex(tmp_path, Play({"block": BLOCK}, steps, side=160).recording()) / "0.hdf5"
    assert main(["calibrate", str(video), "--rig", "piper-dual", "--out", str(tmp_path / "out"), "--no-segmenter"]) == 2
    assert f"nothing is moved in this video. {why}" in capsys.readouterr().err and not (tmp_path / "out").exists()


@pytest.mark.slow
def test_an_aria_recording_in_a_mirror_becomes_an_episode_of_the_left_arm(tmp_path, capsys):
    play = Play({"block": BLOCK}, [Step("right", "block", (0.05, 0.55))], side=320)
    take, farm = aria(tmp_path / "take", play.recording()), tmp_path / "farm"
    options = ["--mirror", "--no-segmenter", "--renderer", "none", "--workers", "1", "--json"]
    assert (
        main(["make", str(take), "1 episode of tidying up", "--rig", "piper-dual", "--out", str(farm), *options]) == 0
    )
    assert json.loads(capsys.readouterr().out)["admitted"] == 1
    assert {it.arm for it in Rollout.load(farm / "episodes/000000").phases if it.name == "carry"} == {"left"}
    assert load_scene(farm / "scene").cameras["head"].plate and "goal met" in (farm / "scene/report.html").read_text()
    with av.open(str(farm / "scene/trial.mp4")) as video:
        assert video.streams.video[0].frames > 60 and video.streams.video[0].width == 352
    check_destination(farm / "scene")
