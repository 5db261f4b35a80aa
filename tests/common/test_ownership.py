"""Files that a tool writes without the user naming them never replace the user's own."""

import shutil
import unittest

from support.png import chunks
from support.tools import TESTDATA, ToolTest

PLAY = ["qskinplay", TESTDATA / "spine/angler.json", "--size", "40x40", "--fps", 4, "--duration", 1]
MINE = b"the user's own work"
FRAME_OF_2_0 = bytes.fromhex("89504e470d0a1a0a0000000d4948445200000001000000010802000000907753de0000000971734b4e71736b69"
                             "6e706c6179745ad6dd0000000c49444154081d6370f18d030001c800f02588da520000000049454e44ae426082")


class Ownership(ToolTest):
    def contents(self):
        return {path: path.read_bytes() for path in self.scratch.rglob("*") if path.is_file()}

    def assert_protected(self, name, *command, status=0, whole=True):
        """With `whole`, a refused run must write nothing at all."""
        path = self.scratch / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(MINE)
        before = self.contents()
        message = self.tool(*command, status=2).stderr
        self.assertIn(name, message)
        self.assertIn("--force", message)
        self.assertEqual(self.contents() if whole else path.read_bytes(), before if whole else MINE)
        self.tool(*command, "--force", status=status)
        self.assertNotEqual(path.read_bytes(), MINE)
        self.tool(*command, status=status)

    def test_frames(self):
        self.assert_protected("out/frame_00003.png", *PLAY, "-o", "out")
        kinds = [kind for kind, _ in chunks((self.scratch / "out/frame_00003.png").read_bytes())]
        self.assertEqual(kinds[:3], [b"IHDR", b"qsKN", b"IDAT"])

    def test_a_link_to_a_file_that_is_away(self):
        (self.scratch / "hero.png").symlink_to("unmounted/hero.png")
        self.assertIn("--force", self.tool(*PLAY, "--sprites", "hero.json", status=2).stderr)
        self.assertTrue((self.scratch / "hero.png").is_symlink())

    def test_the_mark_of_release_2_0_is_still_known(self):
        (self.scratch / "out").mkdir()
        (self.scratch / "out/frame_00000.png").write_bytes(FRAME_OF_2_0)
        self.tool(*PLAY, "-o", "out")

    def test_another_tool_s_frames(self):
        spin = ["qrotsim", "--omega", "1,0,0", "--duration", 0, "--size", "8x8", "-o", "out"]
        self.assert_protected("out/frame_00000.png", *spin)
        self.tool(*PLAY, "-o", "out", status=2)

    def test_difference_images(self):
        self.tool(*PLAY, "-o", "golden")
        self.assert_protected("golden-diff/diff_00001.png", *PLAY, "--background", "red", "--expect", "golden", status=1,
                              whole=False)
        (self.scratch / "golden-diff/diff_00002.png").write_bytes(MINE)
        self.tool(*PLAY, "--expect", "golden")
        self.assertEqual([path.name for path in (self.scratch / "golden-diff").iterdir()], ["diff_00002.png"])

    def test_sprite_pages(self):
        for name in ("hero.png", "hero-page2.png", "hero-page2.json"):
            self.assert_protected(name, *PLAY, "--background", "red", "--page-size", 64, "--sprites", "hero.json")

    def test_a_path_through_a_new_folder(self):
        (self.scratch / "hero.png").write_bytes(MINE)
        self.tool(*PLAY, "--sprites", "new/../hero.json", status=2)
        self.assertEqual(self.contents(), {self.scratch / "hero.png": MINE})

    def test_a_packed_tree(self):
        (self.scratch / "models").mkdir()
        shutil.copy(TESTDATA / "creature/creature.md5mesh", self.scratch / "models")
        self.assert_protected("out/creature.qsk", "qskinpack", "models", "-o", "out")

    def test_shader_texts(self):
        self.assert_protected("out/mat4.ubo.4-weights.gl.vert", "qskinbench", "shaders", "-o", "out", whole=False)


if __name__ == "__main__":
    unittest.main()
