"""What is read poses as the specification says."""

import itertools
import math

from gltf.scenes import GltfTest, RandomScene, Scene, arm, cross, dot, local_matrix, to_columns, unit
from support.tools import TESTDATA

TRIANGLE = [[0, 0, 0], [1, 0, 0], [0, 1, 1]]


def prop(**node):
    scene = Scene()
    scene.add("nodes", name="prop", mesh=scene.add("meshes", primitives=[{"attributes": {"POSITION": scene.accessor(TRIANGLE)}}]), **node)
    return scene


class Poses(GltfTest):
    def test_random_scenes(self):
        for seed in range(16):
            scene = RandomScene(seed, stretch=seed % 2)
            path = scene.save(self.scratch / ("a.glb" if seed % 4 < 2 else "a.gltf"))
            with self.subTest(seed):
                self.assertEqual(self.info(path)["stretch"] > 0, seed % 2 == 1)
                for clip, time in (None, 0), ("move", 0.06), ("move", 0.83), ("move", 1.57):
                    self.assert_pose([path], scene, clip, time)

    def test_normals_follow_the_inverse_transpose(self):
        for seed in range(6):
            scene = RandomScene(seed, stretch=seed % 2)
            got = self.posed(scene.save(self.scratch / "a.glb"), clip="move", time=0.3)["meshes"]
            for index, vertices in enumerate(scene.pose("move", 0.3)[:3]):
                given = scene.rows[scene.json["meshes"][index]["primitives"][0]["attributes"]["NORMAL"]]
                rows = [row[:3] for row in vertices[0][1][:3]]
                cofactors = [cross(rows[(i + 1) % 3], rows[(i + 2) % 3]) for i in range(3)]
                want = [unit([dot(row, normal) / dot(rows[0], cofactors[0]) for row in cofactors]) for normal in given]
                self.assert_points(got[index]["normals"], want, 2e-3)

    def test_a_mirror_keeps_the_front_where_its_normal_points(self):
        for scale in [1, 1, 1], [-1, 1, 1], [-1, -2, 1], [-1, -1, -1]:
            scene = prop(scale=scale)
            scene.json["meshes"][0]["primitives"][0]["attributes"]["NORMAL"] = scene.accessor([unit([0, -1, 1])] * 3)
            mesh = self.assert_pose([scene.save(self.scratch / "a.glb")], scene)["meshes"][0]
            a, b, c = (mesh["positions"][i] for i in mesh["triangles"][0])
            clockwise = unit(cross([q - p for p, q in zip(a, c)], [q - p for p, q in zip(a, b)]))
            self.assert_points([clockwise], mesh["normals"][:1], 1e-3)

    def test_a_childless_nodes_unequal_scale_is_no_stretch(self):
        scene = prop(scale=[1, -3, 0.5], rotation=unit([1, 2, 3, 4]))
        scene.animate("grow", (0, "scale", [0, 1], [[1, -3, 0.5], [2, -6, 1]]))
        path = scene.save(self.scratch / "a.glb")
        self.assertEqual(self.info(path)["stretch"], 0)
        self.assert_pose([path], scene, "grow", 0.4)

    def test_what_is_hidden_at_rest_grows_back(self):
        for size in 0, 1e-5:
            scene = prop(scale=[size] * 3, translation=[5, 6, 7])
            scene.animate("grow", (0, "scale", [0, 1], [[size] * 3, [1, 1, 1]]))
            self.assert_pose([scene.save(self.scratch / "a.glb")], scene, "grow", 0.9)

    def test_what_is_flat_at_rest_fills_out(self):
        scene = prop(scale=[1, 1, 1e-4], rotation=unit([1, 2, 3, 4]), translation=[1, 2, 3])
        scene.animate("fill", (0, "scale", [0, 1], [[1, 1, 1e-4], [1, 1, 1]]))
        path = scene.save(self.scratch / "a.glb")
        self.assert_pose([path], scene, "fill", 0.9)
        self.tool("qskinpack", path, "-o", "a.qsk", "--tolerance", 1e-6)
        self.assert_points(*(self.posed("a.qsk", f"again={path}", clip=clip, time=0.9)["meshes"][0]["positions"]
                             for clip in ("again", "fill")))

    def test_a_brief_stretch_is_measured_among_many_key_times(self):
        for brief in 100, 101, 102:
            scene = prop()
            for _ in range(599):
                scene.add("nodes", mesh=0)
            scene.animate("own", *((i, "translation", [i, 600], [[0, 0, 0], [0, 0, 1]]) for i in range(600)),
                          (0, "scale", [brief - 1, brief, brief + 1], [[1, 1, 1], [4, 1, 1], [1, 1, 1]]))
            self.assertAlmostEqual(self.info(scene.save(self.scratch / "a.glb"))["stretch"], 2 / math.sqrt(3), 5)

    def test_flattening_matrices(self):
        for scale in [1, 0, 2], [0, 0, 2], [0, 3, 0]:
            scene = prop(matrix=to_columns(local_matrix({"scale": scale, "rotation": [1, 2, 3, 4]})))
            self.assert_pose([scene.save(self.scratch / "a.glb")], scene)

    def test_quantised_positions_are_undone_by_the_inverse_binds(self):
        scene = arm()
        scene.json["extensionsRequired"] = ["KHR_mesh_quantization"]
        scene.json["meshes"][0]["primitives"][0]["attributes"]["POSITION"] = scene.accessor([[0, 0, 0], [9000, 16000, 0], [0, 16000, 0]], "H", gap=2)
        binds = [to_columns(local_matrix({"scale": [1 / 9000, 1 / 8000, 1], "translation": [0, -y, 0]})) for y in (0, 1)]
        scene.json["skins"][0]["inverseBindMatrices"] = scene.accessor(binds)
        self.assert_pose([scene.save(self.scratch / "a.glb")], arm(), "bend", 0.5)

    def test_strips_and_fans_become_clockwise_triangles(self):
        scene = Scene()
        attributes = {"POSITION": scene.accessor([[i, i % 2, 0] for i in range(5)])}
        scene.add("nodes", mesh=scene.add("meshes", primitives=[
            {"attributes": attributes, "mode": 5}, {"attributes": attributes, "mode": 1}, {"attributes": attributes},
            {"attributes": attributes, "mode": 6, "indices": scene.accessor([4, 3, 2, 1], "I")}]))
        self.assertEqual([mesh["triangles"] for mesh in self.posed(scene.save(self.scratch / "a.glb"))["meshes"]],
                         [[[0, 2, 1], [1, 2, 3], [2, 4, 3]], [[0, 2, 1]], [[3, 4, 2], [2, 4, 1]]])

    def test_only_the_default_scene_is_shown(self):
        scene = prop()
        scene.add("nodes", name="other", mesh=0)
        scene.add("nodes", name="camera")
        scene.json |= {"scenes": [{"nodes": [0]}, {"nodes": [1, 2]}], "scene": 1}
        got = self.posed(scene.save(self.scratch / "a.glb"))
        self.assertEqual([(joint["name"], joint["node"]) for joint in got["joints"]], [("other", 1)])

    def test_a_texture_transform_moves_the_set_that_it_names(self):
        scene = arm()
        primitive = scene.json["meshes"][0]["primitives"][0]
        primitive["attributes"]["TEXCOORD_1"] = scene.accessor([[0, 0], [1, 0], [0, 1]], "H", True)
        transform = {"offset": [0, 1], "rotation": math.pi / 2, "scale": [0.5, 0.25], "texCoord": 1}
        primitive["material"] = scene.add("materials", pbrMetallicRoughness={"baseColorTexture": {
            "index": scene.add("textures"), "extensions": {"KHR_texture_transform": transform}}})
        self.assert_points(self.posed(scene.save(self.scratch / "a.glb"))["meshes"][0]["uvs"], [[0, 1], [0, 0.5], [0.25, 1]])

    def test_the_hero_is_the_same_as_gltf_and_as_md5(self):
        folder = TESTDATA / "gltf"
        for clip in "walk", "wave":
            gltf = self.posed(folder / "hero.glb", clip=clip, time=0.41)["meshes"]
            md5 = self.posed(folder / "md5/hero.md5mesh", folder / f"md5/{clip}.md5anim", clip=clip, time=0.41)["meshes"]
            self.assert_points(gltf[0]["positions"] + gltf[1]["positions"], [[y, z, x] for x, y, z in md5[0]["positions"]], 5e-4)


