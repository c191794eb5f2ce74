from rigfarm.expert import Plan, World, together


def solve(world: World) -> Plan:
    towel = world["towel"]
    first, second = world.arms_for(towel, towel)
    yield first.fold_with(second, towel)
    length, width, _ = towel.size
    ends = [towel.pose.matrix @ (length / 4, side * width / 2, 0, 1) for side in (-1, 1)]
    folder, helper = sorted((first, second), key=lambda arm: min(arm.distance_to(end) for end in ends))
    yield together(helper.rest(), folder.fold(towel))
    yield folder.rest()
