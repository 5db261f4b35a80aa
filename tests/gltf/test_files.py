"""Bad files, careless files, and the files that a model names."""

import os
import shutil
import unittest

from gltf.scenes import GltfTest, arm
from support.tools import TESTDATA

NAN = float("nan")


def edited(path, value):
    """The arm, with the value at a path such as "nodes.0.mesh" replaced. A function gives it from the scene."""
    scene = arm()
    holder, keys = scene.json, [int(key) if key.isdigit() else key for key in path.split(".")]
    for key in keys[:-1]:
        holder = holder[key]
    holder[keys[-1]] = value(scene) if callable(value) else value
    return scene


def zeros(count, kind, component=5126):
    """An accessor with no data, which costs a file nothing."""
    return lambda scene: scene.add("accessors", count=count, type=kind, componentType=component)


PRIMITIVE, SAMPLER = "meshes.0.primitives.0", "animations.0.samplers.0"
MESHOPT = {"buffer": 0, "byteLength": 36, "count": 3, "byteStride": 12, "mode": "ATTRIBUTES"}
REFUSALS = [
    ("asset.version", "1.0", "asset.version: this is glTF 1.0"),
    ("asset.minVersion", "2.1", "asset.minVersion: this is glTF 2.1"),
    ("extensionsRequired", ["KHR_materials_unlit", "ACME_x"], "extensionsRequired[1]: the file needs the extension ACME_x"),
    ("extensionsRequired", ["KHR_meshopt_compression"], "npx gltfpack -i IN.glb -o OUT.glb"),
    ("nodes", [], 'it has no "nodes"'),
    ("nodes", {"a": {}}, "nodes: expected an array, but found an object"),
    ("nodes.1.children", [0], "nodes[0]: it is its own ancestor"),
    ("nodes.2.children", [2], "nodes[2]: it is its own ancestor"),
    ("nodes.2.children", [1], "nodes[2].children[0]: nodes[1] is already a child of nodes[0]"),
    ("nodes.2.mesh", 1, "nodes[2].mesh: there is no meshes[1]: there are 1"),
    ("nodes.2.skin", 0.5, "nodes[2].skin: there is no skins[0.5]"),
    ("nodes.1.scale", [1, 1], "nodes[1].scale: this must have 3 numbers"),
    ("nodes.1.scale", [1, "1", 1], "nodes[1].scale[1]: expected a number, but found a string"),
    ("nodes.1.translation", [1e30, 0, 0], "nodes[1].translation[0]: the number is out of range"),
    ("skins.0.joints", [0, 9], "skins[0].joints[1]: there is no nodes[9]"),
    ("skins.0.joints", [0], "meshes[0].primitives[0]: vertex 1 uses joint 1, but its skin has 1 joints"),
    ("skins.0.joints", [0, 1, 2], "has 2 matrices, but the skin has 3 joints"),
    ("accessors.0.count", 4, "accessors[0]: its 4 elements end at byte 48, past the 36 of bufferViews[0]"),
    ("accessors.0.count", 4e9, "max_vertices"),
    ("accessors.0.byteOffset", -4, "accessors[0].byteOffset: the number -4 is out of range"),
    ("accessors.0.type", "VEC2", 'attributes.POSITION: accessors[0] has the type "VEC2"'),
    ("accessors.0.componentType", 7, "accessors[0].componentType: 7 is not"),
    ("accessors.3.count", 2, "TEXCOORD_0: accessors[3] has 2 elements, but there are 3 vertices"),
    ("bufferViews.0.byteOffset", 4294967295, "bufferViews[0]: it ends at byte 4294967331"),
    ("bufferViews.0.byteStride", 8, "accessors[0]: its elements have 12 bytes"),
    ("bufferViews.0.extensions", {"EXT_meshopt_compression": MESHOPT}, "the compressed data is damaged"),
    ("bufferViews.0.extensions", {"EXT_meshopt_compression": MESHOPT | {"byteStride": 6}}, "cannot hold 3 elements of 6"),
    ("buffers", [{"byteLength": 999, "uri": "data:,abc"}], "buffers[0]: it should have 999 bytes but has 3"),
    ("buffers", [{"byteLength": 3, "uri": "data:;base64,a*b"}], "buffers[0].uri: this data URI is not valid base64"),
    (f"{PRIMITIVE}.indices", lambda s: s.accessor([0, 1, 3], "B"), "triangle 0 has the index 3, but there are 3 vertices"),
    (f"{PRIMITIVE}.indices", zeros(90_000_000, "SCALAR", 5125), "30000000 triangles or more is over the limit of 8000000"),
    (f"{PRIMITIVE}.attributes.NORMAL", zeros(90_000_000, "VEC3"), "has 90000000 elements, but there are 3 vertices"),
    ("skins.0.inverseBindMatrices", zeros(9_000_000, "MAT4"), "max_joints"),
    (f"{SAMPLER}.input", zeros(400_000_000, "SCALAR"), "max_frames"),
    (f"{SAMPLER}.output", zeros(90_000_000, "VEC4"), "its 2 times need 2 values"),
    (f"{PRIMITIVE}.attributes.POSITION", lambda s: s.accessor([[0, NAN, 0]] * 3), "the position of vertex 0 is not finite"),
    (f"{PRIMITIVE}.attributes.WEIGHTS_0", lambda s: s.accessor([[1, -1, 0, 0]] * 3), "the weights of vertex 0 add up to 0"),
    (f"{PRIMITIVE}.attributes.WEIGHTS_0", None, "JOINTS_0 and WEIGHTS_0 must come together"),
    (f"{SAMPLER}.input", lambda s: s.accessor([1, 0]), "animations[0].samplers[0]: its times run backwards"),
    (f"{SAMPLER}.output", lambda s: s.accessor([[NAN] * 4] * 2), "samplers[0]: a number in value 0 is not finite"),
    (f"{SAMPLER}.interpolation", "CUBICSPLINE", "its 2 times need 6 values, but it has 2"),
    (f"{SAMPLER}.interpolation", "BEZIER", '"BEZIER" is not an interpolation'),
    (SAMPLER, {f"junk{i}": 0 for i in range(65)}, "samplers[0]: it has over 64 members"),
    ("animations.0.channels.0.sampler", 1, "channels[0].sampler: there is no samplers[1]"),
]
CARELESS = [
    ("asset.version", 2),
    ("nodes.0.children", [1, 1]),
    ("nodes.0.rotation", [0, 0, 0, 0]),
    ("nodes.1.matrix", [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1]),
    ("nodes.1.mesh", None),
    ("bufferViews.0.byteStride", 0),
    (f"{PRIMITIVE}.material", -1),
    (f"{PRIMITIVE}.attributes.JOINTS_0", lambda s: s.accessor([[0, 99, 99, 99], [1, 1, 99, 99], [1, 0, 99, 99]])),
    (f"{PRIMITIVE}.attributes.WEIGHTS_0", lambda s: s.accessor([[0, 0, 0, 0], [9, 0, 0, 0], [7, 7, 0, 0]], "B")),
    (f"{PRIMITIVE}.attributes.NORMAL", lambda s: s.accessor([[0, 0, 0], [NAN] * 3, [0, 0, 7]])),
    (f"{PRIMITIVE}.attributes.TEXCOORD_0", lambda s: s.accessor([[NAN, 0], [1, 0], [0, 1]])),
    (f"{SAMPLER}.output", lambda s: s.accessor([[0, 0, 0, 2], [0, 0, -3, -4]])),
    (f"{PRIMITIVE}.attributes.TANGENT", lambda s: s.accessor([[1, 0, 0]] * 3)),
    (f"{PRIMITIVE}.targets", [{"POSITION": -1, "NORMAL": -1, "TANGENT": -1}]),
    ("animations.0.channels.0.target", {"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": "/nodes/1/rotation"}}}),
]


