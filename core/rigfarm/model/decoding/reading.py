"""From a `Log` to a `Recording`."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np

from rigfarm.errors import InputError
from rigfarm.model.conventions import channels_of
from rigfarm.model.data import Floats
from rigfarm.model.decoding import actions
from rigfarm.model.decoding.angles import WORDS, Values, is_guessed, settle_joints
from rigfarm.model.decoding.columns import Columns, in_order, match_columns
from rigfarm.model.decoding.grippers import settle_gripper_actions, settle_grippers
from rigfarm.model.decoding.log import Log
from rigfarm.model.decoding.mounts import camera_names, with_mount
from rigfarm.model.dialect import Conventions, Dialect, Keys
from rigfarm.model.links import joints_of
from rigfarm.model.recording import Logged, RecordedArm, Recording
from rigfarm.model.rig import Arm, Channel, Rig

MAX_RATE = 500


@dataclass(frozen=True)
class _Actions:
    kind: actions.Kind | None
    """None where the log has none, or where the rig says that they are poses."""
    targets: Values
    """In the log's units."""
    deltas: tuple[str, ...] = ()


def decode(log: Log, rig: Rig) -> Recording:
    """Match a log's columns with a rig's joints, settle their units, and find out which cameras ride on an arm."""
    with _blaming(log):
        _check(log, rig)
        columns = match_columns(log.state_names, log.state.shape[1], rig.state_channels, rig)
        values, told_columns = _picked(log.state, columns), _action_columns(log, columns, rig)
        told = _picked(log.action, told_columns) if log.action is not None else {}
        conventions = in_order(rig.conventions, columns, log.state_names, rig)
        conventions = settle_joints(_part(values, rig, grippers=False), conventions, rig)
        grippers = _part(values, rig, grippers=True), _part(told, rig, grippers=True)
        conventions = settle_grippers(*grippers, conventions, rig, log)
        conventions, sent = _read_actions(log, values, told, conventions, rig)
    state, action = channels_of(conventions, rig.arms, joints_of(rig.links))
    readings = _decoded(state, values)
    commands = _decoded(action, sent.targets) if sent.kind == "commands" else {}
    names = camera_names(log.cameras)
    whole = len(columns) == len(state)
    keys = _keys(log, names, (state, action), (columns, told_columns), sent)
    return Recording(
        path=log.path,
        arms={arm.name: _arm(arm, readings, commands, is_guessed(arm.joints, conventions, rig)) for arm in rig.arms},
        cameras={names[given]: with_mount(names[given], camera, rig) for given, camera in log.cameras.items()},
        fps=log.fps,
        instruction=log.instruction,
        episode=log.episode,
        episodes=log.episodes,
        notices=(*log.notices, *_notices(log, columns, conventions, sent, rig)),
        dialect=Dialect(rate=max(round(log.fps), 1), channels=conventions, dataset=keys),
        logged=_logged(log, values, sent, state, action) if log.keys and whole else None,
    )


@contextmanager
def _blaming(log: Log) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        error.args = (f"{log.path}: episode {log.episode}: {error}",)
        raise


def _check(log: Log, rig: Rig) -> None:
    if rig.conventions.state != "joints":
        raise InputError("calibration needs joints, but the rig's `channels.state` says that the state is a pose.")
    if not 0 < log.fps <= MAX_RATE:
        raise InputError(f"{log.fps:g} frames a second, but the rate must be above 0 and at most {MAX_RATE}.")
    if not len(log.state):
        raise InputError("it has no frames.")
    if not log.cameras:
        raise InputError("it has no colour camera, and calibration needs one.")
    if log.action is not None and len(log.action) != len(log.state):
        raise InputError(f"{len(log.action)} actions, but {len(log.state)} states. Each frame needs one of each.")
    for what, table in (("state", log.state), ("action", log.action)):
        for row, column in np.argwhere(~np.isfinite(table))[:1] if table is not None else ():
            raise InputError(f"column {column} of the {what} is no number in frame {row}. Use another --episode.")


def _picked(table: Floats, columns: Columns) -> Values:
    return {source: table[:, column] for source, column in columns.items()}


def _part(values: Values, rig: Rig, grippers: bool) -> Values:
    sources = {f"{arm.name}/gripper" for arm in rig.arms if arm.gripper}
    return {source: column for source, column in values.items() if (source in sources) == grippers}


def _action_columns(log: Log, state: Columns, rig: Rig) -> Columns:
    if log.action is None or rig.conventions.action != "joints":
        return {}
    if log.action.shape == log.state.shape and (not log.action_names or log.action_names == log.state_names):
        return state
    try:
        found = match_columns(log.action_names, log.action.shape[1], rig.action_channels, rig)
    except InputError:
        return {}
    return {source: found[source] for source in state} if found.keys() >= state.keys() else {}


