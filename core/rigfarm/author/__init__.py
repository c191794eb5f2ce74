"""Writing the files that users go on to own."""

from rigfarm.author.rig_draft import RigDraft, new_rig

__all__ = ["RigDraft", "new_rig"]
