"""Making glTF files, and posing them straight from the specification, with matrices in double precision."""

import base64
import json
import math
import random
import struct

from support.tools import ToolTest

CODES = {"b": 5120, "B": 5121, "h": 5122, "H": 5123, "I": 5125, "f": 5126}
LARGEST = {"b": 127, "B": 255, "h": 32767, "H": 65535}
TYPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}
IDENTITY = [[float(row == column) for column in range(4)] for row in range(4)]


class Scene:
    """`json` is the document, and `rows[i]` what accessor i holds."""

    def __init__(self):
        self.json = {"asset": {"version": "2.0"}}
        self.buffer, self.rows = bytearray(), []

    def add(self, kind, **item):
        self.json.setdefault(kind, []).append(item)
        return len(self.json[kind]) - 1

    def view(self, data, **fields):
        offset = len(self.buffer)
        self.buffer += data + bytes(-len(data) % 4)
        return self.add("bufferViews", buffer=0, byteOffset=offset, byteLength=len(data), **fields)

    def accessor(self, rows, code="f", normalized=False, gap=0, sparse=False):
        rows = [row if isinstance(row, (list, tuple)) else [row] for row in rows]
        unit, layout = LARGEST[code] if normalized else 1, struct.Struct(f"<{len(rows[0])}{code}")
        packed = [layout.pack(*(value if code == "f" else round(value * unit) for value in row)) for row in rows]
        self.rows.append([[value / unit if normalized else value for value in layout.unpack(data)] for data in packed])
        fields = {"componentType": CODES[code], "count": len(rows), "type": TYPES[len(rows[0])], "normalized": normalized}
        if sparse:
            kept = [i for i, data in enumerate(packed) if any(data)]
            return self.add("accessors", **fields, sparse={
                "count": len(kept), "indices": {"bufferView": self.view(bytes(kept)), "componentType": 5121},
                "values": {"bufferView": self.view(b"".join(packed[i] for i in kept))}})
        data = b"".join(b"\xff" * gap + data for data in packed)
        view = self.view(data, **({"byteStride": layout.size + gap} if gap else {}))
        return self.add("accessors", bufferView=view, byteOffset=gap, **fields)

    def animate(self, name, *channels):
        """Each channel is a node, a path, times, values and perhaps an interpolation."""
        return self.add("animations", name=name,
                        channels=[{"sampler": i, "target": {"node": c[0], "path": c[1]}} for i, c in enumerate(channels)],
                        samplers=[{"input": self.accessor(c[2]), "output": self.accessor(c[3]),
                                   "interpolation": (*c, "LINEAR")[4]} for c in channels])

    def save(self, path, uri=None):
        buffer = {"byteLength": len(self.buffer)}
        if path.suffix == ".gltf":
            buffer["uri"] = uri or "data:application/octet-stream;base64," + base64.b64encode(self.buffer).decode()
        text = json.dumps({"buffers": [buffer]} | self.json).encode()
        if path.suffix == ".glb":
            text += b" " * (-len(text) % 4)
            chunks = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(self.buffer), b"BIN") + self.buffer
            text = struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks
        path.write_bytes(text)
        return path

    def sample(self, sampler, time, path):
        times, kind = [row[0] for row in self.rows[sampler["input"]]], sampler["interpolation"]
        flat = [value for row in self.rows[sampler["output"]] for value in row]
        per_key = 3 if kind == "CUBICSPLINE" else 1
        width = len(flat) // len(times) // per_key
        values = [flat[i:i + width] for i in range(0, len(flat), width)]
        keys, key = values[per_key // 2::per_key], sum(start <= time for start in times) - 1
        if key < 0 or key == len(times) - 1 or kind == "STEP":
            return keys[max(key, 0)]
        span = times[key + 1] - times[key]
        t, a, b = (time - times[key]) / span, keys[key], keys[key + 1]
        if kind == "CUBICSPLINE":
            return [(2 * t**3 - 3 * t**2 + 1) * p + span * (t**3 - 2 * t**2 + t) * m + (3 * t**2 - 2 * t**3) * q + span * (t**3 - t**2) * n
                    for p, m, n, q in zip(*values[3 * key + 1:3 * key + 5])]
        shares = 1 - t, t
        if path == "rotation":
            a, b = unit(a), unit(b)
            angle = math.acos(min(abs(dot(a, b)), 1)) + 1e-9
            shares = math.sin((1 - t) * angle), math.copysign(math.sin(t * angle), dot(a, b))
        return [p * shares[0] + q * shares[1] for p, q in zip(a, b)]

    def pose(self, clip=None, time=0):
        """For each primitive, each vertex's position and the matrix that put it there."""
        nodes = [dict(node) for node in self.json["nodes"]]
        for animation in self.json.get("animations", []):
            for channel in animation["channels"] if animation["name"] == clip else []:
                path = channel["target"]["path"]
                nodes[channel["target"]["node"]][path] = self.sample(animation["samplers"][channel["sampler"]], time, path)
        parents = {child: i for i, node in enumerate(nodes) for child in node.get("children", [])}

        def world(i):
            return multiply(world(parents[i]) if i in parents else IDENTITY, local_matrix(nodes[i]))

        result = []
        for i, node in enumerate(nodes):
            mesh = self.json["meshes"][node["mesh"]] if "mesh" in node else {"primitives": []}
            for primitive in mesh["primitives"]:
                attributes = {name: self.rows[index] for name, index in primitive["attributes"].items()}
                points = attributes["POSITION"]
                for target, weight in zip(primitive.get("targets", []), node.get("weights", mesh.get("weights", []))):
                    points = [[p + weight * m for p, m in zip(*pair)] for pair in zip(points, self.rows[target["POSITION"]])]
                matrices = [world(i)] * len(points)
                if "skin" in node:
                    skin = self.json["skins"][node["skin"]]
                    palette = [multiply(world(j), from_columns(m)) for j, m in zip(skin["joints"], self.rows[skin["inverseBindMatrices"]])]
                    matrices = [blend(palette, attributes, vertex) for vertex in range(len(points))]
                result.append([([dot(row, [*p, 1]) for row in m[:3]], m) for p, m in zip(points, matrices)])
        return result


def dot(a, b):
    return sum(x * y for x, y in zip(a, b))


def cross(a, b):
    return [a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3] for i in range(3)]


