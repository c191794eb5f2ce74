from rigfarm.expert import Plan, World, together


def solve(world: World) -> Plan:
    top, middle, bottom = world["cup_a"], world["cup_b"], world["cup_c"]
    first, second = world.arms_for(middle, top)
    yield first.pick(middle, to=bottom)
    yield together(first.place(inside=bottom), second.pick(top, to=bottom))
    yield together(first.rest(), second.place(inside=middle))
    yield second.rest()
