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

    def test_the_frozen_run_of_2_0_keeps_its_advice_its_model_and_its_compiled_figures(self):
        frozen = json.loads(FROZEN.with_name("run-2.0.json").read_text())
        again = json.loads(self.report(FROZEN.with_name("run-2.0.json"))["json"])
        for key in ("technique", "storage", "by_speed", "characters"):
            self.assertEqual(again["advice"][key], frozen["advice"][key])
        self.assertEqual(again["compiled_for_gpu"]["costs"], frozen["compiled_for_gpu"]["costs"])
        self.assertEqual(again["character_png"], frozen["character_png"])

    def test_the_frozen_runs_keep_every_field(self):
        for name in ("run-1.1.json", "compiler-1.1.json", "run-2.0.json", "like-2.0.json"):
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
                        self.assertAlmostEqual(new[field], value, delta=1e-12 * value, msg=field)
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
                         ["Stage by stage", "Sweeps", "Speed against the baseline", "Joint capacity", "The frame", "Every row"])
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

    def advice(self, speeds, stages=("frame",), **context):
        """`speeds` maps TECHNIQUE/STORAGE, or STAGE/TECHNIQUE/STORAGE, to a speed. The passthroughs' default to 20."""
        speeds = {"passthrough/ubo": 20, "passthrough/ssbo": 20, **speeds}
        factors = {f"gpu/{stage}/{name}": 1 / speeds.get(f"{stage}/{name}", speed)
                   for stage in stages for name, speed in speeds.items() if name.count("/") == 1}
        run = self.made("run", factors, rows=list(factors), **{"software_renderer": False, "vertices": 1000, **context})
        return json.loads(self.bench("report", run, "--json").stdout)

    def choice(self, *args, **options):
        advice = self.advice(*args, **options)["advice"]
        return advice["technique"], advice["storage"], advice["by_speed"]

    def test_each_technique_is_judged_in_its_best_storage(self):
        speeds = {"mat4/ubo": 1, "mat3x4/ubo": 1.25, "quat/ubo": 1.6, "mat4/ssbo": 4, "mat3x4/ssbo": 5, "quat/ssbo": 4.5}
        report = self.advice(speeds, noise=0)
        self.assertEqual(self.choice(speeds), ("mat3x4", "ssbo", True))
        self.assertEqual((report["advice"]["characters"], round(report["advice"]["milliseconds"], 6)), (100, 1))
        self.assertIn("1.11 times the speed of its best rival, quat in a shader storage", report["advice"]["text"])
        self.assertTrue(report["stages"][0]["storages_disagree"])
        self.assertEqual(self.choice({**speeds, "quat/ubo": 6}), ("quat", "ubo", True))
        self.assertFalse(self.advice({**speeds, "quat/ssbo": 6})["stages"][0]["storages_disagree"])

    def test_where_speed_does_not_decide_size_does(self):
        tie = {"mat4/ubo": 1, "quat/ubo": 1, "quat-fold/ubo": 1, "mat4/ssbo": 1, "quat-fold/ssbo": 1, "quat-packed/ubo": 2}
        self.assertEqual(self.choice(tie), ("quat-fold", "ssbo", False))
        self.assertIn("tie within 3%. So the advice rests on size", self.advice(tie)["advice"]["text"])
        self.assertIn("the noise leaves open", self.advice(tie, noise=0.2)["advice"]["text"])
        self.assertIn("quat-packed/ubo is faster than", self.said(self.advice(tie) and "run"))
        self.assertEqual(self.choice({**tie, "quat-fold/ssbo": 0.5}), ("quat-fold", "ubo", False))
        self.assertEqual(self.choice({**tie, "quat-fold/ssbo": 0.5, "quat-fold/ubo": 0.5}), ("quat", "ubo", False))

    def test_a_stretched_model_gets_matrices_however_fast_quaternions_are(self):
        speeds = {"mat4/ubo": 1, "mat3x4/ubo": 1, "quat/ubo": 2}
        self.assertEqual(self.choice(speeds, stretch=0.0314), ("mat3x4", "ubo", False))
        self.assertRegex(self.said("run"), r"cannot hold this model: .* up to 3\.14% of")
        self.assertEqual(self.choice(speeds, stretch=1e-7), ("quat", "ubo", True))

    def test_a_blind_frame_passes_the_question_on_but_not_on_a_software_renderer(self):
        speeds = {"mat4/ubo": 1, "quat/ubo": 0.8, "frame/passthrough/ubo": 1, "frame/quat/ubo": 1}
        self.assertEqual(self.choice(speeds, ("frame", "vertex")), ("mat4", "ubo", True))
        self.assertEqual(self.choice(speeds, ("frame", "vertex"), software_renderer=True), ("quat", "ubo", False))

    def test_a_blind_stage_still_rules_out_what_is_far_slower(self):
        ubo = {"mat4/ubo": 1, "quat/ubo": 1, "passthrough/ubo": 1}
        self.assertEqual(self.choice({**ubo, "mat3x4/ssbo": 5}), ("mat3x4", "ssbo", True))
        self.assertEqual(self.choice({**ubo, "mat3x4/ssbo": 5, "passthrough/ssbo": 5}), ("mat3x4", "ssbo", False))
        self.assertEqual(self.choice({**ubo, "quat-fold/ubo": 0.5}), ("quat", "ubo", False))

    def test_a_later_stage_cannot_choose_a_storage_that_makes_frames_slow(self):
        speeds = {"mat4/ubo": 1, "quat/ubo": 1, "passthrough/ubo": 1, "mat4/ssbo": 5, "quat/ssbo": 5, "passthrough/ssbo": 5,
                  "vertex/mat4/ubo": 8, "vertex/passthrough/ubo": 20, "vertex/passthrough/ssbo": 20}
        self.assertEqual(self.choice(speeds, ("frame", "vertex")), ("quat", "ssbo", False))

    def test_a_stretched_model_gets_the_faster_matrices(self):
        self.assertEqual(self.choice({"mat4/ubo": 1, "mat3x4/ubo": 0.5, "quat/ubo": 2}, stretch=0.1), ("mat4", "ubo", False))

    def test_a_far_faster_storage_in_another_shard_is_advised(self):
        def split(stored):
            for sample in stored["benchmarks"]:
                sample["shard"] = 1 + ("ssbo" in sample["name"])

        self.advice({"mat4/ubo": 3, "quat/ubo": 3, "mat4/ssbo": 1, "quat/ssbo": 1})
        self.assertRegex(self.said(self.edited("run", split)), r"^Use quat .*\(ubo\)\. For a crowd")

    def test_the_advice_names_what_the_run_lacks(self):
        lacks = "has no passthrough.*not timed with a storage buffer"
        self.assertRegex(self.said(self.made("run", {QUAT: 0.5}, software_renderer=False)), lacks)
        self.assertNotRegex(self.advice({"mat4/ssbo": 1, "quat/ssbo": 2})["advice"]["text"], lacks.replace(".*", "|"))

    def test_on_a_software_renderer_only_a_wide_lead_decides(self):
        self.assertEqual(self.choice({"mat4/ubo": 1.06, "quat/ubo": 1}), ("mat4", "ubo", True))
        self.assertEqual(self.choice({"mat4/ubo": 1.06, "quat/ubo": 1}, software_renderer=True), ("quat", "ubo", False))
        self.assertIn("too small a difference on a software renderer", self.said("run"))
        self.assertEqual(self.choice({"mat4/ubo": 1.2, "quat/ubo": 1}, software_renderer=True), ("mat4", "ubo", True))

    def test_on_a_software_renderer_a_compilers_figures_can_outweigh_size(self):
        self.advice({"mat4/ubo": 1, "mat3x4/ubo": 1, "quat/ubo": 1}, software_renderer=True)
        for count, chosen in ((110, "quat"), (130, "mat3x4")):
            costs = [{"chip": "navi21", "technique": name, "storage": "ssbo", "instructions": figure}
                     for name, figure in (("mat4", 101), ("mat3x4", 100), ("quat", count))]
            self.edited("run", lambda stored: stored.update(compiled_for_gpu={"costs": costs}))
            self.assertRegex(self.said("run"), f"^Use {chosen} .* a real one .navi21. turns {chosen} into")

    def test_a_stage_that_skinning_does_not_limit_has_no_verdict_in_any_output(self):
        report = self.advice({"mat4/ubo": 1, "quat/ubo": 1.15, "passthrough/ubo": 1.05, "passthrough/ssbo": 1})
        self.assertEqual((report["stages"][0]["limited_by_skinning"], report["advice"]["by_speed"]), (False, False))
        for kind, text in self.report("run").items():
            self.assertIn("not limited by skinning", " ".join(text.split()), kind)
            self.assertNotRegex(text, r'quat/ubo[^\n]*[ ",>]faster', kind)
        slower = self.advice({"mat4/ubo": 1, "quat/ubo": 0.7, "passthrough/ubo": 1.05})
        self.assertEqual((slower["stages"][0]["limited_by_skinning"], slower["advice"]["technique"]), (True, "mat4"))

    def test_every_report_opens_with_the_advice_and_explains_its_controls(self):
        self.advice({"mat4/ubo": 1, "quat/ubo": 2, "mat4-again/ubo": 1, "yardstick/ubo": 1})
        outputs = self.report("run")
        openings = (outputs["txt"], outputs["md"].splitlines()[2], ElementTree.fromstring(outputs["html"]).find(".//p").text,
                    ElementTree.fromstring(outputs["xml"]).find("testsuite/system-out").text)
        for text in openings:
            self.assertTrue(text.startswith("Use quat (quaternions), with the joints in a uniform buffer"), text[:80])
        self.assertEqual([row["name"] for row in csv.DictReader(outputs["csv"].splitlines()) if row["advised"] == "true"],
                         ["gpu/frame/quat/ubo"])
        for kind in ("txt", "md", "html"):
            self.assertRegex(outputs[kind], "(?s)again is the baseline.*passthrough skins nothing.*yardstick is code")

    def test_a_wide_interval_is_no_tie_even_in_a_sweep(self):
        for rows, words in ((ROWS, "quat/ubo cannot be told from"),
                            ([f"{row}/joints:{count}" for row in ROWS for count in (8, 9)],
                             "win in 0 and tie in 0; the result is inconclusive in 2")):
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

    def test_storages_are_ranked_within_each_process_too(self):
        """The SSBO is 5% faster in eight processes of nine, yet its plain medians are the slower ones."""
        def load(stored):
            for sample in stored["benchmarks"]:
                if sample["repetition_index"] < (5 if "ssbo" in sample["name"] else 4):
                    sample["items_per_second"] /= 2

        self.advice({"mat4/ubo": 1, "quat/ubo": 2, "mat4/ssbo": 1.05, "quat/ssbo": 2.1}, noise=0)
        self.assertRegex(self.said(self.edited("run", load)), r"^Use quat .*\(ssbo\)\. For a crowd")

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
        for factor, advised in ((0.5, "mine (your own shader)"), (2, "quat")):
            said = self.said(self.made("run", {mine: factor, ROWS[1]: 2}, rows=[*ROWS, mine], noise=0))
            self.assertRegex(said, rf"mine/ubo is \w+ than mat4/ubo \({1 / factor:.2f} times its speed")
            self.assertTrue(said.startswith("Use " + advised), said[:40])

    def test_a_warning_gives_its_worst_group(self):
        rows = [f"gpu/{stage}/{name}/ubo" for stage in ("vertex", "frame") for name in ("mat4", "mat4-again")]
        table = self.bench("report", self.made("run", {rows[1]: 1 / 1.1, rows[3]: 1 / 1.3}, rows=rows, noise=0)).stdout
        self.assertIn("in gpu/frame the baseline differs from itself by up to 30%", " ".join(table.split()))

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
        self.assertIn("Warning: the machine is noisy", table)
        self.assertIn("gpu/vertex is not limited by skinning", " ".join(table.split()))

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
        self.assertIn("Use quat", self.bench("report", run, "-o", "summary", "--format", "md").stdout)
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
