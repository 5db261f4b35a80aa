"""Installs the packed tarball outside the checkout, and uses it from Node, TypeScript and a page. `make test-web`."""

import base64
import csv
import functools
import http.server
import json
import os
import re
import shutil
import subprocess
import tempfile
import threading
import time
import unittest
from pathlib import Path

from browser.chromium import Chromium
from support.png import read_png
from support.tools import BUILD, ROOT, ToolTest

SCRIPT = [{"at": 0, "play": "walk", "loop": True}, {"at": 0.2, "play": "run", "loop": True, "fade": 0.5, "speed": 1.5},
          {"at": 0.2, "play": "wave", "track": 1, "mask": "chest", "weight": 0.7}]
# The first is the example's own. Together they set every flag that shapes the motion, but for those in NOT_COMPARED.
FEELS = [
    {"drag": "grip", "damping": 2},
    {},
    {"box": [0.3, 0.2, 0.1], "mass": 0.5, "halfLife": 1.5, "fov": 50, "orientation": ["30deg", 0.2]},
    {"body": "solid-sphere", "bodyRadius": 0.1, "outside": "release", "ballRadius": 90, "ballCenter": [210, 190]},
    {"drag": "grip", "grip": 8, "inertia": [1, 2, 2.5], "orientation": [0, 0.6, 0, 0.8]},
    {"drag": "direct"},
    {"drag": "fling", "window": 0.15, "lateLift": 0.2},
    {"drag": "per-frame", "fps": 60},
    {"drag": "orbit", "gain": 0.7, "ease": 0.1, "yawLimits": ["-60deg", "none"], "pitchLimits": [-0.2, 0.3]},
    {"drag": "trackball", "gain": 2, "tilt": "20deg"},
    {"turntable": True, "snap": "45deg"},
]
NOT_COMPARED = {"omega", "maxSpeed", "maxSteps"}
TECHNIQUES = ["quat", "quat-fold", "quat-expand", "quat-packed", "mat3x4", "mat4", "dualquat"]
WIDTH, HEIGHT = 480, 400


def flags_of(feel):
    for name, value in feel.items():
        flag = "--" + re.sub("[A-Z]", lambda capital: "-" + capital[0].lower(), name)
        yield flag if value is True else f"{flag}={','.join(map(str, value)) if isinstance(value, list) else value}"


def outline_of(path, side=48):
    """Which cells of a grid over its own box a picture's figure covers."""
    covered = {(x, y) for y, row in enumerate(read_png(path)) for x, pixel in enumerate(row) if pixel[3] > 127}
    (left, right), (top, bottom) = ((min(values), max(values) + 1) for values in zip(*covered))
    return {(i, j) for i in range(side) for j in range(side)
            if (int(left + (i + 0.5) * (right - left) / side), int(top + (j + 0.5) * (bottom - top) / side)) in covered}


