"""A rig file as text, with a comment on each thing that was guessed."""

import math
import textwrap
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import yaml
from scipy.spatial.transform import Rotation

from rigfarm.model import Arm, Data, Rig, joints_of
from rigfarm.model.rig_file import ArmEntry, RigFile

WIDTH = 118


def rig_text(file: RigFile, rig: Rig, notes: Sequence[str], copied: bool = False) -> str:
    """`rig` is what `file` assembles to. `copied` says that it follows a recording."""
    origin = "as recorded" if copied else "guess"
    lines = [
        *_comment('Metres and radians; z is up. Each "guess" works as it is, but was not measured on your robot.'),
        *(line for note in notes for line in _comment(f"Note: {note}")),
        "version: 1",
        f"rate: {file.rate}  # {'' if copied else 'guess: '}actions and frames a second",
        "arms:",
        *(line for arm in rig.arms for line in _arm(arm, file.arms[arm.name], rig, origin)),
        "# guess: placeholders, in OpenCV axes. With `run --scene`, the cameras from `calibrate` take their place.",
        "cameras:",
        *(f"  {_flow(name)}: {_flow(camera)}" for name, camera in file.cameras.items()),
        f"table: {_flow(file.table)}  # guess",
        f"workspace: {_flow(file.workspace)}  # guess: where objects are laid out",
        *_block("channels", file.channels, "The names, order and units of the state and the action."),
        *_block("dataset", file.dataset, "What LeRobot datasets call the robot and its features."),
    ]
    return "\n".join(lines) + "\n"


def _arm(arm: Arm, entry: ArmEntry, rig: Rig, origin: str) -> Iterator[str]:
    joints = joints_of(rig.links)
    gains = {_short(name): float(f"{servo.stiffness:.3g}") for name in arm.joints if (servo := joints[name].servo)}
    yield f"  {arm.name}:"
    yield f"    robot: {_flow(entry.robot)}"
    if any(entry.base.xyz):
        yield f"    base: {_flow(entry.base)}  # guess"
    if entry.gripper:
        yield "    # guess: its face flat on the flange's. Give an adapter's height as z, and any turn as yaw."
        yield f"    gripper: {_flow({'robot': entry.gripper.robot, 'xyz': [0, 0, 0], 'rpy': [0, 0, 0]})}"
    yield from _comment(f"The joints, with a guess at each servo's stiffness (`joints` changes it): {_flow(gains)}", 4)
    yield f"    home: {_flow(entry.home)}  # {origin}: where episodes start and end"
    if arm.grip:
        grip = {"opening": math.floor(arm.grip.opening * 1e4) / 1e4, "force": arm.grip.force}
        yield f"    grip: {_flow(grip)}  # guess: metres between the open jaws, and newtons that each presses with"
    rpy = Rotation.from_matrix(arm.tool.pose.matrix[:3, :3]).as_euler("xyz", suppress_warnings=True)
    xyz, rpy = ((np.round(each, 4) + 0.0).tolist() for each in (arm.tool.pose.xyz, rpy))
    yield "    # guess: the grasp point, with +z the approach and the jaws closing along y. Uncomment it to change it."
    yield from _comment(f"tool: {_flow({'link': _short(arm.tool.link), 'xyz': xyz, 'rpy': rpy})}", 4)


def _block(key: str, section: Data, comment: str) -> Iterator[str]:
    if content := section.model_dump(mode="json", exclude_defaults=True):
        yield from (*_comment(comment), f"{key}:")
    for field, value in content.items():
        if field in ("each", "declared", "cameras"):
            yield f"  {field}:"
            yield from (f"    {_flow(name)}: {_flow(entry)}" for name, entry in value.items())
        else:
            yield f"  {field}: {_flow(value)}"


def _short(name: str) -> str:
    return name.partition("/")[2]


def _comment(text: str, indent: int = 0) -> list[str]:
    """Names come from the user's files, and nothing in them may end the comment."""
    lead = " " * indent + "# "
    printable = "".join(character if character.isprintable() else " " for character in text)
    return textwrap.wrap(printable, WIDTH, initial_indent=lead, subsequent_indent=lead + "  ")


def _flow(value: Any) -> str:
    """One line of YAML."""
    plain = value.model_dump(mode="json", exclude_defaults=True) if isinstance(value, Data) else value
    if isinstance(plain, dict) and "parent" in plain:
        plain = {"parent": plain["parent"]} | plain
    options: dict[str, Any] = {"default_flow_style": True, "sort_keys": False, "allow_unicode": True, "width": 1 << 20}
    return str(yaml.safe_dump([plain], **options)).strip()[1:-1]
