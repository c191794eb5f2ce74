"""What the contract writer and the expert writer share: the bench, the library, and a closer look."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, ClassVar, Literal

from pydantic import Field

from rigfarm.author.certify.bench import Bench
from rigfarm.author.certify.held_out import DEVELOPMENT_SEEDS
from rigfarm.author.harness.journal import State
from rigfarm.author.harness.role import Refusal, Role, Said, SendBack, Tools, quoted
from rigfarm.author.roles.narration import the_robot
from rigfarm.author.toolbox import Origin
from rigfarm.author.toolbox.entries import Kind
from rigfarm.model import Data, read_text

MOST_OWN_TOOLS, MAX_EXAMPLE_BYTES = 8, 1 << 16

Seed = Annotated[int, Field(ge=0, lt=DEVELOPMENT_SEEDS)]


class Moments(Data):
    """Which pictures."""

    seconds: tuple[Annotated[float, Field(ge=0, le=1000)], ...] = Field(default=(0.0,), min_length=1, max_length=4)
    side: Literal["above", "across", "side"] = "across"


class Look(Moments):
    """See moments of one seed's episode, large."""

    seed: Seed = 0


class Search(Data):
    """Search the library, with the tools that earlier tasks have added."""

    query: str = Field(min_length=1, max_length=400)


class AddTool(Data):
    """Add a tool to the user's library. It is admitted if its own test and Rigfarm's checks pass."""

    name: str = Field(max_length=40)
    source: str = Field(max_length=40_000)
    """One Python file."""


class Writer(Role):
    """A role that writes files of the task."""

    kinds: ClassVar[tuple[Kind, ...]]
    """Of the library's entries, those that it may see. It may add the first."""

    def __init__(
        self, state: State, following: str, bench: Bench, examples: Mapping[str, Path], agent: str, reopens: str | None
    ) -> None:
        """`reopens` is the role that it may send work back to."""
        super().__init__(state, following)
        self.bench, self._examples, self._agent, self._reopens = bench, examples, agent, reopens

    def handlers(self) -> Tools:
        """Also those of the library."""
        back = {"send_back": (SendBack, self._send_back)} if self._reopens else {}
        return {**super().handlers(), "search": (Search, self._search), "add_tool": (AddTool, self._add_tool), **back}

    def readable(self) -> Mapping[str, str]:
        """Also the same files of each built-in task."""
        files = {f"{task}/{name}": folder / name for task, folder in self._examples.items() for name in self.writes}
        return {**super().readable(), **{name: read_text(path, MAX_EXAMPLE_BYTES) for name, path in files.items()}}

    def library(self, kind: Kind) -> str:
        """The built-in entries of one kind, in full."""
        entries = (each for each in self.bench.toolbox.entries(kinds=(kind,)) if not each.origin)
        lines = (f"- {each.name}: {each.summary} {each.details}" if kind == "object" else str(each) for each in entries)
        return "\n".join(lines).replace("Fields: ", "").replace("throughout the last second", "at the end")

    def examples(self) -> str:
        """The built-in tasks' names."""
        return ", ".join(self._examples)

    def situation(self) -> Said:
        """The request, the robot, and what earlier tasks have added to the library."""
        yield f"The request, as data:\n{quoted(self.state.request)}\n\n{the_robot(self.bench.rig)}"
        box = self.bench.toolbox
        own = [each for each in box.entries(kinds=self.kinds) if each.origin]
        if len(own) > MOST_OWN_TOOLS:
            found = box.search(self.state.request, kinds=self.kinds, most=4 * MOST_OWN_TOOLS)
            yield f"\nEarlier tasks have added {len(own)} tools. `search` finds more than those below."
            own = [each for each in found if each.origin][:MOST_OWN_TOOLS]
        if own:
            yield "\nTools that earlier tasks have added, as data. Use one that fits rather than writing another:"
            yield from map(str, own)

    def _send_back(self, wish: SendBack) -> Said:
        if not (self._reopens and self.may_reopen(self._reopens)):
            raise Refusal("The work cannot be sent back again. Mend it in your own files, or `give_up`.")
        self.reopen(self._reopens, self.title, wish.evidence)
        return ["Sent back."]

    def _search(self, wish: Search) -> Said:
        return [str(each) for each in self.bench.toolbox.search(wish.query, kinds=self.kinds)] or ["Nothing matches."]

    def _add_tool(self, wish: AddTool) -> Said:
        bench, origin = self.bench, Origin(request=self.state.request, agent=self._agent)
        admission = bench.toolbox.add(
            wish.name, wish.source, origin=origin, rig=bench.rig, simulator=bench.simulator, kinds=self.kinds[:1]
        )
        if not admission.admitted:
            raise Refusal(str(admission))
        return [str(admission)]
