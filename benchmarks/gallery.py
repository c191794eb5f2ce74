"""One moment of an admitted episode of each built-in task, as an onlooker sees it.

python benchmarks/gallery.py                  writes docs/gallery.jpg
python benchmarks/gallery.py --keep FOLDER    keeps the episodes there, and draws them again the next time
"""

import argparse
import io
import os
import sys
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from rigfarm.model import Camera, Rollout, Vec3, attempt_seed, look_at, write_atomically
from rigfarm.optics import Appearance, Finish, Light, Lighting, draw_appearance, parse_look
from rigfarm.registry import Registry
from rigfarm.simulate import LocalExpert, execute, load_task, resolve
from rigfarm.verify import audit, judge

WIDTH, HEIGHT, COLUMNS, GUTTER, CAPTION = 440, 330, 4, 6, 30
"""In pixels, but for the count of columns. Tiles are drawn at twice their size."""
FOCAL = 1.35
"""In widths of the picture."""
MOST_BYTES, ATTEMPTS = 250_000, 12

OAK = Finish(pattern="wood", color=(0.78, 0.62, 0.43), accent=(0.6, 0.43, 0.27), period=0.9, roughness=0.5)
WALNUT = Finish(pattern="wood", color=(0.52, 0.35, 0.22), accent=(0.33, 0.2, 0.12), period=0.9, roughness=0.45, seed=2)
MARBLE = Finish(pattern="stone", color=(0.82, 0.81, 0.79), accent=(0.58, 0.58, 0.6), period=0.8, roughness=0.4)
SLATE = Finish(pattern="stone", color=(0.3, 0.33, 0.36), accent=(0.46, 0.48, 0.5), period=0.6, roughness=0.6, seed=1)


@dataclass(frozen=True)
class Tile:
    task: str
    rig: str
    phase: str
    share: float
    """The moment: so far through the first phase of that name."""
    view: Vec3
    """Degrees round from +x, degrees up, and metres from the middle of the objects."""
    aim: Vec3
    """What the onlooker faces, from that middle."""
    table: Finish
    room: int
    """The seed of the look that furnishes it."""


TILES = (
    Tile("stack-cups", "piper-dual", "lower", 0.0, (25, 18, 0.85), (0, 0.02, 0.1), OAK, 21),
    Tile("weigh-apple", "piper-dual", "retreat", 1.0, (205, 24, 0.58), (0, 0.01, 0.06), WALNUT, 24),
    Tile("beat-drum", "piper-dual", "strike", 0.4, (50, 18, 0.9), (-0.02, 0, 0.07), SLATE, 48),
    Tile("fold-towel", "piper-dual", "fold", 0.65, (35, 22, 0.8), (0, 0, 0.07), OAK, 3),
    Tile("pull-drawer", "piper-dual", "lower", 0.0, (175, 27, 0.78), (0, 0, 0.04), MARBLE, 21),
    Tile("serve-bread", "tianji-sharpa", "carry", 0.7, (35, 17, 0.68), (0, 0, 0.04), SLATE, 41),
    Tile("water-flowers", "tianji-sharpa", "turn", 1.0, (8, 14, 1.15), (0, 0, 0.15), OAK, 24),
    Tile("place-block", "yam-dual", "lower", 0.0, (30, 20, 0.8), (0, 0, 0.09), WALNUT, 21),
)


def admitted(registry: Registry, tile: Tile) -> Rollout:
    task, rig = load_task(registry.task_path(tile.task)), registry.rig(tile.rig)
    for index in range(ATTEMPTS):
        model = resolve(rig, None, task, attempt_seed(0, index))
        execution = execute(model, registry.simulators["mujoco"], LocalExpert(task))
        if not (execution.failure or judge(task.goal, execution.rollout) or audit(execution.rollout)):
            return execution.rollout
    sys.exit(f"{tile.task} on {tile.rig}: none of {ATTEMPTS} attempts was admitted.")


