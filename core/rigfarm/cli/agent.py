"""`rigfarm agent`."""

import json as jsonlib
import shlex
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from rigfarm import api
from rigfarm.cli import output
from rigfarm.cli.output import JsonFlag

app = typer.Typer(help="Answer the requests of --agent files: wait for one, read it, answer it.")

Folder = Annotated[Path, Argument(metavar="DIR", help="The folder that holds requests/, such as FARM/agent.")]


@app.command()
def wait(
    folder: Folder,
    timeout: Annotated[float, Option(metavar="SECONDS", help="Then the status is 1. With 0, only look.")] = 600,
    role: Annotated[str | None, Option(metavar="NAME", help="Only the ids that begin with this role.")] = None,
    json: JsonFlag = False,
) -> None:
    """Wait until a request is unanswered, and print the ids of all that are, oldest first."""
    names = api.wait_for_requests(folder, timeout=timeout, role=role)
    if json:
        output.say_json({"requests": names})
    elif names:
        output.say(*names)
    if not names:
        output.tell(f"No request is waiting in {folder}, after {timeout:g} s.")
        raise typer.Exit(output.FELL_SHORT)


@app.command()
def read(
    folder: Folder,
    request: Annotated[str | None, Argument(metavar="[ID]", help="By default the oldest unanswered one.")] = None,
    new: Annotated[bool, Option("--new", help="Only what came after your last answer, if there was one.")] = False,
    json: JsonFlag = False,
) -> None:
    """Print a request, with all that is needed to answer it."""
    content = api.read_request(folder, request)
    if json:
        output.say_json(content)
    else:
        output.say(*_lines(content, folder.absolute(), new))


@app.command()
def answer(
    folder: Folder,
    request: Annotated[str, Argument(metavar="ID", help="The request's id.")],
    file: Annotated[Path, Argument(metavar="FILE", help="The answer as JSON, or - to read it from stdin.")],
    json: JsonFlag = False,
) -> None:
    """Check an answer and hand it over. One that is refused leaves the request open."""
    from rigfarm.model.exchange import MAX_ANSWER_BYTES
    from rigfarm.model.reading import read_text

    piped = str(file) == "-"
    try:
        text = sys.stdin.read(MAX_ANSWER_BYTES + 1) if piped else read_text(file, MAX_ANSWER_BYTES)
    except UnicodeDecodeError as error:
        raise api.InputError(f"stdin: not text in {error.encoding}. Save the answer, and name its file.") from None
    api.answer_request(folder, request, text, origin="stdin" if piped else str(file))
    if json:
        output.say_json({"answered": request})
    else:
        output.say(f"Answered {request}. For the next, run: rigfarm agent wait {shlex.quote(str(folder))}")
        output.say(f"If you answer for this role alone, add: --role {request.rpartition('-')[0]}")


def _lines(request: dict[str, Any], folder: Path, new: bool) -> Iterator[str]:
    messages = request["messages"]
    answered = [index for index, message in enumerate(messages) if message["role"] == "agent"]
    start = answered[-1] + 1 if new and answered else 0
    yield f"===== Request {request['id']}"
    if not start:
        yield from (request["how_to_answer"], "\n===== System", request["system"])
        for tool in request["tools"]:
            yield from (f"\n===== Tool: {tool['name']}", tool["description"], jsonlib.dumps(tool["input_schema"]))
    for message in messages[start:]:
        yield f"\n===== {'You' if message['role'] == 'agent' else 'User'}"
        yield from _parts(message["parts"], folder)
    yield "\n===== Your turn" + (", which must call a tool" if request["needs_call"] else "")
    yield f"rigfarm agent answer {shlex.quote(str(folder))} {request['id']} FILE     (FILE may be - for stdin)"


def _parts(parts: list[dict[str, Any]], folder: Path) -> Iterator[str]:
    for part in parts:
        match part.get("type"):
            case "text":
                # The margin keeps a message's own words from passing for a heading or an image.
                yield from (f"| {line}" for line in part["text"].splitlines())
            case "image":
                yield f"Image: {folder / part['path']}"
            case "call":
                yield f"Call {part['id']}: {part['name']} {jsonlib.dumps(part['input'], ensure_ascii=False)}"
            case "result":
                yield f"{'Failure' if part['failed'] else 'Result'} of call {part['call']}:"
                yield from _parts(part["parts"], folder)
