"""glTF in and out: export, and glTF sources for pack, verify and trees."""

import json
import shutil
import struct

from qskinpack.packing import CREATURE, SPROUT, PackTest
from support.tools import TESTDATA

ARM = [TESTDATA / "md5/arm.md5mesh", TESTDATA / "md5/bend.md5anim"]


class GltfTest(PackTest):
    def read_glb(self, name):
        data = (self.scratch / name).read_bytes()
        length = struct.unpack_from("<I", data, 12)[0]
        return json.loads(data[20:20 + length]), data[28 + length:]

    def images(self, name):
        document, binary = self.read_glb(name)
        views = [document["bufferViews"][image["bufferView"]] for image in document.get("images", [])]
        return [binary[view.get("byteOffset", 0):][:view["byteLength"]] for view in views]

    def write_gltf(self, name, sources, without=()):
        """The sources as NAME.gltf and NAME.bin, less their "mesh" or their "animations"."""
        self.pack("export", *sources, "-o", f"{name}.glb")
        document, binary = self.read_glb(f"{name}.glb")
        (self.scratch / f"{name}.glb").unlink()
        for part in (document, *document["nodes"]):
            for key in without:
                part.pop(key, None)
        document["buffers"][0]["uri"] = name.split("/")[-1] + ".bin"
        (self.scratch / f"{name}.bin").write_bytes(binary)
        (self.scratch / f"{name}.gltf").write_text(json.dumps(document))


class Export(GltfTest):
    def test_md5_is_turned_and_keeps_its_clips_and_image(self):
        report = self.report("export", *CREATURE, "-o", "a.glb")
        self.assertEqual(report["bytes"], (self.scratch / "a.glb").stat().st_size)
        self.assertEqual(self.images("a.glb"), [(TESTDATA / "creature/creature.png").read_bytes()])
        for clip in (None, "fly"):
            want = [(x, z, -y) for x, y, z in self.played(CREATURE, clip, 0.3)["positions"]]
            self.assert_close(self.played(["a.glb"], clip, 0.3)["positions"], want, 0.02)

    def test_a_tga_that_a_material_file_names_becomes_a_png(self):
        (self.scratch / "base/materials").mkdir(parents=True)
        (self.scratch / "base/materials/arm.mtr").write_text("skin { diffusemap art/arm }")
        shutil.copy(TESTDATA / "images/run-length.tga", self.scratch / "base/arm.tga")
        self.assertEqual(self.report("export", *ARM, "--textures", "base", "-o", "a.glb")["textured_meshes"], 1)
        self.assertEqual([image[:4] + image[16:24] for image in self.images("a.glb")],
                         [b"\x89PNG" + struct.pack(">II", 32, 16)])
        for output in ("base/arm.tga", "base/materials/arm.mtr"):
            self.assertIn("also an input", self.pack("export", *ARM, "--textures", "base", "-o", output, status=2).stderr)

    def test_a_missing_or_damaged_image_is_a_warning_unless_it_was_chosen(self):
        self.assertIn('found for "skin"', self.pack("export", *ARM, "-o", "a.glb").stderr)
        (self.scratch / "skin.png").write_bytes((TESTDATA / "images/palette.png").read_bytes()[:60])
        self.assertIn("damaged PNG", self.pack("export", *ARM, "--textures", ".", "-o", "a.glb").stderr)
        self.assertEqual(self.images("a.glb"), [])
        self.pack("export", *ARM, "--material", "skin.png", "-o", "b.glb", status=2)

    def test_it_says_how_far_off_separate_offsets_put_it(self):
        (self.scratch / "m.md5mesh").write_text(ARM[0].read_text().replace("0.25 ( 2 1 0 )", "0.25 ( 2 2 0 )"))
        done = self.pack("export", "m.md5mesh", ARM[1], "-o", "a.glb", "--json")
        error = json.loads(done.stdout)["error"]
        self.assertGreater(error, 0.01)
        self.assertIn(f"up to {error:.2g} of its diagonal", done.stderr)

    def test_a_packed_copy_does_not_replace_its_source(self):
        source = self.scratch / "hero.glb"
        original = (TESTDATA / "gltf/hero.glb").read_bytes()
        source.write_bytes(original)
        self.pack(*ARM, "-o", "hero.qsk")
        for output in ("hero.glb", "new/../hero.glb"):
            self.assertIn("--force", self.pack("export", "hero.qsk", "-o", output, status=2).stderr)
        self.assertEqual(source.read_bytes(), original)
        self.pack("export", "hero.qsk", "-o", "hero.glb", "--force")
        self.assertNotEqual(source.read_bytes(), original)
        self.pack("export", "hero.qsk", "-o", "hero.glb")

    def test_refusals(self):
        self.assertIn("Spine", self.pack("export", TESTDATA / "spine/angler.json", "-o", "a.glb", status=2).stderr)
        for output in ("walk.md5anim", "a.gltf"):
            self.assertIn("writes a .glb", self.pack("export", *ARM, "-o", output, status=2).stderr)
        self.assertIn("export writes", self.pack(*ARM, "-o", "a.glb", status=2).stderr)
        self.assertEqual(self.files(), [])