def unit(v):
    return [x / math.sqrt(dot(v, v)) for x in v]


def multiply(a, b):
    return [[dot(row, column) for column in zip(*b)] for row in a]


def from_columns(values):
    return [values[row::4] for row in range(4)]


def to_columns(matrix):
    return [value for column in zip(*matrix) for value in column]


def local_matrix(node):
    if "matrix" in node:
        return from_columns(node["matrix"])
    *axis, w = unit(node.get("rotation", [0, 0, 0, 1]))
    columns = []
    for v, scale in zip(IDENTITY, node.get("scale", [1, 1, 1])):
        twice = [2 * x for x in cross(axis, v)]
        columns += [scale * (p + w * q + r) for p, q, r in zip(v, twice, cross(axis, twice))] + [0]
    return from_columns(columns + node.get("translation", [0, 0, 0]) + [1])


def blend(palette, attributes, vertex):
    pairs = [pair for n in range(2) if f"JOINTS_{n}" in attributes
             for pair in zip(attributes[f"JOINTS_{n}"][vertex], attributes[f"WEIGHTS_{n}"][vertex])]
    pairs = pairs if any(weight for _, weight in pairs) else [(pairs[0][0], 1)]
    total = sum(weight for _, weight in pairs)
    return [[sum(weight * palette[joint][r][c] for joint, weight in pairs) / total for c in range(4)] for r in range(4)]


def arm():
    """One triangle on two joints, with a clip that bends the second."""
    scene = Scene()
    attributes = {"POSITION": scene.accessor([[0, 0, 0], [1, 2, 0], [0, 2, 0]]),
                  "JOINTS_0": scene.accessor([[0, 0, 0, 0], [1, 0, 0, 0], [1, 0, 0, 0]], "B"),
                  "WEIGHTS_0": scene.accessor([[1, 0, 0, 0], [1, 0, 0, 0], [0.5, 0.5, 0, 0]]),
                  "TEXCOORD_0": scene.accessor([[0, 0], [1, 0], [0, 1]])}
    scene.add("meshes", primitives=[{"attributes": attributes, "indices": scene.accessor([0, 1, 2], "H")}])
    scene.add("nodes", name="shoulder", children=[1])
    scene.add("nodes", name="elbow", translation=[0, 1, 0])
    scene.add("nodes", name="sleeve", mesh=0, skin=0)
    binds = [to_columns(IDENTITY), to_columns(local_matrix({"translation": [0, -1, 0]}))]
    scene.add("skins", joints=[0, 1], inverseBindMatrices=scene.accessor(binds))
    scene.animate("bend", (1, "rotation", [0, 1], [[0, 0, 0, 1], [0, 0, 0.6, 0.8]]))
    return scene


