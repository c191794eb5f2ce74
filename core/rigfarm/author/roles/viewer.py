"""The viewer: a grounder for a person's video, who also corrects what was done in it."""

from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from rigfarm.author.harness.journal import State
from rigfarm.author.harness.role import Finish, Said, quoted
from rigfarm.author.roles import amendments, corrections
from rigfarm.author.roles.grounder import Grounder, TryCorrections
from rigfarm.model import ImagePart, Rig, Scene
from rigfarm.model.semantics import Semantics
from rigfarm.verify.review.sheets import captioned, grid, resized

TILE, TILES = 400, 12


class Viewer(Grounder):
    """Its scene's references are the video's moments, as the head camera of the plate would have seen them."""

    name, title, writes = "viewer", "viewer", (corrections.FILE, amendments.FILE)

    def __init__(
        self,
        state: State,
        rig: Rig,
        scene: Scene,
        semantics: Semantics,
        adopt: Callable[[Scene, Semantics, Mapping[str, str]], None],
    ) -> None:
        """It writes no file itself: `adopt` is given what it has corrected, and the new names by the old."""
        super().__init__(state, "done", rig, scene, Path(), lambda _: None)
        self._semantics, self._adopt_both = semantics, adopt

    def opening(self) -> Said:
        """Contact sheets, and what was measured."""
        yield from self._found(self._scene.objects)
        yield from _told(self._semantics)
        yield "The video:"
        tiles = []
        for moment, reference in enumerate(self._scene.references):
            (image,), frame = reference.images.values(), round(reference.progress * (self._semantics.frames - 1))
            size = TILE, round(TILE * image.pixels.shape[0] / image.pixels.shape[1])
            tiles.append(captioned(resized(image.pixels, size), f"moment {moment}, frame {frame}"))
        for start in range(0, len(tiles), TILES):
            yield ImagePart.of(grid(tiles[start : start + TILES], columns=3))

    def finish(self, wish: Finish) -> Said:
        """Hand on the corrected scene and semantics."""
        scene, semantics = self._both()
        self._adopt_both(scene, semantics, corrections.renamed(self.state.files[corrections.FILE]))
        self.hand_on()
        return list(_told(semantics))

    def _try(self, wish: TryCorrections) -> Said:
        scene, semantics = self._both()
        return [*self._found(scene.objects), *_told(semantics)]

    def _both(self) -> tuple[Scene, Semantics]:
        scene, files = self._scene.but(objects=self._objects()), self.state.files
        renamed = corrections.renamed(files[corrections.FILE])
        return scene, amendments.amended(self._semantics, scene, renamed, files[amendments.FILE], self._model)


def _told(semantics: Semantics) -> Iterator[str]:
    yield f"The subgoals, over {semantics.frames} frames, make the instruction {quoted(semantics.instruction)}:"
    for index, each in enumerate(semantics.subgoals):
        frames = [each.grasp_frame, each.release_frame]
        goal = each.goal.model_dump(include={"type", "target", "description"}, exclude_defaults=True)
        yield f"  {index}: {each.hand} hand, {each.action} {quoted(each.object)}, frames {frames}, goal {quoted(goal)}"
