"""info, convert, the choice of strokes and the geometry."""

from replaying import FLICKS, SWIPE, ReplayTest, later

THREE = later(SWIPE, 7) + later(SWIPE, 7.5) + later(SWIPE, 60)


class Strokes(ReplayTest):
    def presses(self, *flags):
        return [(s["index"], round(s["time"], 9)) for s in self.json("info", self.trace(THREE), *flags)["strokes"]]

    def test_info(self):
        want = {"index": 0, "time": 0, "duration": 0.3, "start": [60, 100], "end": [140, 100], "samples": 3}
        self.assertEqual(self.json("info", self.trace())["strokes"], [want])
        self.assertRegex(self.qrotsim("info", "drag.csv").stdout, r"(?s)format: +csv.* 0\.300 +3 +60,100 to 140,100")

    def test_picking(self):
        self.assertEqual(self.presses(), [(0, 0), (1, 0.5), (2, 53)])
        self.assertEqual(self.presses("--strokes", "1:"), [(1, 0), (2, 52.5)])
        self.assertEqual(self.presses("--strokes", "1:2"), [(1, 0)])
        self.refused("drag.csv", "--strokes", "3:9", says=["drag.csv", "has 3"])

    def test_max_gap(self):
        self.assertEqual(self.presses("--max-gap", 1), [(0, 0), (1, 0.5), (2, 1.8)])
        self.assertEqual(self.presses("--max-gap", 0), [(0, 0), (1, 0.3), (2, 0.6)])

    def test_time_unit(self):
        self.assertEqual(self.presses("--time-unit", "ms")[2], (2, 0.053))

    def test_standard_input(self):
        self.assertEqual(self.qrotsim("-", "--log", "-", input=FLICKS.read_text()).stdout,
                         self.qrotsim(FLICKS, "--log", "-").stdout)

    def test_a_converted_recording_replays_to_the_same_bits(self):
        for trace in (FLICKS, self.trace(THREE, header="")):
            flags = ("--strokes", "1:", "--max-gap", 0.1)
            self.qrotsim("convert", trace, *flags, "-o", "new.csv")
            self.assertEqual(self.json("info", "new.csv")["geometry"]["ball_radius_from"], "file")
            self.assertEqual(self.log("new.csv", "--fov", 50), self.log(trace, *flags, "--fov", 50))


class Geometry(ReplayTest):
    def ball(self, header, *flags, rows=SWIPE):
        found = self.json("info", self.trace(rows, header), *flags)["geometry"]
        return found["ball_center"], found["ball_center_from"], found["ball_radius"], found["ball_radius_from"]

    def test_from_the_viewport(self):
        self.assertEqual(self.ball("# viewport: 390x844\n"), ([195, 422], "viewport", 156, "viewport"))
        self.assertEqual(self.ball("# viewport: 390x844\n", "--viewport", "100x50"),
                         ([50, 25], "viewport", 20, "viewport"))

    def test_flags_override_the_file_one_by_one(self):
        self.assertEqual(self.ball("# ball: 1,2,3\n", "--ball-radius", 9), ([1, 2], "file", 9, "flag"))
        self.assertEqual(self.ball("# ball: 1,2,3\n", "--ball-center=-5,0"), ([-5, 0], "flag", 3, "file"))

    def test_a_fit_holds_all_the_strokes(self):
        rows = [(0, "down", 100, 500), (1, "up", 200, 500), (2, "down", 900, 500), (3, "up", 1000, 500)]
        self.assertEqual(self.ball("", "--strokes", "0:1", rows=rows), ([550, 500], "fit", 500, "fit"))

    def test_a_fit_does_not_magnify_a_tap(self):
        self.assertEqual(self.ball("", rows=[(0, "down", 50, 50), (0.1, "up", 51, 50)])[2], 100)

    def test_a_replay_says_which(self):
        self.assertIn("viewport 200x200 (from the file)", self.qrotsim(self.trace(), "--log", "-").stderr)
        self.assertIn("radius 100 (fitted to the strokes)", self.qrotsim(self.trace(header="")).stderr)
