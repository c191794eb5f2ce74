"""Built-in sources."""

from collections.abc import Callable

from rigfarm.hookspecs import hookimpl
from rigfarm.protocols import Source
from rigfarm_sources.aria import AriaSource
from rigfarm_sources.datafarm import DataFarmSource
from rigfarm_sources.egodex import EgoDexSource
from rigfarm_sources.folder import FolderSource
from rigfarm_sources.hdf5 import Hdf5Source
from rigfarm_sources.lerobot import LeRobotSource


@hookimpl
def register_sources(register: Callable[[Source], None]) -> None:
    # A recording.yaml comes first, so that one can describe a folder in any of the other formats differently.
    # EgoDex goes before ALOHA's HDF5, which claims any damaged file, and Aria before EgoDex, which claims a lone 0.mp4.
    for source in (FolderSource(), LeRobotSource(), DataFarmSource(), AriaSource(), EgoDexSource(), Hdf5Source()):
        register(source)
