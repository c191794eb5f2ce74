"""`farm.json`: what a farm was made from, so that only the same job can add to it."""

import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

from rigfarm.farm.software import installed_packages
from rigfarm.model import Data, read_json, unpack, validate

if TYPE_CHECKING:
    # Reading a farm must not import the planner.
    from rigfarm.farm.job import Job

_MAX_BYTES = 256 << 20
_FLAGS = {"simulator": "--sim", "look_seed": "--seed"}


class Manifest(Data):
    """The job, with its assets by hash, and the software that began it."""

    version: Literal[1] = 1
    options: Mapping[str, Any]
    skins: Mapping[str, str]
    """By arm: whose visual shapes were drawn."""
    hashes: Mapping[str, str | None]
    """Of the rig, the task and the scene."""
    packages: Mapping[str, str]
    task: Mapping[str, Any]
    rig: Mapping[str, Any]
    scene: Mapping[str, Any] | None

    @classmethod
    def of(cls, job: "Job") -> Self:
        """The manifest of a farm that is begun now."""
        options = job.model_dump(mode="json")
        inputs = {name: options.pop(name) for name in ("task", "rig", "scene")}
        return cls(
            options=options,
            skins={arm.name: arm.skin for arm in job.rig.arms},
            hashes={"task": job.task.digest(), "rig": job.rig.digest(), "scene": job.scene and job.scene.digest()},
            packages=installed_packages(),
            **inputs,
        )

    @classmethod
    def read(cls, path: Path) -> Self:
        """Read the file."""
        return validate(cls, read_json(path, _MAX_BYTES), path)

    def job(self, read: Callable[[str], bytes]) -> "Job":
        """As today's models read it. `read` gives an asset. Raises `ValueError` for a job that cannot be read."""
        from rigfarm.farm.job import Job

        return unpack(Job, json.dumps({**self.options, "task": self.task, "rig": self.rig, "scene": self.scene}), read)

    def differences(self, asked: Self) -> list[str]:
        """How another job differs from this one, a phrase each. Other package versions are no difference."""
        found = [
            _option_difference(name, self.options.get(name), value)
            for name, value in asked.options.items()
            if self.options.get(name, value) != value
        ]
        for name, digest in asked.hashes.items():
            if self.hashes.get(name) != digest:
                found.append(_input_difference(name, getattr(self, name), getattr(asked, name)))
        if self.skins.keys() == asked.skins.keys() and self.skins != asked.skins:
            was, now = (", ".join(sorted(set(each.skins.values()))) for each in (self, asked))
            found.append(f'the robots\' skin was "{was}", not "{now}" (see `rigfarm meshes fetch`)')
        return found


def _option_difference(name: str, was: Any, now: Any) -> str:
    if name == "contract":
        was = was or {}
        changed = sorted(file for file in was.keys() | now.keys() if was.get(file) != now.get(file))
        return f"the renderer's settings (--set) differ in: {', '.join(changed)}"
    if name == "reviewed":
        return f"--agent was {'' if was else 'not '}given"
    if name != "origin":
        return f"{_FLAGS.get(name, f'--{name}')} was {_shown(was)}, not {_shown(now)}"
    if not (was and now):
        return f"it was made by `rigfarm {'render' if was else 'run'}`"
    if was["job"] != now["job"]:
        return "its rollouts came from another farm"
    key = "look_seed" if was["look_seed"] != now["look_seed"] else "instruction"
    return _option_difference(key, was[key], now[key])


def _input_difference(name: str, was: Mapping[str, Any] | None, now: Mapping[str, Any] | None) -> str:
    if was is None or now is None:
        return f"--{name} was {'not ' if was is None else ''}given"
    if was.get("name") != now.get("name"):
        return f"the {name} was {was.get('name')}, not {now.get('name')}"
    return f"the {name} differs in: {', '.join(key for key in now if was.get(key) != now[key]) or 'its order'}"


def _shown(value: Any) -> str:
    match value:
        case None:
            return "none"
        case {"words": words}:
            return "+".join([*words, value["text"]] if value.get("text") else words)
        case [width, height]:
            return f"{width}x{height}"
    return value if isinstance(value, str) else json.dumps(value)
