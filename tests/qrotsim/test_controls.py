"""Orbit, trackball and the turntable through the tool: their laws against a port, their feel, and fits to them."""

import csv
import math
import random

from replaying import FLICKS, SWIPE, ReplayTest, times

SIDE = 512


def turn(x, y):
    angle = math.hypot(x, y)
    return (x / angle * math.sin(angle / 2), y / angle * math.sin(angle / 2), 0, math.cos(angle / 2)) if angle else (0, 0, 0, 1)


def between(a, b):
    *axis, w = times(a, (*b[:3], -b[3]))
    return 2 * math.atan2(math.hypot(*axis), abs(w))


def port(drag, gain, ease, fps, phase=0, limits=((-9e9, 9e9), (-math.pi / 2, math.pi / 2))):
    """Five seconds of a control, frame by frame, as docs/drag-models.md gives it."""
    rows = csv.DictReader(line for line in FLICKS.read_text().splitlines() if line[0] != "#")
    events = [(float(row["time"]), row["phase"], float(row["x"]), float(row["y"])) for row in rows]
    angles, pending, q, last, at = [0, 0], [0, 0], (0, 0, 0, 1), [0, 0], None

    def step():
        for i in (0, 1):
            angles[i] = min(max(angles[i] + ease * pending[i], limits[i][0]), limits[i][1])
            pending[i] *= 1 - ease

    for time in (phase + frame / fps for frame in range(5 * fps + 1)):
        while events and events[0][0] <= time + 1e-4:
            _, kind, *place = events.pop(0)
            if kind == "move":
                scale = gain * (2 * math.pi if drag == "orbit" else 2) / SIDE
                pending[:] = [p + scale * (new - old) for p, new, old in zip(pending, place, at)]
                if drag == "orbit":
                    step()
            at = place
        if drag == "orbit":
            step()
            q = times(turn(angles[1], 0), turn(0, angles[0]))
        else:
            last = list(pending) if any(pending) else [part * math.sqrt(1 - ease) for part in last]
            pending[:] = 0, 0
            q = times(turn(last[1], last[0]), q)
        yield time, *q


