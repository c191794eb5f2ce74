"""Project Aria's glasses: a VRS file or an exported video, with what the Machine Perception Services made of it."""

from importlib.util import find_spec
from pathlib import Path

from rigfarm.model import Recording, Rig
from rigfarm.protocols import Need
from rigfarm_sources.aria.files import is_recording
from rigfarm_sources.aria.vrs import INSTALL


class AriaSource:
    """Reads the VRS file, the video, or the folder that holds one of them and the MPS files."""

    name = "aria"
    human = True

    def reads(self, path: Path) -> bool:
        """Told from the files' names."""
        return is_recording(path)

    def read(self, path: Path, rig: Rig | None = None, episode: int | None = None) -> Recording:
        """The recording, rectified and upright. A folder's videos are its episodes, in the order of their names."""
        from rigfarm_sources.aria.assembly import read_recording

        return read_recording(path, episode)

    def needs(self) -> list[Need]:
        """Exported videos need nothing."""
        met = find_spec("projectaria_tools") is not None
        return [Need("projectaria-tools, for VRS files", met, "installed" if met else INSTALL)]
