"""When keys are copied, scaled, mapped or refused; the map; and what qskinplay info says."""

import json

from gltf.scenes import Scene
from retarget.rigs import MIXAMO, NUMBERED, UNREAL, Rig, RigTest, X, Z, about, degrees_between, motion, times

STOUT = {"shin": 0.5, "foot": 0.4, "forearm": 0.6}


def snake(names="abcd", lengths=(1, 2, 3), unit=1, top_scale=1, axes=(0, 0, 0, 1), moves=False):
    """Joints in a row along y, under an armature."""
    scene = Scene()
    scene.add("nodes", name="armature", scale=[top_scale] * 3, children=[1])
    for i, (name, length) in enumerate(zip(names, (0.5, *lengths))):
        scene.add("nodes", name=name, translation=[0, length * unit, 0], children=[i + 2][:3 - i],
                  rotation=axes if i == 3 else (0, 0, 0, 1))
    if moves:
        scene.animate("move", (0, "scale", [0], [[top_scale] * 3]), (1, "translation", [0, 1], [[0, unit / 2, 0], [4 * unit, unit / 2, 0]]),
                      (2, "translation", [0], [[0, lengths[0] * unit, 0]]), (2, "rotation", [0, 1], [about(Z, 0), about(Z, 90)]),
                      (4, "rotation", [0, 1], [axes, times(about(X, 30), axes)]))
    return scene


