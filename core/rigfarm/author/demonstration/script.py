"""The text of `expert.py`. Names are only ever in it as string literals."""

from collections.abc import Iterator, Sequence

from rigfarm.author.demonstration.steps import Act, Step
from rigfarm.model import Vec3

POINTS_A_LINE = 4
HEAD = '''\
"""What a person did in a video. Grasps are in the object's frame, and paths in metres ahead, to the left and up."""

from rigfarm.expert import Plan, Seed, World


def solve(world: World) -> Plan:
'''


def script(acts: Sequence[Act]) -> str:
    """An arm goes home when it has done, unless it is the next to act."""
    lines = [f'{hand} = world.arm_on("{hand}")' for hand in dict.fromkeys(act.step.subgoal.hand for act in acts)]
    for act, following in zip(acts, (*acts[1:], None), strict=True):
        step, hand = act.step, act.step.subgoal.hand
        if act.takes:
            lines += _taking(step)
            continue
        lines += ["yield put"] if step.put else []
        if not (step.put and following and following.takes and following.step.subgoal.hand == hand):
            lines += [*_points("leave", step.leave), f"yield {hand}.withdraw(along=leave)"]
    return HEAD + "".join(f"    {line}".rstrip() + "\n" for line in lines)


def _taking(step: Step) -> Iterator[str]:
    subgoal, grasp, put = step.subgoal, step.grasp, step.put
    hand, (start, stop) = subgoal.hand, subgoal.window
    yield ""
    yield f"# From {start:.1f} to {stop:.1f} s of the video, the {hand} hand {'moves' if put else 'steadies'} this."
    yield f"thing = world[{subgoal.object!r}]"
    if grasp:
        yield from _points("tips", grasp.tips)
    yield f"grasp = Seed(tips=tips, approach={grasp.approach})" if grasp else "grasp = None"
    yield from _points("reach", step.reach)
    if put:
        yield from _points("carry", put.along)
        where = f"{put.relation}=world[{put.target!r}], offset={put.offset}, turn={put.turn}"
        where += f", drop={put.drop}" * ("drop" in put.model_fields_set)
        yield f"put = {hand}.put({where}, along=carry)"
    yield f"yield {hand}.take(thing, like=grasp, along=reach{', then=put' if put else ''})"


def _points(name: str, points: Sequence[Vec3]) -> list[str]:
    rows = [", ".join(map(str, points[at : at + POINTS_A_LINE])) for at in range(0, len(points), POINTS_A_LINE)]
    if len(rows) < 2:
        return [f"{name} = [{''.join(rows)}]"]
    return [f"{name} = [", *(f"    {row}," for row in rows), "]"]
