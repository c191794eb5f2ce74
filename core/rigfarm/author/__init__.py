"""Writing and checking the files that users go on to own."""

from rigfarm.author.probes.outcome import Probe
from rigfarm.author.rig_check import RigCheck, check_rig
from rigfarm.author.rig_draft import RigDraft, new_rig

__all__ = ["Probe", "RigCheck", "RigDraft", "check_rig", "new_rig"]
