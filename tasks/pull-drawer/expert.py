from rigfarm.expert import Plan, World, together


def solve(world: World) -> Plan:
    drawer, block = world["cabinet"].part("drawer"), world["block"]
    puller, carrier = world.arms_for(drawer, block)
    yield together(puller.pull(drawer, opening=0.12), carrier.pick(block, to=drawer))
    yield together(puller.rest(), carrier.place(inside=drawer))
    yield together(carrier.rest(), puller.push(drawer, opening=0.0))
    yield puller.rest()
