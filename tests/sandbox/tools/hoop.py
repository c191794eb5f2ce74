from rigfarm.expert.shapes import ring, thing


def build(inner=0.015, outer=0.028, color=(0.9, 0.3, 0.1)):
    """A wooden ring, which goes over a post."""
    return thing(ring(inner, outer, 0.014, color=color, finish="wood"), mass=0.02)


def test():
    assert not build().solid_at((0, 0, 0.01))
