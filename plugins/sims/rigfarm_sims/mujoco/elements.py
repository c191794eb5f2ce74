"""Writing MJCF elements."""

import xml.etree.ElementTree as ET
from typing import Any

import numpy as np

from rigfarm.model import Pose


def add(parent: ET.Element, tag: str, **attributes: Any) -> ET.Element:
    """Add an element. Numbers are written with every digit."""

    def text(value: Any) -> str:
        return value if isinstance(value, str) else " ".join(map(repr, np.ravel(value).tolist()))

    return ET.SubElement(parent, tag, {key: text(value) for key, value in attributes.items()})


def placed(pose: Pose) -> dict[str, Any]:
    """The attributes of a pose."""
    return {"pos": pose.xyz, "quat": pose.wxyz}


def to_text(root: ET.Element) -> str:
    """The document."""
    ET.indent(root)
    return ET.tostring(root, encoding="unicode") + "\n"
