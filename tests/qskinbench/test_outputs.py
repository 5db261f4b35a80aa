import csv
import json
import statistics
import subprocess
import sys
import unittest
import xml.etree.ElementTree as ElementTree
from pathlib import Path

from made_runs import QUAT, ROWS, StoredRunTest
from support.tools import TESTDATA

FROZEN = TESTDATA / "benchmark/run-1.json"
KINDS = ("json", "csv", "md", "xml", "html", "txt")
GOOGLE_COMPARE = Path("/usr/share/benchmark/compare.py")


class Outputs(StoredRunTest):
    def report(self, run):
        self.bench("report", run, *(f"-oout.{kind}" for kind in KINDS))
        return {kind: (self.scratch / f"out.{kind}").read_text() for kind in KINDS}

    def test_the_frozen_run_opens_with_its_figures(self):
        frozen = json.loads(FROZEN.read_text())
        outputs = self.report(FROZEN)
        again = json.loads(outputs["json"])
        for key in ("not_timed", "uniforms", "frame_png"):
            self.assertEqual(again[key], frozen[key])
        for row in csv.DictReader(outputs["csv"].splitlines()):
            times = [entry["real_time"] for entry in frozen["benchmarks"] if entry["name"] == row["name"]]
            self.assertEqual(row["status"], "timed" if times else "skipped")
            self.assertNotIn(None, [*row, *row.values()])
            if times:
                self.assertAlmostEqual(float(row["frame_ns"]) / statistics.median(times), 1, 5)
        self.bench("compare", FROZEN, "out.json", "--absolute", "--threshold", 0)

    def test_every_output_labels_a_software_renderer(self):
        outputs = self.report(FROZEN)
        self.assertIs(json.loads(outputs["json"])["context"]["software_renderer"], True)
        self.assertEqual(next(csv.DictReader(outputs["csv"].splitlines()))["software_renderer"], "true")
        for kind in ("md", "xml", "html", "txt"):
            self.assertIn("a software renderer", outputs[kind])

    def test_the_page_has_its_charts_and_loads_nothing(self):
        page = self.report(FROZEN)["html"]
        tree = ElementTree.fromstring(page)
        self.assertEqual([heading.text for heading in tree.iter("h2")],
                         ["Sweeps", "Speed against the baseline", "Joint capacity", "The frame", "Every row"])
        self.assertEqual([node.get("src")[:22] for node in tree.iter() if node.get("src") or node.get("href")],
                         ["data:image/png;base64,"])
        self.assertNotRegex(page.replace(tree.find(".//img").get("src"), ""), r"\b(nan|inf)\b")

    def test_the_conclusion_says_who_wins(self):
        for factors, words in (({QUAT: 0.8}, "quaternions are faster"), ({QUAT: 1.3}, "matrices are faster"),
                               ({QUAT: 0.8, ROWS[1]: 0.6}, "matrices are faster"), ({}, "too close to tell")):
            self.assertIn(words, self.bench("report", self.made("run", factors)).stdout)

    def test_the_conclusion_speaks_of_a_users_shader(self):
        mine = "gpu/vertex/mine/ubo"
        for rows, words in (([ROWS[0], mine], "mine beats the best matrices in 1 of 1 workload, and loses in 0."),
                            ([*ROWS, mine], "quaternions and the best matrices are too close")):
            table = self.bench("report", self.made("run", {mine: 0.5}, rows=rows, noise=0)).stdout
            self.assertIn("vertex (ubo): mine is faster than mat4 (2.00 times its speed)", table)
            self.assertIn("Conclusion: " + words, table)

    def test_a_warning_gives_its_worst_group(self):
        rows = [f"gpu/{stage}/{name}/ubo" for stage in ("vertex", "frame") for name in ("mat4", "mat4-again")]
        table = self.bench("report", self.made("run", {rows[1]: 1 / 1.1, rows[3]: 1 / 1.3}, rows=rows, noise=0)).stdout
        self.assertIn("in gpu/frame the baseline differs from itself by up to 30%", table)

    def test_a_technique_has_one_colour_in_every_chart(self):
        rows = [f"{row}/{axis}:{value}" for axis, some in (("joints", ROWS), ("weights", ROWS[2:]))
                for row in some for value in (1, 2)]
        page = ElementTree.fromstring(self.report(self.made("run", rows=rows))["html"])
        charts = [list(svg) for svg in page.iter("svg")]
        dots = [dot.get("fill") for chart in charts[:2] for dot, name in zip(chart, chart[1:]) if name.text == "quat"]
        self.assertEqual(dots, ["#2563eb"] * 2)

    def test_controls_raise_warnings(self):
        again, passthrough = "gpu/vertex/mat4-again/ubo", "gpu/vertex/passthrough/ubo"
        rows = ROWS + [again, passthrough]
        self.assertNotIn("Warning", self.bench("report", self.made("run", {passthrough: 0.5}, rows=rows)).stdout)
        table = self.bench("report", self.made("run", {again: 1.2}, rows=rows)).stdout
        self.assertIn("Warning: noise", table)
        self.assertIn("skipping the work", " ".join(table.split()))

    def test_hostile_names_stay_text_and_lines_fit(self):
        hostile = '=<script>"|\x1b[2J&'
        rows = ROWS + [f"gpu/vertex/{hostile}/ubo", "gpu/vertex/quat/ubo/" + "long" * 30]
        run = self.made("run", rows=rows, renderer=hostile, model=hostile + "m" * 200)
        outputs = self.report(run)
        self.assertEqual(json.loads(outputs["json"])["context"]["renderer"], hostile)
        self.assertTrue(next(csv.DictReader(outputs["csv"].splitlines()))["renderer"].startswith("'="))
        self.assertEqual(len(ElementTree.fromstring(outputs["xml"]).findall(".//testcase")), len(rows))
        self.assertIsNone(ElementTree.fromstring(outputs["html"]).find(".//script"))
        self.assertNotIn("<script>", outputs["md"])
        for text in (outputs["txt"], self.bench("compare", run, run).stdout):
            self.assertNotIn("\x1b", text)
            self.assertLessEqual(max(map(len, text.splitlines())), 100)

    def test_choosing_the_format(self):
        run = self.made("run")
        self.assertIn("names no format", self.bench("report", run, "-o", "summary", status=2).stderr)
        self.assertIn("Conclusion", self.bench("report", run, "-o", "summary", "--format", "md").stdout)
        self.assertEqual((self.scratch / "summary").read_text(), self.bench("report", run, "--format", "md").stdout)
        self.assertEqual(self.bench("report", run, "-o", "-").stdout, self.bench("report", run, "--json").stdout)
        self.bench("report", run, "-o", "kept.csv", "-o", "/dev/full", "--format", "md", status=3)
        self.assertFalse((self.scratch / "kept.csv").exists())

    @unittest.skipUnless(GOOGLE_COMPARE.exists(), "libbenchmark-tools is not installed")
    def test_google_benchmarks_compare_accepts_the_json(self):
        self.report(FROZEN)
        done = subprocess.run([sys.executable, GOOGLE_COMPARE, "--no-color", "benchmarks", FROZEN,
                               self.scratch / "out.json"], capture_output=True, text=True)
        if "ModuleNotFoundError" in done.stderr:
            self.skipTest("compare.py needs numpy and scipy")
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertRegex(done.stdout, r"cpu/skin/simd/instances:3_pvalue .* 9 vs 9")
