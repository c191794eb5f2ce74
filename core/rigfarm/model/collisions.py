"""Which links may collide. Planners and simulators share this, so that they never disagree."""

from itertools import combinations

from rigfarm.model.episode import EpisodeModel
from rigfarm.model.links import WORLD, rigid_bodies


def ignored_pairs(model: EpisodeModel) -> list[tuple[str, str]]:
    """Pairs of links with colliders that pass through each other: fixed together, sharing a joint, or excluded."""
    links = model.links
    free = {item.name for item in model.objects if item.free}
    body = rigid_bodies(links)
    root = {WORLD: WORLD}
    for link in links:
        root[link.name] = link.name if link.parent == WORLD else root[link.parent]
    above = {link.name: body[link.parent] for link in links}
    excluded = {frozenset(pair) for pair in model.rig.excluded}

    def ignored(a: str, b: str) -> bool:
        if frozenset((a, b)) in excluded:
            return True
        if root[a] != root[b]:
            return all(body[name] == WORLD and root[name] not in free for name in (a, b))
        jointed = above.get(body[a]) == body[b] or above.get(body[b]) == body[a]
        return body[a] == body[b] or jointed

    return [(a, b) for a, b in combinations([link.name for link in links if link.colliders], 2) if ignored(a, b)]
