"""Input of every kind beyond its limit, each read under a cap on memory.

    PYTHONPATH=tests python tests/inputs/oversized.py FOLDER

prints a line of JSON for each: its name, the CPU seconds of reading it, and the message that refused it.
"""

import io
import json
import mmap
import resource
import shutil
import struct
import sys
import time
import zipfile
import zlib
from pathlib import Path

import h5py
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

import recordings
from rigfarm.author.motor_calibration import calibrated
from rigfarm.errors import InputError
from rigfarm.farm.store import Farm
from rigfarm.ground import load_scene
from rigfarm.model import Rollout
from rigfarm.registry import Registry
from rigfarm.simulate import load_task
from rigfarm.simulate.meshes.reading import read_patches
from rigfarm_sources.intrinsics import read_intrinsics
from rigfarm_sources.tables import read_file

ROOM = 1 << 30
"""Bytes of address space, beyond what the libraries have taken."""
HUGE = 20 << 30
DEEP = "[" * 100_000 + "]" * 100_000
LAUGHS = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1}, ' * 9}]\n" for n in range(1, 12))
LINK = '<robot name="r"><link name="a"><visual><geometry><mesh filename="{}"/></geometry></visual></link></robot>'
XACRO = '<robot name="r" xmlns:xacro="http://www.ros.org/wiki/xacro">{}</robot>'
STORED = Path(__file__).parents[1] / "ground" / "scene_v1"


