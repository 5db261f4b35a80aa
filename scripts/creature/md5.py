"""Writes a character as MD5 version 10 text."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache

from geometry import Quat, Vec
from pose import Pose
from skeleton import Joint, Weights, other_side
from texture import Chart

FRAME_RATE = 30
HEADER = 'MD5Version 10\ncommandline "make creature"\n\n'


def number(value: float, places: int) -> str:
    return f"{round(value, places) + 0.0:.{places}f}".rstrip("0").rstrip(".")


def triple(v: Vec, places: int) -> str:
    return f"( {number(v.x, places)} {number(v.y, places)} {number(v.z, places)} )"


def stored(rotation: Quat) -> Vec:
    """MD5 keeps x, y and z of the quaternion whose w is negative."""
    v = rotation.v * (-1 if rotation.w > 0 else 1)
    return Vec(round(v.x, 6), round(v.y, 6), round(v.z, 6))


@cache
def bind(joint: Joint) -> Quat:
    """Its orientation as a reader will get it."""
    v = stored(joint.orientation())
    return Quat(v, -math.sqrt(1 - v.dot(v)))


def indices(joints: dict[str, Joint]) -> dict[str, int]:
    return {"": -1} | {name: index for index, name in enumerate(joints)}


def pruned(weights: Weights) -> Weights:
    """Without the faint ones, strongest first, in thousandths that sum to exactly 1."""
    kept = sorted((name for name in weights if weights[name] > 0.025), key=lambda name: -weights[name])
    shares = {name: round(weights[name] / sum(weights[other] for other in kept), 3) for name in kept}
    shares[kept[0]] += 1 - sum(shares.values())
    return shares


@dataclass
class Mesh:
    joints: dict[str, Joint]
    vertices: list[tuple[Vec, tuple[float, float], Weights]] = field(default_factory=list)
    triangles: list[tuple[int, int, int]] = field(default_factory=list)

    def add(self, chart: Chart, mirror: bool) -> None:
        surface = chart.surface
        numbers: dict[tuple[int, int], int] = {}

        def vertex(row: int, column: int) -> int:
            if (row, column) not in numbers:
                numbers[row, column] = len(self.vertices)
                point, weights = surface.points[row][column], pruned(surface.weights[row][column])
                if mirror:
                    point, weights = point.mirrored(), {other_side(name): share for name, share in weights.items()}
                self.vertices.append((point, chart.uv(row, column), weights))
            return numbers[row, column]

        for r in range(len(surface.points) - 1):
            for c in range(len(surface.points[0]) - 1):
                for corners in (((r, c), (r, c + 1), (r + 1, c)), ((r + 1, c), (r, c + 1), (r + 1, c + 1))):
                    p, q, s = (surface.points[row][column] for row, column in corners)
                    if (q - p).cross(s - p).length() > 1e-6:  # half of those at a pole have no area
                        i, j, k = (vertex(*corner) for corner in corners)
                        self.triangles.append((i, k, j) if mirror != (surface.facing < 0) else (i, j, k))


def block(title: str, lines: list[str]) -> str:
    return title + " {\n" + "".join(f"\t{line}\n" for line in lines) + "}\n\n"


def mesh_text(mesh: Mesh, shader: str) -> str:
    index = indices(mesh.joints)
    joints = [f'"{name}" {index[joint.parent]} {triple(joint.position, 4)} {triple(stored(bind(joint)), 6)}'
              for name, joint in mesh.joints.items()]
    vertices: list[str] = []
    weights: list[str] = []
    for point, (u, v), shares in mesh.vertices:
        vertices.append(f"vert {len(vertices)} ( {number(u, 4)} {number(v, 4)} ) {len(weights)} {len(shares)}")
        for name, share in shares.items():
            offset = bind(mesh.joints[name]).inverse().rotate(point - mesh.joints[name].position)
            weights.append(f"weight {len(weights)} {index[name]} {number(share, 3)} {triple(offset, 4)}")
    triangles = [f"tri {place} {i} {j} {k}" for place, (i, j, k) in enumerate(mesh.triangles)]
    return (f"{HEADER}numJoints {len(joints)}\nnumMeshes 1\n\n" + block("joints", joints)
            + block("mesh", [f'shader "{shader}"', f"numverts {len(vertices)}", *vertices, f"numtris {len(triangles)}",
                             *triangles, f"numweights {len(weights)}", *weights]))


def local_transform(pose: Pose, name: str) -> tuple[Quat, Vec]:
    """The joint's rotation and translation from its parent."""
    joint, (whole, position) = pose.joints[name], pose.placed(name)
    rotation = whole * bind(joint)
    if joint.parent:
        above, origin = pose.placed(joint.parent)
        undo = (above * bind(pose.joints[joint.parent])).inverse()
        rotation, position = undo * rotation, undo.rotate(position - origin)
    return rotation, position


def local_channels(pose: Pose, name: str) -> list[str]:
    rotation, position = local_transform(pose, name)
    return triple(position, 4).split()[1:4] + triple(stored(rotation), 6).split()[1:4]


def bounds(mesh: Mesh, pose: Pose) -> str:
    placed = {name: pose.placed(name) for name in mesh.joints}
    points = [sum(((placed[name][0].rotate(point - mesh.joints[name].position) + placed[name][1]) * share
                   for name, share in shares.items()), Vec(0, 0, 0)) for point, _, shares in mesh.vertices]
    axes = list(zip(*((point.x, point.y, point.z) for point in points)))
    low, high = Vec(*(min(axis) - 0.01 for axis in axes)), Vec(*(max(axis) + 0.01 for axis in axes))
    return f"{triple(low, 2)} {triple(high, 2)}"


def clip_text(mesh: Mesh, motion: Callable[[float], Pose], intervals: int) -> str:
    """Frames run from phase 0 to phase 1. Only channels that move are stored."""
    poses = [motion(frame / intervals) for frame in range(intervals + 1)]
    hierarchy, base = [], []
    frames: list[list[str]] = [[] for _ in poses]
    components, index = 0, indices(mesh.joints)
    for name, joint in mesh.joints.items():
        keys = [local_channels(pose, name) for pose in poses]
        moving = [channel for channel in range(6) if any(key[channel] != keys[0][channel] for key in keys)]
        hierarchy.append(f'"{name}" {index[joint.parent]} {sum(1 << channel for channel in moving)} {components}')
        base.append(f"( {' '.join(keys[0][:3])} ) ( {' '.join(keys[0][3:])} )")
        components += len(moving)
        for lines, key in zip(frames, keys):
            lines += [" ".join(key[channel] for channel in moving)] if moving else []
    return (f"{HEADER}numFrames {len(poses)}\nnumJoints {len(mesh.joints)}\nframeRate {FRAME_RATE}\n"
            f"numAnimatedComponents {components}\n\n" + block("hierarchy", hierarchy)
            + block("bounds", [bounds(mesh, pose) for pose in poses]) + block("baseframe", base)
            + "".join(block(f"frame {frame}", lines) for frame, lines in enumerate(frames)))
