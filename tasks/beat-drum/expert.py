from rigfarm.expert import Plan, World


def solve(world: World) -> Plan:
    drum, stick = world["drum"], world["stick"]
    arm, (x, y, _) = world.arm_for(stick), stick.pose.xyz
    yield arm.wield(stick)
    for _ in range(3):
        yield arm.strike(drum.part("head"))
    yield arm.place(at=(x, y))
    yield arm.rest()
