"""Fruit, bread, plates and the scale; their tasks; and where loads are set down."""

import dataclasses

import numpy as np
import pytest
import trimesh
from pydantic import ValidationError

from episodes import causes, run, task_named
from rigfarm.expert.skills.carrying import Place
from rigfarm.model import EpisodeModel, Pose, vertices_of
from rigfarm.model.axes import Axes
from rigfarm.model.goal.carrying import On
from rigfarm.model.goal.weighing import Reads
from rigfarm.model.objects.breads import Baguette, Bun, Croissant, Loaf, Roll
from rigfarm.model.objects.fruit import Apple, Lemon, Orange
from rigfarm.model.objects.furniture import Cabinet
from rigfarm.model.objects.plates import Plate
from rigfarm.model.objects.scales import Scale
from rigfarm.motion import jaw_grasps
from rigfarm.motion.spots import spots
from rigfarm.motion.stage import Stage
from rigfarm.simulate import grasp_library
from rigfarm.simulate.probes.squeezing import squeeze

BREADS = [Roll, Bun, Croissant, Baguette, Loaf]


def plain(name, expert=None):
    """A task with its nominal objects only."""
    return task_named(name, expert).but(axes=Axes())


@pytest.fixture(scope="module")
def weighed(piper_dual):
    return run(plain("weigh-apple"), piper_dual)


@pytest.fixture(scope="module")
def tianji(registry):
    return registry.rig("tianji-sharpa")


@pytest.fixture(scope="module")
def pinch(registry, tianji):
    """The right hand's favourite grasp of a bread."""
    library = grasp_library.GraspLibrary(tianji, registry.simulators["mujoco"])
    return lambda spec: min(library(tianji.arms[1], spec.build("b").links[0], np.eye(4), ()), key=lambda g: g.cost)


def test_the_apple_is_weighed(weighed):
    assert causes(plain("weigh-apple"), weighed) == []


def test_the_display_lights_as_the_apple_lands_and_never_shows_the_knock(weighed):
    rollout = weighed.rollout
    contacts, shown = rollout.trace.contacts, rollout.signals["scale"]
    on_platform = contacts[(contacts["links"] == rollout.link_index["scale/platform"]).any(axis=1)]
    landing = on_platform["step"][on_platform["force"] > 0].min()
    assert not shown[:landing].any() and shown[landing:].all()
    assert on_platform["force"].max() > 2 * 0.158 * 9.81
    assert shown.max() == shown[-1] == 158


def test_the_display_knows_no_future(weighed):
    rollout, trace, shown = weighed.rollout, weighed.rollout.trace, weighed.rollout.signals["scale"]
    for stop in np.flatnonzero(shown)[0] + np.array([0, 1, 4]):
        past = dataclasses.replace(
            trace, qpos=trace.qpos[:stop], contacts=trace.contacts[trace.contacts["step"] < stop]
        )
        np.testing.assert_array_equal(dataclasses.replace(rollout, trace=past).signals["scale"], shown[:stop])


def test_an_apple_on_the_edge_of_the_scale_fails(piper_dual):
    expert = """
        apple, platform = world["apple"], world["scale"].part("platform")
        arm = world.arm_for(apple, platform)
        yield arm.pick(apple, to=platform)
        edge = (platform.pose.matrix @ (0, -0.052, 0.003, 1))[:3] + arm.tool.xyz - apple.pose.xyz
        yield arm.move(edge + (0, 0, 0.04))
        yield arm.move(edge, straight=True)
        yield arm.grip()
        yield arm.move(edge + (0, 0, 0.07), straight=True)
    """
    task = plain("weigh-apple", expert)
    assert causes(task, run(task, piper_dual)) == ["overhangs"]


def test_an_apple_beside_the_scale_fails(piper_dual):
    task = plain("weigh-apple", "yield world.wait(0.1)")
    assert {"not_on", "wrong_reading"} <= set(causes(task, run(task, piper_dual)))


@pytest.mark.slow
def test_the_bread_is_served_and_its_dent_is_recorded(tianji):
    task = plain("serve-bread")
    execution = run(task, tianji)
    assert causes(task, execution) == []
    contacts = execution.rollout.trace.contacts
    pinched = (contacts["links"][:, 0] < len(tianji.links)) & (contacts["force"] > 3)
    assert 0.0004 < np.median(contacts["depth"][pinched]) < 0.002


