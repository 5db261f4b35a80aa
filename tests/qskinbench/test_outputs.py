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

    def test_the_frozen_runs_of_1_1_keep_every_field(self):
        for name in ("run-1.1.json", "compiler-1.1.json"):
            frozen = json.loads(FROZEN.with_name(name).read_text())
            again = json.loads(self.report(FROZEN.with_name(name))["json"])
            self.assertEqual(again.get("frame_png"), frozen.get("frame_png"))
            entries = [(frozen["context"], again["context"])]
            for key in ("benchmarks", "summary", "not_timed", "compiler", "uniforms"):
                self.assertEqual(len(again[key]), len(frozen[key]))
                entries += zip(frozen[key], again[key])
            for old, new in entries:
                for field, value in old.items():
                    if isinstance(value, float):
                        self.assertAlmostEqual(new[field] / value, 1, 12, field)
                    else:
                        self.assertEqual(new[field], value, field)

    def test_the_frozen_run_of_1_1_gates_by_its_yardsticks(self):
        baseline = FROZEN.with_name("run-1.1.json")
        slower = json.loads(baseline.read_text())
        for sample in slower["benchmarks"]:
            sample["items_per_second"] /= 2 if "yardstick" in sample["name"] else 8
        (self.scratch / "new").write_text(json.dumps(slower))
        rows = json.loads(self.bench("compare", baseline, "new", "--json", status=1).stdout)["rows"]
        self.assertEqual([row["name"] for row in rows if row["verdict"] == "slower"],
                         ["gpu/frame/mat4/ubo", "gpu/frame/quat/ubo", "cpu/skin/simd"])
        self.assertLess({row["name"] for row in rows}, set(self.bench("list", "--like", baseline).stdout.split()))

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

    def said(self, run):
        return " ".join(self.bench("report", run).stdout.split())

    def edited(self, run, edit):
        stored = json.loads((self.scratch / run).read_text())
        edit(stored)
        (self.scratch / run).write_text(json.dumps(stored))
        return run

    def test_the_conclusion_says_who_wins(self):
        for factors, words in (({QUAT: 0.8}, "quaternions are faster"), ({QUAT: 1.3}, "matrices are faster"),
                               ({QUAT: 0.8, ROWS[1]: 0.6}, "matrices are faster"),
                               ({}, "quaternions and matrices tie, within 3%")):
            said = self.said(self.made("run", factors))
            self.assertIn("Conclusion: in the vertex stage alone, " + words, said)
            self.assertIn("There is no result for a whole frame", said)

    def test_the_conclusion_leads_with_the_frame(self):
        run = self.made("run", {QUAT: 0.8}, rows=[*ROWS, "gpu/frame/mat4/ubo", "gpu/frame/quat/ubo"])
        self.assertRegex(self.bench("report", run, "--format", "md").stdout.splitlines()[2],
                         "^Conclusion: in a whole frame, quaternions and matrices tie.* "
                         "In the vertex stage alone, quaternions are faster")

    def test_a_wide_interval_is_no_tie_even_in_a_sweep(self):
        for rows, words in ((ROWS, "the result is inconclusive"),
                            ([f"{row}/joints:{count}" for row in ROWS for count in (8, 9)],
                             "slower in 0 and tied in 0; the result is inconclusive in 2")):
            self.assertIn(words, self.said(self.made("run", rows=rows, noise=0.2)))

    def test_a_difference_within_the_controls_error_gets_no_verdict(self):
        again = "gpu/vertex/mat4-again/uniform"
        rows = [*ROWS, again, "gpu/vertex/mat4/uniform"]
        for quat, control, verdict in ((1.06, 1.0, "faster"), (1.06, 1.07, "inconclusive"), (0.94, 1.07, "inconclusive"),
                                       (1.0, 1.07, "inconclusive"), (1.0, 1.02, "tie"), (0.9, 1.07, "slower")):
            run = self.made("run", {QUAT: 1 / quat, again: 1 / control}, rows=rows, noise=0)
            summary = json.loads(self.bench("report", run, "--json").stdout)["summary"]
            self.assertEqual(summary[2]["verdict"], verdict, (quat, control))

    def test_speeds_agree_with_their_ratios(self):
        """quat is 5% faster in eight processes of nine, yet its plain median is the slower one."""
        def load(stored):
            for sample in stored["benchmarks"]:
                if sample["repetition_index"] < (5 if sample["name"] == QUAT else 4):
                    sample["items_per_second"] /= 2

        outputs = self.report(self.edited(self.made("run", {QUAT: 1 / 1.05}, noise=0), load))
        self.assertRegex(outputs["txt"], r"(?s)mat4/ubo +20\.0 .*quat/ubo +21\.0 +1\.05 ")
        for rows in (json.loads(outputs["json"])["summary"], list(csv.DictReader(outputs["csv"].splitlines()))):
            self.assertAlmostEqual(float(rows[2]["items_per_second"]), 21e6, delta=1)

    def test_the_conclusion_says_when_quaternions_cannot_hold_the_model(self):
        self.assertRegex(self.said(self.made("run", stretch=0.0314)), r"cannot hold this model: .* up to 3\.14% of")
        self.assertNotIn("cannot hold", self.said(self.made("run", stretch=1e-7)))

    def test_compiler_output_and_unmeasurable_rows_reach_every_format(self):
        lost = "gpu/feedback/quat/ubo"
        added = {"not_timed": [{"name": lost, "status": "unmeasurable", "reason": "the driver skips it"}],
                 "compiler": [{"name": lost, "registers": 24, "scalar_registers": 0, "spills": 0, "instructions": 171,
                               "code_bytes": 936, "occupancy": 16}]}
        outputs = self.report(self.edited(self.made("run"), lambda stored: stored.update(added)))
        self.assertEqual({key: json.loads(outputs["json"])[key] for key in added}, added)
        row = list(csv.DictReader(outputs["csv"].splitlines()))[-1]
        self.assertEqual((row["status"], row["registers"], row["occupancy"]), ("unmeasurable", "24", "16"))
        self.assertEqual(ElementTree.fromstring(outputs["xml"]).find(".//skipped").text,
                         "unmeasurable: the driver skips it")
        for kind in ("txt", "md", "html"):
            self.assertRegex(outputs[kind], r"(?s)Compiler output, not timings.*24.*171.*936.*16")
            self.assertIn("Unmeasurable: the driver skips it", outputs[kind])
        self.assertIn("Nothing is concluded from 1 unmeasurable row", self.said("run"))

    def test_the_conclusion_speaks_of_a_users_shader(self):
        mine = "gpu/vertex/mine/ubo"
        for rows, words in (([ROWS[0], mine], "mine is faster"), ([*ROWS, mine], "quaternions and matrices tie")):
            said = self.said(self.made("run", {mine: 0.5}, rows=rows, noise=0))
            self.assertIn("vertex (ubo): mine is faster than mat4 (2.00 times its speed)", said)
            self.assertIn("Conclusion: in the vertex stage alone, " + words, said)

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

    def test_an_output_that_cannot_be_written_costs_no_other(self):
        run = self.made("run")
        done = self.bench("report", run, "-o", "/dev/full", "-o", "kept.csv", "-o", "run/inside.html", "-o", "kept.json",
                          "--format", "md", status=3)
        self.assertRegex(done.stderr, "(?s)/dev/full.*run")
        self.assertIn(QUAT, (self.scratch / "kept.csv").read_text())
        self.bench("compare", run, "kept.json")

    @unittest.skipUnless(GOOGLE_COMPARE.exists(), "libbenchmark-tools is not installed")
    def test_google_benchmarks_compare_gives_true_ratios_whatever_the_sizes(self):
        self.bench("report", self.made("old", noise=0), "--per-million", "-o", "a.json")
        self.bench("report", self.made("new", {QUAT: 1.25}, items=8000, noise=0), "--per-million", "-o", "b.json")
        done = subprocess.run([sys.executable, GOOGLE_COMPARE, "--no-color", "benchmarks", "a.json", "b.json"],
                              capture_output=True, text=True, cwd=self.scratch)
        if "ModuleNotFoundError" in done.stderr:
            self.skipTest("compare.py needs numpy and scipy")
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertRegex(done.stdout, r"mat4/ubo +[+-]0\.0000 ")
        self.assertRegex(done.stdout, r"quat/ubo +\+0\.2500 ")
        self.assertRegex(done.stdout, r"quat/ubo_pvalue .* 9 vs 9")
