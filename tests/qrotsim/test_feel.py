"""feel, against closed forms and against the log."""

import math

from replaying import FLICKS, SWIPE, ReplayTest, later, speed

DAMPING = -60 * math.log(0.98)


def lifted(seconds):
    return SWIPE[:2] + [(0.3, "move", 140, 100), (0.3 + seconds, "up", 140, 100)]


class Feel(ReplayTest):
    def strokes(self, rows, *flags):
        return self.json("feel", self.trace(rows), *flags)["strokes"]

    def assert_figures(self, stroke, **want):
        for name, value in want.items():
            self.assertAlmostEqual(stroke[name], value, delta=1e-5, msg=name)

    def test_grip_in_closed_form(self):
        rate = 20 + DAMPING
        steady = 200 * 20 / rate
        released = steady * -math.expm1(-0.3 * rate)
        lag = 60 - (steady * 0.3 - released / rate)
        self.assert_figures(self.strokes(SWIPE, "--drag", "grip")[0], lag=lag, slip=lag, release_speed=released,
                            coast=released / DAMPING, settle_time=math.log(math.radians(released) / 0.01) / DAMPING)

    def test_the_coast_ends_at_the_next_press(self):
        strokes = self.strokes(SWIPE + later(SWIPE, 1.3) + later(SWIPE, 1.6), "--drag", "fling", "--damping", 0.1)
        for stroke, coast in zip(strokes, (2000 * -math.expm1(-0.1), 0, 2000)):
            self.assert_figures(stroke, lag=0, slip=0, release_speed=200, coast=coast)

    def test_slip_is_the_worst_on_the_way(self):
        stroke = self.strokes([SWIPE[0], (0.2, "move", 140, 100), (0.4, "up", 60, 100)], "--mass", 1e9)[0]
        self.assert_figures(stroke, lag=0, slip=60)

    def test_the_coast_is_the_logged_one_for_any_model_and_body(self):
        trace = self.trace([(0, "down", 60, 130), (0.1, "move", 100, 100), (0.2, "up", 150, 90)])
        for flags, fps in (("--drag per-frame", 30), ("--drag per-frame --body box", 120), ("--box 0.3,0.2,0.02", 1000)):
            rows = self.log(trace, *flags.split(), "--fps", fps, "--duration", 25)
            logged = sum(math.degrees(speed(row)) / fps for row in rows if row["time"] > 0.2001)
            coast = self.json("feel", trace, *flags.split(), "--fps", fps)["strokes"][0]["coast"]
            self.assertAlmostEqual(coast / logged, 1, delta=0.002, msg=flags)

    def test_an_undamped_spin_never_ends(self):
        stroke = self.strokes(SWIPE, "--damping", 0)[0]
        self.assertEqual((stroke["coast"], stroke["settle_time"]), (None, None))
        self.assertIn("for ever", self.qrotsim("feel", "drag.csv", "--damping", 0).stdout)

    def test_a_tight_grip_loses_a_flick_that_lifts_a_moment_late(self):
        for grip, wait, lost in ((200, 0.008, True), (200, 0, False), (20, 0.008, False), (200, 0.2, False)):
            self.assertEqual(self.strokes(lifted(wait), "--drag", "grip", "--grip", grip)[0]["lost_flick"], lost)
        done = self.qrotsim("feel", self.trace(lifted(0.008)), "--overlay", "direct,fling,grip:grip=200")
        self.assertRegex(done.stdout, "grip=200 .* lost flick")
        self.assertEqual(done.stdout.count("lost flick"), 1)
        self.assertIn("--drag fling", done.stderr)

    def test_the_summary_leaves_out_taps(self):
        slow = [(2 * time, *rest) for time, *rest in SWIPE]
        rows = SWIPE + later(slow, 1) + [(2, "down", 90, 90), (2.1, "up", 90, 90)]
        summary = self.json("feel", self.trace(rows), "--drag", "fling")["summary"]
        self.assertEqual((summary["strokes"], summary["median"]["release_speed"], summary["max"]["release_speed"]),
                         (2, 150, 200))

    def test_an_overlay_is_the_same_as_its_flags(self):
        entries = {"grip:half-life=0.3:grip=50": "--drag grip --half-life 0.3 --grip 50",
                   "torque:box=0.3,0.1,0.2": "--box 0.3,0.1,0.2 --damping 2",
                   "per-frame:fps=30": "--drag per-frame --fps 30 --damping 2",
                   "fling:window=0.03:late-lift=1": "--drag fling --window 0.03 --late-lift 1 --damping 2"}
        typed = ", ".join(entries).replace(":grip=", ",grip=")
        overlays = self.json("feel", FLICKS, "--damping", 2, "--overlay", typed)["overlays"]
        self.assertEqual([overlay["name"] for overlay in overlays], list(entries))
        for overlay, flags in zip(overlays, entries.values()):
            self.assertEqual(overlay["strokes"], self.json("feel", FLICKS, *flags.split())["strokes"])

    def test_bad_overlays(self):
        for entry, says in (("flign", "fling"), ("grip:halflife=1", "half-life"), ("grip:grip", "grip=VALUE"),
                            ("grip:grip=-1", "a number from 0"), ("grip:damping=1:half-life=1", "not both"),
                            ("grip:grip=" + "0" * 200, "127 characters"),
                            (",".join(f"grip:grip={i}" for i in range(12)), "at most 12")):
            self.refused("feel", FLICKS, "--overlay", entry, says=["--overlay", says])
        self.assertIn("grip does nothing under fling", self.qrotsim("feel", FLICKS, "--overlay", "fling:grip=5").stderr)