def png(side):
    """Only the header and the end are true."""

    def chunk(kind, content):
        return struct.pack(">I", len(content)) + kind + content + struct.pack(">I", zlib.crc32(kind + content))

    header = struct.pack(">IIBBBBB", side, side, 8, 2, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", zlib.compress(b"0")) + chunk(b"IEND", b"")


def npy_header(shape):
    file = io.BytesIO()
    np.lib.format.write_array_header_1_0(file, {"descr": "|u1", "fortran_order": False, "shape": shape})
    return file.getvalue()


def npz(stated=None):
    """With one array that claims a terabyte."""
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("header.npy", npy_header((1 << 40,)))
        archive.filelist[0].file_size = stated or archive.filelist[0].file_size
    return file.getvalue()


def cases(root, registry):
    """Each one's name and its reading, once its files are written."""
    rig = registry.rig("piper-dual")

    def put(name, content, length=None):
        """A `length` beyond the content takes no room on the disk."""
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("wb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
            file.truncate(length)
        return path

    def source(name):
        return lambda path: registry.sources[name].read(path, rig)

    def aloha(key, **dataset):
        shutil.rmtree(root / "aloha", ignore_errors=True)
        with h5py.File(recordings.hdf5(root / "aloha") / "episode_0.hdf5", "a") as file:
            file.pop(key, None)
            file.create_dataset(key, **dataset)
        return root / "aloha"

    def lerobot(name, columns):
        shutil.rmtree(root / "lerobot", ignore_errors=True)
        path = recordings.lerobot(root / "lerobot", images=True) / name
        pq.write_table(pa.table(columns), path, compression="zstd", store_schema=False)
        return root / "lerobot"

    def task(name, content):
        shutil.copytree(registry.task_path("place-block"), root / "task", dirs_exist_ok=True)
        return put(f"task/{name}", content).parent

    def scene(name, content):
        shutil.copytree(STORED, root / "scene", dirs_exist_ok=True)
        put(f"scene/{name}", content)
        return root / "scene"

    def robot(path):
        return registry.robot(str(path))

    def mesh(path):
        return read_patches(root, path)

    def lens(path):
        return read_intrinsics(path, (640, 480))

    def manifest(path):
        return Farm.open(path.parent).manifest

    yield "rig: 20 GiB", registry.rig, put("rig.yaml", "", HUGE)
    yield "rig: deep", registry.rig, put("rig.yaml", f"a: {DEEP}")
    yield "rig: aliases", registry.rig, put("rig.yaml", LAUGHS)
    yield "rig: a long text, often", registry.rig, put("rig.yaml", f"a: &a {'x' * 50_000}\nb: [{'*a, ' * 1000}]")
    yield "rig: a long number", registry.rig, put("rig.yaml", f"version: 0x{'f' * 20_000}")
    yield "task.yaml: many values", load_task, task("task.yaml", f"a: [{'0,' * 500_000}]")
    yield "goal.yaml: aliases", load_task, task("goal.yaml", LAUGHS)
    yield "expert.py: deep", load_task, task("expert.py", DEEP)
    yield "recording.yaml: aliases", source("folder"), put("recording.yaml", LAUGHS)
    yield "intrinsics: aliases before ---", lens, put("K.yaml", f"{LAUGHS}k: *a11\n---\n")
    yield "intrinsics: deep", lens, put("K.json", DEEP)
    yield "motor calibration: deep", lambda path: calibrated(rig, [path, path]), put("motors.json", DEEP)
    yield "scene.json: deep", load_scene, scene("scene.json", DEEP)
    yield "scene: a large plate", load_scene, scene("plates/front.png", png(60_000))
    yield "csv: 20 GiB", read_file, put("joints.csv", "", HUGE)
    yield "csv: many rows", read_file, put("joints.csv", b"0\n" * 5_000_000)
    yield "csv: many columns", read_file, put("joints.csv", b"0," * 5_000_000)
    yield "csv: a long cell", read_file, put("joints.csv", f"1.5,2\n3,{'9' * 100_000}x\n")
    yield "json: many lists", read_file, put("joints.json", b"[" + b"[]," * 20_000_000 + b"[]]")
    yield "jsonl: many lines", read_file, put("joints.jsonl", b"[]\n" * 20_000_000)
    yield "npy: many rows", read_file, put("joints.npy", npy_header((100_000_000,)), 101_000_000)
    yield "npy: a false header", read_file, put("joints.npy", npy_header((1 << 40,)))
    recordings.folder(put("stills/note", "").parent)
    yield "image: large", source("folder"), put("stills/image0.png", png(60_000)).parent
    yield "hdf5: a large table", source("hdf5"), aloha("action", shape=(400_000, 250), dtype="f8", chunks=True)
    frames = {"shape": (9, HUGE), "dtype": "u1", "chunks": True}
    yield "hdf5: a large frame", source("hdf5"), aloha("observations/images/a", **frames)
    wide = pa.FixedSizeListArray.from_arrays(np.zeros(8_000_000, np.int8), 1_000_000)
    table = {"observation.state": wide, "action": wide}
    yield "parquet: wide rows", source("lerobot"), lerobot("data/chunk-000/episode_000000.parquet", table)
    same = pa.DictionaryArray.from_arrays(np.zeros(100_000, np.int8), ["x" * 100_000])
    yield "parquet: a long text, often", source("lerobot"), lerobot("meta/tasks.parquet", {"task": same})
    yield "urdf: 20 GiB", robot, put("arm.urdf", "<robot>", HUGE)
    yield "urdf: deep", robot, put("arm.urdf", "<robot>" + "<a>" * 1_000_000)
    yield "urdf: entities", robot, put("arm.urdf", '<!DOCTYPE r [<!ENTITY a "aa"><!ENTITY b "&a;&a;">]><robot/>')
    endless = '<xacro:macro name="m"><xacro:m/><xacro:m/></xacro:macro><xacro:m/>'
    yield "xacro: endless", robot, put("arm.xacro", XACRO.format(endless))
    yield "xacro: a large power", robot, put("arm.xacro", XACRO.format('<link name="${9**9**9}"/>'))
    yield "mjcf: includes itself", robot, put("arm.xml", '<mujoco><include file="arm.xml"/></mujoco>')
    put("part.stl", bytes(80) + struct.pack("<I", 2_000_001), 84 + 50 * 2_000_001)
    yield "robot mesh: many triangles", robot, put("arm.urdf", LINK.format("part.stl"))
    corners = b"v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\n"
    yield "task mesh: many triangles", mesh, put("part.obj", corners + b"f 1 2 3\n" * 6_000_000)
    put("part.mtl", "newmtl paint\nmap_Kd paint.png\n")
    put("paint.png", png(9000))
    painted = b"mtllib part.mtl\nusemtl paint\n" + corners + b"f 1/1 2/1 3/1\n"
    yield "task mesh: a large texture", mesh, put("part.obj", painted)
    yield "rollout: a false header", Rollout.load, put("farm/episodes/0/rollout.npz", npz()).parent
    yield "rollout: unpacks to 3 GiB", Rollout.load, put("farm/episodes/0/rollout.npz", npz(3 << 30)).parent
    yield "farm.json: deep", manifest, put("farm/farm.json", DEEP)
    yield "farm.json: many lists", manifest, put("farm/farm.json", b"[" + b"[]," * 20_000_000 + b"[]]")
    yield "meta.json: 20 GiB", Farm(root / "farm").meta_in, put("farm/episodes/0/meta.json", "", HUGE).parent
    yield "attempts.jsonl: 20 GiB", lambda path: Farm(path).ledger.tally(), put("farm/attempts.jsonl", "", HUGE).parent


def refusal(read, path):
    _, most = resource.getrlimit(resource.RLIMIT_AS)
    taken = int(Path("/proc/self/statm").read_text().split()[0]) * mmap.PAGESIZE
    resource.setrlimit(resource.RLIMIT_AS, (taken + ROOM, most))
    try:
        read(path)
    except InputError as error:
        return str(error)
    except Exception as error:
        return f"CRASHED: {error!r:.200}"
    finally:
        resource.setrlimit(resource.RLIMIT_AS, (most, most))
    return "ACCEPTED"


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    for name, read, path in cases(folder, Registry()):
        began = time.process_time()
        message = refusal(read, path).replace(f"{folder}/", "")
        print(json.dumps([name, round(time.process_time() - began, 2), message]), flush=True)
