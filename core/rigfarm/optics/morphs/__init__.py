"""What changes shape or light with an episode's state, as triangles that any renderer can draw.

A renderer draws `rigid_links`, and at each step every one of `morphs_of`. A step's shapes depend on that step alone.
"""

from rigfarm.model import EpisodeModel, Link, Rollout
from rigfarm.optics.morphs.cloth import cloth_morph
from rigfarm.optics.morphs.dents import dent_morphs, is_soft
from rigfarm.optics.morphs.display import display_morphs
from rigfarm.optics.morphs.hose import hose_morph
from rigfarm.optics.morphs.morph import Morph
from rigfarm.optics.morphs.spray import spray_morph

__all__ = ["Morph", "morphs_of", "rigid_links"]


def morphs_of(rollout: Rollout) -> list[Morph]:
    """Cloths, displays, hoses, water and soft links, over the steps that are delivered."""
    morphs = [morph for link in rollout.model.links if is_soft(link) for morph in dent_morphs(rollout, link)]
    for item in rollout.model.objects:
        if item.cloth:
            morphs.append(cloth_morph(rollout, item, item.cloth))
        if item.display:
            morphs += display_morphs(rollout, item, item.display)
        if item.hose:
            morphs.append(hose_morph(rollout, item, item.hose))
        if item.hose and item.hose.spray and (water := spray_morph(rollout, item, item.hose, item.hose.spray)):
            morphs.append(water)
    return morphs


def rigid_links(model: EpisodeModel) -> list[Link]:
    """The model's links, without the visuals for which morphs stand in."""
    return [link.but(visuals=()) if is_soft(link) else link for link in model.links]