class Files(GltfTest):
    def refusal(self, *args):
        return self.tool("qskinplay", "info", *args, status=2).stderr

    def test_bad_files_are_refused_with_the_path_and_the_cause(self):
        for path, value, message in REFUSALS:
            with self.subTest(message):
                self.assertIn(message, self.refusal(edited(path, value).save(self.scratch / "a.gltf"), "--limit", "max_memory=1000000"))

    def test_careless_files_pose_as_clean_ones(self):
        clean = self.posed(arm().save(self.scratch / "a.glb"), clip="bend", time=0.4)["meshes"][0]
        for path, value in CARELESS:
            with self.subTest(path):
                got = self.posed(edited(path, value).save(self.scratch / "a.glb"), clip="bend", time=0.4)["meshes"][0]
                for key in "positions", "normals", "uvs":
                    self.assert_points(got[key], clean[key], 1e-3)

    def test_broken_json_is_refused_with_its_line(self):
        path = arm().save(self.scratch / "a.gltf")
        text = path.read_text().replace('"nodes"', '\n"nodes"')
        for old, new in (("}], \"skins", "},], \"skins"), ("}], \"skins", "}] \"skins"), ('"skins":', '"skins"'), ('"skins"', "7"),
                         ('}, {"name": "elbow"', '} {"name": "elbow"'), ('"elbow"', "elbow"), ('"LINEAR"}]}]}', '"LINEAR"}]}]}}')):
            path.write_text(text.replace(old, new))
            self.assertIn("a.gltf:2:", self.refusal(path))

    def test_text_as_windows_saves_it(self):
        path = arm().save(self.scratch / "a.gltf")
        text = path.read_text().replace(", ", ",\r\n")
        for encoding in "utf-8-sig", "utf-16":
            path.write_bytes(text.encode(encoding))
            self.assert_pose([path], arm())

    def test_buffers_beside_the_model(self):
        (self.scratch / "models").mkdir()
        for name, uri in ("models/a b.bin", "a%20b.bin"), ("models/5%25.bin", "5%25.bin"), ("models/rig:a.bin", "rig%3Aa.bin"), ("models/rig:b.bin", "rig:b.bin"), \
                ("models/a:c.bin", "a%3Ac.bin"), ("models/file:d.bin", "file%3Ad.bin"):
            (self.scratch / name).write_bytes(arm().buffer)
            self.assert_pose([arm().save(self.scratch / "models/a.gltf", uri)], arm())

    def test_only_relative_regular_files_are_opened(self):
        real = self.scratch / "a.bin"
        real.write_bytes(arm().buffer)
        os.mkfifo(self.scratch / "pipe")
        for uri, cause in ((str(real), "relative paths"), (real.as_uri(), "relative paths"), ("scheme://a.bin", "relative paths"), ("C:a.bin", "relative paths"),
                           (str(real).replace("/", "%2F"), "relative paths"), ("a.bin%00x", "%00"),
                           ("pipe", "not a regular file"), (".", "not a regular file"), ("b.bin", "No such file")):
            self.assertRegex(self.refusal(arm().save(self.scratch / "a.gltf", uri)), rf"buffers\[0\]\.uri: .*{cause}")

    def test_a_missing_image_is_a_warning_and_a_misplaced_one_is_found(self):
        scene = arm()
        texture = scene.add("textures", source=scene.add("images", uri="C:\\art\\Skin.PNG"))
        scene.json["meshes"][0]["primitives"][0]["material"] = scene.add("materials", pbrMetallicRoughness={"baseColorTexture": {"index": texture}})
        path = scene.save(self.scratch / "a.glb")
        self.assertIn('images[0]: cannot read "C:/art/Skin.PNG"', self.tool("qskinplay", "info", path).stderr)
        shutil.copy(TESTDATA / "gltf/md5/hero.png", self.scratch / "skin.png")
        self.assertEqual(self.tool("qskinplay", "info", path).stderr, "")

    def test_morphs_are_named_where_vrm_names_them(self):
        scene = edited(f"{PRIMITIVE}.targets", [{"POSITION": 0}])
        scene.json["meshes"][0]["primitives"][0]["extras"] = {"targetNames": ["smile"]}
        self.assertEqual(self.info(scene.save(self.scratch / "a.glb"))["morphs"], ["smile"])

    def test_limits(self):
        path = arm().save(self.scratch / "a.glb")
        for limit in "max_joints=1", "max_vertices=2", "max_triangles=0", "max_frames=1", "max_nesting=3":
            self.assertIn(limit.split("=")[0], self.refusal(path, "--limit", limit))

    def test_max_triangles_counts_every_showing_of_a_mesh_and_holds_for_every_format(self):
        scene = arm()
        scene.add("nodes", mesh=0)
        path = scene.save(self.scratch / "a.glb")
        self.tool("qskinpack", path, "-o", "a.qsk", "--limit", "max_triangles=2")
        for model in path, "a.qsk", TESTDATA / "creature/creature.md5mesh", TESTDATA / "spine/angler.json":
            self.assertIn("max_triangles", self.refusal(model, "--limit", "max_triangles=1"))

    def test_clips_get_names_of_their_own(self):
        scene = arm()
        for name in "bend", "", "bend_1":
            scene.animate(name, (0, "translation", [2.5], [[1, 0, 0]]))
        clips = self.info(scene.save(self.scratch / "a.glb"))["clips"]
        self.assertEqual([(clip["name"], clip["duration"]) for clip in clips],
                         [("bend", 1), ("bend_1_1", 2.5), ("animation_2", 2.5), ("bend_1", 2.5)])

    @unittest.skipUnless(shutil.which("assimp"), "needs assimp")
    def test_text_fbx_is_refused_with_the_converters_that_work(self):
        (self.scratch / "a").write_text("; FBX 7.5.0 project file\nFBXHeaderExtension:  {\n}\n")
        self.assertRegex(self.refusal("a"), "this is FBX.*FBX2glTF.*Blender")

    def test_binary_fbx_is_refused_by_name_as_a_model_or_as_clips(self):
        (self.scratch / "a").write_bytes(b"Kaydara FBX Binary  \0\x1a\0\xe8\x1c\0\0")
        self.assertIn("this is FBX", self.refusal("a"))
        self.assertIn("this is FBX", self.refusal(TESTDATA / "gltf/hero.glb", "a"))
