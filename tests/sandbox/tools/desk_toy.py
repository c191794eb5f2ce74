from rigfarm.expert.shapes import ball, box, hinged, rod, sliding, thing, tray

STEEL = {"color": (0.8, 0.8, 0.83), "finish": "metal"}


def build(axis=1):
    """A bolted chest with a hinged lid, a sliding bolt on a rail beside it, and a push button."""
    wood = {"color": (0.6, 0.4, 0.22), "finish": "wood"}
    rail = box((0.1, 0.14, 0.02), (0, -0.13, 0.01), **wood)
    label = box((0.001, 0.06, 0.02), (-0.05, 0, 0.03), color=(1, 1, 1), decal=True)
    top = [box((0.1, 0.12, 0.008), (0, 0, 0.064), **wood), rod((-0.05, 0, 0.064), (-0.072, 0, 0.064), 0.004, **STEEL)]
    knob = ball(0.014, (-0.082, 0, 0.064), **STEEL)
    lid = hinged("lid", top, pivot=(0.05, 0, 0.06), axis=(0, axis, 0), angle=1.5, mass=0.07, handle=knob)
    slider = [
        box((0.03, 0.03, 0.01), (0.03, -0.17, 0.025), **STEEL),
        rod((0.03, -0.17, 0.03), (0.03, -0.17, 0.05), 0.005),
    ]
    grip = rod((0.03, -0.17, 0.05), (0.03, -0.17, 0.07), 0.012, color=(0.1, 0.1, 0.1), finish="rubber")
    bolt = sliding("bolt", slider, direction=(-1, 0, 0), travel=0.06, mass=0.08, handle=grip)
    cap = rod((0, -0.11, 0.018), (0, -0.11, 0.032), 0.015, color=(0.8, 0.1, 0.1))
    button = sliding("button", cap, direction=(0, 0, -1), travel=0.006, mass=0.01)
    pieces, room = [tray((0.1, 0.12, 0.06), 0.008, **wood), rail, label], box((0.084, 0.104, 0.052), (0, 0, 0.034))
    return thing(pieces, mass=0.4, hollow=room, moving=[lid, bolt, button], bolted=True)


def test():
    assert not build().solid_at((0, 0, 0.03))
