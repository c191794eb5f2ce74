from rigfarm.expert import Plan, World, together


def solve(world: World) -> Plan:
    towel = world["towel"]
    first, second = world.arms_for(towel, towel)
    yield first.fold_with(second, towel)
    folder = world.arm_for(towel)
    helper = second if folder == first else first
    yield together(helper.rest(), folder.fold(towel))
    yield folder.rest()
