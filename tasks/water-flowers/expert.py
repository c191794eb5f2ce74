import math

from rigfarm.expert import Plan, World


def solve(world: World) -> Plan:
    head, lever, flowers = world["head"], world["faucet"].part("lever"), world["flowers"]
    holder, turner = world.arms_for(flowers, lever)
    yield holder.pull(head, opening=0.05)
    yield holder.hold(head.part("nozzle"), over=flowers)
    yield turner.turn(lever, angle=math.radians(30), let_go=False)
    yield world.wait(1.5)