class FurtherClips(GltfTest):
    def test_nodes_are_matched_by_name_whatever_the_model_is_stored_as(self):
        for seed in range(4):
            whole, model = RandomScene(seed, stretch=seed % 2), RandomScene(seed, stretch=seed % 2)
            del model.json["animations"]
            files = model.save(self.scratch / "model.glb"), whole.save(self.scratch / "clips.glb")
            self.assert_pose(files, whole, "move", 0.7)
            self.tool("qskinpack", files[0], "-o", "model.qsk", "--tolerance", 1e-6)
            self.assert_pose(["model.qsk", files[1]], whole, "move", 0.7)

    def clips(self, *names):
        scene = Scene()
        nodes = [scene.add("nodes", name=name) for name in names]
        scene.animate("bend", *((node, "rotation", [0, 1], [[0, 0, 0, 1], [0, 0, 0.6, 0.8]]) for node in nodes))
        return scene.save(self.scratch / "flex.glb")

    def test_what_finds_no_match_is_named_and_a_taken_name_gives_way(self):
        files = arm().save(self.scratch / "arm.glb"), self.clips("tail", "elbow")
        warnings = self.tool("qskinplay", "info", *files).stderr
        self.assertIn("that its clips move: tail", warnings)
        self.assertIn("which stay at rest: shoulder", warnings)
        self.assertEqual(*(self.posed(*files, clip=clip, time=0.5)["meshes"] for clip in ("flex", "bend")))

    def test_clips_for_another_skeleton_are_refused(self):
        done = self.tool("qskinplay", "info", arm().save(self.scratch / "arm.glb"), self.clips("tail"), status=2)
        self.assertIn("flex.glb: its clips are for another skeleton", done.stderr)

    def test_namespaces_are_ignored(self):
        model = arm().save(self.scratch / "arm.glb")
        want = self.posed(model, self.clips("shoulder", "elbow"), clip="flex", time=0.5)
        for prefix in "mixamorig:", "mixamorig7_", "Take|rig:":
            clips = self.clips(prefix + "shoulder", prefix + "elbow")
            self.assertEqual(self.posed(model, clips, clip="flex", time=0.5), want)

    def face(self, meshes, weights=None):
        """Each mesh is a triangle whose morph i lifts it by 10 to the power i."""
        scene = Scene()
        for name, morphs in meshes.items():
            targets = [{"POSITION": scene.accessor([[0, 0, 10 ** i]] * 3)} for i in range(len(morphs))]
            mesh = scene.add("meshes", extras={"targetNames": morphs}, primitives=[
                {"attributes": {"POSITION": scene.accessor([[0, 0, 0], [1, 0, 0], [0, 1, 0]])}, "targets": targets}])
            scene.add("nodes", name=name, mesh=mesh)
        if weights:
            scene.animate("talk", *((node, "weights", [0], row) for node, row in enumerate(weights)))
        return scene.save(self.scratch / ("clips.glb" if weights else "face.glb"))

    def test_morphs_are_matched_by_name_whatever_the_files_are_stored_as(self):
        model = self.face({"head": ["smile", "blink", "jaw"], "teeth": ["jaw"]})
        self.tool("qskinpack", model, "-o", "face.qsk")
        for meshes, weights, lifts in (
                ({"head": ["jaw", "smile", "blink"]}, [[3, 1, 2]], [321, 3]),
                ({"head": ["blink"]}, [[2]], [20, 0]),
                ({"head": ["frown", "blink", "smile", "pout"]}, [[9, 2, 1, 9]], [21, 0]),
                ({"teeth": ["jaw"], "head": ["jaw"]}, [[1], [2]], [200, 1]),
                ({"visage": ["jaw", "smile"]}, [[3, 1]], [301, 3])):
            clips = self.face(meshes, weights)
            self.tool("qskinpack", clips, "-o", "clips.qsk")
            for files in itertools.product((model, "face.qsk"), (clips, "clips.qsk")):
                with self.subTest(meshes=meshes, files=files):
                    got = self.posed(*files, clip="talk", time=0)["meshes"]
                    self.assert_points([[mesh["positions"][0][2] for mesh in got]], [lifts], 0.05)

    def test_morphs_with_no_names_go_by_their_places(self):
        files = self.face({"head": ["smile", "blink"]}), self.face({"head": [None, None]}, [[1, 2]])
        self.assertAlmostEqual(self.posed(*files, clip="talk", time=0)["meshes"][0]["positions"][0][2], 21, 4)

    def test_a_bone_and_its_mesh_may_have_one_name(self):
        scene = prop(translation=[1, 0, 0])
        scene.add("nodes", name="prop", children=[0])
        model = scene.save(self.scratch / "model.glb")
        scene.animate("turn", (1, "rotation", [0, 1], [[0, 0, 0, 1], [0, 0, 0.6, 0.8]]))
        self.assert_pose([model, scene.save(self.scratch / "clips.glb")], scene, "turn", 0.5)
