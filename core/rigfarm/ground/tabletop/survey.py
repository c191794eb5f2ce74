"""One episode's views, and what they show of the table's height and of the objects."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from rigfarm.ground.tabletop import height as levels
from rigfarm.ground.tabletop.finding import Finder, Room
from rigfarm.ground.tabletop.forms import FORMS, Form
from rigfarm.ground.tabletop.height import Level
from rigfarm.ground.tabletop.motions import Motion
from rigfarm.ground.tabletop.sightings import Sighting
from rigfarm.ground.tabletop.silhouettes import Witness
from rigfarm.ground.tabletop.surface import Surface, find_surfaces
from rigfarm.ground.tabletop.views import View, opening
from rigfarm.model import Floats

SCATTER = 0.14
"""Times the reach: how far from under the tools the table is sampled."""
SURE = 0.007
"""Metres of error in the table's height that are not worth more work."""
SWEPT_VIEWS, FEET = 6, 5


@dataclass(kw_only=True)
class Survey:
    """Of the cameras whose poses are trusted."""

    motion: Motion
    views: dict[str, list[View]]
    room: Room
    surfaces: list[Surface] = field(default_factory=list)
    """Of each fixed camera's opening, and of each view of the others."""

    @property
    def places(self) -> Floats:
        """Points where the table probably is."""
        return self.motion.places(self.room.height, SCATTER * self.room.reach)

    def look(self) -> None:
        """Find the table in the views."""
        groups = ([opening(views)] if views[0].camera.fixed else views for views in self.views.values())
        self.surfaces = [surface for views in groups for surface in find_surfaces(views, self.places)]

    def objects(self, forms: Sequence[Form] = FORMS) -> list[Sighting]:
        """What stands on the table."""
        return Finder([Witness(each) for each in self.surfaces], self.motion, self.room, forms).find()

    def level(self, points: Floats | None) -> Level | None:
        """The table's height, or None where nothing shows it."""
        riding = [views[0].doubt for views in self.views.values() if not views[0].camera.fixed]
        lowest, swept = self.motion.lowest, self._apart()
        found = [
            levels.from_points(points, lowest, min(riding)) if points is not None and riding else None,
            levels.from_texture(swept, self.places, lowest) if len(swept) > 1 else None,
        ]
        known = [each for each in found if each]
        level = levels.combined(known) if known else None
        if len(swept) < 2 or (level and level.sd < SURE):
            return level
        start = level.height if level else levels.rough_from_things(swept, self.places, lowest)
        if start is None:
            return None
        room = Room(height=start if level else start - 0.015, bases=self.room.bases, reach=self.room.reach)
        finder = Finder([Witness(each) for each in self.surfaces], self.motion, room)
        feet = levels.from_feet(finder.find(leeway=0.04, most=FEET))
        known += [feet] if feet and feet.height < lowest + levels.SLACK else []
        return levels.combined(known) if known else None

    def _apart(self) -> list[Surface]:
        """The fixed cameras' views, and the earliest of the others that are taken from elsewhere."""
        chosen = [each for each in self.surfaces if each.view.camera.fixed]
        for surface in sorted(self.surfaces, key=lambda each: each.view.frame):
            if all(np.linalg.norm(surface.view.eye - each.view.eye) > 0.1 for each in chosen):
                chosen.append(surface)
        return chosen[:SWEPT_VIEWS]
