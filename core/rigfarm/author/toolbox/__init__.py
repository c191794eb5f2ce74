"""The objects, skills and predicates that a task can be made of: those built in, and the user's own library."""

from rigfarm.author.toolbox.box import Admission, Toolbox
from rigfarm.author.toolbox.entries import Entry
from rigfarm.author.toolbox.guides import OBJECT_GUIDE, SKILL_GUIDE
from rigfarm.author.toolbox.library import Origin

__all__ = ["OBJECT_GUIDE", "SKILL_GUIDE", "Admission", "Entry", "Origin", "Toolbox"]
