"""Which nodes, meshes, weights and clips of a file make the model."""

import base64
import json
import math
from urllib.parse import quote

from gltf.scenes import GltfTest, arm, dot, local_matrix, multiply

NAN, INFINITY = float("nan"), float("inf")
HIDDEN = {"KHR_node_visibility": {"visible": False}}


def pointer(scene, name, path, values):
    index = scene.animate(name, (0, "weights", [0, 1], values))
    scene.json["animations"][index]["channels"][0]["target"] = {"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": path}}}


def face():
    scene = arm()
    scene.json["meshes"][0]["primitives"][0]["targets"] = [{"POSITION": 0}] * 3
    scene.json["meshes"][0] |= {"weights": [0.25, 0, 0], "extras": {"targetNames": ["a", "b", "c"]}}
    return scene


class Scenes(GltfTest):
    def copies(self, scene):
        path = scene.save(self.scratch / "a.glb")
        self.tool("qskinpack", path, "-o", "a.qsk")
        self.tool("qskinpack", "export", path, "-o", "out.glb")
        return path, "a.qsk", "out.glb"

    def warned(self, scene, *options):
        done = self.tool("qskinplay", "pose", scene.save(self.scratch / "a.glb"), *options)
        return json.loads(done.stdout), done.stderr

    def test_sockets_are_joints_however_deep_and_follow_their_clips(self):
        scene = arm()
        nodes = scene.json["nodes"]
        tip = scene.add("nodes", name="tip", translation=[0, 0, 3])
        between = scene.add("nodes", rotation=[0.6, 0, 0, 0.8], children=[tip])
        nodes[1]["children"] = [scene.add("nodes", name="grip", translation=[2, 0, 0], children=[between]), scene.add("nodes")]
        scene.add("nodes", name="floating")
        scene.animate("slide", (5, "translation", [0, 1], [[2, 0, 0], [4, 0, 0]]))
        world = multiply(local_matrix({"translation": [3, 1, 0]}), local_matrix(nodes[between]))
        for model in self.copies(scene):
            joints = {joint["name"]: joint["translation"] for joint in self.posed(model, clip="slide", time=0.5)["joints"]}
            self.assertEqual(set(joints), {"shoulder", "elbow", "grip", f"node_{between}", "tip"})
            self.assert_points([joints["tip"]], [[dot(row, [0, 0, 3, 1]) for row in world[:3]]], 1e-3)

    def test_a_socket_on_an_unequally_scaled_part_is_in_place_and_costs_no_stretch(self):
        scene = arm()
        tip = scene.add("nodes", name="tip", translation=[1, 1, 1])
        scene.json["nodes"][0]["children"].append(scene.add("nodes", name="blade", mesh=0, scale=[1, -3, 2], children=[tip]))
        model = self.copies(scene)
        del scene.json["animations"]
        scene.animate("slide", (tip, "translation", [0, 1], [[1, 1, 1], [3, 3, 3]]), (4, "scale", [0, 1], [[1, -3, 2]] * 2))
        clips = scene.save(self.scratch / "b.glb")
        for path in model[:2]:
            self.assertEqual(self.info(path, clips)["stretch"], 0)
            for clip, size in (None, 1), ("slide", 2):
                joints = {joint["name"]: joint["translation"] for joint in self.posed(path, clips, clip=clip, time=0.5)["joints"]}
                self.assert_points([joints["tip"]], [[size, -3 * size, 2 * size]], 1e-3)

    def test_instances_pose_as_child_nodes_would(self):
        parts = {"translation": [[1, 0, 0], [0, 2, 0]], "rotation": [[0, 0, 0, 1], [0.6, 0, 0, 0.8]], "scale": [[1, 1, 1], [2, 3, 4]]}
        scene, plain = arm(), arm()
        attributes = {key.upper(): scene.accessor(rows) for key, rows in parts.items()}
        scene.json["extensionsRequired"] = ["EXT_mesh_gpu_instancing"]
        scene.json["nodes"][1] |= {"mesh": 0, "extensions": {"EXT_mesh_gpu_instancing": {"attributes": attributes}}}
        plain.json["nodes"][1]["children"] = [plain.add("nodes", mesh=0, **{key: rows[i] for key, rows in parts.items()}) for i in (0, 1)]
        want = plain.pose("bend", 0.6)
        got = self.posed(scene.save(self.scratch / "a.glb"), clip="bend", time=0.6)["meshes"]
        self.assert_points([point for mesh in got for point in mesh["positions"]], [point for i in (1, 2, 0) for point, _ in want[i]])
        attributes["SCALE"] = scene.accessor([[1, 1, 1]])
        self.assertIn("equal numbers", self.tool("qskinplay", "info", scene.save(self.scratch / "a.glb"), status=2).stderr)

    def test_hidden_nodes_hide_their_children_too(self):
        scene = arm()
        scene.json["extensionsRequired"] = ["KHR_node_visibility"]
        child = scene.add("nodes", name="child", mesh=0, extensions={"KHR_node_visibility": {"visible": True}})
        scene.add("nodes", name="hidden", mesh=0, skin=0, children=[child], extensions=HIDDEN)
        scene.add("nodes", name="shown", mesh=0, extensions={"KHR_node_visibility": {}})
        for model in self.copies(scene):
            self.assertEqual([mesh["name"] for mesh in self.posed(model)["meshes"]], ["sleeve", "shown"])
        self.assertIn("2 hidden meshes", self.tool("qskinpack", "a.glb", "-o", "a.qsk").stderr)

    def test_clips_show_and_hide_rigid_meshes_and_their_children(self):
        scene = arm()
        child = scene.add("nodes", name="child", mesh=0, translation=[3, 0, 0], extensions=HIDDEN)
        other = scene.add("nodes", name="other", mesh=0)
        group = scene.add("nodes", name="group", children=[child, other, 2], extensions={"KHR_node_visibility": {}})
        scene.animate("blink", *((0, "weights", [0, 1, 2, 3], [0] * 4),) * 2)
        animation = scene.json["animations"][1]
        for i, (node, keys) in enumerate(((child, [0, 255, 1, 0]), (group, [1, 1, 0, 0]))):
            path = f"/nodes/{node}/extensions/KHR_node_visibility/visible"
            animation["channels"][i]["target"] = {"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": path}}}
            animation["samplers"][i] |= {"output": scene.accessor(keys, "B"), "interpolation": "STEP"}
        for model in self.copies(scene):
            for clip, time, shown in (None, 0, {"other"}), ("blink", 0.9, {"other"}), ("blink", 1.1, {"child", "other"}), ("blink", 2.5, set()):
                sizes = {mesh["name"]: round(math.dist(*mesh["positions"][1:]), 2) for mesh in self.posed(model, clip=clip, time=time)["meshes"]}
                self.assertEqual(sizes, {"sleeve": 1} | {name: int(name in shown) for name in ("child", "other")}, (model, time))
        self.assertIn("nodes[2]: clips cannot show or hide a skinned", self.warned(scene)[1])

    def test_a_default_scene_with_no_mesh_gives_way(self):
        scene = arm()
        other = scene.add("nodes", name="other", mesh=0)
        for scenes, default, names, warning in (([[0], [], [0, 2], [other]], 0, ["sleeve"], "scenes[2] is read instead"),
                                                ([[0], []], 1, ["sleeve", "other"], "no scene has a mesh"),
                                                ([[0, 2], [other]], 1, ["other"], None)):
            scene.json |= {"scenes": [{"nodes": nodes} for nodes in scenes], "scene": default}
            pose, said = self.warned(scene)
            self.assertEqual([mesh["name"] for mesh in pose["meshes"]], names)
            self.assertIn(warning, said) if warning else self.assertEqual(said, "")

    def test_a_scene_whose_meshes_show_nothing_gets_a_warning(self):
        for primitives, extensions in ([], {}), ([{"attributes": {"POSITION": 0}, "mode": 0}], {}), ([{"attributes": {"POSITION": 0}}], HIDDEN):
            scene = arm()
            node = scene.add("nodes", mesh=scene.add("meshes", primitives=primitives), extensions=extensions)
            scene.json["scenes"] = [{"nodes": [node]}, {"nodes": [0, 2]}]
            self.assertIn("the scene shows no triangles", self.warned(scene)[1])

    def test_weights_that_are_not_finite_count_as_0(self):
        scene = arm()
        scene.json["meshes"][0]["primitives"][0]["attributes"] |= {
            "JOINTS_0": scene.accessor([[0, 99, 1, 1], [0, 1, 0, 0], [1, 0, 99, 0]], "B"),
            "WEIGHTS_0": scene.accessor([[NAN] * 4, [INFINITY, 0.5, 0, 0], [2, 2, -INFINITY, NAN]])}
        pose, said = self.warned(scene, "--time", 0.7)
        self.assertIn("weights that are not finite", said)
        self.assert_points(pose["meshes"][0]["positions"], [point for point, _ in arm().pose("bend", 0.7)[0]])

    def test_a_clip_with_a_fault_is_left_out_and_the_others_play(self):
        still = [[0, 0, 0]] * 2
        for channel, cause in (((1, "translation", [0, 1], [[0, 0, 0], [0, NAN, 0]]), "a number in value 1 is not finite"),
                               ((1, "translation", [0, INFINITY], still), "the time of key 1 is not finite"),
                               ((1, "translation", [1, 0], still), "run backwards"), ((1, "rotation", [0, 1], still), "needs 4"),
                               ((1, "translation", [0, 1, 2], still), "need 3 values"), ((9, "scale", [0, 1], still), "no nodes[9]"),
                               ((1, "scale", [0, 1], still, "BEZIER"), "not an interpolation")):
            with self.subTest(cause):
                scene = arm()
                scene.animate("bad", channel)
                scene.json["animations"].reverse()
                said = self.warned(scene)[1]
                self.assertRegex(said, r'animations\[0\].*the clip "bad" is left out')
                self.assertIn(cause, said)
                self.assertEqual([clip["name"] for clip in self.info("a.glb")["clips"]], ["bend"])
                self.assert_pose(["a.glb"], arm(), "bend", 0.4)
                del (model := arm()).json["animations"]
                self.assert_pose([model.save(self.scratch / "b.glb"), "a.glb"], arm(), "bend", 0.4)

    def test_a_limit_in_a_clip_is_not_passed_over(self):
        scene = arm()
        scene.animate("long", (1, "translation", [0, 1, 2], [[0, 0, 0]] * 3))
        done = self.tool("qskinplay", "info", scene.save(self.scratch / "a.glb"), "--limit", "max_frames=2", status=2)
        self.assertIn("max_frames", done.stderr)

    def test_a_pointer_moves_one_morph_or_all(self):
        scene = face()
        pointer(scene, "one", "/nodes/2/weights/2", [0, 1])
        pointer(scene, "all", "/nodes/2/weights", [0, 0, 0, 1, 2, 3])
        for model in self.copies(scene):
            self.assert_points([self.posed(model, clip=clip, time=0.5)["morphs"] for clip in ("one", "all")],
                               [[0.25, 0, 0.5], [0.5, 1, 1.5]], 1e-3)
        clips = face()
        del clips.json["animations"]
        pointer(clips, "one", "/nodes/2/weights/1", [0, 1])
        files = face().save(self.scratch / "a.glb"), clips.save(self.scratch / "b.glb")
        self.assert_points([self.posed(*files, clip="one", time=0.5)["morphs"]], [[0.25, 0.5, 0]])
        pointer(scene, "past", "/nodes/2/weights/3", [0, 1])
        self.assertIn("it keys morph 3, but its node has 3", self.warned(scene)[1])

    def test_the_lowest_normalised_integer_is_exactly_minus_1(self):
        for code, lowest in ("b", -128 / 127), ("h", -32768 / 32767):
            scene = arm()
            scene.json["meshes"][0]["primitives"][0]["attributes"]["TEXCOORD_0"] = scene.accessor([[lowest, 1]] * 3, code, True)
            self.assertEqual(self.posed(scene.save(self.scratch / "a.glb"))["meshes"][0]["uvs"], [[-1, 1]] * 3)

    def test_integer_morph_keys_are_fractions_even_if_they_do_not_say_so(self):
        scene = face()
        scene.animate("swell", (2, "weights", [0, 1], [0] * 6))
        scene.json["animations"][1]["samplers"][0]["output"] = scene.accessor([0, 0, 0, 255, 51, 0], "B")
        self.assert_points([self.warned(scene, "--clip", "swell", "--time", 1)[0]["morphs"]], [[1, 0.2, 0]])

    def test_a_channel_that_moves_nothing_still_sets_the_clips_length(self):
        scene = arm()
        scene.animate("wait", (1, "scale", [0, 1], [[1, 1, 1]] * 2), (scene.add("nodes"), "scale", [0, 5], [[1, 1, 1]] * 2))
        self.assertEqual(self.info(scene.save(self.scratch / "a.glb"))["clips"][1]["duration"], 5)

    def test_base64_may_be_percent_encoded(self):
        scene = arm()
        uri = "data:;base64," + quote(base64.b64encode(scene.buffer), safe="")
        self.assertIn("%", uri)
        self.assert_pose([scene.save(self.scratch / "a.gltf", uri)], scene)

    def test_a_sparse_index_just_past_the_end_is_refused(self):
        scene = arm()
        moves = scene.accessor([[0, 0, 0]] * 3 + [[1, 1, 1]], sparse=True)
        scene.json["accessors"][moves]["count"] = 3
        scene.json["meshes"][0]["primitives"][0]["targets"] = [{"POSITION": moves}]
        done = self.tool("qskinplay", "info", scene.save(self.scratch / "a.glb"), status=2)
        self.assertIn("it names element 3, but there are 3", done.stderr)
