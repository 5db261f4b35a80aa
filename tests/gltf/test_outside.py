"""The files that a model names are read only from under its folder, or from under --root."""

import json
import shutil

from gltf.lamp import png
from gltf.scenes import GltfTest, arm
from support.png import read_png
from support.tools import TESTDATA

SECRET = png(255, 0, 255)
NORMAL, COLOR = lambda use: {"normalTexture": use}, lambda use: {"pbrMetallicRoughness": {"baseColorTexture": use}}


class Outside(GltfTest):
    """The model is in tree/hero. Beside it is tree/hero2, whose name starts the same, and which holds the secrets."""

    def setUp(self):
        super().setUp()
        self.models, self.private = self.scratch / "tree/hero", self.scratch / "tree/hero2"
        for folder in self.models, self.private:
            folder.mkdir(parents=True)
        (self.private / "secret.png").write_bytes(SECRET)
        (self.private / "secret.bin").write_bytes(arm().buffer)
        (self.models / "door").symlink_to(self.private)
        for ending in "png", "bin":
            (self.models / f"link.{ending}").symlink_to(self.private / f"secret.{ending}")

    def ways_out(self, ending):
        return [f"{way}.{ending}" for way in ("../hero2/secret", "%2e%2e%2fhero2/secret", "..\\hero2\\secret", "link",
                                              "door/secret", "door/../hero2/secret")]

    def leaks(self, verb, model, *options):
        done = self.tool("qskinpack", verb, model, "-o", "-", *options, text=False)
        self.said = done.stderr.decode()
        return SECRET in done.stdout

    def with_image(self, uri, kind=COLOR):
        scene = arm()
        use = {"index": scene.add("textures", source=scene.add("images", uri=uri))}
        scene.json["meshes"][0]["primitives"][0]["material"] = scene.add("materials", **kind(use))
        return scene.save(self.models / "a.gltf")

    def test_an_image_is_left_out(self):
        for uri in *self.ways_out("png"), "LINK.PNG":
            for verb, kind in ("pack", NORMAL), ("export", COLOR):
                with self.subTest(uri=uri, verb=verb):
                    self.assertFalse(self.leaks(verb, self.with_image(uri, kind)))
                    self.assertIn("--root", self.said)
                    self.assertFalse(self.leaks(verb, self.models / "a.gltf", "--root", self.models))
                    self.assertTrue(self.leaks(verb, self.models / "a.gltf", "--root", "tree"))

    def test_a_buffer_is_refused_by_every_tool(self):
        for uri in self.ways_out("bin"):
            model = arm().save(self.models / "a.gltf", uri)
            self.assertRegex(self.tool("qskinplay", "info", model, status=2).stderr, r"buffers\[0\]\.uri: .*--root")
        self.assert_pose([model, "--root", "tree"], arm())
        self.assertIn("--root", self.tool("qskinplay", "info", TESTDATA / "gltf/hero.glb", model, status=2).stderr)
        bench = "qskinbench", "run", model, "--quick", "--filter", "cpu/skin/scalar$"
        self.assertIn("--root", self.tool(*bench, status=2).stderr)
        self.tool(*bench, "--root", "tree")
        self.assertIn("expected a folder", self.tool("qskinplay", "info", model, "--root", model, status=2).stderr)

    def test_dots_and_links_that_stay_inside_are_followed(self):
        (self.models / "own.png").write_bytes(SECRET)
        (self.models / "alias.png").symlink_to("own.png")
        (self.scratch / "shortcut").symlink_to(self.models)
        for uri in "../hero/own.png", "alias.png":
            self.with_image(uri)
            self.assertTrue(self.leaks("pack", "shortcut/a.gltf"))

    def test_md5_textures_obey_the_same_rule(self):
        text = (TESTDATA / "md5/arm.md5mesh").read_text()
        shader = text[text.index("shader"):].splitlines()[0]
        for name in "../hero2/secret", "..\\HERO2\\Secret.tga", "link", "door/secret.png":
            with self.subTest(name):
                (self.models / "a.md5mesh").write_text(text.replace(shader, f'shader "{name}"'))
                self.assertFalse(self.leaks("export", self.models / "a.md5mesh"))
                self.assertIn("--root", self.said)
                self.assertTrue(self.leaks("export", self.models / "a.md5mesh", "--root", "tree"))

    def test_atlases_and_their_pages_obey_it_too(self):
        skeleton = {"skeleton": {"spine": "4.2.0"}, "bones": [{"name": "root"}], "slots": [{"name": "s", "bone": "root", "attachment": "a"}],
                    "skins": [{"name": "default", "attachments": {"s": {"a": {"width": 9, "height": 9}}}}]}
        (self.models / "a.json").write_text(json.dumps(skeleton))
        atlas = "{}\nsize: 1,1\na\nbounds: 0,0,1,1\n"

        def shows_secret(*options):
            done = self.tool("qskinplay", "render", self.models / "a.json", "--size", "8x8", "-o", "out", *options)
            self.assertEqual("--root" in done.stderr, not options)
            return read_png(self.scratch / "out/frame_00000.png")[4][4][:3] == (255, 0, 255)

        (self.models / "a.atlas").write_text(atlas.format("../hero2/secret.png"))
        self.assertEqual([shows_secret(), shows_secret("--root", "tree")], [False, True])
        shutil.copy(self.private / "secret.png", self.models / "own.png")
        (self.private / "a.atlas").write_text(atlas.format("own.png"))
        (self.models / "a.atlas").unlink()
        (self.models / "a.atlas").symlink_to(self.private / "a.atlas")
        self.assertEqual([shows_secret(), shows_secret("--root", "tree")], [False, True])

    def test_a_tree_is_its_own_root_and_its_links_stay_in_it(self):
        self.with_image("../hero2/secret.png")
        self.tool("qskinpack", "tree", "-o", "out")
        self.assertIn(SECRET, (self.scratch / "out/hero/a.qsk").read_bytes())
        (self.models / "b.glb").symlink_to(arm().save(self.private / "b.glb"))
        self.assertIn("b.glb: this is a link that leaves the tree", self.tool("qskinpack", self.models, "-o", "near", status=2).stderr)
        self.assertEqual([(path.name, SECRET in path.read_bytes()) for path in (self.scratch / "near").iterdir()], [("a.qsk", False)])
        self.tool("qskinpack", self.models, "-o", "near", "--root", "tree")
        self.assertTrue((self.scratch / "near/b.qsk").exists())
