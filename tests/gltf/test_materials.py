"""What pack and export keep of a model's look, and that they name the rest."""

import json
import math

from gltf.lamp import Glb, data_uri, lamp, png
from gltf.scenes import GltfTest, arm
from support.tools import TESTDATA

ROUTES = [None, [], ["--reorder"], ["--compress", "none", "--tolerance", 0]]


class Materials(GltfTest):
    def through(self, scene, pack_options, *export_options):
        """The scene exported, after packing it unless the options are None."""
        source = scene.save(self.scratch / "a.glb")
        if pack_options is not None:
            self.assertEqual(self.tool("qskinpack", source, "-o", source := "a.qsk", *pack_options).stderr, "")
        self.said = self.tool("qskinpack", "export", source, "-o", "out.glb", *export_options).stderr
        return Glb(self.scratch / "out.glb")

    def assert_holds(self, got, want, place="material"):
        if isinstance(want, dict):
            for key in want:
                self.assertIn(key, got, place)
                self.assert_holds(got[key], want[key], f"{place}.{key}")
        elif isinstance(want, list):
            self.assertLess(math.dist(got, want), 1e-5, place)
        else:
            self.assertEqual(got, want, place)

    def test_whole_materials_survive(self):
        for route in ROUTES:
            with self.subTest(route):
                copy, source = self.through(lamp(), route), Glb(self.scratch / "a.glb")
                for got, want in zip(copy.primitives, source.primitives, strict=True):
                    self.assert_holds(copy.material(got), source.material(want))
                self.assertEqual(sorted(copy.json["extensionsUsed"]), source.json["extensionsUsed"])
                self.assertEqual((copy.json["asset"]["copyright"], self.said), ("© the qskin project", ""))
                self.assertEqual(["NORMAL" in p["attributes"] for p in copy.primitives], [True, False])

    def test_a_meshs_own_uvs_are_the_colours_with_its_transform(self):
        c, s = math.cos(0.5), math.sin(0.5)
        want = [[0.25 + 2 * c * u + s * v, 0.75 - 2 * s * u + c * v] for u, v in ((0.1, 0.2), (0.1, 0.9), (0.6, 0.2))]
        self.through(lamp(), [])
        for model in "a.glb", "a.qsk", "out.glb":
            self.assert_points(self.posed(model)["meshes"][0]["uvs"], want, 2e-4)

    def test_reordering_does_not_merge_vertices_that_differ_in_a_further_set(self):
        scene = lamp()
        attributes = scene.json["meshes"][0]["primitives"][0]["attributes"]
        for name in attributes.keys() - {"TEXCOORD_2"}:
            attributes[name] = scene.accessor(scene.rows[attributes[name]][:1] * 3, "B" if name == "JOINTS_0" else "f")
        copy = self.through(scene, ["--reorder"])
        self.assertEqual(len(copy.floats(copy.primitives[0], "TEXCOORD_2")), 6)

    def test_verify_sees_each_kind_of_change(self):
        self.through(lamp(), [])
        for change, words in ((lambda s: s.json["materials"][0]["normalTexture"].update(scale=2), "another material"),
                              (lambda s: s.json["samplers"][0].update(minFilter=9987), "another material"),
                              (lambda s: s.json["materials"][0]["extensions"].update(ACME_fur={}), "another material"),
                              (lambda s: s.json["asset"].update(copyright="another"), "another copyright"),
                              (lambda s: s.json["meshes"][0]["primitives"][0]["attributes"].update(TEXCOORD_2=3), "texture coordinate")):
            change(scene := lamp())
            self.assertIn(words, json.loads(self.tool("qskinpack", "verify", "a.qsk", scene.save(self.scratch / "b.glb"), "--json",
                                                      status=1).stdout)["difference"])

    def test_tangents_are_computed_in_the_normal_maps_coordinates(self):
        copy = self.through(lamp(), None, "--tangents")
        self.assert_points([copy.floats(copy.primitives[0], "TANGENT")[:3]], [[5**-0.5, 2 * 5**-0.5, 0]])

    def test_a_transform_may_name_another_set(self):
        scene = lamp()
        scene.json["materials"][0]["normalTexture"]["extensions"] = {"KHR_texture_transform": {"texCoord": 2}}
        self.assertEqual(self.through(scene, []).json["materials"][0]["normalTexture"]["texCoord"], 2)

    def test_tangents_keep_their_handedness(self):
        scene, tangents = lamp(), [[1, 0, 0, -1], [0, 1, 0, 1], [1, 0, 0, -1]]
        scene.json["meshes"][0]["primitives"][0]["attributes"]["TANGENT"] = scene.accessor(tangents)
        copy = self.through(scene, [])
        self.assert_points([copy.floats(copy.primitives[0], "TANGENT")], [sum(tangents, [])])

    def test_shared_materials_and_images_are_written_once(self):
        scene = lamp()
        scene.json["meshes"][0]["primitives"] *= 3
        scene.json["materials"][0]["emissiveTexture"] = scene.json["materials"][0]["pbrMetallicRoughness"]["metallicRoughnessTexture"]
        copy = self.through(scene, None)
        self.assertEqual([len(copy.json[key]) for key in ("materials", "images", "textures", "samplers")], [2, 5, 5, 5])

    def test_an_image_that_is_not_decoded_is_kept_with_its_extension(self):
        scene, ktx2 = lamp(), b"\xabKTX 20\xbb\r\n\x1a\n" + bytes(80)
        scene.json["images"][1]["uri"] = data_uri(ktx2)
        scene.json["textures"][1]["extensions"] = {"KHR_texture_basisu": {"source": scene.json["textures"][1].pop("source")}}
        copy = self.through(scene, [])
        self.assertEqual(copy.material(copy.primitives[0])["pbrMetallicRoughness"]["baseColorTexture"]["image"], ktx2)
        self.assertEqual(copy.json["extensionsRequired"], ["KHR_texture_basisu"])

    def test_a_missing_image_leaves_no_dangling_index(self):
        scene = lamp()
        scene.json["images"][0]["uri"] = "gone.png"
        copy = self.through(scene, None)
        self.assertEqual(copy.json["materials"][0]["extensions"]["KHR_materials_clearcoat"], {"clearcoatFactor": 0.5})
        self.assertIn('"gone.png" cannot be embedded', self.said)

    def test_a_fault_in_one_map_or_factor_costs_only_that(self):
        scene = lamp()
        scene.json["materials"][0] |= {"normalTexture": {"index": 99}, "alphaCutoff": "half"}
        scene.json["accessors"][scene.json["meshes"][0]["primitives"][0]["attributes"]["TEXCOORD_2"]]["count"] = 2
        material = self.through(scene, None).json["materials"][0]
        self.assertEqual(("normalTexture" in material, "emissiveTexture" in material, material["alphaCutoff"]), (False, True, 0.5))
        for words in "no textures[99]", "alphaCutoff: this is not a usable number", "that set is left out":
            self.assertIn(words, self.said)

    def test_specular_glossiness_gives_the_colour_and_is_kept(self):
        scene = arm()
        texture = scene.add("textures", source=scene.add("images", uri=data_uri(png(1, 2, 3))))
        glossy = {"diffuseFactor": [0.5, 0.25, 1, 1], "diffuseTexture": {"index": texture}, "glossinessFactor": 0.75}
        scene.json["meshes"][0]["primitives"][0]["material"] = scene.add("materials", extensions={"KHR_materials_pbrSpecularGlossiness": glossy})
        copy = self.through(scene, [])
        self.assert_holds(copy.material(copy.primitives[0]), {
            "pbrMetallicRoughness": {"baseColorFactor": [0.5, 0.25, 1, 1], "metallicFactor": 0, "roughnessFactor": 0.25,
                                     "baseColorTexture": {"image": png(1, 2, 3)}},
            "extensions": {"KHR_materials_pbrSpecularGlossiness": {"glossinessFactor": 0.75, "diffuseTexture": {"image": png(1, 2, 3)}}}})

    def test_a_vrm_0_model_is_exported_facing_forward(self):
        scene = arm()
        scene.json["extensions"] = {"VRM": {}}
        want = [[-x, y, -z] for (x, y, z), _ in scene.pose("bend", 0.5)[0]]
        for route in ROUTES[:2]:
            self.through(scene, route)
            self.assert_points(self.posed("out.glb", clip="bend", time=0.5)["meshes"][0]["positions"], want, 1e-3)

    def test_more_than_four_weights_are_warned_of_or_cut(self):
        scene = arm()
        scene.json["skins"][0] = {"joints": [0, 1] + [scene.add("nodes", translation=[i, 0, 0]) for i in range(3)]}
        scene.json["meshes"][0]["primitives"][0]["attributes"] |= {
            "JOINTS_0": scene.accessor([[0, 1, 2, 3]] * 3, "B"), "WEIGHTS_0": scene.accessor([[1, 4, 3, 2]] * 3),
            "JOINTS_1": scene.accessor([[4, 0, 0, 0]] * 3, "B"), "WEIGHTS_1": scene.accessor([[7, 0, 0, 0]] * 3)}
        self.assertIn("WEIGHTS_1", self.through(scene, None).primitives[0]["attributes"])
        self.assertIn("5 weights, and many engines read only four", self.said)
        copy = self.through(scene, None, "--vertex-form", "bind4")
        self.assertNotIn("WEIGHTS_1", copy.primitives[0]["attributes"])
        self.assert_points([copy.floats(copy.primitives[0], "WEIGHTS_0")[:4]], [[7 / 16, 4 / 16, 3 / 16, 2 / 16]])

    def test_what_is_left_out_is_named(self):
        scene = lamp()
        primitives = scene.json["meshes"][0]["primitives"]
        primitives[0]["attributes"] |= {"COLOR_1": 0, "_WIND": 0}
        primitives[0]["targets"] = [{"POSITION": 0, "TEXCOORD_0": 3}]
        primitives.append({"attributes": {"POSITION": 0}, "mode": 1})
        scene.json["scenes"] = [{"nodes": [0, 2, scene.add("nodes", camera=scene.add("cameras")), scene.add("nodes", name="aim")]},
                                {"nodes": [scene.add("nodes", mesh=1)]}]
        scene.json["nodes"][0]["extras"] = scene.json["asset"]["extras"] = {"licence": "CC0"}
        scene.json["extensions"] = {"KHR_lights_punctual": {"lights": [{}, {}]}}
        scene.json["extensionsUsed"] += ["KHR_lights_punctual", "KHR_materials_variants"]
        scene.json["animations"][0]["channels"].append({"sampler": 0, "target": {"path": "pointer", "extensions": {
            "KHR_animation_pointer": {"pointer": "/materials/0/alphaCutoff"}}}})
        scene.add("materials", normalTexture={"index": scene.add("textures", source=scene.add("images", uri="spare.png"))})
        path = scene.save(self.scratch / "a.glb")
        want = ('left out: 1 camera, 2 lights, 1 mesh outside the scene, 1 empty node outside the skeleton, '
                '1 channel that moves no joint or morph, 1 unused material, 1 unused image, the file\'s own "extras", '
                '"extras" on 1 of its nodes, the attribute "COLOR_1", the attribute "_WIND", the morphed attribute "TEXCOORD_0", '
                '1 primitive that is not triangles, the extension "KHR_materials_variants"\n')
        for verb, output in ("pack", "a.qsk"), ("export", "out.glb"):
            self.assertIn(want, self.tool("qskinpack", verb, path, "-o", output).stderr)

    def test_a_packed_md5_mesh_still_finds_its_skin_in_md5_cfg(self):
        text = (TESTDATA / "md5/arm.md5mesh").read_text()
        (self.scratch / "arm.md5mesh").write_text(text.replace("mesh {", "mesh {\n// meshes: sleeve", 1))
        (self.scratch / "md5.cfg").write_text('md5load "arm.md5mesh"\nmd5skin sleeve "cloth.png"\n')
        (self.scratch / "cloth.png").write_bytes(png(4, 5, 6))
        self.tool("qskinpack", "arm.md5mesh", "-o", "arm.qsk")
        self.tool("qskinpack", "export", "arm.qsk", "-o", "out.glb")
        self.assertIn(png(4, 5, 6), (self.scratch / "out.glb").read_bytes())
