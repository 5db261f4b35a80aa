"""One motion from rig to rig."""

import math
from unittest import mock

from retarget.rigs import BIPED, CAPTURE, MIXAMO, NUMBERED, RIGIFY, UNREAL, Rig, RigTest, X, Y, about, degrees_between, motion, times
from support.tools import TESTDATA

STOUT = {"shin": 0.4, "foot": 0.3, "forearm": 0.6, "hand": 0.7, "thigh": 1.5, "chest": 1.4}
Z_UP, BACKWARD = about(X, 90), about(Y, 180)


class Humanoids(RigTest):
    def check(self, model, source, **options):
        files = self.files(model, source, **options)
        self.assertEqual(self.fit(*files)["method"], "retargeted")
        self.assert_moves_as(files, model, source)

    def test_each_family_of_names_is_known_as_a_source_and_as_a_model(self):
        families = [MIXAMO, UNREAL, RIGIFY, BIPED, CAPTURE]
        for i, names in enumerate(families):
            with self.subTest(names["Lthigh"]):
                self.check(Rig(names, STOUT, seed=i, a_pose=45), Rig(families[i - 1], seed=10 + i))

    def test_units_and_axes_may_differ(self):
        self.check(Rig(UNREAL, STOUT, 100, Z_UP, seed=1), Rig(MIXAMO, a_pose=40, seed=2))
        self.check(Rig(UNREAL, STOUT, space=BACKWARD), Rig(MIXAMO, unit=100, space=Z_UP), skin=False)

    def test_equal_names_are_not_enough(self):
        self.check(Rig(MIXAMO, {"shin": 1.05}), Rig(MIXAMO))
        self.check(Rig(MIXAMO, seed=3), Rig(MIXAMO))

    def test_the_bind_pose_is_neutral_where_the_rest_pose_is_not(self):
        model, source = Rig(UNREAL, STOUT, seed=4), Rig(MIXAMO, seed=5)
        files = self.files(model, source, rests_at=0.6)
        model.scene(rests_at=0).save(files[0])
        self.assert_moves_as(files, model, source)

    def test_a_file_with_no_neutral_pose_is_learnt_from_its_clips(self):
        model, source = Rig(UNREAL, STOUT, seed=6), Rig(MIXAMO, unit=100, seed=7)
        files = self.files(model, source, skin=False, rests_at=0.5)
        self.assert_moves_as(files, model, source, 8, but=["tail", "Lindex3"])

    def test_a_foot_on_tiptoe_and_a_twisted_wrist_are_not_taken_for_neutral(self):
        def awkward(time):
            turns = motion(time)
            return turns | {"Rfoot": times(turns["Rfoot"], about(X, 40)), "Lhand": about(X, 70 * (1 - time) ** 4)}

        fingerless = MIXAMO | {part: name for part, name in NUMBERED.items() if part[-1].isdigit()}
        model, source = Rig(UNREAL, STOUT, seed=6), Rig(fingerless, seed=7)
        with mock.patch("retarget.rigs.motion", awkward):
            files = self.files(model, source, skin=False, rests_at=0.5)
        got, want = model.turns(self.posed(*files, clip="move", time=0.3)), source.pose(awkward(0.3))
        for part in "Lfoot", "Rfoot", "Lhand":
            with self.subTest(part):
                self.assertLess(degrees_between(got[part][0], want[part][0]), 8)

    def test_a_captured_skeleton_may_rest_in_no_pose_at_all(self):
        model, source = Rig(UNREAL, STOUT), Rig(MIXAMO, seed=3)
        scene = source.scene(True, skin=False)
        for node in scene.json["nodes"]:
            node.pop("rotation", None)
        files = model.scene().save(self.scratch / "model.glb"), scene.save(self.scratch / "clips.glb")
        self.assert_moves_as(files, model, source, 8, but=["tail", "Lindex3"])

    def test_joints_may_hang_from_anywhere(self):
        loose = {"Lfoot": None, "Rfoot": None}
        biped = {"Lthigh": "spine", "Rthigh": "spine", "Lclavicle": "neck", "Rclavicle": "neck"}
        flat = dict.fromkeys(["Lthigh", "Rthigh", "Lclavicle", "Rclavicle"])
        for parents in loose, biped, flat:
            with self.subTest(parents):
                self.check(Rig(UNREAL, STOUT, seed=8), Rig(BIPED, parents=parents))
                model, source = Rig(BIPED, STOUT, seed=9, parents=parents), Rig(MIXAMO)
                self.assert_moves_as(self.files(model, source), model, source, but=["tail", "spine"])

    def test_a_joint_outside_the_hips_follows_them(self):
        model = Rig(UNREAL, STOUT, parents={"tail": None})
        got = model.turns(self.posed(*self.files(model, Rig(MIXAMO)), clip="move", time=0.8))
        self.assertAlmostEqual(math.dist(got["tail"][1], got["hips"][1]), 0.1, 4)

    def test_loose_feet_follow_their_shins_where_the_source_has_no_feet(self):
        model = Rig(UNREAL, STOUT, parents={"Lfoot": None, "Rfoot": None})
        source = Rig(MIXAMO | {part: NUMBERED[part] for part in ("Lfoot", "Ltoe", "Rfoot", "Rtoe")})
        got = model.turns(self.posed(*self.files(model, source), clip="move", time=0.8))
        for part in "Lfoot", "Ltoe", "Rfoot", "Rtoe":
            above = got[model.chain[part]]
            self.assertAlmostEqual(math.dist(got[part][1], above[1]), math.hypot(*model.offsets[part]), 3)
            self.assertLess(degrees_between(got[part][0], above[0]), 0.1)

    def test_a_further_joint_of_both_rigs_is_driven(self):
        model, source = Rig(MIXAMO, STOUT, seed=1), Rig(MIXAMO, seed=2)
        self.assert_moves_as(self.files(model, source), model, source, but=[])

    def test_a_mitten_closes_the_whole_hand(self):
        source = Rig(MIXAMO | {part: f"strap{i}" for i, part in enumerate(MIXAMO) if "little" in part})
        names = {part: name.replace("pinky", "middle") for part, name in UNREAL.items()}
        model = Rig(names, STOUT)
        got = model.turns(self.posed(*self.files(model, source), clip="move", time=0.8))
        self.assertLess(degrees_between(got["Llittle2"][0], source.pose(motion(0.8))["Lindex2"][0]), 1)

    def test_a_vrm_is_known_by_its_own_table(self):
        bones = {"UpperLeg": "thigh", "LowerLeg": "shin", "Foot": "foot", "Toes": "toe", "Shoulder": "clavicle", "UpperArm": "arm",
                 "LowerArm": "forearm", "Hand": "hand"}
        bones |= {finger.title() + phalanx: f"{finger}{i + 1}" for finger in ("index", "little")
                  for i, phalanx in enumerate(("Proximal", "Intermediate", "Distal"))}
        model, source = Rig(NUMBERED, STOUT, space=BACKWARD), Rig(MIXAMO)
        parts = {"head": "head"} | {side + bone: side[0].upper() + part for side in ("left", "right") for bone, part in bones.items()}
        nodes = {bone: {"node": list(model.chain).index(part)} for bone, part in parts.items()}
        for extension, table in ("VRMC_vrm", nodes), ("VRM", [{"bone": bone} | node for bone, node in nodes.items()]):
            files, scene = self.files(model, source), model.scene()
            scene.json["extensions"] = {extension: {"humanoid": {"humanBones": table}}}
            scene.save(files[0])
            self.assert_moves_as(files, model, source)

    def test_a_planted_foot_is_held_and_its_slide_is_reported(self):
        model = TESTDATA / "gltf/hero.glb"
        files = model, TESTDATA / "bvh/kick.bvh"
        places = [next(joint["translation"][::2] for joint in self.posed(*files, clip="kick", time=frame / 24)["joints"]
                       if joint["name"] == "foot.L") for frame in range(0, 24, 4)]
        self.assertLess(max(math.dist(place, places[0]) for place in places), 2e-4)
        self.assertLess(self.fit(*files)["clips"][0]["foot_slide"], 1e-3)
        stilts = Rig(UNREAL, {"shin": 0.2, "foot": 2}).scene().save(self.scratch / "stilts.glb")
        self.assertGreater(self.fit(stilts, files[1])["clips"][0]["foot_slide_in_legs"], 0.1)

    def test_the_models_root_travels_with_the_sources(self):
        model = Rig(UNREAL, STOUT)
        files = model.scene().save(self.scratch / "model.glb"), TESTDATA / "gltf/hero.glb"
        fit = self.fit(*files)
        root = self.posed(*files, clip="run", time=9)["joints"][0]
        self.assertEqual(root["name"], "root")
        self.assert_points([root["translation"]], [[0, 0, fit["scale"]]], 1e-4)

    def test_a_step_stays_a_step(self):
        model, source = Rig(UNREAL, STOUT), Rig(MIXAMO)
        scene = source.scene()
        scene.animate("move", (list(source.chain).index("head"), "rotation", [0, 1, 2], [about(Y, 0), about(Y, 60), about(Y, 0)], "STEP"))
        files = model.scene().save(self.scratch / "model.glb"), scene.save(self.scratch / "clips.glb")
        for time, angle in (0.995, 0), (1, 60):
            self.assertLess(degrees_between(model.turns(self.posed(*files, clip="move", time=time))["head"][0], about(Y, angle)), 0.1)

    def test_the_result_packs_verifies_and_exports(self):
        model, source = Rig(UNREAL, STOUT, seed=1), Rig(MIXAMO, unit=100, seed=2)
        files = self.files(model, source)
        self.tool("qskinpack", *files, "-o", "both.qsk")
        self.tool("qskinpack", "verify", "both.qsk", *files)
        self.tool("qskinpack", "export", *files, "-o", "both.glb")
        self.tool("qskinpack", files[0], "-o", "model.qsk")
        self.tool("qskinpack", files[1], "-o", "clips.qsk")
        for stored in ["both.qsk"], ["both.glb"], ["model.qsk", files[1]], [files[0], "clips.qsk"], ["model.qsk", "clips.qsk"]:
            with self.subTest(stored):
                self.assert_moves_as(stored, model, source)

    def test_md5_serves_as_a_model_and_as_a_source(self):
        hero, model = TESTDATA / "gltf", Rig(UNREAL, STOUT).scene().save(self.scratch / "model.glb")
        from_gltf, from_md5 = (self.posed(model, path, clip="walk", time=0.3)["meshes"][0]["positions"]
                               for path in (hero / "hero.glb", hero / "md5/walk.md5anim"))
        self.assert_points(from_md5, from_gltf, 0.08)
        gltf, md5 = (self.posed(path, TESTDATA / "bvh/kick.bvh", clip="kick", time=0.9)["meshes"]
                     for path in (hero / "hero.glb", hero / "md5/hero.md5mesh"))
        self.assert_points(gltf[0]["positions"] + gltf[1]["positions"], [[y, z, x] for x, y, z in md5[0]["positions"]], 1e-3)

    def test_a_tree_retargets_the_clips_that_no_model_owns(self):
        (self.scratch / "in").mkdir()
        for name, rig in ("stout", Rig(MIXAMO, STOUT)), ("plain", Rig(MIXAMO)):
            rig.scene().save(self.scratch / f"in/{name}.glb")
        Rig(MIXAMO).scene(True, skin=False).save(self.scratch / "in/move.glb")
        (self.scratch / "in/kick.bvh").write_bytes((TESTDATA / "bvh/kick.bvh").read_bytes())
        self.tool("qskinpack", "in", "-o", "out")
        self.assertEqual([sorted(clip["name"] for clip in self.info(f"out/{name}.qsk")["clips"]) for name in ("plain", "stout")],
                         [["kick", "move"], ["kick"]])
