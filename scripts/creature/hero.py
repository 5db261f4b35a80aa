"""Writes the hero into the folder given: hero.glb, and the same character as MD5 under md5/."""

import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import md5
from geometry import FORWARD, LEFT, UP, ZERO, Vec
from glb import INDICES, VERTICES, Document, rotation, y_up
from hero_body import BODY, GRIP, JOINTS, PROP, Part
from hero_motion import BLINKS, CLIPS
from pose import Pose
from skeleton import Weights, other_side
from texture import SIZE, encode_png

NODES = md5.indices(JOINTS)
MARGIN, CELL = 4, SIZE // 8


@dataclass(frozen=True)
class Vertex:
    point: Vec
    normal: Vec
    uv: tuple[float, float]
    weights: Weights
    blink: Vec

    def mirrored(self) -> "Vertex":
        return Vertex(self.point.mirrored(), self.normal.mirrored(), self.uv,
                      {other_side(name): share for name, share in self.weights.items()}, self.blink.mirrored())


@dataclass
class Mesh:
    vertices: list[Vertex] = field(default_factory=list)
    triangles: list[tuple[int, int, int]] = field(default_factory=list)  # counter-clockwise


def lay_out(parts: list[Part]) -> dict[Part, tuple[int, int, int]]:
    """Each part's square of the texture, as left, top and side. The finest parts get the largest."""
    squares = {}
    for place, part in enumerate(sorted(parts, key=lambda part: -part.rows * part.columns)):
        small = place - 3
        squares[part] = ((place % 2 * 3 * CELL, place // 2 * 3 * CELL, 3 * CELL) if place < 3 else
                         (3 * CELL + small % 5 * CELL, 3 * CELL + small // 5 * CELL, CELL))
    return squares


SQUARES = lay_out(BODY + PROP)


def paint() -> bytes:
    pixels = bytearray(3 * SIZE * SIZE)
    for part, (left, top, side) in SQUARES.items():
        shares = [min(max((i + 0.5 - MARGIN) / (side - 2 * MARGIN), 0), 1) for i in range(side)]
        for y, v in enumerate(shares):
            for x, u in enumerate(shares):
                colour, start = part.paint(part.point(u, v)), 3 * ((top + y) * SIZE + left + x)
                pixels[start:start + 3] = [round(colour.x), round(colour.y), round(colour.z)]
    return encode_png(pixels)


def make_vertex(part: Part, u: float, v: float) -> Vertex:
    left, top, side = SQUARES[part]
    point = part.point(u, v)
    uv = ((left + MARGIN + u * (side - 2 * MARGIN)) / SIZE, (top + MARGIN + v * (side - 2 * MARGIN)) / SIZE)
    strongest = dict(sorted(part.rig(point).items(), key=lambda item: -item[1])[:4])
    blink = UP * (0.88 * (part.origin.z - 0.008 - point.z)) if part.blinks else ZERO
    return Vertex(point, part.normal(u, v), uv, md5.pruned(strongest), blink)


def make_mesh(parts: list[Part]) -> Mesh:
    mesh = Mesh()
    for part in parts:
        width = part.columns + 1
        grid = [make_vertex(part, column / part.columns, row / part.rows)
                for row in range(part.rows + 1) for column in range(width)]
        quads = [row * width + column for row in range(part.rows) for column in range(part.columns)]
        faces = [(a, b, c) for i in quads for a, b, c in ((i, i + 1, i + width), (i + width, i + 1, i + width + 1))
                 if (grid[b].point - grid[a].point).cross(grid[c].point - grid[a].point).length() > 1e-10]
        for mirror in (False, True)[:1 + part.paired]:
            first = len(mesh.vertices)
            mesh.vertices += [vertex.mirrored() if mirror else vertex for vertex in grid]
            mesh.triangles += [(first + a, first + (c if mirror else b), first + (b if mirror else c)) for a, b, c in faces]
    return mesh


def add_primitive(doc: Document, mesh: Mesh, joint: str = "") -> dict[str, Any]:
    """In the space of `joint` if it is rigid, and otherwise with weights and the morph target."""
    undo, origin = (md5.bind(JOINTS[joint]).inverse(), GRIP) if joint else (md5.bind(JOINTS["root"]), ZERO)
    attributes = {
        "POSITION": doc.accessor([y_up(undo.rotate(v.point - origin)) for v in mesh.vertices], "f", VERTICES, True),
        "NORMAL": doc.accessor([y_up(undo.rotate(v.normal)) for v in mesh.vertices], "f", VERTICES),
        "TEXCOORD_0": doc.accessor([v.uv for v in mesh.vertices], "f", VERTICES)}
    primitive = {"attributes": attributes, "material": 0,
                 "indices": doc.accessor([[i] for triangle in mesh.triangles for i in triangle], "H", INDICES)}
    if joint:
        return primitive
    attributes["JOINTS_0"] = doc.accessor([([NODES[name] for name in v.weights] + [0] * 3)[:4] for v in mesh.vertices], "B", VERTICES)
    attributes["WEIGHTS_0"] = doc.accessor([[*v.weights.values(), 0, 0, 0][:4] for v in mesh.vertices], "f", VERTICES)
    return primitive | {"targets": [{"POSITION": doc.accessor([y_up(v.blink) for v in mesh.vertices], "f", VERTICES, True)}]}


def add_skeleton(doc: Document) -> None:
    matrices = []
    for name, joint in JOINTS.items():
        turned, moved = md5.local_transform(Pose(JOINTS, ZERO), name)
        children = [NODES[child.name] for child in JOINTS.values() if child.parent == name]
        doc.add("nodes", {"name": name, "rotation": rotation(turned), "translation": y_up(moved)}
                | ({"children": children} if children else {}))
        undo = md5.bind(joint).inverse()
        matrices.append([value for axis, w in ((LEFT, 0), (UP, 0), (FORWARD, 0), (joint.position * -1, 1))
                         for value in (*y_up(undo.rotate(axis)), w)])
    # The lantern comes last, and is a plain node.
    doc.add("skins", {"joints": list(range(len(JOINTS) - 1)), "inverseBindMatrices": doc.accessor(matrices[:-1])})


def add_clip(doc: Document, name: str, body_node: int) -> None:
    motion, intervals = CLIPS[name]
    poses = [motion(frame / intervals) for frame in range(intervals + 1)]
    times = doc.accessor([[frame / md5.FRAME_RATE] for frame in range(intervals + 1)], bounded=True)
    tracks: list[tuple[int, str, int, list[list[float]]]] = []
    for joint in JOINTS:
        keys, rest = [md5.local_transform(pose, joint) for pose in poses], doc.json["nodes"][NODES[joint]]
        for path, values in (("rotation", [rotation(q) for q, _ in keys]), ("translation", [y_up(v) for _, v in keys])):
            if any(abs(a - b) > 1e-5 for value in values for a, b in zip(value, rest[path])):
                tracks.append((NODES[joint], path, times, values))
    if name in BLINKS:
        moments = doc.accessor([[time] for time, _ in BLINKS[name]], bounded=True)
        tracks.append((body_node, "weights", moments, [[weight] for _, weight in BLINKS[name]]))
    doc.add("animations", {
        "name": name,
        "samplers": [{"input": moments, "output": doc.accessor(values)} for _, _, moments, values in tracks],
        "channels": [{"sampler": i, "target": {"node": node, "path": path}} for i, (node, path, _, _) in enumerate(tracks)]})


def make_glb(body: Mesh, prop: Mesh, png: bytes) -> bytes:
    doc = Document("make hero")
    add_skeleton(doc)
    doc.add("textures", {"source": doc.add("images", {"name": "hero", "mimeType": "image/png", "bufferView": doc.view(png)})})
    doc.add("materials", {"name": "hero", "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}, "metallicFactor": 0}})
    mesh = doc.add("meshes", {"primitives": [add_primitive(doc, body)], "extras": {"targetNames": ["blink"]}})
    body_node = doc.add("nodes", {"name": "body", "mesh": mesh, "skin": 0})
    doc.json["nodes"][NODES["lantern"]]["mesh"] = doc.add("meshes", {"primitives": [add_primitive(doc, prop, "lantern")]})
    doc.json["scene"] = doc.add("scenes", {"nodes": [0, body_node]})
    for name in CLIPS:
        add_clip(doc, name, body_node)
    return doc.to_bytes()


def main(folder: Path) -> None:
    png, whole = paint(), make_mesh(PROP + BODY)
    (folder / "md5").mkdir(parents=True, exist_ok=True)
    (folder / "hero.glb").write_bytes(make_glb(make_mesh(BODY), make_mesh(PROP), png))
    mesh = md5.Mesh(JOINTS, [(v.point, v.uv, v.weights) for v in whole.vertices], [(a, c, b) for a, b, c in whole.triangles])
    (folder / "md5/hero.png").write_bytes(png)
    (folder / "md5/hero.md5mesh").write_text(md5.mesh_text(mesh, "hero.png"))
    for name, (motion, intervals) in CLIPS.items():
        (folder / f"md5/{name}.md5anim").write_text(md5.clip_text(mesh, motion, intervals))


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit("usage: hero.py FOLDER")
    main(Path(sys.argv[1]))
