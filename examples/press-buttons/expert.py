from rigfarm.expert import Plan, World


def solve(world: World) -> Plan:
    arm = None
    for name in ("pink", "blue", "green"):
        before, arm = arm, world.arm_for(world[name])
        if before and before != arm:
            yield before.rest()
        yield arm.press(world[name].part("cap"))
    for arm in world.arms:
        yield arm.rest()
