"""The BVH reader."""

from gltf.scenes import GltfTest
from retarget.rigs import X, Y, Z, about, degrees_between, rotate, times
from support.tools import TESTDATA

CRANE = """HIERARCHY
ROOT base
{
  OFFSET 7 8 9
  CHANNELS 5 Yrotation Zposition Xrotation Xposition Zrotation
  JOINT long boom
  {
    OFFSET 0 2 0
    CHANNELS 0
    JOINT hook
    {
      OFFSET 3 0 1
      CHANNELS 2 Yposition Zrotation
      End Site
      {
        OFFSET 1 0 0
      }
    }
  }
}
MOTION
Frames: 3
Frame Time: 0.25
0 0 0 0 0 0 160
30 2 40 1 50 -4 160
30 4 40 3 50 -6 -160
"""


class Bvh(GltfTest):
    def write(self, text):
        (self.scratch / "crane.bvh").write_bytes(text.encode())
        return "crane.bvh"

    def joints(self, text, **moment):
        return {joint["name"]: joint for joint in self.posed(self.write(text), **moment)["joints"]}

    def test_positions_replace_offsets_and_rotations_multiply_as_listed(self):
        got, turn = self.joints(CRANE, clip="crane", time=0.375), times(about(Y, 30), about(X, 40), about(Z, 50))
        self.assertEqual(list(got), ["base", "long boom", "hook", "hook_end"])
        self.assert_points([got["base"]["translation"], got["hook"]["translation"]],
                           [[2, 8, 3], [a + b for a, b in zip((2, 8, 3), rotate(turn, [3, -3, 1]))]])
        self.assertLess(degrees_between(got["hook"]["rotation"], times(turn, about(Z, 180))), 0.01)

    def test_it_rests_in_its_offsets(self):
        self.assert_points([self.joints(CRANE)["hook_end"]["translation"]], [[11, 10, 10]])

    def test_it_may_be_saved_in_other_ways(self):
        want = self.joints(CRANE, clip="crane", time=0.3)
        for text in ("\ufeff" + CRANE.replace("\n", "\r\n"), CRANE.replace("\n", "\r"), CRANE.replace("\n", " \n\n"),
                     CRANE.lower(), CRANE.replace("\n  {", " {").replace(": ", " :"), CRANE + "1 1 1 1 1 1 1\n", CRANE.rstrip()):
            self.assertEqual(self.joints(text, clip="crane", time=0.3), want)

    def test_faults_are_named_with_their_lines(self):
        for old, new, words in (("Frames: 3", "Frames: 4", "the file ends in frame 4"), ("Frames: 3", "Frames: 900", ":22:9: 900 frames cannot fit"),
                                ("0.25", "0", ":23:13: a frame time of 0 s"), ("Zposition", "Zscale", ":5:24: .* found 'Zscale'"),
                                ("0 0 160", "0 160", ":24:1: frame 1 does not have one number for each of the 7"),
                                ("0 0 160", "0 0 0 160", "frame 1 does not have"), ("-4", "nan", ":25:14: expected a finite number"),
                                ("CHANNELS 0", "CHANNELS 7" + " Xrotation" * 7, "at most 6 channels"),
                                ("}\nMOTION", "MOTION", "expected 'JOINT', 'End Site' or '}'"), ("OFFSET 0 2 0", "", "expected 'OFFSET'")):
            with self.subTest(new):
                self.assertRegex(self.tool("qskinplay", "pose", self.write(CRANE.replace(old, new, 1)), status=2).stderr, words)
        for limit in "max_joints=3", "max_frames=2":
            self.assertIn(limit[:-2], self.tool("qskinplay", "pose", self.write(CRANE), "--limit", limit, status=2).stderr)

    def test_it_packs_and_exports(self):
        want = [joint["translation"] for joint in self.joints(CRANE, clip="crane", time=0.3).values()]
        self.tool("qskinpack", "crane.bvh", "-o", "a.qsk")
        self.tool("qskinpack", "export", "crane.bvh", "-o", "a.glb")
        for path in "a.qsk", "a.glb":
            self.assert_points([joint["translation"] for joint in self.posed(path, clip="crane", time=0.3)["joints"]][-4:], want, 1e-3)

    def test_it_is_drawn_as_a_skeleton(self):
        pictures = []
        for folder, flags in ("plain", []), ("asked", ["--skeleton"]):
            self.tool("qskinplay", TESTDATA / "bvh/kick.bvh", "-o", folder, "--size", "64x64", "--frames", "0:1", *flags)
            pictures.append((self.scratch / folder / "frame_00000.png").read_bytes())
        self.assertEqual(*pictures)
