"""The options that several commands share."""

import re
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from rigfarm.errors import InputError

RigOption = Annotated[str, Option("--rig", metavar="RIG", help="A name from `rigfarm list`, or a rig file.")]
RecordingArgument = Annotated[
    Path, Argument(metavar="RECORDING", help="A dataset, an episode, a recording.yaml or a person's video.")
]
SourceOption = Annotated[str | None, Option(metavar="NAME", help="The reader; by default the one that fits.")]
EpisodesOption = Annotated[list[int] | None, Option(metavar="K", help="An episode to use; may be repeated.")]
MirrorFlag = Annotated[bool, Option("--mirror", help="Of a person's video: the left hand does what the right did.")]
SegmenterOption = Annotated[
    bool, Option(help="Use SAM 2: for the things in a person's video, and where a robot's camera is not found.")
]

RequestArgument = Annotated[str, Argument(metavar="REQUEST", help="What the robot should do, in a sentence or a few.")]
WriterOption = Annotated[
    str, Option("--agent", metavar="A", help="Who writes: claude or files, with settings as NAME:KEY=VALUE,...")
]
BudgetOption = Annotated[float | None, Option(metavar="USD", help="The most that the agent may cost, over all runs.")]
RoundsOption = Annotated[int, Option(metavar="K", help="The most calls of the agent, over all runs.")]
SimOption = Annotated[str | None, Option(metavar="NAME", help="The simulator; by default the rig's.")]
AuthorRendererOption = Annotated[
    str | None, Option(metavar="NAME", help="By default the rig's. For a video model, its contract is written too.")
]
AuthorLookOption = Annotated[str | None, Option("--look", metavar="LOOK", help="As for `rigfarm run`.")]

SeedOption = Annotated[int, Option(metavar="S", help="The same seed gives the same episodes.")]
SceneOption = Annotated[Path | None, Option("--scene", metavar="SCENE", help="What `rigfarm calibrate` wrote.")]
SizeOption = Annotated[str | None, Option(metavar="WxH", help="Resize every camera, such as 320x240.")]
WorkersOption = Annotated[int | None, Option(metavar="K", help="Processes; by default one a core.")]
RayOption = Annotated[
    str | None, Option(metavar="ADDRESS", help="Work on a Ray cluster: its head's HOST:PORT, or auto.")
]
InstructionOption = Annotated[str | None, Option(metavar="TEXT", help="In place of the task's own sentence.")]
AgentOption = Annotated[
    str | None,
    Option(metavar="A", help="Who reviews each episode: claude, files or none, with settings as NAME:KEY=VALUE,..."),
]
RedrawsOption = Annotated[
    int | None, Option(metavar="K", help="How often a video model may draw a faulty chunk again; by default 3.")
]
NoSandboxFlag = Annotated[
    bool,
    Option("--no-sandbox", help="Let a task's code reach your files and the network. Only for code that you trust."),
]
SetOption = Annotated[
    list[str] | None, Option("--set", metavar="KEY=VALUE", help="A setting of the renderer. May be repeated.")
]


def parse_size(text: str | None) -> tuple[int, int] | None:
    """Read `640x480`."""
    if text is None:
        return None
    if not (match := re.fullmatch(r"\s*([0-9]{1,9})\s*[xX\u00d7]\s*([0-9]{1,9})\s*", text)):
        raise InputError(f'--size: "{text}" is not a width and a height, such as 640x480.')
    return int(match[1]), int(match[2])


def parse_pairs(flag: str, form: str, texts: list[str] | None) -> dict[str, str]:
    """Read the values of an option such as `--set KEY=VALUE`."""
    pairs: dict[str, str] = {}
    for text in texts or ():
        key, equals, value = (part.strip() for part in text.partition("="))
        if not (key and equals):
            raise InputError(f'{flag}: "{text}" is not of the form {form}.')
        if key in pairs:
            raise InputError(f'{flag}: "{key}" is given twice.')
        pairs[key] = value
    return pairs
