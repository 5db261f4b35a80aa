from replaying import FLICKS, SWIPE, ReplayTest, later


class ExpectLog(ReplayTest):
    def setUp(self):
        super().setUp()
        self.golden = self.scratch / "golden.csv"
        self.qrotsim(FLICKS, "--log", self.golden)
        self.lines = self.golden.read_text().splitlines(keepends=True)

    def expect(self, *flags, status=0):
        return self.qrotsim(FLICKS, "--expect-log", "golden.csv", *flags, status=status).stderr

    def test_the_same_run_matches_exactly_at_any_frame_rate(self):
        for flags in ([], ["--fps", 24], ["--fps", 144], ["--frames", "10:20"]):
            self.assertIn("frames match, within 0 rad", self.expect("--max-angle", 0, *flags))

    def test_a_change_says_when_and_by_how_much(self):
        self.assertRegex(self.expect("--mass", 0.8001, status=1), r"first at 0\.\d+ s; the worst is 0\.000\d+ rad")

    def test_max_angle_in_either_unit(self):
        for angle, status in (("0.1", 0), ("0.1rad", 0), ("0.1deg", 1), ("5deg", 0), ("wide", 2), ("-1", 2)):
            self.expect("--damping", 1.2, f"--max-angle={angle}", status=status)

    def test_a_log_that_does_not_cover_the_run_fails(self):
        self.assertIn("--duration", self.expect("--duration", 2, status=1))
        for lines in (self.lines[:2], self.lines[:300], self.lines[:1] + self.lines[9:]):
            self.golden.write_text("".join(lines))
            self.assertIn("the log runs from", self.expect(status=1))

    def test_comparing_no_frames_is_bad_usage(self):
        self.assertIn("pick none", self.expect("--frames", "900:950", status=2))

    def test_a_stroke_added_at_the_end_fails(self):
        self.qrotsim(self.trace(), "--log", self.golden)
        self.qrotsim(self.trace(SWIPE + later(SWIPE, 30)), "--expect-log", self.golden, status=1)

    def test_a_log_saved_by_a_spreadsheet(self):
        text = "".join(self.lines).replace(",", ";").replace(".", ",").upper() + ";;;\n"
        self.golden.write_text(text, encoding="utf-16", newline="\r\n")
        self.expect()

    def test_a_title_a_row_of_units_and_quoted_decimal_commas(self):
        rows = [[f"{float(cell) * (1 if i else 1000)!r}" for i, cell in enumerate(line.split(","))] for line in self.lines[1:]]
        body = "".join('"' + '","'.join(cell.replace(".", ",").replace("-", "\u2212") for cell in row) + '"\n' for row in rows)
        self.golden.write_text(f"Golden run, in time\n\n{self.lines[0]}(ms),,,,,rad/s\n{body}", encoding="utf-8")
        self.expect()

    def test_a_broken_log_is_bad_input(self):
        head = "time,qx,qy,qz,qw\n0,0,0,0,1\n"
        for text, says in (("", "golden.csv"), (self.lines[0], "no rows"),
                           ("# a trace\ntime,x\n", ":2:1: there is no column qx"),
                           (head + "1,0,0,nan,1\n", ":3:7: qz"), (head + "1,0,0\n", ":3:1: qz"),
                           (head + "0,0,0,0,1\n", ":3:1: the times must rise"), (head + "1,0,0,0,0\n", "unit length"),
                           (head + "#DIV/0!,0,0,0,1\n", ":3:1: time is '#DIV/0!'"),
                           (head + "1e9,0,0,0,1\n", "max_seconds")):
            self.golden.write_text(text)
            self.assertIn(says, self.expect(status=2))

    def test_the_stored_log_is_never_overwritten(self):
        self.expect("--log", "golden.csv", "--mass", 1, status=2)
        self.assertEqual(self.golden.read_text(), "".join(self.lines))
