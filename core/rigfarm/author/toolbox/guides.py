"""How to write a tool, for a model's prompt. The lists come from the code, and the tests admit both examples."""

import inspect

from rigfarm.author.toolbox.entries import call_of
from rigfarm.expert import shapes
from rigfarm.expert.guest.imports import OFFERED
from rigfarm.model.objects.blueprints import MOST_COLLIDERS

OBJECT_EXAMPLE = '''\
from rigfarm.expert.shapes import bent, rod, thing, turned


def build(radius=0.036, height=0.08, color=(0.15, 0.35, 0.6)):
    """A glazed mug with a handle towards +y. It is picked by its wall, and things can be put inside it."""
    wall, look = 0.004, {"color": color, "finish": "glaze"}
    inner = radius - wall
    body = turned([(0, 0), (radius, 0), (radius, height), (inner, height), (inner, wall), (0, wall)], **look)
    bends = [(0, 0.8), (0.016, 0.8), (0.024, 0.68), (0.024, 0.42), (0.016, 0.28), (0, 0.25)]
    handle = bent([(0, radius + out, share * height) for out, share in bends], 0.004, **look)
    return thing([body, handle], mass=0.17, hollow=rod((0, 0, wall), (0, 0, height), inner))


def test():
    mug = build(height=0.1)
    assert abs(mug.size[2] - 0.1) < 0.001
    assert mug.solid_at((0.034, 0, 0.05)) and not mug.solid_at((0, 0, 0.05))
'''

SKILL_EXAMPLE = '''\
import math

OBJECTS = {"red": {"kind": "block", "at": [0, 0.1]}, "blue": {"kind": "block", "at": [0, -0.02], "color": [0, 0, 1]}}


def set_beside(arm, thing, other, offset=(0.08, 0.0)):
    """Pick a thing up and set it down on the table next to another, `offset` metres from it in x and y."""
    yield arm.pick(thing)
    x, y, _ = other.pose.xyz
    yield arm.place(at=(x + offset[0], y + offset[1]))


def test(world):
    red, blue = world["red"], world["blue"]
    yield from set_beside(world.arm_for(red, blue), red, blue, offset=(-0.08, 0))
    assert math.dist(red.pose.xyz[:2], (blue.pose.xyz[0] - 0.08, blue.pose.xyz[1])) < 0.01
'''


def _primitives() -> str:
    functions = [each for name, each in vars(shapes).items() if name in shapes.__all__]
    return "\n".join(f"{call_of(each)}\n  {inspect.getdoc(each)}" for each in functions)


OBJECT_GUIDE = f"""\
A new kind of object is one Python file with `build`, whose parameters all have plain defaults and whose docstring says
what it is, and `test`. A task then writes {{kind: <its name>, at: [x, y], <parameter>: <value>}}. For example:

{OBJECT_EXAMPLE}
Use metres and kilograms. The object stands on z = 0 about the origin, and its front faces -x, which is towards the
robot. Pieces add up and may overlap; nothing is cut away, so build a hole from the pieces around it. They are:

{_primitives()}

`look` is color=(r, g, b) from 0 to 1, finish="plastic", "wood", "metal", "glaze" or "rubber", and decal=True for a
thin label or stripe that is only drawn. What thing() returns has `size`, `mass` and `solid_at(point)`, for the test.

What goals and skills need:
- `hollow` is a box or a rod that marks the room for `inside`, `place(inside=)` and `insert`, open upwards. It is not
  drawn. For a post that rings go on, it is a rod round the post, from the base to the top, as wide as a ring's hole.
- A part at the middle of a level face, such as parts={{"shelf": (0, 0, 0.05)}}, is a target for `on` and `place(on=)`.
  A tool has the parts "grip", a (point, direction along the handle) pair, and "tip".
- What slides or swings is built shut, in the object's frame, and is a part by its name. Its `handle` is a ball or a
  short rod, 20 to 30 mm across, on a stalk (one of its pieces) that leaves 18 mm for fingers.
- Leave 3 mm all round where one object goes into or over another. What is to be picked needs a wall or a width that
  the gripper spans, and 12 mm of height.

It is admitted if its test passes and it is repeatable, in one piece, of a real size and density, of at most
{MOST_COLLIDERS} convex shapes (a ring takes 16), clear of itself as its parts move, and stays put on a table.
"""

SKILL_GUIDE = f"""\
A new skill is one Python file with a function of the tool's name, which yields the requests that an expert can and
whose docstring says what it does. `OBJECTS`, as in task.yaml, are what `test(world)` tries it among. For example:

{SKILL_EXAMPLE}
An expert then writes `from tools.set_beside import set_beside` and `yield from set_beside(arm, cup, plate)`. A skill
names no robot, and works from the poses and sizes that it is shown. It may import other skills, and
{OFFERED}. `arm.move` holds the tool to one orientation, which an arm
reaches in few places: use it for short steps from `arm.tool`, after a skill that chose the orientation.

It is admitted if its test passes on the rig in two of three layouts, fails when the skill does nothing, and no layout
has a collision, a force spike or another fault of physics.
"""