class Sources(GltfTest):
    def test_the_image_goes_through_a_packed_file_to_a_picture_and_an_export(self):
        self.pack("export", *ARM, "--material", TESTDATA / "images/palette.png", "-o", "a.glb")
        report = self.report("a.glb", "-o", "a.qsk", "--reorder", "--tangents")
        image, = self.images("a.glb")
        self.assertTrue(len(image) <= report["parts"]["images"] < len(image) + 100)
        self.assertEqual((sum(report["parts"].values()), report["reordered"]), (report["bytes"], True))
        self.assertGreater(report["parts"]["attributes"], 0)
        self.pack("verify", "a.qsk", "a.glb")
        self.pack("export", "a.qsk", "-o", "b.glb")
        self.assertEqual(self.images("b.glb"), [image])
        draw = ("qskinplay", "a.qsk", "--rest", "--size", "32x32", "--frames", "0:1", "--camera", "top", "-o")
        self.assertEqual(self.tool(*draw, "own").stderr, "")
        for name, same in (("palette.png", True), ("lossy-alpha.webp", False)):
            self.tool(*draw, "chosen", "--material", TESTDATA / "images" / name)
            own, chosen = ((self.scratch / folder / "frame_00000.png").read_bytes() for folder in ("own", "chosen"))
            self.assertEqual(own == chosen, same)

    def test_a_buffer_is_an_input(self):
        self.write_gltf("m", ARM)
        size = sum((self.scratch / name).stat().st_size for name in ("m.gltf", "m.bin"))
        self.assertEqual(self.report("m.gltf", "-o", "m.qsk")["source_bytes"], size)
        for verb in ("pack", "export"):
            self.assertIn("also an input", self.pack(verb, "m.gltf", "-o", "m.bin", status=2).stderr)

    def test_a_file_of_clips_serves_a_packed_model(self):
        self.pack(SPROUT[0], "-o", "model.qsk", "--tolerance", 0)
        report = self.report(*SPROUT, "--clips-only", "-o", "clips.qsk")
        self.assertEqual((report["clips_only"], report["vertices"], len(report["clips"])), (True, 0, 2))
        self.pack("verify", "clips.qsk", *SPROUT)
        self.assert_close(self.played(["model.qsk", "clips.qsk"], "sway", 0.5)["positions"],
                          self.played(SPROUT, "sway", 0.5)["positions"], 2e-4 * self.report("info", "model.qsk")["diagonal"])

    def test_a_tree_pairs_clip_files_and_keeps_namesakes_apart(self):
        self.write_gltf("in/hero", SPROUT[:2])
        self.write_gltf("in/moves/drop", SPROUT[::2], without=("mesh", "skin"))
        self.write_gltf("in/moves/bend", ARM, without=("mesh", "skin"))
        self.write_gltf("in/arm", ARM[:1])
        shutil.copy(ARM[0], self.scratch / "in")
        summary = self.report("in", "-o", "out")
        self.assertEqual({model["file"]: [clip["name"] for clip in model["clips"]] for model in summary["models"]},
                         {"out/arm.gltf.qsk": ["bend"], "out/arm.qsk": [], "out/hero.qsk": ["sway", "drop"]})
        self.pack("verify", "out/hero.qsk", "in/hero.gltf", "in/moves/drop.gltf")
