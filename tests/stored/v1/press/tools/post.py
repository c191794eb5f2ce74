from rigfarm.expert.shapes import rod, thing, turned


def build(height=0.07):
    """An upright dowel on a round base, for stacking rings."""
    base = rod((0, 0, 0), (0, 0, 0.012), 0.05, color=(0.85, 0.7, 0.5), finish="wood")
    outline = [(0, 0.012), (0.008, 0.012), (0.008, height - 0.005), (0.004, height), (0, height)]
    return thing(
        [base, turned(outline, color=(0.9, 0.9, 0.85))], mass=0.15, hollow=rod((0, 0, 0.012), (0, 0, height), 0.015)
    )


def test():
    assert build(height=0.1).size[2] == 0.1