class Choices(RigTest):
    def snakes(self, model, source):
        return model.save(self.scratch / "model.glb"), source.save(self.scratch / "clips.glb")

    def map_of(self, pairs):
        (self.scratch / "map.json").write_text(json.dumps(pairs))
        return "--map", "map.json"

    def places(self, *files):
        return [joint["translation"] for joint in self.posed(*files, clip="move", time=1)["joints"][1:]]

    def test_equal_rigs_keep_their_keys_whatever_their_namespaces_and_rest_poses(self):
        source = Rig({part: name.replace("mixamorig:", "take1|") for part, name in MIXAMO.items()}, seed=1)
        model = Rig(MIXAMO, seed=1)
        whole = model.scene(True).save(self.scratch / "whole.glb")
        for options in {}, {"skin": False, "rests_at": 0.4}:
            files = self.files(model, source, **options)
            self.assertEqual(self.fit(*files)["method"], "copied")
            self.assertEqual(self.posed(*files, clip="move", time=0.71), self.posed(whole, clip="move", time=0.71))

    def test_equal_rigs_under_turned_armatures_are_warned_of_and_a_map_rights_them(self):
        model, source = Rig(MIXAMO), Rig(MIXAMO, space=about(X, 90))
        files, scene = self.files(model, source), source.scene(True)
        scene.json["nodes"][len(MIXAMO)] |= {"name": "armature", "rotation": about(X, -90)}
        scene.save(files[1])
        self.assertIn("they turn the whole body", self.tool("qskinplay", "info", *files).stderr)
        self.assert_moves_as([*files, *self.map_of({})], model, source)

    def test_other_units_are_scaled_wherever_the_armature_takes_them_out(self):
        for model, source in ((snake(), snake(unit=100, moves=True)), (snake(), snake(unit=100, top_scale=0.01, moves=True)),
                              (snake(unit=100, top_scale=0.01), snake(moves=True))):
            files = self.snakes(model, source)
            self.assertEqual(self.fit(*files)["method"], "scaled")
            self.assert_points(self.places(*files), [[4, 0.5, 0], [4, 1.5, 0], [2, 1.5, 0], [-1, 1.5, 0]])

    def test_an_armature_travels_in_the_units_above_it(self):
        source = snake(unit=100, top_scale=0.01)
        source.animate("move", (0, "translation", [0, 1], [[0, 0, 0], [0, 0, 2]]))
        self.assert_points(self.places(*self.snakes(snake(), source))[:1], [[0, 0.5, 2]])

    def test_other_proportions_are_refused_until_there_is_a_map(self):
        files = self.snakes(snake(lengths=(3, 6, 3)), snake(moves=True))
        self.assertRegex(self.tool("qskinplay", "pose", *files, status=2).stderr, "bones differ by 50%.*--map")
        self.assertEqual(self.fit(*files, *self.map_of({}))["method"], "mapped")
        x = 4 * 12.5 / 6.5  # its travel grows as all its bones together do
        self.assert_points(self.places(*files, *self.map_of({})), [[x, 0.5, 0], [x, 3.5, 0], [x - 6, 3.5, 0], [x - 9, 3.5, 0]])

    def test_a_map_turns_each_joint_from_its_own_rest_pose(self):
        files = self.snakes(snake("wxyz", (1, 1, 4), axes=about(Z, 70)), snake(axes=about(X, 50), moves=True))
        tip = self.posed(*files, *self.map_of(dict(zip("abcd", "wxyz"))), clip="move", time=1)["joints"][-1]
        self.assertLess(degrees_between(tip["rotation"], times(about(Z, 90), about(X, 30), about(Z, 70))), 0.01)

    def test_an_animal_with_a_humanoids_names_is_refused(self):
        model = Rig(UNREAL)
        model.bind = {"spine": about(X, 85), "Larm": about(Z, -90), "Rarm": about(Z, 90)}
        self.assertRegex(self.tool("qskinplay", "pose", *self.files(model, Rig(MIXAMO)), status=2).stderr,
                         "the model is not known as a humanoid: it does not stand upright.*--map")

    def test_roles_pass_through_a_map_either_way(self):
        for model, source in (Rig(NUMBERED, STOUT, seed=1), Rig(MIXAMO)), (Rig(UNREAL, STOUT), Rig(NUMBERED, seed=2)):
            files = self.files(model, source)
            self.assertIn("it has no leftUpperLeg", self.tool("qskinpack", *files, "-o", "a.qsk", status=2).stderr)
            pairs = {source.names[part].removeprefix("mixamorig:"): name for part, name in model.names.items()}
            self.assert_moves_as([*files, *self.map_of(pairs)], model, source, but=[])

    def test_a_map_need_name_only_the_joints_that_are_not_found(self):
        odd = {"Lthigh": "j1", "Rarm": "j2"}
        for model, source in (Rig(UNREAL | odd, STOUT, seed=1, a_pose=45), Rig(MIXAMO)), (Rig(UNREAL, STOUT), Rig(MIXAMO | odd, seed=2)):
            pairs = {source.names[part]: model.names[part] for part in odd}
            self.assert_moves_as([*self.files(model, source), *self.map_of(pairs)], model, source)

    def test_the_benchmarks_workers_get_the_map(self):
        files = self.snakes(Rig(NUMBERED, STOUT).scene(), Rig(MIXAMO).scene(True))
        pairs = {MIXAMO[part]: name for part, name in NUMBERED.items()}
        run = self.tool("qskinbench", *files, *self.map_of(pairs), "--filter", "cpu/skin/simd$", "--row-time", "0.0001", "--json")
        self.assertEqual(json.loads(run.stdout)["context"]["clip"], "move")

    def test_the_printed_map_changes_nothing_until_it_is_edited(self):
        model = Rig(UNREAL, STOUT)
        files = self.files(model, Rig(MIXAMO))
        pairs = json.loads(self.tool("qskinplay", "info", *files, "--print-map").stdout)
        self.assertEqual([pairs[MIXAMO[part]] for part in ("Lshin", "hips", "tail")], ["calf_l", "pelvis", None])
        self.assertEqual(*(self.posed(*files, *more, clip="move", time=0.6) for more in ((), self.map_of(pairs))))
        got = model.turns(self.posed(*files, *self.map_of(pairs | {MIXAMO["Rhand"]: None, MIXAMO["head"]: None}), clip="move", time=0.3))
        self.assertLess(degrees_between(got["Rhand"][0], got["Rforearm"][0]), 0.01)
        self.assertLess(degrees_between(got["head"][0], got["neck"][0]), 0.01)
        self.assertGreater(degrees_between(motion(0.3)["Rhand"], about(X, 0)), 20)

    def test_info_lists_the_joints_even_of_a_file_that_is_refused(self):
        text = self.tool("qskinplay", "info", *self.files(Rig(UNREAL, STOUT), Rig(MIXAMO))).stdout
        self.assertRegex(text, r"Retargeted.*\n.*foot slides.*\n +move +[\d.e-]+ \([\d.]+% of a leg\)")
        self.assertRegex(text, r"mixamorig:LeftLeg +calf_l +leftLowerLeg")
        self.assertRegex(text, r"Unmatched joints of the file\n.*mixamorig:Tail.*\n.*of the model, which stay at rest\n.*tail")
        files = self.files(Rig(NUMBERED), Rig(MIXAMO))
        self.assertIn('"mixamorig:Hips":\tnull', self.tool("qskinplay", "info", *files, status=2).stdout)
        self.assertIn(MIXAMO["Lshin"], json.loads(self.tool("qskinplay", "info", *files, "--print-map").stdout))

    def test_a_wrong_map_is_explained(self):
        files = self.snakes(snake("wxyz"), snake(moves=True))
        for pairs, words in (({"a": "q"}, 'a: the model has no joint named "q"'), ({"w": "a"}, "the clip's joint comes first"),
                             ({"a": "w", "b": "w"}, 'another joint already moves "w"'), ({"a": 1}, "a: expected"),
                             (["a"], "a map is an object"), ({"q": "w"}, "has no such joint, nor any other")):
            self.assertRegex(self.tool("qskinplay", "pose", *files, *self.map_of(pairs), status=2).stderr, f"map.json.*{words}")
        self.assertIn("none.json", self.tool("qskinplay", "pose", *files, "--map", "none.json", status=2).stderr)
        self.tool("qskinpack", *files, *self.map_of(dict(zip("abcd", "wxyz"))), "-o", "map.json", status=2)

    def test_a_stored_clip_brings_what_it_keys_at_its_own_rest_and_no_more(self):
        source = snake(axes=about(X, 50))
        source.json["nodes"][3]["rotation"] = about(X, 20)
        source.animate("move", (4, "rotation", [0], [about(X, 50)]), (2, "rotation", [0, 1], [about(Z, 0), about(Z, 90)]))
        files = self.snakes(snake(), source)
        self.tool("qskinpack", files[1], "-o", "clips.qsk")
        tip = self.posed(files[0], "clips.qsk", clip="move", time=1)["joints"][-1]
        self.assertLess(degrees_between(tip["rotation"], times(about(Z, 90), about(X, 50))), 0.1)

    def test_a_face_clip_from_another_rig_moves_only_morphs(self):
        def with_face(scene):
            corners = scene.accessor([[0, 0, 0], [1, 0, 0], [0, 1, 0]])
            scene.json["nodes"][4]["mesh"] = scene.add("meshes", extras={"targetNames": ["grin"]}, primitives=[
                {"attributes": {"POSITION": corners}, "targets": [{"POSITION": scene.accessor([[0, 0, 1]] * 3)}]}])
            scene.json["nodes"][1]["mesh"] = scene.add("meshes", primitives=[{"attributes": {"POSITION": corners}}])
            return scene

        source = with_face(snake(lengths=(5, 1, 1)))
        source.animate("move", (4, "weights", [0, 1], [0, 2]), (3, "translation", [0], [[0, 1, 0]]))
        meshes = self.posed(*self.snakes(with_face(snake()), source), clip="move", time=1)["meshes"]
        self.assert_points(meshes[1]["positions"][:1], [[0, 6.5, 2]])
