"""Models small enough that their pictures can be worked out by hand."""

import json

from pictures import read_png, write_color
from support.tools import TESTDATA, ToolTest

CREATURE = [TESTDATA / "creature" / name for name in ("creature.md5mesh", "walk.md5anim", "fly.md5anim")]
HERO = TESTDATA / "gltf/hero.glb"


def panel(material, left):
    """Upright, 1 wide and 2 high, facing -y. Its top edge hangs from the joint "top", which is at height 1."""
    return f"""mesh {{ shader "{material}" numverts 4
        vert 0 (0 1) 0 1 vert 1 (0 0) 1 1 vert 2 (1 0) 2 1 vert 3 (1 1) 3 1 numtris 2 tri 0 0 1 2 tri 1 0 2 3
        numweights 4 weight 0 0 1 ({left} 0 0) weight 1 1 1 ({left} 0 1)
        weight 2 1 1 ({left + 1} 0 1) weight 3 0 1 ({left + 1} 0 0) }}"""


class PlayTest(ToolTest):
    def write(self, name, text):
        path = self.scratch / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return name

    def panels(self, left_material, right_material, name="model/panels.md5mesh"):
        return self.write(name, f"""MD5Version 10 commandline "" numJoints 2 numMeshes 2
            joints {{ "root" -1 (0 0 0) (0 0 0) "top" 0 (0 0 1) (0 0 0) }}
            {panel(left_material, -1)} {panel(right_material, 0)}""")

    def slider(self, name="art/slider.json", **changes):
        """A square of side 10 that slides from x = 0 to x = 30 in a second."""
        return self.write(name, json.dumps({
            "skeleton": {"spine": "4.2.0"},
            "bones": [{"name": "root"}],
            "slots": [{"name": "slot", "bone": "root", "attachment": "square"}],
            "skins": [{"name": "default", "attachments": {"slot": {"square": {"width": 10, "height": 10}}}}],
            "animations": {"slide": {"bones": {"root": {"translate": [{}, {"time": 1, "x": 30}]}}}},
            **changes}))

    def atlas(self, name, *color, layout="bounds:0,0,1,1"):
        page = f"{len(list(self.scratch.rglob('*.png')))}.png"
        write_color((self.scratch / name).parent / page, *color)
        return self.write(name, f"{page}\nsize:1,1\nsquare\n{layout}\n")

    def play(self, *args, **options):
        return self.tool("qskinplay", *args, **options)

    def still(self, *args, size="40x40", **options):
        """Returns the first frame, on a transparent background, and the warnings."""
        done = self.play("--size", size, "--background", "transparent", "--frames", "0:1", "-o", "still", *args, **options)
        return read_png(self.scratch / "still/frame_00000.png"), done.stderr

    def assert_near(self, got, want, tolerance=2):
        self.assertEqual(len(got), len(want))
        self.assertLessEqual(max(abs(a - b) for a, b in zip(got, want)), tolerance, f"{got} is not {want}")
