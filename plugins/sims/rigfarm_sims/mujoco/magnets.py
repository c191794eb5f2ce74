"""Magnetic docks."""

import xml.etree.ElementTree as ET

from rigfarm.model import EpisodeModel


def add_magnets(root: ET.Element, model: EpisodeModel) -> None:
    """Add to a document whose bodies are complete."""
