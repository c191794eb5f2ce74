"""`calibrate` for a person's video: a Scene, its semantics, and the task that repeats it."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rigfarm.api.arguments import installed
from rigfarm.author.demonstration import write_task
from rigfarm.author.grounding import viewed
from rigfarm.author.harness.terms import Terms
from rigfarm.errors import InputError, RigfarmError
from rigfarm.export.video import encode_frames
from rigfarm.ground import Calibration, CameraOutcome
from rigfarm.ground.destination import REPORT_FILE, TASK_FOLDER, TRIAL_FILE, check_destination, replacing
from rigfarm.ground.human.furnishing import head_name
from rigfarm.ground.human.report import Imitation, save_semantics, write_report
from rigfarm.ground.human.watching import Demonstration, watch
from rigfarm.ground.scene_file import save_scene
from rigfarm.model import Array, Recording, Rig, Rollout, Task
from rigfarm.model.task import Variation
from rigfarm.optics import draw_appearance, parse_look
from rigfarm.simulate import execute, expert_for, load_task, resolve
from rigfarm.verify import audit, judge

MOST_PAIRS = 8
AFTER_FAILURE = (
    "Other layouts may pass. If none does, check the objects' sizes in its task.yaml, or try a rig with other hands."
)


class Trial(NamedTuple):
    """One episode of the task, with the objects where the video has them."""

    rollout: Rollout
    failure: str | None


def calibrate_person(
    recording: Recording,
    rig: Rig,
    out: Path,
    say: Callable[[str], None],
    terms: Terms | None,
    *,
    segmenter: bool,
    mirrored: bool,
) -> Calibration:
    """If the agent fails, what was measured is written all the same."""
    check_destination(out)
    seen = watch(recording, rig, say, segmenter=segmenter, mirrored=mirrored)
    try:
        seen = viewed(rig, seen, out, terms) if terms else seen
    except RigfarmError:
        _written(seen, recording, rig, out, say)
        raise
    return _written(seen, recording, rig, out, say)


def _written(seen: Demonstration, recording: Recording, rig: Rig, out: Path, say: Callable[[str], None]) -> Calibration:
    head = head_name(rig)
    with replacing(out) as folder:
        save_scene(seen.scene, folder)
        save_semantics(seen.semantics, folder)
        try:
            messages, trial = _tried_task(folder / TASK_FOLDER, seen, rig, say)
        except InputError as error:
            messages, trial = [f"The task cannot be run on this rig: {error}".replace(str(folder), str(out))], None
        robot = _filmed(seen, rig, trial, folder / TRIAL_FILE) if trial else None
        calibration = Calibration(
            scene=seen.scene,
            good=seen.good,
            cameras={head: CameraOutcome(verdict="good" if seen.good else "poor", iou=seen.scene.cameras[head].iou)},
            messages=(*seen.messages, *messages),
            report=out / REPORT_FILE,
            semantics=seen.semantics,
            task=out / TASK_FOLDER if (folder / TASK_FOLDER).is_dir() else None,
        )
        write_report(folder, calibration, seen, robot, recording, rig)
    return calibration


def _tried_task(
    folder: Path, seen: Demonstration, rig: Rig, say: Callable[[str], None]
) -> tuple[list[str], Trial | None]:
    """Write the task and try it. Steadying is left out if the robot then manages, and otherwise does not."""
    messages = write_task(folder, seen.semantics, seen.scene, rig)
    if not folder.is_dir():
        return messages, None
    say("trying the task once")
    first = _trial(seen, rig, load_task(folder))
    if first.failure and any(each.action == "hold" for each in seen.semantics.subgoals):
        say("trying it without the hand that steadies")
        fewer = write_task(folder, seen.semantics, seen.scene, rig, holds=False)
        if (second := _trial(seen, rig, load_task(folder))).failure is None:
            return fewer, second
        write_task(folder, seen.semantics, seen.scene, rig)
    if first.failure:
        messages.append(f"The task's one trial failed with {first.failure}. {AFTER_FAILURE}")
    return messages, first


def _trial(seen: Demonstration, rig: Rig, task: Task) -> Trial:
    """The task's expert was written a moment ago, by no agent, so it needs no sandbox."""
    model = resolve(rig, seen.scene, task.but(variation=Variation(xy=0, yaw=0)), 0)
    with expert_for(task, sandbox=False) as expert:
        execution = execute(model, installed().simulators[rig.defaults.simulator], expert)
    rollout = execution.rollout
    failure = next((each for each in (execution.failure, *judge(task.goal, rollout), *audit(rollout)) if each), None)
    return Trial(rollout, f"{failure.cause}: {failure.detail.rstrip('.')}" if failure else None)


def _filmed(seen: Demonstration, rig: Rig, trial: Trial, video: Path) -> Imitation:
    """Write the composite from the head camera, and keep the frames that the report sets beside the person's."""
    rollout, head, pairs = trial.rollout, head_name(rig), []
    look = draw_appearance(parse_look("real", seen.scene), rollout.model, seen.scene, 0)
    look, frames = look.but(cameras={head: look.cameras[head]}), _answering(seen, rollout)

    def drawn() -> Iterator[Array]:
        for step, pictures in enumerate(installed().renderers["raster"].render(rollout, look)):
            if step in frames:
                pairs.append((frames[step], pictures[head].rgb().copy()))
            yield pictures[head].rgb()

    encode_frames(drawn(), video, seen.backdrop.view.eye.size, rig.rate, "h264")
    return Imitation(pairs, trial.failure)


def _answering(seen: Demonstration, rollout: Rollout) -> dict[int, int]:
    """For some steps of the robot's, the frame in which the person was as far."""
    frames, last = {rollout.steps - 1: seen.semantics.frames - 1, 0: seen.backdrop.view.frame}, rollout.steps - 1
    for name in {each.object for each in seen.semantics.subgoals}:
        moves = [each for each in seen.semantics.subgoals if each.object == name and each.action == "move"]
        phases = [each for each in rollout.phases if each.object == name]
        grasps = [each.stop for each in phases if each.name == "grasp"]
        releases = [each.start for each in phases if each.name == "release"]
        frames |= {min(step, last): move.grasp_frame for step, move in zip(grasps, moves, strict=False)}
        for move, grasp, release in zip(moves, grasps, releases, strict=False):
            frames[(grasp + release) // 2] = (move.grasp_frame + move.release_frame) // 2
            frames[min(release, last)] = move.release_frame
    steps = sorted(frames)
    return {steps[at]: frames[steps[at]] for at in np.linspace(0, len(steps) - 1, MOST_PAIRS).round().astype(int)}
