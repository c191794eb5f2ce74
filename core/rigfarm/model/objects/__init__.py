"""The objects that a task can ask for. Each is a few figures, from which it builds its shapes as data."""

from typing import TYPE_CHECKING

from rigfarm.model.families import any_of, import_all
from rigfarm.model.objects.blocks import Block
from rigfarm.model.objects.spec import ObjectSpec
from rigfarm.model.objects.vessels import Bowl, Cup

__all__ = ["AnyObject", "Block", "Bowl", "Cup", "ObjectSpec"]

import_all(__name__)
if TYPE_CHECKING:
    AnyObject = ObjectSpec
else:
    AnyObject = any_of(ObjectSpec, "kind")
