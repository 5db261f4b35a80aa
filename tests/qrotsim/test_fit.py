"""fit, on logs of known settings."""

import math
import random
from xml.etree import ElementTree

from replaying import FLICKS, SWIPE, ReplayTest, times

TRUTHS = (("grip", {"damping": 2.5, "grip": 33}), ("grip", {"damping": 0.6, "grip": 180}),
          ("torque", {"damping": 0.7, "mass": 0.3}), ("fling", {"damping": 4, "window": 0.05}), ("direct", {}))


def as_an_app_logs(rows, offset):
    """At uneven times, from another start, with either sign, on another clock and rounded."""
    chance, start = random.Random(1), (0.5, -0.1, 0.7, 0.5)
    for time, *q in rows:
        sign = chance.choice((-1, 1))
        if chance.random() < 0.12:
            yield round(time + offset, 3), *(round(sign * c, 3) for c in times(q, start))


class Fit(ReplayTest):
    def motion(self, drag, settings, fps=60, trace=FLICKS):
        flags = [f"--{name}={value}" for name, value in settings.items()]
        return [list(row.values())[:5] for row in self.log(trace, "--drag", drag, *flags, "--fps", fps, "--duration", 5)]

    def write(self, rows, header="time,qx,qy,qz,qw"):
        (self.scratch / "app.csv").write_text(header + "\n" + "".join(",".join(map(str, row)) + "\n" for row in rows))
        return "app.csv"

    def fits(self, rows, *flags, trace=FLICKS):
        return self.json("fit", trace, "--to", self.write(rows), *flags)["fits"]

    def assert_found(self, best, drag, settings, within):
        self.assertEqual((best["drag"], best["matches"]), (drag, True))
        for name, value in settings.items():
            self.assertAlmostEqual(best[name] / value, 1, delta=within, msg=f"{drag} {name}")
            self.assertNotIn(name, best["untold"])

    def test_a_clean_log(self):
        for drag, settings in TRUTHS:
            fits = self.fits(self.motion(drag, settings))
            self.assert_found(fits[0], drag, settings, 0.001)
            self.assertEqual((len({fit["drag"] for fit in fits}), fits[0]["error"]), (7, 0))
            self.assertEqual([fit["error"] for fit in fits], sorted(fit["error"] for fit in fits))
            self.qrotsim(FLICKS, *fits[0]["flags"].split(), "--duration", 5, "--expect-log", "app.csv")

    def test_a_log_from_an_app(self):
        for (drag, settings), offset in zip(TRUTHS, (0.04, -0.025, 0.3, -0.11, 0.017)):
            best = self.fits(as_an_app_logs(self.motion(drag, settings, 500), offset))[0]
            self.assert_found(best, drag, settings, 0.05)
            self.assertAlmostEqual(best["offset"], offset, delta=0.002)

    def test_the_frame_rate_of_per_frame(self):
        settings = {"damping": 2, "mass": 0.5}
        for fps in (30, 75):
            self.assert_found(self.fits(self.motion("per-frame", settings, fps))[0], "per-frame",
                              {**settings, "fps": fps}, 0.001)

    def test_a_late_lift_and_no_damping(self):
        trace = self.trace([row for i, wait in enumerate((0.01, 0.098, 0.102, 0.3))
                            for row in ((i, "down", 60, 100), (i + 0.2, "move", 100 + 9 * i, 80),
                                        (i + 0.2 + wait, "up", 100 + 9 * i, 80))])
        best = self.fits(self.motion("fling", {"late-lift": 0.1, "damping": 0}, trace=trace), trace=trace)[0]
        self.assert_found(best, "fling", {"late_lift": 0.1}, 0.02)
        self.assertLess(best["damping"], 1e-6)

    def test_a_steady_finger_cannot_tell_the_window(self):
        log = self.write(self.motion("fling", {"window": 0.03}, trace=self.trace(SWIPE)))
        done = self.qrotsim("fit", "drag.csv", "--to", log)
        self.assertIn("--drag fling --damping 1.21216 --window 0.08", done.stdout.splitlines()[1])
        self.assertIn("cannot tell --window", done.stderr)
        self.assertNotIn("cannot tell --damping", done.stderr)

    def test_no_model_fits(self):
        for turn in (lambda t: math.sin(3 * t), lambda t: 0):
            rows = [(i / 60, 0, 0, math.sin(turn(i / 60)), math.cos(turn(i / 60))) for i in range(300)]
            self.assertFalse(any(fit["matches"] for fit in self.fits(rows)))
            self.assertIn("no model fits", self.qrotsim("fit", FLICKS, "--to", "app.csv").stderr)

    def test_another_clock_or_unit(self):
        rows = self.motion(*TRUTHS[0])
        self.assert_found(self.fits([(1.7e9 + t, *q) for t, *q in rows], "--offset", 1.7e9)[0], *TRUTHS[0], 0.001)
        log = self.write([(1000 * t, *q) for t, *q in rows], "My app\n\nTime (ms),Q_x,Q_y,Q_z,Q_w")
        self.assert_found(self.json("fit", FLICKS, "--to", log)["fits"][0], *TRUTHS[0], 0.001)

    def test_other_titles(self):
        rows = self.motion(*TRUTHS[0])
        for header, row in (("t_ms,w,x,y,z", lambda t, x, y, z, w: (1e3 * t, w, x, y, z)),
                            ("x,y,z,Elapsed (µs),rotation.x,rotation.y,rotation.z,rotation.w",
                             lambda t, *q: (1, 2, 3, 1e6 * t, *q)),
                            ("x,y,z,w,t_ms,time,qx,qy,qz,qw", lambda *row: (0, 0, 0, 1, 7, *row)),
                            ("# time,qx,qy,qz,qw", lambda *row: row),
                            ("# time,qw,qx,qy,qz\ntime,qx,qy,qz,qw", lambda *row: row),
                            ("time,quatX,quatY,quatZ,quatW\n[ms],,,,", lambda t, *q: (1e3 * t, *q))):
            log = self.write([row(*values) for values in rows], header)
            self.qrotsim(FLICKS, "--drag=grip", "--damping=2.5", "--grip=33", "--duration=5", "--expect-log", log)
        self.refused("fit", FLICKS, "--to", self.write(rows, "time,x,y,z,qw"), says=["there is no column"])

    def test_the_offset_that_is_suggested_fits(self):
        rows = self.motion(*TRUTHS[2])
        for offset in (1.2, 1.7e9):
            log = self.write([(t + offset, *q) for t, *q in [(-1, 0, 0, 0, 1), *rows]])
            said = self.qrotsim("fit", FLICKS, "--to", log, status=2 if offset > 9 else 0).stderr
            best = self.json("fit", FLICKS, "--to", log, "--offset", said.split("suggests --offset ")[1].strip())
            self.assert_found(best["fits"][0], *TRUTHS[2], 0.001)

    def test_logs_that_cannot_be_of_this_run(self):
        rows = self.motion("grip", {})
        for bad, says in (([], "empty"), (rows[:2], "too few rows"), (rows[:9] + rows[5:], "app.csv:11:1: the times must rise"),
                          ([(t + 100, *q) for t, *q in rows], "another time span"),
                          ([(t + 1.7e9, *q) for t, *q in rows], "--offset"),
                          ([(t - 100, *q) for t, *q in rows], "another time span"),
                          ([(t * 1000, *q) for t, *q in rows], "time_ms"),
                          ([(t * 1000 + 1.7e12, *q) for t, *q in rows], "time_ms"),
                          ([(t * 1e9 + 1.7e18, *q) for t, *q in rows], "time_ns"),
                          ([(f'"{round(t * 1000):,}"', *q) for t, *q in rows], "time_ms")):
            self.refused("fit", FLICKS, "--to", self.write(bad), says=["app.csv", says])
        self.refused("fit", FLICKS, "--to", self.write(rows), "--plot", "app.csv", says=["app.csv"])

    def test_the_plot_lays_the_best_fit_on_the_log(self):
        log = self.write([(t + 0.2, *q) for t, *q in self.motion(*TRUTHS[2], fps=240)])
        svg = ElementTree.fromstring(self.qrotsim("fit", FLICKS, "--to", log, "--plot", "-").stdout)
        curves = {line.get("id").split()[0]: dict(point.split(",") for point in line.get("points").split())
                  for line in svg.findall("{*}polyline")}
        gaps = {name: max(abs(float(y) - float(curve[x])) for x, y in curves["log"].items())
                for name, curve in curves.items()}
        self.assertTrue(len(gaps) == 8 and gaps["torque"] < 3 and gaps["direct"] > 30, gaps)