def episode(registry: Registry, tile: Tile, folder: Path) -> Rollout:
    path = folder / "episodes" / f"{tile.task}-{tile.rig}" / "rollout.npz"
    if not path.exists():
        content, assets = admitted(registry, tile).to_bytes()
        for digest, asset in assets.items():
            write_atomically(folder / "assets" / f"{digest}.npz", asset.to_bytes())
        write_atomically(path, content)
    return Rollout.load(path.parent)


def towards(azimuth: float, elevation: float) -> Vec3:
    around, up = np.radians([azimuth, elevation])
    return np.cos(up) * np.cos(around), np.cos(up) * np.sin(around), np.sin(up)


def staged(tile: Tile, rollout: Rollout, step: int) -> Appearance:
    """A `random` room, with the tile's table, and a key light over the onlooker's shoulder."""
    azimuth, elevation, distance = tile.view
    target = np.mean([rollout.poses(item.name)[step, :3] for item in rollout.model.objects], axis=0) + tile.aim
    pose = look_at(target + np.multiply(distance, towards(azimuth, elevation)), target)
    K = [[2 * FOCAL * WIDTH, 0, WIDTH - 0.5], [0, 2 * FOCAL * WIDTH, HEIGHT - 0.5], [0, 0, 1]]
    camera = Camera(width=2 * WIDTH, height=2 * HEIGHT, K=K, parent_from_camera=pose.tolist())
    key = Light(direction=towards(azimuth - 55, 52), strength=0.8, softness=0.09)
    lighting = Lighting(key=key, fill=Light(direction=towards(azimuth + 70, 25), strength=0.28), ambient=0.52)
    look = draw_appearance(parse_look("random", None), rollout.model, None, tile.room)
    return look.but(cameras={"onlooker": camera}, offsets={}, table=tile.table, lighting=lighting)


def picture(registry: Registry, tile: Tile, rollout: Rollout) -> Image.Image:
    phase = next(each for each in rollout.phases if each.name == tile.phase)
    step = round(phase.start + tile.share * (phase.stop - 1 - phase.start))
    pictures = next(islice(registry.renderers["raster"].render(rollout, staged(tile, rollout, step)), step, None))
    return Image.fromarray(np.array(pictures["onlooker"].rgb())).resize((WIDTH, HEIGHT), Image.Resampling.LANCZOS)


def sheet(pictures: list[Image.Image]) -> Image.Image:
    across, down = WIDTH + GUTTER, HEIGHT + CAPTION + GUTTER
    page = Image.new("RGB", (COLUMNS * across + GUTTER, -(-len(pictures) // COLUMNS) * down + GUTTER), (24, 26, 29))
    pen = ImageDraw.Draw(page)
    for index, (tile, image) in enumerate(zip(TILES, pictures, strict=True)):
        left, top = GUTTER + index % COLUMNS * across, GUTTER + index // COLUMNS * down
        page.paste(image, (left, top))
        line = top + HEIGHT + CAPTION - 6
        pen.text((left + 6, line), tile.task, (240, 240, 240), ImageFont.load_default(22), "ls")
        pen.text((left + WIDTH - 6, line), tile.rig, (160, 165, 172), ImageFont.load_default(18), "rs")
    return page


def jpeg(page: Image.Image) -> bytes:
    """At the best quality that is small enough."""
    for quality in range(92, 0, -2):
        content = io.BytesIO()
        page.save(content, "JPEG", quality=quality, optimize=True, progressive=True)
        if content.tell() < MOST_BYTES:
            break
    return content.getvalue()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--out", type=Path, default=Path(__file__).parents[1] / "docs" / "gallery.jpg")
    parser.add_argument("--keep", type=Path, metavar="FOLDER")
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        # A cache of its own holds no maker's meshes, so the robots are drawn in Rigfarm's own shapes.
        os.environ["RIGFARM_CACHE"] = str(folder / "cache")
        registry = Registry()
        content = jpeg(sheet([picture(registry, tile, episode(registry, tile, folder)) for tile in TILES]))
    write_atomically(options.out, content)
    print(f"{options.out}: {len(content) / 1000:.0f} KB")


if __name__ == "__main__":
    main()
