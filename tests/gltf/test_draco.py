"""KHR_draco_mesh_compression, against the file that was compressed."""

import json
import math
import struct

from gltf.scenes import GltfTest, Scene
from support.tools import TESTDATA

PLAIN, COMPRESSED = TESTDATA / "qsk/kite.gltf", TESTDATA / "gltf/kite-draco.glb"
DRACO = "KHR_draco_mesh_compression"


def corners(mesh):
    """Each triangle's positions and texture coordinates, from each of its corners in turn."""
    return [[x for corner in triangle[turn:] + triangle[:turn] for x in mesh["positions"][corner] + mesh["uvs"][corner]]
            for triangle in mesh["triangles"] for turn in range(3)]


class Draco(GltfTest):
    def damaged(self, damage):
        """`damage` gets the document, its first primitive and that one's stream, which it may change in place."""
        data = bytearray(COMPRESSED.read_bytes())
        end = 20 + struct.unpack_from("<I", data, 12)[0]
        doc = json.loads(data[20:end])
        primitive = doc["meshes"][0]["primitives"][0]
        start = end + 8 + doc["bufferViews"][primitive["extensions"][DRACO]["bufferView"]].get("byteOffset", 0)
        damage(doc, primitive, memoryview(data)[start:])
        text = json.dumps(doc).encode()
        text += b" " * (-len(text) % 4)
        head = struct.pack("<4sIII4s", b"glTF", 2, 20 + len(text) + len(data) - end, len(text), b"JSON")
        (self.scratch / "bad.glb").write_bytes(head + text + data[end:])
        return "bad.glb"

    def test_it_poses_as_the_plain_file(self):
        for clip in self.info(PLAIN)["clips"]:
            want, got = (self.posed(path, clip=clip["name"], time=0.4)["meshes"] for path in (PLAIN, COMPRESSED))
            self.assertEqual([len(mesh["triangles"]) for mesh in got], [len(mesh["triangles"]) for mesh in want])
            for plain, decoded in zip(want, got):
                for triangle in corners(plain):
                    self.assertLess(min(math.dist(triangle, other) for other in corners(decoded)), 0.02)

    def test_faults_are_named(self):
        def ids(**changes):
            return lambda doc, primitive, stream: primitive["extensions"][DRACO]["attributes"].update(changes)

        def counts(change):
            def damage(doc, primitive, stream):
                for index in primitive["attributes"].values():
                    doc["accessors"][index]["count"] += change
            return damage

        def cut(doc, primitive, stream):
            doc["bufferViews"][primitive["extensions"][DRACO]["bufferView"]]["byteLength"] //= 2

        def overwrite(offset, data):
            return lambda doc, primitive, stream: stream.__setitem__(slice(offset, offset + len(data)), data)

        for damage, words in ((ids(POSITION=40), "its attribute 40 is missing"),
                              (ids(POSITION=2), "its attribute 2 is not of its accessor's type"),
                              (ids(WEIGHTS_0=3), "its attribute 3 is not of its accessor's type"),
                              (counts(5), "it has 12 points"), (counts(-5), "has 12 vertices, but its accessors have 7"),
                              (cut, "the Draco stream cannot be read"), (overwrite(0, b"BRACO"), "does not start"),
                              (overwrite(5, b"\1"), "version 2.2"),
                              (overwrite(11, b"\xff\xff\xff\x7f\x0c"), "triangles in a Draco stream is over the limit")):
            with self.subTest(words):
                self.assertIn(words, self.tool("qskinplay", "info", self.damaged(damage), status=2).stderr)

    def test_attributes_that_no_accessor_lists_count_against_the_memory_limit(self):
        points, attributes = 99, 120
        triangles = b"DRACO" + bytes([2, 2, 1, 0, 0, 0, points // 3, points, 1, *range(points)])
        of_255_doubles = [byte for i in range(attributes) for byte in (4, 10, 255, 0, i)]
        scene = Scene()
        view = scene.view(triangles + bytes([1, attributes, *of_255_doubles]) + bytes(attributes))
        scene.add("nodes", mesh=scene.add("meshes", primitives=[{
            "attributes": {"POSITION": scene.add("accessors", componentType=5126, count=points, type="VEC3")},
            "extensions": {DRACO: {"bufferView": view, "attributes": {"POSITION": 0}}}}]))
        result = self.tool("qskinplay", "info", scene.save(self.scratch / "wide.glb"), "--limit", "max_memory=8000000", status=2)
        self.assertIn("bytes to decode a Draco stream is over the limit", result.stderr)

    def test_the_limits_hold(self):
        for limit in "max_vertices=11", "max_triangles=11":
            self.assertIn(limit[:-3], self.tool("qskinplay", "info", COMPRESSED, "--limit", limit, status=2).stderr)
