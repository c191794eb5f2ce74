"""Every quantity of a Scene with its value and its provenance, as rows for the report."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from rigfarm.ground.outcome import amount
from rigfarm.model import ColorResponse, Data, Image, Pose, Provenance, Scene

UNITS = {"lag": "s", "delay": "s", "yaw": "rad", "joint_offsets": "rad"} | dict.fromkeys(
    ("height", "centre", "size", "position", "opening", "squeeze"), "m"
)


class Entry(NamedTuple):
    """One row."""

    quantity: str
    value: str
    doubt: str
    origin: Provenance


def ledger_of(scene: Scene) -> dict[str, list[Entry]]:
    """By what the quantities are of."""
    holders: dict[str, Any] = {f"Camera {name}": camera for name, camera in scene.cameras.items()}
    holders |= {"Robots": scene.corrections, "Behaviour": scene.behaviour, "Table": scene.table}
    holders |= {f"Object {each.name}": each for each in scene.objects}
    ledger = {
        title: list(_entries(each, each.provenance)) for title, each in holders.items() if each and each.provenance
    }
    if lamp := scene.lamp:
        way = f"azimuth {amount(lamp.azimuth, 'rad')}, elevation {amount(lamp.elevation, 'rad')}"
        ledger["Light"] = [Entry("lamp", way, _doubt(lamp.provenance), lamp.provenance)]
    return ledger


def _entries(holder: Data, provenance: Mapping[str, Provenance]) -> Iterator[Entry]:
    for key, origin in provenance.items():
        field, _, name = key.partition(".")
        value = getattr(holder, field)
        value = value.get(name) if name else value
        yield Entry(key, _shown(field, value), _doubt(origin), origin)


def _doubt(origin: Provenance) -> str:
    doubts = [f"± {_measure(each, unit)}" for unit, each in origin.uncertainty.items()]
    doubts += [f"{_measure(low, u, '+')} to {_measure(high, u, '+')}" for u, (low, high) in origin.range.items()]
    return ", ".join(doubts)


def _measure(value: float, unit: str, sign: str = "") -> str:
    return amount(value, unit, sign) if unit in ("m", "s", "rad") else f"{value:{sign}.3g} {unit}"


def _shown(field: str, value: Any) -> str:
    if value is None or isinstance(value, str):
        return value or ("none" if field in ("yaw", "spread", "base_color") else "the rig's")
    if isinstance(value, Image):
        return f"{value.pixels.shape[1]} x {value.pixels.shape[0]} pixels"
    if isinstance(value, ColorResponse):
        return f"gain {_numbers(value.gain)}"
    if field == "K":
        return f"fx {value[0][0]:.1f}, fy {value[1][1]:.1f}, cx {value[0][2]:.1f}, cy {value[1][2]:.1f}"
    if isinstance(value, Pose) or field == "parent_from_camera":
        matrix = value.matrix if isinstance(value, Pose) else np.array(value)
        turn = Rotation.from_matrix(matrix[:3, :3]).as_rotvec(degrees=True)
        return f"at {_numbers(matrix[:3, 3])} m, turned by {_numbers(turn, 1)}°"
    return f"{_numbers(np.ravel(value))} {UNITS.get(field, '')}".strip() or "none"


def _numbers(values: Any, decimals: int = 3) -> str:
    return ", ".join(f"{each:z.{decimals}f}" for each in values)