class RandomScene(Scene):
    """Eight nodes in any order, with props, two skins, morphs and every kind of key. With `stretch`, scales are unequal
    and matrices shear; without it, they only mirror."""

    def __init__(self, seed, stretch):
        super().__init__()
        self.random, self.stretch = random.Random(seed), stretch
        order = self.random.sample(range(8), 8)
        self.json["nodes"] = nodes = [{"name": f"n{i}"} | self.transform() for i in range(8)]
        for place in range(2, 8):
            nodes[self.random.choice(order[:place])].setdefault("children", []).append(order[place])
        for node in self.random.sample(nodes, 2):
            matrix = multiply(local_matrix(self.transform()), local_matrix(self.transform()))
            del node["rotation"], node["translation"], node["scale"]
            node["matrix"] = to_columns(matrix)
        for node in nodes[:3]:
            node["mesh"] = self.mesh(skinned=False)
        for node in nodes[3:5]:
            binds = [to_columns(local_matrix(self.transform())) for _ in range(6)]
            node["skin"] = self.add("skins", joints=self.random.sample(range(8), 6), inverseBindMatrices=self.accessor(binds))
            node["mesh"] = self.mesh(skinned=True)
        nodes[0]["weights"] = [0.5, -0.25]
        self.animate("move", *(self.channel(i, path) for i, node in enumerate(nodes)
                               for path in ["rotation", "translation", "scale"] * ("matrix" not in node) + ["weights"] * ("mesh" in node)
                               if self.random.random() < 0.7))

    def vector(self, width=3):
        return [self.random.uniform(-1, 1) for _ in range(width)]

    def scale(self, signs):
        size = self.random.uniform(0.7, 1.3)
        return [math.copysign(size + 0.3 * x * self.stretch, sign) for x, sign in zip(self.vector(), signs)]

    def transform(self):
        return {"rotation": unit(self.vector(4)), "translation": self.vector(), "scale": self.scale(self.vector())}

    def mesh(self, skinned):
        points = [self.vector() for _ in range(6)]
        faces = [unit(cross(*([q - p for p, q in zip(points[i], points[i + k])] for k in (1, 2)))) for i in (0, 3)]
        attributes = {"POSITION": self.accessor(points, gap=self.random.choice([0, 4])),
                      "NORMAL": self.accessor([faces[i // 3] for i in range(6)], "h", True, gap=2)}
        for n in range(2 * skinned):
            attributes[f"JOINTS_{n}"] = self.accessor([self.random.choices(range(6), k=4) for _ in points], "BH"[n])
            weights = [[0] * 4] + [[max(x, 0) for x in self.vector(4)] for _ in points[1:]]
            attributes[f"WEIGHTS_{n}"] = self.accessor(weights, "Bf"[n], n == 0)
        targets = [{"POSITION": self.accessor([self.vector() if i % 3 == k else [0] * 3 for i in range(6)], sparse=k == 1)}
                   for k in range(2)]
        return self.add("meshes", primitives=[{"attributes": attributes, "targets": targets}], weights=[0, 0])

    def channel(self, node, path):
        kind = self.random.choice(["STEP", "LINEAR", "CUBICSPLINE"])
        times = sorted(self.random.sample([i / 8 for i in range(17)], self.random.randint(2, 5)))
        value = {"rotation": lambda: unit(self.vector(4)), "translation": self.vector, "weights": lambda: self.vector(2),
                 "scale": lambda: self.scale(self.json["nodes"][node]["scale"])}[path]
        values = [[x * share for x in value()] for _ in times for share in ((0.3, 1, 0.3) if kind == "CUBICSPLINE" else (1,))]
        return node, path, times, [x for row in values for x in row] if path == "weights" else values, kind


class GltfTest(ToolTest):
    def posed(self, *files, clip=None, time=0):
        moment = ["--clip", clip, "--time", time] if clip else ["--rest"]
        return json.loads(self.tool("qskinplay", "pose", *files, *moment).stdout)

    def info(self, *files):
        return json.loads(self.tool("qskinplay", "info", *files, "--json").stdout)

    def assert_points(self, got, want, tolerance=1e-5):
        self.assertEqual(len(got), len(want))
        self.assertLessEqual(max(math.dist(*pair) for pair in zip(got, want)), tolerance)

    def assert_pose(self, files, scene, clip=None, time=0):
        got = self.posed(*files, clip=clip, time=time)
        want = [point for mesh in scene.pose(clip, time) for point, _ in mesh]
        diagonal = math.hypot(*(max(axis) - min(axis) for axis in zip(*want)))
        self.assert_points([point for mesh in got["meshes"] for point in mesh["positions"]], want, 1e-5 * diagonal)
        return got
