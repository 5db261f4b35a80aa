"""Drags across record.html in headless Chromium, saves, and replays the file. `make test-browser` runs this."""

import base64
import csv
import json
import math
import tempfile
import time
import unittest

from browser.chromium import Chromium
from support.tools import BUILD, ROOT, ToolTest


class RecordPage(ToolTest):
    @classmethod
    def setUpClass(cls):
        profile = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        cls.addClassCleanup(profile.cleanup)
        cls.browser = Chromium(profile.name)
        cls.addClassCleanup(cls.browser.close)

    def tearDown(self):
        self.assertEqual([e for e in self.browser.events if e.get("method") == "Runtime.exceptionThrown"], [])

    def resize(self, width, height, phone=False):
        self.browser.call("Emulation.setDeviceMetricsOverride", width=width, height=height, mobile=phone,
                          deviceScaleFactor=2 if phone else 1)
        self.browser.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")

    def open(self, width, height, phone=False):
        self.browser.new_page()
        self.browser.call("Browser.setDownloadBehavior", behavior="allow", downloadPath=str(self.scratch),
                          eventsEnabled=True)
        self.resize(width, height, phone)
        self.browser.call("Emulation.setTouchEmulationEnabled", enabled=phone, maxTouchPoints=5)
        self.browser.call("Page.navigate", url=(ROOT / "tools/qrotsim/record.html").as_uri())
        self.browser.wait_for("Page.loadEventFired")
        # Events carry their own times, so a busy machine changes nothing.
        self.clock = time.time()

    def box(self, name):
        return self.browser.evaluate(f"document.getElementById('{name}').getBoundingClientRect().toJSON()")

    def on_ball(self, right, down):
        """A point of the window, given in radii from the centre of the ball as drawn."""
        box = self.box("ball")
        return {"x": box["x"] + box["width"] * (1 + right) / 2, "y": box["y"] + box["height"] * (1 + down) / 2}

    def mouse(self, kind, point, wait=0.025, button="left"):
        self.clock += wait
        self.browser.call("Input.dispatchMouseEvent", type="mouse" + kind, button=button, clickCount=1,
                          timestamp=self.clock, **point)

    def touch(self, kind, *fingers, wait=0.025):
        self.clock += wait
        self.browser.call("Input.dispatchTouchEvent", type="touch" + kind, timestamp=self.clock,
                          touchPoints=[{"id": number, **point} for number, point in fingers])

    def drag(self, points, button="left"):
        self.mouse("Pressed", points[0], button=button)
        for point in points[1:]:
            self.mouse("Moved", point, button=button)
        self.mouse("Released", points[-1], wait=0.01, button=button)

    def click(self, name):
        box = self.box(name)
        self.drag([{"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}])

    def save(self, screenshot):
        """The strokes of the saved file."""
        (BUILD / screenshot).write_bytes(base64.b64decode(self.browser.call("Page.captureScreenshot")["data"]))
        self.click("save")
        self.browser.wait_for("Browser.downloadProgress", state="completed")
        done = self.tool("qrotsim", "info", "drag.csv", "--json")
        self.assertEqual(done.stderr, "")
        return json.loads(done.stdout)["strokes"]

    def assert_turn(self, axis, degrees):
        """The replay gets no geometry flags, so it is right only if the file's ball is the one on the page."""
        log = self.tool("qrotsim", "replay", "drag.csv", "--drag", "direct", "--duration", 3, "--log", "-").stdout
        last = list(csv.DictReader(log.splitlines()))[-1]
        for name in "xyz":
            self.assertAlmostEqual(float(last["q" + name]), math.sin(math.radians(degrees / 2)) * (name == axis), delta=0.003)

    def test_a_mouse_drag_replays_as_drawn(self):
        self.open(800, 600)
        self.assertTrue(self.browser.evaluate("document.getElementById('save').disabled"))
        self.mouse("Moved", self.on_ball(0, 0), button="none")
        self.drag([self.on_ball(0, 0), self.on_ball(0, 0.5)], button="right")
        self.drag([self.on_ball(i / 10 - 0.5, 0) for i in range(11)])
        [stroke] = self.save("record-mouse.png")
        self.assertAlmostEqual(stroke["duration"], 0.26, delta=0.002)
        pad = self.box("pad")
        self.assertIn(f"# viewport: 800x{pad['height']}\n", (self.scratch / "drag.csv").read_text())
        self.assert_turn("y", 60)

    def test_only_the_first_finger_is_recorded(self):
        self.open(390, 700, phone=True)
        path, second = [self.on_ball(0, i / 10 - 0.5) for i in range(11)], (2, self.on_ball(0.8, 0))
        self.touch("Start", (1, path[0]))
        self.touch("Start", (1, path[0]), second, wait=0)
        for point in path[1:]:
            self.touch("Move", (1, point), second)
        self.touch("End", (1, path[-1]), wait=0.01)
        self.touch("Start", second, (3, path[0]))
        self.touch("End")
        self.touch("Start", (1, path[5]))
        self.touch("Cancel", wait=0.1)
        drag, cancelled = self.save("record-touch.png")
        self.assertAlmostEqual(drag["duration"], 0.26, delta=0.002)
        self.assertEqual(cancelled["end"], cancelled["start"])
        self.assert_turn("x", 60)

    def test_undo_clear_and_a_resized_window_keep_the_geometry_true(self):
        self.open(800, 600)
        self.drag([self.on_ball(0, 0), self.on_ball(0, 0.5)])
        self.click("clear")
        self.drag([self.on_ball(-0.5, 0), self.on_ball(0, 0)])
        self.drag([self.on_ball(0, 0), self.on_ball(0, 0.5)])
        self.click("undo")
        self.resize(500, 640)
        self.drag([self.on_ball(0, 0), self.on_ball(0.5, 0)])
        self.assertEqual(len(self.save("record-resized.png")), 2)
        self.assert_turn("y", 60)


if __name__ == "__main__":
    unittest.main()