class Controls(ReplayTest):
    def motion(self, *flags):
        return [list(row.values())[:5] for row in self.log(FLICKS, "--duration", 5, *flags)]

    def write(self, rows):
        (self.scratch / "app.csv").write_text("time,qx,qy,qz,qw\n" + "".join(",".join(map(str, row)) + "\n" for row in rows))
        return "app.csv"

    def fit(self, rows, trace=FLICKS):
        return self.json("fit", trace, "--to", self.write(rows))

    def assert_match(self, rows, within=0.002, **truth):
        found = self.fit(rows)
        best = found["fits"][0]
        self.assertTrue(best["matches"], best)
        for name, value in truth.items():
            if isinstance(value, (bool, str)):
                self.assertEqual(best[name], value, best)
            else:
                self.assertAlmostEqual(best[name] / value, 1, delta=within, msg=best)
        return found

    def test_the_laws_agree_with_their_port(self):
        for drag, gain, ease, fps in (("orbit", 1, 0.05, 60), ("orbit", 2, 1, 144), ("orbit", -0.4, 0.3, 30),
                                      ("trackball", 1, 0.2, 60), ("trackball", 3, 1, 30), ("trackball", 0.5, 0, 144)):
            got = self.motion("--drag", drag, f"--gain={gain}", "--ease", ease, "--fps", fps)
            self.assertLess(max(between(a[1:], b[1:]) for a, b in zip(got, port(drag, gain, ease, fps), strict=True)), 1e-9)

    def test_a_turntable_is_the_same_at_any_frame_rate_and_never_rolls(self):
        flags = "--turntable", "--snap", "45deg", "--orientation", "30deg,20deg", "--pitch-limits=none,40deg"
        slow, fast = self.motion(*flags, "--fps", 10), self.motion(*flags, "--fps", 40)
        self.assertEqual(slow, fast[::4])
        self.assertLess(between(slow[0][1:], times(turn(math.radians(20), 0), turn(0, math.radians(30)))), 1e-12)
        self.assertLess(max(abs(x * y - w * z) for _, x, y, z, w in fast), 1e-12)

    def test_the_ball_starts_at_an_orientation(self):
        start = (0.5, -0.1, 0.7, 0.5)
        for plain, turned in zip(self.motion("--drag", "grip"), self.motion("--drag", "grip", "--orientation", "0.5,-0.1,0.7,0.5")):
            self.assertLess(between(times(plain[1:], start), turned[1:]), 1e-9)

    def test_flags_that_are_wrong_or_idle(self):
        for flag, says in (("--yaw-limits=2,1", "lower limit"), ("--pitch-limits=1", "lower limit"), ("--ease=2", "--ease"),
                           ("--orientation=1,2,3", "quaternion"), ("--snap=-1", "radians"), ("--inverse", "--expect-log")):
            self.refused(FLICKS, flag, says=[says])
        for flags in (("--gain", 2), ("--drag", "grip", "--turntable"), ("--drag", "orbit", "--damping", 3)):
            self.assertIn("does nothing", self.qrotsim(FLICKS, *flags).stderr)
        self.assertIn("give --viewport", self.qrotsim(self.trace(header=""), "--drag", "orbit").stderr)

    def test_the_feel_adds_up_to_the_logged_turn(self):
        """The swipe is 80 pixels of 200, which is 144 degrees of yaw."""
        trace = self.trace([(0, "down", 60, 100), *((i / 100, "move", 60 + 80 * i / 30, 100) for i in range(1, 31)), (0.3, "up", 140, 100)])
        for flags, drag in ((["--drag", "orbit"], 144), (["--drag", "orbit", "--ease", 1], 144), (["--drag", "orbit", "--fps", 144], 144),
                            (["--drag", "trackball"], math.degrees(0.8)), (["--turntable"], 144), (["--turntable", "--snap", 2], 144),
                            (["--turntable", "--yaw-limits=0,3"], 144), (["--turntable", "--yaw-limits=0,3", "--damping", 0], 144)):
            rows = self.log(trace, *flags, "--duration", 30)
            yaws = [2 * math.atan2(row["qy"], row["qw"]) for row in rows]
            total = math.degrees(sum(math.remainder(b - a, math.tau) for a, b in zip(yaws, yaws[1:])))
            feel = self.json("feel", trace, *flags)["strokes"][0]
            self.assertAlmostEqual(drag - feel["lag"] + feel["coast"], total, delta=0.3, msg=flags)
            self.assertEqual(feel["lag"] > 1, flags[-1] in ("orbit", 144), flags)

    def test_overlays_take_the_new_settings(self):
        feels = self.json("feel", FLICKS, "--drag", "orbit", "--overlay", "fling:turntable:yaw-limits=-1,none,orbit:ease=1")
        self.assertEqual([feel["name"] for feel in feels["overlays"]], ["fling:turntable:yaw-limits=-1,none", "orbit:ease=1"])
        self.assertEqual(feels["overlays"][1]["summary"]["max"]["coast"], 0)

    def expect(self, best, *flags, status=0):
        return self.qrotsim(FLICKS, *best["flags"].split(), *flags, "--expect-log", "app.csv", *best["expect_flags"].split(),
                            status=status).stderr

    def test_what_fit_matches_passes_expect_log(self):
        rows = self.motion("--drag", "orbit", "--ease", 0.1)
        for log, says in (([(row[0], 0, 0, 0, 1) if i % 50 == 25 else row for i, row in enumerate(rows)], "left out: 6"),
                          ([("NaN", 0, 0, 0, 1)] * 3 + rows, "left out: 3"), (rows[6:150], "the log runs from 0.1 to 2.48"),
                          ([(t, *times(q, (0.5, -0.1, 0.7, 0.5))) for t, *q in rows], "301 frames match")):
            best = self.assert_match(log, drag="orbit", ease=0.1)["fits"][0]
            self.assertIn(says, self.expect(best))
            self.expect(best, "--ease", 0.101, status=1)

    def test_rows_that_hide_the_frame_rate(self):
        rows = list(port("orbit", 0.5, 0.1, 100))
        self.assert_match([(t + late, *q) for t, *q in rows for late in (0, 0, 2e-4)], drag="orbit", ease=0.1, fps=100)
        rows = list(port("orbit", 0.5, 0.1, 144))
        for log in (rows[::2], [(i / 50, *rows[i * 144 // 50][1:]) for i in range(245)]):
            self.assert_match(log, drag="orbit", ease=0.1, fps=144)

    def test_logs_that_show_too_little(self):
        self.assertTrue(self.fit(self.motion("--drag", "orbit")[:5])["one_axis"])
        self.write([(i / 20, 0.5, 0.5, 0.5, 0.5) for i in range(100)])
        self.assertIn("never changes", self.qrotsim("fit", FLICKS, "--to", "app.csv").stderr)

    def test_a_camera_on_its_own_clock_and_frames(self):
        for drag, ease, fps in (("orbit", 0.1, 60), ("trackball", 0.3, 75)):
            rows = [(round(t + 0.21, 6), x, y, z, -w) for t, x, y, z, w in port(drag, 0.7, ease, fps, phase=0.0052)]
            best = self.assert_match(rows, drag=drag, inverse=True, gain=0.7, ease=ease, fps=fps)["fits"][0]
            self.assertAlmostEqual(best["three"]["dampingFactor" if drag == "orbit" else "dynamicDampingFactor"], ease, 3)
            check = [FLICKS, *best["flags"].split(), "--expect-log", "app.csv"]
            self.qrotsim(*check, *best["expect_flags"].split())
            self.qrotsim(*check, *best["expect_flags"].replace("--inverse", "").split(), status=1)

    def test_limits_are_found_and_given_in_the_controls_words(self):
        self.write(port("orbit", 1, 0.05, 60, limits=((-9, 1.2), (-0.3, math.pi / 2))))
        said = self.qrotsim("fit", FLICKS, "--to", "app.csv").stdout
        self.assertIn("OrbitControls with enableDamping = true, rotateSpeed = 1, dampingFactor = 0.05, minAzimuthAngle = -1.2, "
                      f"maxPolarAngle = {math.pi / 2 + 0.3:.4g}.", said)

    def test_a_limit_that_is_barely_reached_on_a_rounded_clock(self):
        rows = port("orbit", 0.3, 0.25, 144, phase=0.002, limits=((-9, 9), (-1.363425, math.pi / 2)))
        self.assert_match([(round(t + 0.045, 3), *(round(c, 4) for c in q)) for t, *q in rows], 0.01, drag="orbit", ease=0.25)

    def test_the_wider_search(self):
        self.assert_match(self.motion("--drag", "fling", "--ball-radius", 260), drag="fling", turntable=False, ball_radius=260)
        self.assert_match(self.motion("--drag", "trackball", "--tilt", 0.7), drag="trackball", tilt=0.7)
        self.assert_match(self.motion("--turntable", "--gain", 0.5, "--damping", 3, "--snap", "90deg"), turntable=True, gain=0.5, snap=math.pi / 2)
        turned = [(t, *times(q, (0.5, -0.1, 0.7, 0.5))) for t, *q in self.motion("--drag", "orbit", "--orientation", "0,0.4")]
        self.assert_match(turned, drag="orbit", gain=1, ease=0.05)

    def test_bad_rows_count_for_little(self):
        rows = self.motion("--drag", "grip")
        for i in (0, 50, 51, 52, 170):
            rows[i][1:] = 0.5, 0.5, 0.5, 0.5
        rows[12][1:] = times(turn(0.03, 0), rows[12][1:])
        rows[200][1:] = "NaN", 0, 0, 0
        found = self.assert_match(rows, drag="grip", grip=20)
        self.assertEqual((found["stray_rows"], found["fits"][0]["error"]), (6, 0))

    def test_a_match_is_judged_by_the_noise(self):
        chance, rows = random.Random(1), self.motion("--drag", "grip")
        noisy = [(t, *times(turn(chance.gauss(0, 0.04), chance.gauss(0, 0.04)), q)) for t, *q in rows]
        self.assertAlmostEqual(self.assert_match(noisy, 0.1, drag="grip", grip=20)["noise"], 3.2, delta=0.5)
        bent = [(t, *times(turn(0.01 * math.sin(3 * t), 0), q)) for t, *q in rows]
        best = self.fit(bent)["fits"][0]
        self.assertTrue(best["error"] < 0.5 and not best["matches"], best)
        self.assertIn("a law that qrotsim lacks", self.qrotsim("fit", FLICKS, "--to", "app.csv").stderr)

    def test_noise_does_not_hide_a_wrong_law(self):
        chance = random.Random(1)
        found = self.fit([(t, *times(turn(0.027 * math.sin(3 * t) + chance.gauss(0, 0.006), chance.gauss(0, 0.006)), q))
                          for t, *q in self.motion("--drag", "grip")])
        self.assertLess(found["fits"][0]["error"], 3 * found["noise"])
        self.assertFalse(found["fits"][0]["matches"], found["fits"][0])

    def test_lag_is_not_taken_for_a_clock_offset(self):
        fits = {fit["drag"]: fit for fit in self.fit(self.motion("--drag", "orbit", "--ease", 0.2))["fits"]}
        self.assertEqual((fits["direct"]["offset"], fits["direct"]["matches"]), (0, False))

    def test_one_axis_is_warned_of(self):
        self.qrotsim(self.trace(SWIPE), "--drag", "fling", "--log", "app.csv")
        self.assertRegex(self.qrotsim("fit", "drag.csv", "--to", "app.csv").stderr, "one axis.*diagonal flick")
        self.assertFalse(self.fit(self.motion("--drag", "fling"))["one_axis"])
