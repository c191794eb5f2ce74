"""The Scene of a person's video: the head camera with its plate, the rig's fixed cameras, and the table."""

import numpy as np

from rigfarm.ground.human.backdrop import Backdrop, uncluttered
from rigfarm.ground.human.placing import camera_of
from rigfarm.ground.tabletop import views
from rigfarm.ground.tabletop.describing import TOP_LIGHT
from rigfarm.ground.tabletop.furnishing import FRICTION
from rigfarm.ground.tabletop.texture import Piece, make_texture
from rigfarm.model import HEAD, ColorResponse, Floats, Image, Provenance, Rig, SceneCamera, SceneTable

RIGS = Provenance(label="assumed", note="The rig's.")


def head_name(rig: Rig) -> str:
    """What the person's camera is called beside the rig's own."""
    return f"person_{HEAD}" if HEAD in rig.cameras else HEAD


def cameras_of(rig: Rig, backdrop: Backdrop, rig_from_world: Floats, white: Floats) -> dict[str, SceneCamera]:
    """Those on the arms stay the rig's without being named."""
    blended = (
        f"Frame {backdrop.view.frame}. {backdrop.removed.mean():.1%} of it is removed; "
        f"{backdrop.invented.mean():.1%} shows in no frame and is painted in."
    )
    head = SceneCamera(
        **dict(camera_of(backdrop.view.eye, rig_from_world)),
        plate=Image(backdrop.pixels),
        response=ColorResponse(gain=(white / TOP_LIGHT).round(4).tolist(), black=(0, 0, 0)),
        provenance={
            "K": Provenance(label="measured", note="The headset's."),
            "parent_from_camera": Provenance(
                label="fitted",
                note=f"The headset's pose in frame {backdrop.view.frame}, with the table laid on the rig's workspace.",
            ),
            "plate": Provenance(label="measured", note=blended),
            "response": Provenance(label="assumed", note="The palest things in the room are taken for white."),
        },
    )
    origins = dict.fromkeys(("K", "parent_from_camera"), RIGS)
    fixed = {name: each for name, each in rig.cameras.items() if each.fixed}
    return {head_name(rig): head} | {name: SceneCamera(**dict(it), provenance=origins) for name, it in fixed.items()}


def table_of(rig: Rig, head: SceneCamera, backdrop: Backdrop, height: Provenance) -> SceneTable:
    """The rig's, with the top of the person's."""
    height = height.but(note=f"The rig's. The person's table is laid on it; its depth under the head: {height.note}")
    origins = dict.fromkeys(("centre", "size", "yaw"), RIGS) | {"height": height, "friction": FRICTION}
    table = SceneTable(**dict(rig.table), provenance=origins)
    view = views.View(
        name=head_name(rig),
        frame=backdrop.view.frame,
        camera=head.camera(),
        world_from_camera=np.array(head.parent_from_camera),
        image=backdrop.pixels,
        hidden=~backdrop.top,
        doubt=0,
    )
    # Clutter would lie flat and stretched on it.
    clean = uncluttered(backdrop.pixels, backdrop.top)
    texture = make_texture(table, [Piece(view=view, pixels=backdrop.pixels, clean=clean)], [])
    return texture.on(table) if texture else table
