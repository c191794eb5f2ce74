"""The data that every stage speaks in. Metres, radians and seconds; z is up; quaternions are wxyz."""

from rigfarm.model.anatomy import fingers_of, hand_tool
from rigfarm.model.assets import Asset, Image, Mesh, pack, unpack
from rigfarm.model.behaviour import Behaviour
from rigfarm.model.camera import Camera
from rigfarm.model.chance import attempt_seed, random_stream
from rigfarm.model.cloth import Cloth
from rigfarm.model.collisions import ignored_pairs
from rigfarm.model.contacts import CONTACT, merge_contacts
from rigfarm.model.conversation import (
    Conversation,
    ImagePart,
    Message,
    Part,
    Price,
    Reply,
    Stop,
    TextPart,
    Thought,
    Tool,
    ToolCall,
    ToolResult,
    Unanswered,
    Usage,
    fault_of,
)
from rigfarm.model.corrections import Corrections
from rigfarm.model.data import Array, Data, Floats, Mat3, Mat4, Name, Vec2, Vec3, Vec4
from rigfarm.model.decoding import Log, decode, with_mount
from rigfarm.model.dialect import Dialect, Keys
from rigfarm.model.display import Display
from rigfarm.model.episode import EpisodeModel
from rigfarm.model.exchange import Exchange
from rigfarm.model.failure import Failure
from rigfarm.model.fittings import DOCK, Hose, Magnet
from rigfarm.model.goal import Goal
from rigfarm.model.human import HAND_JOINTS, HAND_PARENTS, HEAD, SIDES, BodyJoint, Label, Person, Side, TrackedHand
from rigfarm.model.human_mirror import mirrored
from rigfarm.model.human_tracking import MIN_CONFIDENCE, are_rigid, poses_at, tracked_hand, tracking_notices
from rigfarm.model.item import Cavity, Item
from rigfarm.model.links import (
    WORLD,
    Frame,
    Inertia,
    Joint,
    Link,
    Mimic,
    Servo,
    forward_kinematics,
    joint_position,
    joints_of,
    rigid_bodies,
    subtree,
)
from rigfarm.model.mesh_limits import check_triangles, least_triangles, texture_of
from rigfarm.model.meshing import half_spaces, hull_mesh, lathe, triangulate, vertices_of
from rigfarm.model.mounting import renamed
from rigfarm.model.provenance import Provenance
from rigfarm.model.reading import (
    parse_json,
    parse_yaml,
    read_bytes,
    read_json,
    read_text,
    read_yaml,
    without_repeats,
)
from rigfarm.model.recording import Frames, RecordedArm, RecordedCamera, Recording
from rigfarm.model.rig import Arm, Channel, Rig
from rigfarm.model.robot import Gripper, Hand, Humanoid, JawState, Robot
from rigfarm.model.rollout import Observation, Phase, Rollout, Trace
from rigfarm.model.scene import ColorResponse, Scene, SceneCamera
from rigfarm.model.scene_frames import Reference
from rigfarm.model.scene_table import SceneObject, SceneTable
from rigfarm.model.shapes import (
    Box,
    Capsule,
    Collider,
    Convex,
    Cylinder,
    Geometry,
    Hull,
    Material,
    Sphere,
    Surface,
    Visual,
)
from rigfarm.model.storage import cache_folder, usable_cores, write_atomically
from rigfarm.model.table import TABLE, Table
from rigfarm.model.task import Task
from rigfarm.model.transforms import Pose, apply, invert, look_at, matrices, rotation_about, transform
from rigfarm.model.validation import validate

__all__ = [
    "CONTACT",
    "DOCK",
    "HAND_JOINTS",
    "HAND_PARENTS",
    "HEAD",
    "MIN_CONFIDENCE",
    "SIDES",
    "TABLE",
    "WORLD",
    "Arm",
    "Array",
    "Asset",
    "Behaviour",
    "BodyJoint",
    "Box",
    "Camera",
    "Capsule",
    "Cavity",
    "Channel",
    "Cloth",
    "Collider",
    "ColorResponse",
    "Conversation",
    "Convex",
    "Corrections",
    "Cylinder",
    "Data",
    "Dialect",
    "Display",
    "EpisodeModel",
    "Exchange",
    "Failure",
    "Floats",
    "Frame",
    "Frames",
    "Geometry",
    "Goal",
    "Gripper",
    "Hand",
    "Hose",
    "Hull",
    "Humanoid",
    "Image",
    "ImagePart",
    "Inertia",
    "Item",
    "JawState",
    "Joint",
    "Keys",
    "Label",
    "Link",
    "Log",
    "Magnet",
    "Mat3",
    "Mat4",
    "Material",
    "Mesh",
    "Message",
    "Mimic",
    "Name",
    "Observation",
    "Part",
    "Person",
    "Phase",
    "Pose",
    "Price",
    "Provenance",
    "RecordedArm",
    "RecordedCamera",
    "Recording",
    "Reference",
    "Reply",
    "Rig",
    "Robot",
    "Rollout",
    "Scene",
    "SceneCamera",
    "SceneObject",
    "SceneTable",
    "Servo",
    "Side",
    "Sphere",
    "Stop",
    "Surface",
    "Table",
    "Task",
    "TextPart",
    "Thought",
    "Tool",
    "ToolCall",
    "ToolResult",
    "Trace",
    "TrackedHand",
    "Unanswered",
    "Usage",
    "Vec2",
    "Vec3",
    "Vec4",
    "Visual",
    "apply",
    "are_rigid",
    "attempt_seed",
    "cache_folder",
    "check_triangles",
    "decode",
    "fault_of",
    "fingers_of",
    "forward_kinematics",
    "half_spaces",
    "hand_tool",
    "hull_mesh",
    "ignored_pairs",
    "invert",
    "joint_position",
    "joints_of",
    "lathe",
    "least_triangles",
    "look_at",
    "matrices",
    "merge_contacts",
    "mirrored",
    "pack",
    "parse_json",
    "parse_yaml",
    "poses_at",
    "random_stream",
    "read_bytes",
    "read_json",
    "read_text",
    "read_yaml",
    "renamed",
    "rigid_bodies",
    "rotation_about",
    "subtree",
    "texture_of",
    "tracked_hand",
    "tracking_notices",
    "transform",
    "triangulate",
    "unpack",
    "usable_cores",
    "validate",
    "vertices_of",
    "with_mount",
    "without_repeats",
    "write_atomically",
]
