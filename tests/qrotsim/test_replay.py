"""The log, the run's length, the physics flags and the limits."""

import math
import unittest
from pathlib import Path

from replaying import FLICKS, SWIPE, ReplayTest, later, speed

NO_GL = {"__EGL_VENDOR_LIBRARY_FILENAMES": "no-such-vendor.json"}


class Log(ReplayTest):
    def test_has_a_row_for_each_frame_and_needs_no_gl(self):
        lines = self.qrotsim(self.trace(), "--log", "-", "--duration", 0.5, "--fps", 10, env=NO_GL).stdout.splitlines()
        self.assertEqual(lines[:2], ["time,qx,qy,qz,qw,wx,wy,wz,touching", "0,0,0,0,1,0,0,0,1"])
        self.assertEqual([line[-1] for line in lines[1:]], list("111000"))

    def test_the_frame_rate_changes_no_bit(self):
        for drag in ("torque", "grip", "direct", "fling"):
            for body in ("hollow-sphere", "box"):
                flags = (FLICKS, "--drag", drag, "--body", body, "--duration", 4)
                self.assertEqual(self.log(*flags, "--fps", 7), self.log(*flags, "--fps", 140)[::20])

    def test_frames_and_every_pick_rows(self):
        for drag in ("grip", "per-frame"):
            picked = self.log(FLICKS, "--drag", drag, "--frames", "15:50", "--every", 10)
            self.assertEqual(picked, self.log(FLICKS, "--drag", drag)[20:50:10])

    def test_per_frame_survives_rounded_times(self):
        rows = [(f"{i / 60:.7f}", "move" if i else "down", 100 + 80 * math.sin(math.radians(60 * i / 18 - 30)), 100)
                for i in range(19)]
        trace = self.trace(rows + [(0.3, "up", 140, 100)])
        for fps, degrees in ((60, 67.24), (30, 134.48)):
            last = self.log(trace, "--drag", "per-frame", "--fps", fps, "--duration", 25)[-1]
            self.assertAlmostEqual(2 * math.degrees(math.atan2(last["qy"], last["qw"])), degrees, delta=0.01)

    def test_the_summary_is_the_last_row(self):
        rows, summary = self.log(FLICKS), self.json(FLICKS)
        self.assertEqual((summary["frames"], summary["strokes"], summary["drag"]), (len(rows), 4, "torque"))
        self.assertAlmostEqual(summary["orientation"][1], rows[-1]["qy"], 14)
        self.assertIn(f"4 strokes, {len(rows)} frames", self.qrotsim(FLICKS).stdout)

    @unittest.skipUnless(Path("/dev/full").exists(), "needs /dev/full")
    def test_a_full_disk_is_exit_3_and_keeps_the_previous_files(self):
        (self.scratch / "plot.svg").write_text("before")
        self.refused(FLICKS, "--plot", "plot.svg", "--log", "/dev/full", says=["No space"], status=3)
        self.assertEqual([path.read_text() for path in self.scratch.iterdir()], ["before"])


class Duration(ReplayTest):
    def test_lasts_until_the_spin_dies_down(self):
        rows = self.log(self.trace())
        self.assertTrue(speed(rows[-1]) < 0.01 <= speed(rows[-2]))

    def test_waits_for_the_last_stroke(self):
        self.assertEqual(self.log(self.trace(SWIPE + later(SWIPE, 20)), "--drag", "direct")[-1]["time"], 20.3)

    def test_ends_ten_seconds_after_the_last_release(self):
        self.assertEqual(self.log(self.trace(), "--damping", 0)[-1]["time"], 10.3)
        self.assertEqual(self.log("--omega", "0,1,0", "--damping", 0)[-1]["time"], 10)

    def test_a_tap_is_one_frame(self):
        self.assertEqual(len(self.log(self.trace([(5, "down", 1, 2), (5, "up", 1, 2)]))), 1)


class Physics(ReplayTest):
    def released(self, *flags):
        return self.log(self.trace(), "--duration", 1, "--fps", 1, *flags)[-1]

    def test_half_life(self):
        self.assertAlmostEqual(self.log("--omega=0,0,-8", "--half-life", 0.5, "--duration", 1)[-1]["wz"], -2, 13)

    def test_bodies(self):
        for moment, flags in ((1 / 3, ["--mass", 2, "--body-radius", 0.5]),
                              (0.2, ["--mass", 2, "--body-radius", 0.5, "--body", "solid-sphere"]),
                              (10, ["--mass", 12, "--box", "3,2,1"]), (5, ["--inertia", "4,5,6"])):
            self.assertAlmostEqual(self.released("--damping", 0, *flags)["wy"], math.pi / 3 / 60 / moment, 12)

    def test_grip(self):
        got = self.released("--drag", "grip", "--grip", 3, "--damping", 0)["wy"]
        self.assertAlmostEqual(got, math.pi / 3 / 0.3 * -math.expm1(-0.9), 9)

    def test_outside(self):
        trace = self.trace([(0, "down", 100, 100), (1, "move", 190, 100), (2, "up", 190, 10)])
        for rule, touching in (("rim", [1, 1, 0]), ("release", [1, 0, 0])):
            rows = self.log(trace, "--outside", rule, "--fps", 1, "--duration", 2)
            self.assertEqual([row["touching"] for row in rows], touching)

    def test_fov_makes_the_hit_test_perspective(self):
        ray, outline = math.atan(40 / 100), math.atan(80 / 100)  # 90 degrees over 200 pixels is a focal length of 100
        half_turn = math.asin(math.sin(ray) / math.sin(outline)) - ray
        self.assertAlmostEqual(self.released("--drag", "direct", "--fov", 90)["qy"], math.sin(half_turn), 12)


