from rigfarm.expert import Plan, World


def solve(world: World) -> Plan:
    bread, plate = world["bread"], world["plate"]
    arm = world.arm_for(bread, plate)
    yield arm.pick(bread, to=plate)
    yield arm.place(on=plate)
    yield arm.rest()
