"""The drawing tools on a device that has OpenGL ES 3 but only OpenGL 3.1, as Panfrost does."""

from support.tools import TESTDATA, ToolTest

OLD_GL = {"LIBGL_ALWAYS_SOFTWARE": "1", "MESA_GL_VERSION_OVERRIDE": "3.1"}
SMALL = ["--frames", "0:1", "--size", "32x32"]


class Fallback(ToolTest):
    def test_pictures_are_drawn_with_es(self):
        for index, command in enumerate((["qskinplay", "render", TESTDATA / "gltf/hero.glb", "--skeleton"],
                                         ["qskinplay", "render", TESTDATA / "spine/angler.json"],
                                         ["qrotsim", "replay", TESTDATA / "traces/flicks.csv"])):
            self.tool(*command, *SMALL, "-o", index, env=OLD_GL)
            self.assertEqual(len(list((self.scratch / str(index)).glob("*.png"))), 1)

    def test_it_is_es_that_draws_them(self):
        self.tool("qskinplay", "render", TESTDATA / "gltf/hero.glb", *SMALL, "-o", "none", status=3,
                  env={**OLD_GL, "MESA_GLES_VERSION_OVERRIDE": "2.0"})