class Warnings(ReplayTest):
    def test_flags_that_do_nothing(self):
        for flags, says in (("--grip 5", "--drag grip"), ("--window 1", "--drag fling"), ("--late-lift 1", "--drag fling"),
                            ("--axis", "-o"), ("--ball-center 9000,0", "no stroke")):
            self.assertRegex(self.qrotsim(FLICKS, *flags.split()).stderr, f"warning: .*{says}")
        self.assertNotIn("warning", self.qrotsim(FLICKS, "--grip", 5, "--plot", "-", "--overlay", "all").stderr)

    def test_a_run_that_mostly_waits(self):
        trace = self.trace([row for start in range(0, 61, 10) for row in later(SWIPE, start)])
        for output in ("-o out", "--sheet out.png", "--plot out.svg", "--log out.csv"):
            flags = (trace, *output.split(), "--size", "8x8", "--every", 9999, "--duration", 35)
            self.assertIn("34 of the run's 35 s are waits between strokes, which --max-gap", self.qrotsim(*flags).stderr)
            self.assertNotIn("--max-gap", self.qrotsim(*flags, "--max-gap", 20).stderr)
        self.assertNotIn("--max-gap", self.qrotsim(trace, "--log", "-", "--fps", 1, "--duration", 200).stderr)


class Refusals(ReplayTest):
    def test_flags_that_disagree(self):
        for flags in ("--damping 1 --half-life 1", "--inertia 1,2,3 --mass 1", "--box 1,2,3 --body solid-sphere",
                      "--body box --body-radius 1", "--json --log -", "--model a --texture b",
                      "--max-angle 1", "--overlay all", "--side-by-side", "--mass 0", "--fov 180"):
            self.refused(FLICKS, *flags.split(), says=flags.split()[:1])

    def test_two_outputs_in_one_place(self):
        for flags in ("--log - -o -", "--log a --plot a"):
            self.refused(FLICKS, *flags.split(), says=["two outputs"])

    def test_nothing_to_replay(self):
        self.refused("replay", says=["TRACE", "--omega"])

    def test_an_output_may_not_be_the_trace(self):
        self.refused(self.trace(), "--log", "./drag.csv", says=["drag.csv"])

    def test_a_trace_given_as_an_output_is_kept(self):
        before = (self.scratch / self.trace()).read_text()
        for flag in ("--log", "--plot"):
            self.refused(flag, "drag.csv", says=["drag.csv: this is a recording", f"TRACE {flag} FILE"])
        self.assertEqual((self.scratch / "drag.csv").read_text(), before)
        for _ in range(2):
            self.qrotsim("--log", "still.csv")

    def test_a_broken_or_empty_trace(self):
        self.refused(self.trace([SWIPE[0], (1, "up", "nan", 0)], header=""), says=["drag.csv:3"])
        self.refused(self.trace([]), says=["no strokes"])

    def test_too_many_frames(self):
        self.refused(FLICKS, "-o", "out", "--duration", 1e7, says=["--duration", "--fps", "--every"])
        self.refused(FLICKS, "-o", "out", "--fps", 20000, says=["--fps", "max_output_frames"])
        self.refused(FLICKS, "--log", "out", "--fps", 1e6, "--duration", 100, says=["--fps", "max_log_rows"])
        self.assertEqual(list(self.scratch.iterdir()), [])

    def test_too_much_time(self):
        trace = self.trace(SWIPE + later(SWIPE, 1e5))
        self.refused(trace, "--log", "-", says=["--max-gap", "--strokes", "max_seconds"])
        self.refused(trace, "-o", "out", says=["--max-gap", "--every"])
        self.assertGreater(self.log(trace, "--fps", 0.01, "--limit", "max_seconds=200000")[-1]["time"], 99999)

    def test_waits_are_blamed_only_where_they_are_the_cause(self):
        trace = self.trace(SWIPE + later(SWIPE, 3000))
        for flags in ("-o out --duration 2500", "--log out --fps 10000", "--body box --damping 0 --omega 900,900,1"):
            self.refused(trace, *flags.split(), says=["waits between strokes", "--max-gap"])
        for flags, says in (((trace, "--omega", "1e9,0,0"), "--omega"), ((FLICKS, "-o", "out", "--fps", 1e5), "--strokes")):
            message = self.qrotsim(*flags, status=2).stderr
            self.assertIn(says, message)
            self.assertNotIn("--max-gap", message)

    def test_too_much_work(self):
        for flags in ("--omega 1e9,0,0", "--mass 1e-15", "--drag grip --grip 1e12", "--damping 1e20"):
            self.refused(FLICKS, "--log", "-", *flags.split(), says=["--limit max_speed"])
        self.refused(FLICKS, "--half-life", 1e-9, says=["damping and grip of 6.93147e+08/s", "--half-life"])
        self.refused("--omega", "5000,10,10", "--body", "box", "--damping", 0, "--duration", 80000, "--log", "-",
                     says=["--duration", "--limit max_steps"])