class QuietFiles(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


class Package(ToolTest):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        cls.addClassCleanup(folder.cleanup)
        cls.site = Path(folder.name) / "site"
        shutil.copytree(ROOT / "examples/web", cls.site)
        for path in ROOT.glob("tests/web/*js"):
            shutil.copy(path, cls.site)
        (cls.site / "package.json").write_text('{"type": "module"}')
        for command in (["npm", "install", "--silent", "--offline", Path(os.environ["PACKAGE"]).resolve()],
                        [BUILD / "bin/qskinpack", ROOT / "testdata/gltf/hero.glb", "-o", "hero.qsk"]):
            subprocess.run(command, cwd=cls.site, check=True, stdout=subprocess.DEVNULL)

    def in_site(self, *command):
        done = subprocess.run(command, cwd=self.site, capture_output=True, text=True)
        return done.returncode, done.stdout + done.stderr

    def test_under_node(self):
        (self.site / "script.json").write_text(json.dumps({"steps": SCRIPT}))
        for name, flags in ("wave", ["--clip=wave", "--time=0.3"]), ("mixed", ["--script", self.site / "script.json", "--time=0.45"]):
            (self.site / f"{name}.json").write_text(self.tool("qskinplay", "pose", self.site / "hero.qsk", *flags).stdout)
        mesh, clip = ROOT / "testdata/md5/arm.md5mesh", ROOT / "testdata/md5/bend.md5anim"
        self.tool("qskinpack", mesh, "-o", self.site / "arm.qsk")
        self.tool("qskinpack", mesh, clip, "--clips-only", "-o", self.site / "bend.qsk")
        status, output = self.in_site("node", "--expose-gc", "package.test.mjs")
        self.assertEqual(status, 0, output)

    def test_the_types_accept_the_example_and_refuse_a_mistake(self):
        (self.site / "wrong.ts").write_text("import { createSpinner } from 'qskin';\ncreateSpinner({ drag: 'gripe' });\n")
        _, output = self.in_site("tsc", "--noEmit", "--strict", "--checkJs", "--target", "es2022", "--module", "node16",
                                 "main.js", "wrong.ts")
        self.assertRegex(output, r"\Awrong.ts\(2,17\): error [^\n]*gripe[^\n]*\n\Z")

    def test_every_flag_of_the_motion_is_an_option(self):
        sections = re.findall(r"^(?:Physics|Hit test|Geometry).*\n((?: .*\n)+)", self.tool("qrotsim", "replay", "--help").stdout, re.M)
        flags = set(re.findall(r"^  (--[\w-]+)", "".join(sections), re.M)) - {"--viewport"}
        types = (self.site / "node_modules/qskin/spinner.d.ts").read_text()
        options = set(re.findall(r"^    (\w+)\?:", types.split("interface SpinState")[0], re.M))
        self.assertGreater(len(flags), 15)
        self.assertEqual(flags - set(flags_of(dict.fromkeys(options, True))), set())
        self.assertEqual(options - NOT_COMPARED, {name for feel in FEELS for name in feel})

    def test_every_flag_of_the_player_is_offered(self):
        headers = "".join(path.read_text() for path in ROOT.glob("lib/include/qskin/*.h"))
        flags = set(re.findall(r"QS_((?:PLAY|ROOT|REACH|EVENT|DRAG|ATTRIBUTE)_\w+) = ", headers)) - {"ATTRIBUTE_COUNT"}
        self.assertGreater(len(flags), 20)
        self.assertEqual(flags - set(re.findall(r"CONSTANT\((\w+)", (ROOT / "web/layout.c").read_text())), set())

    def open_page(self, touch):
        server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(QuietFiles, directory=self.site))
        threading.Thread(target=server.serve_forever, daemon=True).start()
        self.addCleanup(server.server_close)
        self.addCleanup(server.shutdown)
        self.browser = Chromium(self.site.parent / f"profile-{touch}", with_webgl=True)
        self.addCleanup(self.browser.close)
        self.browser.new_page()
        self.browser.call("Emulation.setDeviceMetricsOverride", width=WIDTH, height=HEIGHT, mobile=touch, deviceScaleFactor=1)
        self.browser.call("Emulation.setTouchEmulationEnabled", enabled=touch)
        self.browser.call("Page.navigate", url=f"http://127.0.0.1:{server.server_port}/")
        self.browser.wait_for("Page.loadEventFired")
        self.probe(f"watch({json.dumps(FEELS[1:])})")

    def probe(self, expression):
        answer = self.browser.call("Runtime.evaluate", expression=f"import('./probe.js').then(probe => probe.{expression})",
                                   returnByValue=True, awaitPromise=True)
        self.assertNotIn("exceptionDetails", answer)
        self.assertEqual([e for e in self.browser.events if e.get("method") == "Runtime.exceptionThrown"], [])
        return answer["result"].get("value")

    def drag(self, touch):
        """Two curved flicks, of which the second leaves the ball. Events carry their times, so load changes nothing."""
        clock = time.time()
        for points in ([(170 + 9 * i, 230 - i * i // 4) for i in range(14)], [(250 + i * i, 150 + 8 * i) for i in range(15)]):
            clock += 0.4
            for i, (x, y) in enumerate(points + points[-1:]):
                clock += 0.023
                phase = 0 if i == 0 else 1 if i < len(points) else 2
                if touch:
                    self.browser.call("Input.dispatchTouchEvent", type=("touchStart", "touchMove", "touchEnd")[phase],
                                      touchPoints=[{"x": x, "y": y}] if phase < 2 else [], timestamp=clock)
                else:
                    self.browser.call("Input.dispatchMouseEvent", type=("mousePressed", "mouseMoved", "mouseReleased")[phase],
                                      x=x, y=y, button="left", buttons=int(phase < 2), clickCount=1, timestamp=clock)

    def assert_spins_as_qrotsim_does(self):
        (self.scratch / "drag.csv").write_text(self.probe("finish(2.5)"))
        for feel, got in zip(FEELS, self.probe("logs"), strict=True):
            with self.subTest(feel):
                self.tool("qrotsim", self.scratch / "drag.csv", f"--viewport={WIDTH}x{HEIGHT}", "--duration=2.4",
                          "--log", self.scratch / "log.csv", *flags_of(feel))
                rows = csv.DictReader((self.scratch / "log.csv").read_text().splitlines())
                want = [[float(row["q" + axis]) for axis in "xyzw"] for row in rows]
                self.assertGreaterEqual(len(got), len(want))
                self.assertGreater(max(abs(a - b) for q in want for a, b in zip(q, want[0])), 0.1)
                self.assertLess(max(abs(a - b) for p, q in zip(got, want) for a, b in zip(p, q)), 1e-9)

    def picture(self, name, arguments):
        path = BUILD / "web" / f"{name}.png"
        path.write_bytes(base64.b64decode(self.probe(f"picture({arguments})").partition(",")[2]))
        return path

    def test_a_mouse_spins_the_character(self):
        self.open_page(touch=False)
        self.drag(touch=False)
        self.assert_spins_as_qrotsim_does()
        front = self.picture("front", "'wave', 0.2, [0, 0, 0, 1]")
        later = self.picture("later", "'run', 0.2, [0, 0, 0, 1]")
        spun = self.picture("spun", "'wave', 0.2")
        self.tool("qskinplay", self.site / "hero.qsk", "--clip=wave", "--fps=5", "--frames=1:2", "--camera=front", "--fov=0",
                  "--background=transparent", "-o", "played")
        played = outline_of(self.scratch / "played/frame_00001.png")
        likeness = [len(played & outline) / len(played | outline) for outline in map(outline_of, (front, later, spun))]
        self.assertGreater(likeness[0], 0.93, likeness)
        self.assertLess(max(likeness[1:]), 0.85, likeness)
        self.assertEqual(self.probe("morphed(0)"), self.probe("morphed(0)"))
        self.assertNotEqual(self.probe("morphed(0)"), self.probe("morphed(1)"))
        self.assertEqual(self.probe(f"refused({TECHNIQUES})"), [])

    def test_a_finger_spins_the_character(self):
        self.open_page(touch=True)
        self.drag(touch=True)
        self.assert_spins_as_qrotsim_does()


if __name__ == "__main__":
    unittest.main()
