def solve(world):
    yield world.arm_for(world["button"]).press(world["button"].part("cap"), seconds=0)
