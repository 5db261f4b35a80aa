"""The figures in docs/drag-models.md, against qrotsim and against a port written from that page's laws alone."""

import math
import re

from replaying import ReplayTest
from support.tools import ROOT

PAGE = (ROOT / "docs/drag-models.md").read_text(encoding="utf-8")
EVENTS = [(0, "down", 40, 100), (0.1, "move", 100, 100), (0.2, "move", 148, 36), (0.25, "up", 148, 36)]
INERTIA, DAMPING, GRIP = 2 / 3 * 0.8 * 0.1524**2, -60 * math.log(0.98), 20
ZERO, IDENTITY = (0, 0, 0), (0, 0, 0, 1)


def mix(*terms):
    """The sum of scale * vector over the (scale, vector) pairs."""
    return tuple(map(sum, zip(*([scale * c for c in vector] for scale, vector in terms))))


def dot(a, b):
    return sum(x * y for x, y in zip(a, b))


def cross(a, b):
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


def turned(q, omega, dt):
    speed = math.hypot(*omega)
    if speed == 0:
        return q
    v, w = mix((math.sin(speed * dt / 2) / speed, omega)), math.cos(speed * dt / 2)
    return (*mix((w, q[:3]), (q[3], v), (1, cross(v, q))), w * q[3] - dot(v, q))


def touch_point(event):
    u, v = (event[2] - 100) / 100, (100 - event[3]) / 100
    return u, v, math.sqrt(1 - u * u - v * v)


def finger(t):
    """The touch point and its angular velocity, or None."""
    for before, after in zip(EVENTS, EVENTS[1:]):
        if before[0] <= t < after[0]:
            a, b = touch_point(before), touch_point(after)
            sine = math.hypot(*cross(a, b))
            rate = math.atan2(sine, dot(a, b)) / (after[0] - before[0])
            sweep = mix((rate / sine, cross(a, b))) if sine else ZERO
            angle = rate * (t - before[0])
            return mix((math.cos(angle), a), (math.sin(angle) / rate if rate else 0, cross(sweep, a))), sweep
    return None


def acceleration(model, touch, omega):
    if not touch:
        return mix((-DAMPING, omega))
    p, sweep = touch
    if model == "torque":
        return mix((1 / 60 / INERTIA, sweep), (-DAMPING, omega))
    return mix((GRIP, sweep), (-GRIP - DAMPING, omega), (GRIP * dot(omega, p), p))


def smooth_model(model, end):
    """Midpoint steps, of a length that divides the event times."""
    q, omega, dt = IDENTITY, ZERO, 1e-4
    for step in range(round(end / dt)):
        touch = finger((step + 0.5) * dt)
        if model == "fling" and step == round(EVENTS[-1][0] / dt):
            omega = finger(0.15)[1]  # the last 80 ms of movement lie within that one move
        if model == "direct" or (model == "fling" and touch):
            middle = omega = touch[1] if touch else ZERO
        else:
            middle = mix((1, omega), (dt / 2, acceleration(model, touch, omega)))
            omega = mix((1, omega), (dt, acceleration(model, touch, middle)))
        q = turned(q, middle, dt)
    return q + omega


def per_frame(end):
    q, omega = IDENTITY, ZERO
    for frame in range(1, round(end * 60) + 1):
        torque = ZERO
        for before, event in zip(EVENTS, EVENTS[1:]):
            if event[1] == "move" and event[0] <= frame / 60:
                torque = cross(touch_point(before), touch_point(event))
            elif event[0] < frame / 60:
                torque = ZERO
        omega = mix((0.98, omega), (1 / 60 / INERTIA, torque))
        q = turned(q, omega, 1 / 60)
    return q + omega


class Laws(ReplayTest):
    def test_the_test_vector(self):
        rows = re.findall(r"^\| `([a-z-]+)` \| ([\d.]+) \| (.*) \| (.*) \|$", PAGE, re.MULTILINE)
        self.assertEqual(len(rows), 9)
        trace = self.trace(EVENTS, "# ball: 100,100,100\n")
        for model, time, q, omega in rows:
            want = [float(number) for number in f"{q}, {omega}".split(",")]
            ported = per_frame(float(time)) if model == "per-frame" else smooth_model(model, float(time))
            logged = list(self.log(trace, "--drag", model, "--duration", time)[-1].values())[1:8]
            self.assertLess(math.dist(logged, want), 1.4e-6, model)  # seven numbers, rounded to six decimals
            self.assertLess(math.dist(ported, want), 4e-6, model)

    def turns(self, *flags):
        """Of the 60 degree drag, in degrees."""
        moves = [(i / 60, "move" if i else "down", 100 + 80 * math.sin(math.radians(60 * i / 18 - 30)), 100)
                 for i in range(19)]
        rows = self.log(self.trace(moves + [(0.3, "up", 140, 100)]), "--duration", 25, *flags)
        return [2 * math.degrees(math.atan2(row["qy"], row["qw"])) for row in rows]

    def level_drag(self, rate):
        moves = [(i / rate, "move" if i else "down", 250 + 100 * i / (0.3 * rate), 300) for i in range(round(0.3 * rate) + 1)]
        return self.trace(moves + [(0.3, "up", 350, 300)], "# viewport: 600x600\n")

    def screen_turns(self, *flags, rate=60):
        yaws = [2 * math.atan2(row["qy"], row["qw"]) for row in self.log(self.level_drag(rate), "--duration", 25, *flags)]
        return [math.degrees(yaw % math.tau) for yaw in yaws]

    def test_the_turns_of_each_model(self):
        rows = re.findall(r"^\| `([a-z -]+)` \|.*\| ([\d.]+)° \| ([\d.]+)° \|$", PAGE, re.MULTILINE)
        self.assertEqual(len(rows), 8)
        for model, *want in rows:
            on_screen = model in ("fling --turntable", "orbit", "trackball")
            turns = (self.screen_turns if on_screen else self.turns)("--drag", *model.split())
            self.assertEqual([f"{turns[18]:.1f}", f"{turns[-1]:.1f}"], want)

    def test_the_feel_at_each_frame_rate(self):
        rows = re.findall(r"^\| (\d+) and (\d+) \| (.*) \|$", PAGE, re.MULTILINE)
        self.assertEqual(len(rows), 4)
        for fps, rate, want in rows:
            orbit = self.json("feel", self.level_drag(int(rate)), "--drag", "orbit", "--fps", fps)["strokes"][0]
            ball, table = (self.screen_turns(*flags, "--fps", fps, rate=int(rate))[-1] for flags in (["--drag=trackball"], ["--turntable"]))
            self.assertEqual(f"{orbit['lag']:.1f}° | {orbit['settle_time']:.2f} s | {ball:.1f}° | {table:.1f}°", want)

    def test_the_walk_throughs(self):
        for page in (PAGE, (ROOT / "docs/guides/tune-a-drag.md").read_text(encoding="utf-8")):
            command, shown = re.search(r"```sh\nqrotsim (feel [^`]*)```\n\n```text\n([^`]*)```", page).groups()
            table = self.qrotsim(*command.replace("testdata", str(ROOT / "testdata")).replace("\\", "").split()).stdout
            self.assertIn(shown, table)

    def test_the_faults_of_the_recipe(self):
        slow, fast, heavy = (self.turns("--drag", "per-frame", *flags.split())[-1]
                             for flags in ("--fps 30", "--fps 120", "--mass 1 --body-radius 1"))
        self.assertIn(f"{slow:.0f}° at 30 frames a second, and {fast:.0f}° at 120", PAGE)
        self.assertIn(f"turns the ball by {heavy:.1f}°", PAGE)