def _read_actions(
    log: Log, values: Values, told: Values, conventions: Conventions, rig: Rig
) -> tuple[Conventions, _Actions]:
    if not told:
        return conventions, _Actions("other" if log.action is not None and conventions.action == "joints" else None, {})
    joints, grippers = _part(values, rig, grippers=False), _part(values, rig, grippers=True)
    scales = {channel.source: channel.scale for channel in channels_of(conventions, rig.arms, joints_of(rig.links))[0]}
    state, action = (np.column_stack([table[source] for source in joints]) for table in (values, told))
    kind = actions.kind_of(state, action, np.array([scales[source] for source in joints]))
    deltas: tuple[str, ...] = ()
    if kind == "deltas":
        # A gripper that never moves shows nothing, but the grippers of one robot are told alike.
        alike = any(actions.is_delta(values[s], told[s]) for s in grippers)
        unmoved = all(not told[source].any() and values[source].any() for source in grippers)
        deltas = (*joints, *(grippers if alike or unmoved else ()))
    targets = {source: column + values[source] * (source in deltas) for source, column in told.items()}
    settled = settle_gripper_actions(grippers, _part(targets, rig, grippers=True), conventions, rig)
    if kind == "other" or not settled:
        return conventions, _Actions("other", {})
    return settled, _Actions(kind, targets, deltas)


def _decoded(channels: Sequence[Channel], values: Values) -> Values:
    return {channel.source: channel.decode(values[channel.source]) for channel in channels if channel.source in values}


def _arm(arm: Arm, readings: Values, commands: Values, guessed: bool) -> RecordedArm:
    def table(values: Values, sources: Sequence[str]) -> Floats | None:
        return np.column_stack([values[source] for source in sources]) if values and sources else None

    def widths(values: Values) -> Floats | None:
        column = values.get(f"{arm.name}/gripper")
        return np.clip(column, 0, arm.gripper.max_width) if arm.gripper and column is not None else None

    return RecordedArm(
        joints=np.column_stack([readings[source] for source in arm.joints]),
        gripper=widths(readings),
        fingers=table(readings, arm.hand.joints if arm.hand else ()),
        commands=table(commands, arm.joints),
        gripper_commands=widths(commands),
        guessed=guessed,
    )


def _logged(
    log: Log, values: Values, sent: _Actions, state: Sequence[Channel], action: Sequence[Channel]
) -> Logged | None:
    rows = np.column_stack([values[channel.source] for channel in state])
    if [channel.source for channel in action] != [channel.source for channel in state]:
        fits = log.action is not None and log.action.shape[1] == len(action)
        return Logged(state=rows, action=log.action) if fits and log.action is not None else None
    if sent.targets:
        return Logged(state=rows, action=np.column_stack([sent.targets[channel.source] for channel in action]))
    following = [told.encode(read.decode(values[read.source])) for read, told in zip(state, action, strict=True)]
    return Logged(state=rows, action=actions.next_states(np.column_stack(following)))


def _keys(
    log: Log,
    cameras: Mapping[str, str],
    channels: tuple[Sequence[Channel], Sequence[Channel]],
    columns: tuple[Columns, Columns],
    sent: _Actions,
) -> Keys:
    """The dataset's keys. A feature is declared as the dataset declares it only if ours will hold the same."""
    if not log.keys:
        return Keys()
    declared: dict[str, Any] = dict(log.keys.declared)
    changes: dict[str, Any] = {}
    for field, table, own, found in zip(("state", "action"), (log.state, log.action), channels, columns, strict=True):
        given: str | Mapping[str, int] = getattr(log.keys, field)
        same = table is not None and [found.get(channel.source) for channel in own] == list(range(table.shape[1]))
        if field == "action" and sent.kind in (None, "other"):
            same = sent.kind is None and table is not None and table.shape[1] == len(own)
        if not same:
            declared = {key: each for key, each in declared.items() if key != given and key not in _split(given)}
            changes[field] = given if isinstance(given, str) else getattr(Keys(), field)
        elif isinstance(given, str) and declared.get(given, {}).get("names") == [channel.name for channel in own]:
            declared[given] = {key: value for key, value in declared[given].items() if key != "names"}
    return log.keys.but(
        **changes,
        cameras={cameras[name]: key for name, key in log.keys.cameras.items()},
        deltas=[channel.name for channel in channels[1] if channel.source in sent.deltas],
        declared={key: fields for key, fields in declared.items() if fields},
    )


def _split(given: str | Mapping[str, int]) -> list[str]:
    return [] if isinstance(given, str) else list(given)


def _notices(log: Log, columns: Columns, conventions: Conventions, sent: _Actions, rig: Rig) -> Iterator[str]:
    if conventions.angles != rig.conventions.angles:
        yield f"The joints were read as {WORDS[conventions.angles]}. `channels.angles` in the rig can say otherwise."
    if (conventions.gripper, conventions.lengths) != (rig.conventions.gripper, rig.conventions.lengths):
        ends = conventions.gripper
        unit = f"{ends.closed:g} when shut and {ends.open:g} when open" if ends else f"widths in {conventions.lengths}"
        yield f"The gripper's readings were taken to be {unit}. `channels.gripper` in the rig can say otherwise."
    if any(is_guessed(arm.joints, conventions, rig) for arm in rig.arms):
        yield (
            "The motors' calibration is not known, so each joint's zero is a guess. Give LeRobot's calibration files "
            "to `rigfarm rig new --motor-calibration`."
        )
    if sent.kind in actions.NOTICES:
        yield actions.NOTICES[sent.kind]
    if missing := [channel.name for channel in rig.state_channels if channel.source not in columns]:
        yield f"No column holds {', '.join(missing)}, so a farm keeps the rig's channels, and not this recording's."
    elif unused := [index for index in range(log.state.shape[1]) if index not in columns.values()]:
        listed = ", ".join(log.state_names[index][:40] if log.state_names else str(index) for index in unused[:16])
        yield f"A farm's state will lack {listed}. `export --with` can still join the two, without those."
