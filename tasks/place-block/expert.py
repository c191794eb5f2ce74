from rigfarm.expert import Plan, World


def solve(world: World) -> Plan:
    block, bowl = world["block"], world["bowl"]
    arm = world.arm_for(block, bowl)
    yield arm.pick(block, to=bowl)
    yield arm.place(inside=bowl)
    yield arm.rest()
