from rigfarm.expert import Plan, World


def solve(world: World) -> Plan:
    apple, platform = world["apple"], world["scale"].part("platform")
    arm = world.arm_for(apple, platform)
    yield arm.pick(apple, to=platform)
    yield arm.place(on=platform)
    yield arm.rest()
