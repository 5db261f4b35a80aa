from xml.etree import ElementTree

from replaying import FLICKS, SWIPE, ReplayTest, later, speed


class Plot(ReplayTest):
    def plot(self, *args):
        return ElementTree.fromstring(self.qrotsim(*args, "--plot", "-").stdout)

    def peak(self, svg):
        """The curve's highest value, read off the axis as a person would."""
        ticks = [(float(t.get("y")) - 4, float(t.text)) for t in svg.findall("{*}text[@text-anchor='end']")]
        top = min(float(point.split(",")[1]) for point in svg.find("{*}polyline").get("points").split())
        return ticks[-1][1] * (ticks[0][0] - top) / (ticks[0][0] - ticks[-1][0])

    def test_the_curve_is_the_logged_speed(self):
        want = max(map(speed, self.log(FLICKS, "--fps", 1000)))
        self.assertAlmostEqual(self.peak(self.plot(FLICKS)) / want, 1, delta=0.002)

    def test_a_long_run_keeps_its_peaks(self):
        want = max(map(speed, self.log(self.trace())))
        self.assertAlmostEqual(self.peak(self.plot("drag.csv", "--duration", 1800)) / want, 1, delta=0.01)

    def test_strokes_are_shaded(self):
        first, second = self.plot(self.trace(SWIPE + later(SWIPE, 0.9)), "--duration", 3).findall(".//{*}rect")
        self.assertAlmostEqual((float(second.get("x")) - float(first.get("x"))) / float(first.get("width")), 3, 3)

    def test_overlay(self):
        for overlay, names in (("direct", {"grip", "direct"}), ("torque,grip", {"grip", "torque"}),
                               ("all", {"torque", "grip", "direct", "per-frame", "fling", "orbit", "trackball"}),
                               ("grip:half-life=0.3,grip:grip=60", {"grip", "grip:half-life=0.3", "grip:grip=60"})):
            curves = self.plot(FLICKS, "--drag", "grip", "--overlay", overlay).findall("{*}polyline")
            self.assertEqual({curve.get("id") for curve in curves}, names)
            self.assertEqual(len({curve.get("points") for curve in curves}), len(names))
        self.refused(FLICKS, "--plot", "-", "--overlay", "grip,", says=["per-frame"])

    def test_svg_never_gets_a_bitmap_name(self):
        self.refused(FLICKS, "--plot", "speed.PNG", says=["speed.PNG", "writes SVG"])

    def test_a_hostile_name_stays_text_and_a_still_body_has_axes(self):
        name = "<script>&.csv"
        svg = self.plot(self.trace([(0, "down", 1, 1), (0, "up", 1, 1)], name=name))
        self.assertEqual(svg.find("{*}text").text, name)
        self.assertEqual(self.peak(svg), 0)
