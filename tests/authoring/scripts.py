"""Files and replies for scripted authorings. The scripts stand in for a model; all checks are the real ones."""

import json
import re
from functools import cache
from pathlib import Path

from episodes import installed
from respondents import calling
from rigfarm.author.authoring import Order, author
from rigfarm.author.harness.terms import Terms
from rigfarm.model import TextPart, ToolResult

RIG = str(Path(__file__).with_name("quick.yaml"))
REQUEST = "Press the button."
TASK = "version: 1\ninstruction: Press the button.\nobjects: {button: {kind: button}}\nvariation: {xy: 0.03}\n"
EXPERT = 'def solve(world):\n    yield world.arm_for(world["button"]).press(world["button"].part("cap"), seconds=0)\n'
TRY, FINISH, GIVE_UP = ("try", {}), ("finish", {}), ("give_up", {"reason": "As it is scripted."})


def goal(*predicates):
    return json.dumps({"version": 1, "all": predicates})


def pressed(name):
    return {"type": "part_reached", "object": name, "part": "cap", "at_least": 0.00613}


GOAL = goal(pressed("button"))


def write(file, text):
    return "write", {"file": file, "text": text}


def contract(task=TASK, success=GOAL, *then):
    return calling(write("task.yaml", task), write("goal.yaml", success), *(then or [FINISH]))


def expert(source=EXPERT, *then):
    return calling(write("expert.py", source), *(then or [FINISH]))


def verdicts(text, judge=lambda _: "fulfils"):
    """A reviewer's input, from what it is told of each episode."""
    episodes = re.findall(r"Episode ([A-Z]), labelled(.*?)(?=Episode [A-Z], |$)", text, re.DOTALL)
    return {"episodes": [{"episode": name, "seen": "As scripted.", "verdict": judge(told)} for name, told in episodes]}


def reviewing(judge=lambda _: "fulfils"):
    return lambda conversation: calling(("finish", verdicts(words(conversation), judge)))


def words(conversation, last=False):
    """All that the agent has been told, or what is new."""
    parts = [part for each in conversation.messages[-1 if last else 0 :] if each.role == "user" for part in each.parts]
    flat = [inner for part in parts for inner in (part.parts if isinstance(part, ToolResult) else [part])]
    return "\n".join(part.text for part in flat if isinstance(part, TextPart))


class Cast:
    """A script for each role. An entry is a reply, or a function from the conversation to one."""

    price, name = None, "cast"

    def __init__(self, **scripts):
        self.scripts, self.asked = {role: list(script) for role, script in scripts.items()}, []

    def connect(self, settings, folder):
        return self

    def reply(self, conversation):
        self.asked.append(conversation)
        assert self.scripts.get(conversation.topic), f"{conversation.topic} is told: {words(conversation, last=True)}"
        entry = self.scripts[conversation.topic].pop(0)
        return entry(conversation) if callable(entry) else entry

    @property
    def roles(self):
        return [each.topic for each in self.asked]

    def told(self, index):
        return words(self.asked[index], last=True)


@cache
def quick_rig():
    return installed().rig(RIG)


def authored(out: Path, cast, request=REQUEST, rounds=30):
    registry = installed()
    order = Order(
        request=request,
        out=out,
        rig=quick_rig(),
        simulator=registry.simulators["mujoco"],
        sandbox=True,
        examples=registry.tasks,
    )
    return author(order, Terms(agent="cast", respondent=cast, budget=None, rounds=rounds, say=lambda _: None))