def test_bread_that_is_still_held_on_the_plate_fails(tianji):
    expert = """
        bread, well = world["bread"], world["plate"].part("well")
        arm = world.arm_for(bread, well)
        yield arm.pick(bread, to=well)
        down = well.pose.matrix[:3, 3] + arm.tool.xyz - bread.pose.xyz
        yield arm.move(down + (0, 0, 0.05))
        yield arm.move(down - (0, 0, 0.001), straight=True)
    """
    task = plain("serve-bread", expert)
    assert causes(task, run(task, tianji)) == ["not_released"]


def test_softer_bread_sinks_deeper_as_dexagent_reports(registry, tianji, pinch):
    reported = {0.1: 0.00081, 0.4: 0.00128, 0.7: 0.00166, 0.9: 0.00196}
    grasp, simulator = pinch(Roll()), registry.simulators["mujoco"]
    dents = [
        squeeze(tianji, tianji.arms[1], Roll(softness=softness).build("roll"), grasp, 19, simulator)
        for softness in (0, *reported)
    ]
    assert [dent.force for dent in dents] == pytest.approx([19] * 5, rel=0.05)
    assert (np.diff([dent.depth for dent in dents]) > 0.0001).all()
    assert [dent.depth for dent in dents[1:]] == pytest.approx(list(reported.values()), rel=0.15)


def test_mass_friction_and_softness_need_no_new_search(pinch, monkeypatch):
    usual = pinch(Roll())
    monkeypatch.setattr(grasp_library, "HandSearch", None)
    np.testing.assert_array_equal(pinch(Roll(mass=0.071, friction=0.83, softness=0.2)).closed, usual.closed)


@pytest.mark.parametrize("kind", [*BREADS, Apple, Orange, Lemon])
def test_food_is_a_closed_solid_that_collides_as_it_looks(kind):
    item = kind().build("food")
    link = item.links[0]
    mesh = link.visuals[0].geometry.mesh
    solid = trimesh.Trimesh(mesh.vertices, mesh.faces)
    assert solid.is_watertight
    solid.density = link.inertia.mass / solid.volume
    assert (150 < solid.density < 500) if kind in BREADS else (750 < solid.density < 1100)
    assert link.inertia.centre == pytest.approx(solid.center_mass, abs=0.001)
    assert np.diag(link.inertia.tensor) == pytest.approx(np.diag(solid.moment_inertia), rel=0.05)
    assert np.array([item.corners.min(axis=0), item.corners.max(axis=0)]) == pytest.approx(solid.bounds, abs=0.005)
    assert item.corners[:, 2].min() == 0


@pytest.mark.parametrize("kind", BREADS)
def test_a_fingertip_covers_several_vertices_of_a_bread(kind):
    mesh = kind().build("bread").links[0].visuals[0].geometry.mesh
    assert trimesh.Trimesh(mesh.vertices, mesh.faces).edges_unique_length.max() < 0.007


def test_large_fruit_is_held_at_its_waist(piper_dual):
    arm = piper_dual.arms[0]
    wide = arm.but(grip=arm.grip.but(opening=0.2))
    grasp = next(jaw_grasps(wide, Orange(diameter=0.15).build("melon").links[0], np.eye(4)))
    assert grasp.world_from_tool[2, 3] == pytest.approx(0.068, abs=0.005)


def test_a_drawer_is_filled_where_it_sticks_out(piper_dual):
    cabinet = Cabinet().build("cabinet").at(Pose(xyz=(0.4, 0, 0)))
    stage = Stage(EpisodeModel(rig=piper_dual, objects=(cabinet,), instruction=""))
    request = Place(arm="left", inside="cabinet", part="drawer")
    assert spots(stage, request, 0.02) == []
    link = next(link for link in cabinet.links if link.name == cabinet.cavity.link)
    stage.put_part(stage.mover("cabinet", link), 0.09)
    front = 0.4 + vertices_of(cabinet.links[0].colliders)[:, 0].min()
    found = spots(stage, request, 0.02)
    assert found and all(front - 0.07 < spot.xy[0] < front - 0.02 and abs(spot.xy[1]) < 0.005 for spot in found)
    assert found[0].top < stage.extent("cabinet")[1]


def test_what_could_never_hold_is_refused():
    items = {"apple": Apple().build("apple"), "scale": Scale().build("scale"), "plate": Plate().build("plate")}
    assert On(object="apple", support="scale", part="platform").objection(items) is None
    assert On(object="apple", support="plate", part="well").objection(items) is None
    assert "platform" in On(object="apple", support="scale", part="platfrom").objection(items)
    assert "no display" in Reads(object="plate", load="apple").objection(items)
    with pytest.raises(ValidationError, match="softness"):
        Roll(softness=1.5)
