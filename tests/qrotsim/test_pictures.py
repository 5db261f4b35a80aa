"""The frames, read back pixel by pixel. What the shared frame writer does with them has its own tests."""

import math
import os
import shutil
import struct

from replaying import FLICKS, ReplayTest
from support.png import read_png
from support.tools import TESTDATA

BACKGROUND = (0, 0, 0)
GREY = (128, 128, 128)
FINGER = (0xff, 0xa5, 0x1f)
AXIS = (0xf0, 0x4f, 0xd0)
CREATURE = TESTDATA / "creature/creature.md5mesh"


def write_map(path, color_at):
    """A TGA of 128 by 64, with its top row first."""
    pixels = b"".join(bytes(color_at(x, y)[::-1]) for y in range(64) for x in range(128))
    path.write_bytes(struct.pack("<2xB9xHHBB", 2, 128, 64, 24, 0x20) + pixels)


def dominant(pixel):
    """The channel that stands out, if any."""
    ranked = sorted(range(3), key=pixel.__getitem__)
    return "rgb"[ranked[2]] if pixel[ranked[2]] > 1.6 * pixel[ranked[1]] else None


def middle(points):
    return tuple(sum(axis) / len(points) + 0.5 for axis in zip(*points))


class Pictures(ReplayTest):
    def frame(self, *args, time=0, size="160x160"):
        """The pixels at a whole second, by (x, y)."""
        self.qrotsim("--background", "black", *args, "-o", "out", "--size", size, "--fps", 1, "--duration", time,
                     "--frames", f"{time}:")
        rows = read_png(self.scratch / f"out/frame_{time:05}.png")
        return {(x, y): pixel for y, row in enumerate(rows) for x, pixel in enumerate(row)}

    def where(self, frame, color):
        return [at for at, pixel in frame.items() if pixel[:3] == color]

    def test_supersampling_has_the_defaults_that_the_help_gives(self):
        self.assertIn("by default 2, but 1 for the ball", " ".join(self.qrotsim("--help").stdout.split()))
        for body, default in (("hollow-sphere", 1), ("box", 2)):
            flags = ("--body", body, "--omega", "1,1,0")
            frames = [self.frame(*flags, *more, time=1, size="32x32")
                      for more in ((), ("--supersample", default), ("--supersample", 3 - default))]
            self.assertTrue(frames[0] == frames[1] != frames[2])

    def body(self, frame):
        return [at for at, pixel in frame.items() if pixel[:3] != BACKGROUND]

    def turned(self, *axis, quarters=1):
        return "--omega=" + ",".join(str(c * quarters * math.pi / 2) for c in axis), "--damping", 0

    def test_the_ball_is_smooth_and_where_the_geometry_puts_it(self):
        for fov in (0, 80):
            frame = self.frame(self.trace(header="# viewport: 320x320\n# ball: 120,200,100\n"), "--no-finger",
                               "--background", "transparent", "--fov", fov)
            self.assertAlmostEqual(sum(pixel[3] for pixel in frame.values()) / 255 / (math.pi * 50**2), 1, delta=0.002)
            self.assertLess(math.dist(middle([at for at, pixel in frame.items() if pixel[3]]), (60, 100)), 0.1)
            self.assertGreater(len({pixel[3] for pixel in frame.values()}), 20)

    def test_a_tall_viewport_is_cut_round_the_ball(self):
        frame = self.frame(self.trace(header="# viewport: 400x1000\n# ball: 200,300,100\n"), "--no-finger")
        self.assertLess(math.dist(middle(self.body(frame)), (80, 80)), 0.2)

    def test_each_axis_has_its_colour_and_turns_the_right_way(self):
        for axis, color in (((0, 0, 0), "b"), ((0, -1, 0), "r"), ((1, 0, 0), "g")):
            frame = self.frame(*self.turned(*axis), time=1)
            self.assertEqual(dominant(frame[93, 80]), color)
        self.assertIsNone(dominant(self.frame(*self.turned(0, 1, 0), time=1)[93, 80]))  # -x has the open badge

    def test_a_half_turn_about_the_line_of_sight_shows_in_the_badge(self):
        upright, turned = (self.frame(*self.turned(0, 0, 1, quarters=n), time=1) for n in (0, 2))
        self.assertEqual((dominant(upright[80, 94]), dominant(turned[80, 94])), (None, "b"))

    def test_the_marker_is_under_the_finger_or_on_the_rim(self):
        for fov in (0, 100):
            for finger, want in (((150, 60), (120, 48)), ((100, 900), (80, 144))):
                trace = self.trace([(0, "down", *finger), (1, "up", *finger)])
                self.assertLess(math.dist(middle(self.where(self.frame(trace, "--fov", fov), FINGER)), want), 0.3)

    def test_the_touched_point_of_the_picture_follows_a_direct_drag(self):
        write_map(self.scratch / "map.tga", lambda x, y: (255, 0, 0) if x in (63, 64) and y in (31, 32) else GREY)
        trace = self.trace([(0, "down", 100, 100), (1, "up", 140, 70)])
        for fov in (0, 90):
            frame = self.frame(trace, "--drag", "direct", "--texture", "map.tga", "--no-finger", "--fov", fov, time=1)
            spot = [at for at, pixel in frame.items() if dominant(pixel) == "r"]
            self.assertLess(math.dist(middle(spot), (112, 56)), 0.7)

    def test_the_trail_follows_the_finger_and_fades(self):
        trace = self.trace([(0, "down", 40, 100), (1, "up", 160, 100)])
        trail = self.where(self.frame(trace, "--trail", 2, time=1), FINGER)
        self.assertEqual({y for _, y in trail} - {78, 79, 80, 81}, set())
        self.assertGreater(max(trail)[0] - min(trail)[0], 70)
        self.assertEqual(self.frame(trace, time=2), self.frame(trace, "--no-finger", time=2))

    def test_the_axis_is_hidden_behind_the_ball(self):
        self.assertEqual(self.where(self.frame("--omega", "1,0,1"), AXIS), [])
        marks = self.where(self.frame("--omega", "1,0,1", "--axis", size="400x400"), AXIS)
        self.assertGreater(min(marks)[0], 305)
        ends = self.where(self.frame("--omega", "0,1,0", "--axis", size="400x400"), AXIS)
        self.assertGreater(sum(y < 200 for _, y in ends), 1.2 * sum(y > 200 for _, y in ends))  # the head is up

    def test_a_texture_is_upright_unmirrored_and_seamless(self):
        write_map(self.scratch / "map.tga", lambda x, y: (0, 0, 255) if y < 16 else (0, 255, 0) if 64 <= x < 96
                      else (255, 0, 0))
        front = self.frame("--omega", "0,0,0", "--texture", "map.tga")
        self.assertEqual([dominant(front[at]) for at in ((80, 22), (110, 80), (50, 80))], ["b", "g", "r"])
        back = self.frame(*self.turned(0, 1, 0, quarters=2.02), "--texture", "map.tga", time=1)
        self.assertLess(max(back[x, 100][1] for x in range(70, 90)), 20)

    def test_a_model_turns_inside_the_ball(self):
        for fov in (0, 70):
            still, turned = (self.body(self.frame(*self.turned(0, 0, 1), "--model", CREATURE, "--fov", fov,
                                                  "--no-finger", time=time)) for time in (0, 1))
            self.assertTrue(25 < max(math.dist(at, (79.5, 79.5)) for at in still) < 65)
            self.assertGreater(len({(y, 159 - x) for x, y in still} & set(turned)), 0.9 * len(still))

    def test_a_box_has_its_proportions_and_the_colours_of_its_axes(self):
        box = ("--box", "6,3,2", "--no-finger")  # its diagonal of 7 spans the ball's 128 pixels
        for axis, color, edges in (((0, 0, 0), "b", (6, 3)), ((0, -1, 0), "r", (2, 3)), ((1, 0, 0), "g", (6, 2))):
            frame = self.frame(*box, *self.turned(*axis), time=1)
            self.assertEqual(dominant(frame[80, 80]), color)
            for side, edge in zip(zip(*self.body(frame)), edges):
                self.assertAlmostEqual(max(side) + 1 - min(side), edge * 128 / 7, delta=2)
        self.assertIsNone(dominant(self.frame(*box, *self.turned(0, 1, 0), time=1)[80, 80]))  # -x is only framed

    def test_side_by_side_shows_each_as_it_is_alone(self):
        alone = {"fling": "--drag fling", "grip:half-life=0.3": "--drag grip --half-life 0.3", "direct": "--drag direct"}
        both = self.frame(FLICKS, "--drag", "fling", "--overlay", ",".join(alone), "--side-by-side", time=1, size="481x160")
        labels = set()
        for i, flags in enumerate(alone.values()):
            frame = self.frame(FLICKS, *flags.split(), time=1)
            changed = frozenset((x, y) for (x, y), pixel in frame.items() if both[x + 160 * i, y] != pixel)
            self.assertLess(max(y for _, y in changed), 16)
            labels.add(changed)
        self.assertEqual((len(labels), both[480, 80][:3]), (3, BACKGROUND))

    def test_side_by_side_grows_the_frame_and_waits_for_every_ball(self):
        flags = (self.trace(), "--drag", "direct", "--overlay", "torque:body=box", "--side-by-side", "--every", 9999)
        self.assertEqual(self.json(*flags, "-o", "out")["duration"], self.json("drag.csv", "--body", "box")["duration"])
        self.assertEqual(struct.unpack_from(">II", (self.scratch / "out/frame_00000.png").read_bytes(), 16), (1024, 512))
        self.refused(*flags, "-o", "out", "--size", "1x1", says=["--size is too small"])

    def test_a_packed_model_looks_the_same(self):
        shutil.copy(CREATURE.with_suffix(".png"), self.scratch)
        self.tool("qskinpack", CREATURE, "-o", "creature.qsk")
        self.frame("--omega", "1,2,3", "--model", CREATURE, time=1)
        self.qrotsim("--omega", "1,2,3", "--model", "creature.qsk", "--size", "160x160", "--fps", 1, "--duration", 1,
                     "--frames", "1:", "--background", "black", "--expect", "out")

    def test_pieces_join_and_a_change_is_caught(self):
        flags = (FLICKS, "--size", "64x64", "--axis", "--duration", 1.2, "--every", 12)
        self.qrotsim(*flags, "-o", "whole")
        for piece in ("30:", ":30"):
            self.qrotsim(*flags, "-o", "pieces", "--frames", piece)
        whole, pieces = ({p.name: p.read_bytes() for p in (self.scratch / n).iterdir()} for n in ("whole", "pieces"))
        self.assertEqual((len(whole), whole), (7, pieces))
        self.qrotsim(*flags, "--expect", "whole", "--drag", "grip", status=1)

    def test_another_driver_matches_the_stored_frames(self):
        for surface in ([], ["--texture", CREATURE.with_suffix(".png")]):
            flags = (FLICKS, "--size", "128x128", "--duration", 2, "--fps", 2, *surface)
            self.qrotsim(*flags, "-o", "stored")
            self.qrotsim(*flags, "--expect", "stored", env={"GALLIUM_DRIVER": "softpipe"})

    def test_bad_files_and_no_gl(self):
        no_gl = {"__EGL_VENDOR_LIBRARY_FILENAMES": os.devnull}
        for flag in ("--texture", "--model"):
            self.assertIn("drag.csv", self.qrotsim(FLICKS, flag, self.trace(), "-o", "out", env=no_gl, status=2).stderr)
        self.qrotsim(FLICKS, "-o", "out", "--log", "log.csv", env=no_gl, status=3)
        self.assertEqual([path.name for path in self.scratch.iterdir()], ["drag.csv"])
