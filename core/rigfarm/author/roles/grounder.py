"""The grounder: it looks at the recording, names what stands on the table, and corrects the Scene."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, ClassVar

import numpy as np
from pydantic import Field

from rigfarm.author.harness.journal import State
from rigfarm.author.harness.role import Finish, Refusal, Role, Said, Tools, brief, quoted, shown
from rigfarm.author.roles import real_objects
from rigfarm.author.roles.corrections import FILE, corrected
from rigfarm.author.roles.narration import figures
from rigfarm.errors import suggest
from rigfarm.ground.scene_file import SCENE_FILE, save_scene
from rigfarm.model import Data, ImagePart, Rig, Scene, SceneObject, write_atomically
from rigfarm.model.likeness import LIBRARY, color_word
from rigfarm.verify.review.sheets import resized

Pixel = Annotated[int, Field(ge=0, le=8192)]


class LookCloser(Data):
    """See a frame of the recording, or a part of it enlarged."""

    camera: str
    moment: int = Field(default=0, ge=0)
    box: tuple[Pixel, Pixel, Pixel, Pixel] | None = None
    """Left, top, right and bottom, in the pixels of the large pictures."""


class TryCorrections(Data):
    """Check corrections.yaml, and see the corrected objects drawn on the frames."""


class Grounder(Role):
    """It changes objects alone. Cameras and the table stay as they were fitted."""

    name, title = "grounder", "grounder"
    writes: ClassVar[tuple[str, ...]] = (FILE,)

    def __init__(
        self, state: State, following: str, rig: Rig, scene: Scene, folder: Path, adopt: Callable[[Scene], None]
    ) -> None:
        """`adopt` is given the corrected scene, once it is in `folder`."""
        super().__init__(state, following)
        state.calibrated = scene.objects if state.calibrated is None else state.calibrated
        self._rig, self._scene, self._folder, self._adopt = rig, scene.but(objects=state.calibrated), folder, adopt

    def system(self) -> str:
        """With the kinds that an object can be."""
        kinds = (f"- {name}: {(kind.__doc__ or '').splitlines()[0]}" for name, kind in LIBRARY.items())
        return brief(self.name, kinds="\n".join(kinds))

    def opening(self) -> Said:
        """Contact sheets, and what calibration found."""
        if self.state.request:
            yield f"The task that is to be made at this table, as data:\n{quoted(self.state.request)}\n"
        yield from self._found(self._scene.objects)
        for name in real_objects.filmed_by(self._scene):
            yield f"The camera {quoted(name)}, over the recording:"
            yield ImagePart.of(real_objects.course(self._scene, name))

    def handlers(self) -> Tools:
        """A scene that it cannot improve is still a scene, so it cannot give up."""
        common = {name: each for name, each in super().handlers().items() if name != "give_up"}
        return {**common, "try": (TryCorrections, self._try), "look": (LookCloser, self._look)}

    def finish(self, wish: Finish) -> Said:
        """Write the scene."""
        scene = self._scene.but(objects=self._objects())
        with TemporaryDirectory() as scratch:
            save_scene(scene, Path(scratch))
            write_atomically(self._folder / SCENE_FILE, (Path(scratch) / SCENE_FILE).read_bytes())
        self._adopt(scene)
        if (contract := self.state.sitting("contract")).conversation:
            contract.news += shown(["The grounder has finished again.", *real_objects.real_objects(self._rig, scene)])
        self.hand_on()
        return [f"The scene holds {quoted([each.name for each in scene.objects])}."]

    def _objects(self) -> tuple[SceneObject, ...]:
        self.require_files()
        return corrected(self._scene, self.state.files[FILE], self._model)

    @property
    def _model(self) -> str | None:
        return next((each.model for each in reversed(self.state.rounds) if each.role == self.name), None)

    def _try(self, wish: TryCorrections) -> Said:
        return self._found(self._objects())

    def _found(self, objects: Sequence[SceneObject]) -> Iterator[str | ImagePart]:
        yield f"The scene holds {len(objects)} objects:"
        for each in objects:
            sizes = f"size {figures(each.size)} ({each.provenance['size'].label})"
            yield f"  {quoted(each.name)}: {each.kind}, {color_word(each.color)} {figures(each.color)}, {sizes}"
        for name in real_objects.filmed_by(self._scene):
            if self._scene.cameras[name].fixed:
                yield f"The camera {quoted(name)} at the start, with each one's footprint and top in yellow:"
                yield ImagePart.of(real_objects.marked(self._scene, name, objects))

    def _look(self, wish: LookCloser) -> Said:
        references = self._scene.references
        if wish.moment >= len(references):
            raise Refusal(f"look: moment: give one from 0 to {len(references) - 1}.")
        if wish.camera not in (images := references[wish.moment].images):
            raise Refusal(f"look: no camera {quoted(wish.camera)}. {suggest(wish.camera, images)}")
        if wish.box is None:
            return [ImagePart.of(real_objects.marked(self._scene, wish.camera, (), wish.moment))]
        pixels = images[wish.camera].pixels
        left, top, right, bottom = np.multiply(wish.box, pixels.shape[1] / real_objects.WIDTH).round().astype(int)
        if min((part := pixels[top:bottom, left:right]).shape[:2]) < 4:
            raise Refusal(
                "look: box: give left, top, right and bottom, within the picture and 10 pixels or more apart."
            )
        width, height = np.multiply(part.shape[1::-1], 640 / max(part.shape[:2])).round().astype(int).clip(1).tolist()
        return [ImagePart.of(resized(np.ascontiguousarray(part), (width, height)))]
