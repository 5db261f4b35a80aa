"""qskinpack export."""

import json
import shutil
import struct
import subprocess
import unittest

from gltf.scenes import GltfTest, RandomScene, arm, cross, dot, local_matrix, to_columns
from support.tools import TESTDATA

HERO = TESTDATA / "gltf/hero.glb"
MD5 = TESTDATA / "gltf/md5/hero.md5mesh", TESTDATA / "gltf/md5/run.md5anim"


class Export(GltfTest):
    def export(self, *files):
        """Leaves out.glb, and returns the reported error, the JSON and a function that reads a view."""
        report = json.loads(self.tool("qskinpack", "export", *files, "-o", "out.glb", "--json").stdout)
        data = (self.scratch / "out.glb").read_bytes()
        end = 20 + struct.unpack_from("<I", data, 12)[0]
        document = json.loads(data[20:end])

        def view(index):
            found = document["bufferViews"][index]
            return data[end + 8 + found["byteOffset"]:][:found["byteLength"]]

        return report["error"], document, view

    def test_random_scenes_come_back_exactly(self):
        for seed in range(8):
            scene = RandomScene(seed, stretch=seed % 2)
            with self.subTest(seed):
                self.assertLess(self.export(scene.save(self.scratch / "a.glb"))[0], 1e-5)
                for clip, time in (None, 0), ("move", 0.31), ("move", 1.42):
                    self.assert_pose(["out.glb"], scene, clip, time)

    def test_times_start_at_zero_rise_and_reach_the_end(self):
        scene = arm()
        scene.animate("jump", (0, "translation", [-1, 1, 1, 2], [[0, 0, 0], [2, 0, 0], [5, 0, 0], [6, 0, 0]]),
                      (1, "translation", [-1, 1], [[0, 0, 0], [0, 1, 0], [3, 0, 0], [0, 0, 2], [0, 2, 0], [0, 0, 0]], "CUBICSPLINE"),
                      (1, "scale", [0, 3], [[1, 1, 1]] * 2))
        scene.animate("still", (1, "scale", [0, 4], [[1, 1, 1]] * 2))
        _, document, view = self.export(scene.save(self.scratch / "a.glb"))
        for sampler in document["animations"][1]["samplers"]:
            times = memoryview(view(document["accessors"][sampler["input"]]["bufferView"])).cast("f").tolist()
            self.assertEqual(times, sorted({max(time, 0) for time in times}))
        self.assertEqual([clip["duration"] for clip in self.info("out.glb")["clips"]], [1, 3, 4])
        for time in 0, 0.4, 0.99, 1.01, 2.5:
            self.assert_pose(["out.glb"], scene, "jump", time)

    def test_md5_is_turned_y_up_with_its_image_and_its_fronts(self):
        error, document, view = self.export(*MD5)
        before, after = (self.posed(*files, clip="run", time=0.21)["meshes"][0] for files in (MD5, ["out.glb"]))
        self.assert_points(after["positions"], [[x, z, -y] for x, y, z in before["positions"]], 1e-4)
        self.assertEqual(after["triangles"], before["triangles"])
        self.assertLess(error, 1e-4)
        self.assertEqual(view(document["images"][0]["bufferView"]), MD5[0].with_suffix(".png").read_bytes())
        primitive = document["meshes"][0]["primitives"][0]
        corners = struct.unpack_from("<3H", view(document["accessors"][primitive["indices"]]["bufferView"]))
        points, normals = (list(struct.iter_unpack("<3f", view(document["accessors"][primitive["attributes"][name]]["bufferView"])))
                           for name in ("POSITION", "NORMAL"))
        edges = [[q - p for p, q in zip(points[corners[0]], points[k])] for k in corners[1:]]
        self.assertGreater(dot(cross(*edges), normals[corners[0]]), 0)

    def test_offsets_that_disagree_are_measured(self):
        """The middle vertex's offsets are 2 apart, and a half turn of one joint puts it 1 off, in a diagonal of 4."""
        (self.scratch / "a.md5mesh").write_text(
            'MD5Version 10 commandline "" numJoints 2 numMeshes 1 joints { "a" -1 ( 0 0 0 ) ( 0 0 0 ) "b" 0 ( 0 0 0 ) ( 0 0 0 ) }'
            ' mesh { shader "" numverts 3 vert 0 ( 0 0 ) 0 1 vert 1 ( 0 0 ) 1 2 vert 2 ( 0 0 ) 3 1 numtris 1 tri 0 0 1 2'
            ' numweights 4 weight 0 0 1 ( 2 0 0 ) weight 1 0 0.5 ( 1 0 0 ) weight 2 1 0.5 ( -1 0 0 ) weight 3 0 1 ( -2 0 0 ) }')
        (self.scratch / "turn.md5anim").write_text(
            'MD5Version 10 commandline "" numFrames 1 numJoints 2 frameRate 24 numAnimatedComponents 0 hierarchy { "a" -1 0 0 "b" 0 0 0 }'
            ' bounds { ( 0 0 0 ) ( 0 0 0 ) } baseframe { ( 0 0 0 ) ( 0 0 0 ) ( 0 0 0 ) ( 0 0 1 ) } frame 0 { }')
        self.assertAlmostEqual(self.export("a.md5mesh", "turn.md5anim")[0], 0.25, 3)

    def test_a_packed_model_keeps_its_morph_material_and_image(self):
        self.tool("qskinpack", HERO, "-o", "hero.qsk")
        _, document, view = self.export("hero.qsk")
        self.assertEqual(document["meshes"][1]["extras"]["targetNames"], ["blink"])
        self.assertEqual([material["name"] for material in document["materials"]], ["hero"])
        self.assertEqual(view(document["images"][0]["bufferView"]), MD5[0].with_suffix(".png").read_bytes())
        before, after = (self.posed(path, clip="idle", time=1.6)["meshes"][1] for path in (HERO, "out.glb"))
        self.assert_points(after["positions"], before["positions"], 2e-4)

    def test_a_joint_that_a_skin_lists_again_keeps_its_stretched_bind(self):
        scene = arm()
        binds = [to_columns(local_matrix({"scale": [1, y, 1]})) for y in (1, 2, 1)]
        scene.json["skins"][0] = {"joints": [0, 1, 1], "inverseBindMatrices": scene.accessor(binds)}
        self.export(scene.save(self.scratch / "a.glb"))
        self.assert_pose(["out.glb"], scene, "bend", 0.5)

    def test_an_embedded_image_that_cannot_be_decoded_is_left_out(self):
        """This is what gltfpack writes for an image that it did not find."""
        scene = arm()
        texture = scene.add("textures", source=scene.add("images", uri="data:image/png;base64,ERR/"))
        scene.json["meshes"][0]["primitives"][0]["material"] = scene.add("materials", pbrMetallicRoughness={"baseColorTexture": {"index": texture}})
        path = scene.save(self.scratch / "a.glb")
        self.assertNotIn("images", self.export(path)[1])
        done = self.tool("qskinpack", "export", path, "-o", "out.glb")
        self.assertIn("leaving it out", done.stderr)
        self.assertIn("(0 textured)", done.stdout)

    def test_spine_is_refused(self):
        self.tool("qskinpack", "export", TESTDATA / "spine/angler.json", "-o", "out.glb", status=2)

    @unittest.skipUnless(shutil.which("assimp"), "needs assimp")
    def test_assimp_opens_it(self):
        for files, clips in ([HERO], 4), (MD5, 1):
            self.export(*files)
            text = subprocess.run(["assimp", "info", self.scratch / "out.glb", "-r"], capture_output=True, text=True, check=True).stdout
            info = self.info(*files)
            for title, count in (("Animations", clips), ("Textures \\(embed.\\)", 1), ("Vertices", 5162), ("Faces", 8092),
                                 ("Meshes", len(info["meshes"]))):
                self.assertRegex(text, rf"{title}: +{count}\n")
