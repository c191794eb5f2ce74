"""The reviewer: it compares episodes that the goal accepts with the request, and sees neither goal nor code."""

import string
from typing import Literal

from pydantic import Field

from rigfarm.author.certify.bench import Bench, Trial
from rigfarm.author.certify.certificate import contract_of
from rigfarm.author.certify.records import Exhibit
from rigfarm.author.certify.slips import slips_of
from rigfarm.author.harness.journal import State
from rigfarm.author.harness.role import Refusal, Role, Said, Tools, brief, quoted
from rigfarm.author.roles import frames, narration
from rigfarm.author.roles.writer import Moments
from rigfarm.errors import suggest
from rigfarm.model import Data, TextPart

MOST_WORDINGS = 20


class LookAt(Moments):
    """See moments of one episode, large."""

    episode: str


class Judged(Data):
    """One episode."""

    episode: str
    seen: str = Field(min_length=1, max_length=600)
    """What the robot does in it, and anything that is amiss."""
    verdict: Literal["fulfils", "fails", "clumsy"]


class Verdicts(Data):
    """End the review, with a verdict on every episode."""

    episodes: tuple[Judged, ...]
    objection: str | None = Field(default=None, max_length=1000)
    """Only if the objects or a wording do not match the request: what should change."""


class Reviewer(Role):
    """Each review is a new conversation. It is not told which episodes are near misses."""

    name = title = "reviewer"

    def __init__(self, state: State, following: str, bench: Bench) -> None:
        super().__init__(state, following)
        self._bench = bench

    def system(self) -> str:
        """The job."""
        return brief("reviewer", views=frames.VIEWS)

    def opening(self) -> Said:
        """The request, the task's sentences, and each episode."""
        task = self._bench.load(self.state.files)
        wordings = [task.instruction, *(task.axes.wording.choices[:MOST_WORDINGS] if task.axes.wording else ())]
        yield f"The request, as data:\n{quoted(self.state.request)}\n"
        yield f"The wordings that label the episodes, as data:\n{quoted(list(dict.fromkeys(wordings)))}\n\nThe objects:"
        for name, written in task.objects.items():
            for kind, spec in task.axes.of(name).kinds(written).items():
                when = f"; where it is drawn as {quoted(kind)}" if kind else ""
                yield f"  {narration.colour_of(spec)}{narration.the_item(spec.build(name))}{when}"
        for label, exhibit in self._labelled().items():
            trial = self._trial(exhibit)
            rollout = trial.rollout
            yield f"\nEpisode {label}, labelled {quoted(rollout.model.instruction)}."
            if kinds := narration.drawn_kinds(task, trial):
                yield f"  Its objects are drawn as {quoted(kinds)}."
            yield from (*narration.phases(rollout), *narration.states(rollout, rollout.model.rig.workspace))
            yield frames.sheet(rollout)

    def handlers(self) -> Tools:
        """It writes nothing."""
        return {"look": (LookAt, self._look), "finish": (Verdicts, self.finish)}

    def finish(self, wish: Verdicts) -> Said:
        """An episode that fails shows that the goal asks too little, since the goal accepted it."""
        exhibits, state = self._labelled(), self.state
        if sorted(each.episode for each in wish.episodes) != list(exhibits):
            raise Refusal(f"finish: episodes: give one verdict for each of {', '.join(exhibits)}.")
        failed = [each for each in wish.episodes if each.verdict == "fails"]
        own = [each for each in wish.episodes if not exhibits[each.episode].near_miss]
        if failed or wish.objection:
            findings = [wish.objection] if wish.objection else []
            for each in failed:
                near_miss = exhibits[each.episode].near_miss
                what = f"a robot that {near_miss}" if near_miss else "an episode of the expert"
                findings.append(f"The goal accepts {what}, which does not fulfil the request: {each.seen}")
            if wrong := next((each.seen for each in own if each.verdict == "fails"), None):
                state.sitting("expert").news.append(
                    TextPart(text=f"A reviewer found of your episodes: {quoted(wrong)}")
                )
            state.faulted.append(contract_of(self._bench.load(state.files)))
            self.reopen("contract", self.title, " ".join(findings))
        elif clumsy := [each.seen for each in own if each.verdict == "clumsy"]:
            self.reopen("expert", self.title, " ".join(clumsy))
        else:
            state.review = " ".join(each.seen for each in own)
            self.hand_on()
            return ["Every episode fulfils the request."]
        return [f"Sent back to the {state.stage} writer."]

    def _labelled(self) -> dict[str, Exhibit]:
        return dict(zip(string.ascii_uppercase, self.state.exhibits, strict=False))

    def _trial(self, exhibit: Exhibit) -> Trial:
        task = self._bench.load(self.state.files)
        trial = self._bench.run(task, exhibit.seed)
        slip = next((each for each in slips_of(trial, task) if each.what == exhibit.near_miss), None)
        return slip.acted(self._bench, task, exhibit.seed) if slip else trial

    def _look(self, wish: LookAt) -> Said:
        exhibits = self._labelled()
        if wish.episode not in exhibits:
            raise Refusal(f"look: no episode {quoted(wish.episode)}. {suggest(wish.episode, exhibits)}")
        return [frames.closer(self._trial(exhibits[wish.episode]).rollout, wish.seconds, wish.side)]
