"""From a rollout to what the generator is asked for."""

import hashlib
from collections.abc import Iterator

import numpy as np

from rigfarm.model import Array, Camera, Floats, Rollout
from rigfarm.optics import Appearance
from rigfarm_renderers.video.canvas import Canvas, canvases_for
from rigfarm_renderers.video.carrier import Carrier
from rigfarm_renderers.video.contract import Contract
from rigfarm_renderers.video.prompts import Prompts
from rigfarm_renderers.video.references import references_on, workcell_at
from rigfarm_renderers.video.request import Request
from rigfarm_renderers.video.seams import starts_of


class Brief:
    """What is asked of the generator for each chunk of an episode. No chunk depends on another's pictures."""

    def __init__(self, contract: Contract, rollout: Rollout, appearance: Appearance) -> None:
        self._contract, self._rollout, self._appearance = contract, rollout, appearance
        self.settings, self.cameras, self.steps = contract.settings, appearance.cameras, rollout.steps
        self.starts = starts_of(rollout.steps, self.settings.frames, self.settings.shared)
        self.canvases = canvases_for(appearance.cameras, self.settings)
        self._prompts = Prompts(contract.text, rollout.model, appearance)
        state = hashlib.sha256(f"{self.settings.seed} {appearance.digest()}".encode())
        state.update(rollout.trace.link_poses.tobytes())
        self._seed = int.from_bytes(state.digest()[:7])
        self._carriers = [Carrier(rollout, appearance, self._cameras_on(canvas)) for canvas in self.canvases]

    def _cameras_on(self, canvas: Canvas) -> dict[str, Camera]:
        return {name: self.cameras[name].resized(panel.width, panel.height) for name, panel in canvas.panels.items()}

    def requests(self, chunk: int, redraws: int) -> Iterator[Request]:
        """One for each canvas."""
        contract, recipe = self._contract, self.settings.recipe
        steps = range(self.steps)[self.starts[chunk] :][: self.settings.frames]
        workcell = workcell_at(contract.moments, self._rollout, self._appearance, steps) if recipe != "edges" else {}
        for canvas, carrier in zip(self.canvases, self._carriers, strict=True):
            untextured, edges, seen = self._sketches(canvas, carrier, steps)
            facts = {"full": self._prompts.in_view(canvas, seen), "direct": self._rollout.model.instruction}
            yield Request(
                control=untextured if recipe == "direct" else edges if self.settings.lines == "light" else ~edges,
                carrier=untextured,
                references=references_on(canvas, workcell, contract.robot) if workcell else [],
                prompt=f"{self._prompts.appearance()} {self._prompts.layout(canvas)} {facts.get(recipe, '')}".strip(),
                negative_prompt=contract.text.negative,
                # Chunks that start from the same noise come out more alike.
                seed=self._seed + redraws,
                chunk=chunk,
                redraws=redraws,
                arguments=self.settings.arguments,
            )

    def _sketches(self, canvas: Canvas, carrier: Carrier, steps: range) -> tuple[Array, Array, dict[str, Floats]]:
        untextured, edges = (
            np.empty((self.settings.frames, canvas.height, canvas.width, 3), np.uint8) for _ in range(2)
        )
        seen: dict[str, list[Floats]] = {name: [] for name in canvas.panels}
        for frame, step in enumerate(steps):
            for name, sketch in carrier.sketch(step).items():
                canvas.panels[name].of(untextured)[frame] = sketch.carrier
                canvas.panels[name].of(edges)[frame] = sketch.edges[..., None]
                seen[name].append(sketch.seen)
        for frames in (untextured, edges):
            frames[len(steps) :] = frames[len(steps) - 1]
        canvas.rule(edges)
        return untextured, edges, {name: np.array(each) for name, each in seen.items()}
