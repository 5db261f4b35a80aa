import json
import subprocess
import xml.etree.ElementTree as ElementTree

from made_runs import QUAT, ROWS, YARDSTICK, StoredRunTest
from support.tools import BUILD


class Gate(StoredRunTest):
    def made(self, name, factors=None, rows=(*ROWS, YARDSTICK), **options):
        return super().made(name, factors, rows, **options)

    def verdicts(self, old, new, *options, status=0):
        done = self.bench("compare", old, new, "--json", *options, status=status)
        return {row["name"]: row["verdict"] for row in json.loads(done.stdout)["rows"] if row["verdict"] != "unchanged"}

    def edited(self, name, edit):
        """Calls `edit` with each sample of a stored run, and drops those for which it returns True."""
        stored = json.loads((self.scratch / name).read_text())
        stored["benchmarks"] = [sample for sample in stored["benchmarks"] if not edit(sample)]
        (self.scratch / name).write_text(json.dumps(stored))
        return name

    def test_a_row_that_feels_load_less_does_not_fail_against_a_busy_baseline(self):
        def load(sample):
            if sample["repetition_index"] < 8:
                sample["items_per_second"] /= 1.1 if sample["name"] == QUAT else 1.4

        self.assertEqual(self.verdicts(self.edited(self.made("old"), load), self.made("new")), {QUAT: "unsure"})

    def test_a_yardstick_from_another_shard_takes_out_no_drift(self):
        def move(sample):
            sample["shard"] = int(sample["name"] == QUAT)

        old, new = (self.edited(self.made(name, machine=machine), move) for name, machine in (("old", 1), ("new", 1.5)))
        self.assertEqual(self.verdicts(old, new, status=1), {QUAT: "slower"})

    def test_too_few_repetitions_in_either_run_are_refused(self):
        few = self.edited(self.made("few"), lambda sample: sample["repetition_index"] > 3)
        for runs in ((few, self.made("many")), ("many", few)):
            self.assertIn("fewer than 5 repetitions", self.bench("compare", *runs, status=2).stderr)

    def test_a_palette_that_no_longer_works_at_all_fails(self):
        path = self.scratch / self.made("new")
        path.write_text(json.dumps({**json.loads(path.read_text()), "uniforms": []}))
        self.assertIn("fell from 2048 to 0", self.bench("compare", self.made("old"), "new", status=1).stdout)

    def test_a_slower_machine_is_drift_unless_absolute(self):
        old, new = self.made("old"), self.made("new", machine=1.5)
        self.assertRegex(self.bench("compare", old, new).stdout, r"quat/ubo .* \+(49|50)\.\d%  \+(49|50)\.\d% .*unchanged")
        self.assertEqual(self.verdicts(old, new, "--absolute", status=1), dict.fromkeys([*ROWS, YARDSTICK], "slower"))

    def test_a_slowdown_of_every_row_but_the_yardstick_fails(self):
        rows = [*ROWS, YARDSTICK]
        old = self.made("old", rows=rows, busy=1)
        self.assertEqual(self.verdicts(old, self.made("new", rows=rows, machine=1.7, busy=1)), {})
        new = self.made("new", dict.fromkeys(ROWS, 1.25), rows=rows, machine=0.7, busy=1)
        self.assertEqual(self.verdicts(old, new, "-o", "gate.xml", status=1), dict.fromkeys(ROWS, "slower"))
        failures = ElementTree.parse(self.scratch / "gate.xml").findall(".//failure")
        self.assertEqual([failure.text for failure in failures], [failure.get("message") for failure in failures])
        self.assertRegex(failures[0].text, r"slower: \+2[45]\.\d% in time.*rule: yardstick")

    def test_a_process_whose_yardstick_waited_for_the_processor_is_left_out(self):
        def run(name, factors, **context):
            path = self.scratch / self.made(name, factors, rows=[*ROWS, YARDSTICK], **context)
            stored = json.loads(path.read_text())
            for sample in stored["benchmarks"]:
                if factors and sample["name"] == YARDSTICK and sample["repetition_index"] < 4:
                    sample["real_time"] *= 3
                    sample["items_per_second"] /= 3
            path.write_text(json.dumps(stored))
            return name

        self.assertEqual(self.verdicts(run("old", {}), run("new", {QUAT: 1.25}), status=1), {QUAT: "slower"})
        on_gpu = [run("old", {}, software_renderer=False), run("new", {QUAT: 1.25}, software_renderer=False)]
        self.assertEqual(self.verdicts(*on_gpu), {QUAT: "unsure"})

    def test_a_row_is_held_to_the_yardstick_most_like_it(self):
        for rows in ([f"cpu/skin/{name}" for name in ("yardstick-simd", "simd-mat3x4", "scalar", "yardstick")],
                     [YARDSTICK, QUAT, "gpu/vertex/quat/texture", "gpu/vertex/yardstick/texture"]):
            old = self.made("old", rows=rows)
            for slowed in (rows[:2], rows[2:]):
                self.assertEqual(self.verdicts(old, self.made("new", dict.fromkeys(slowed, 1.4), rows=rows)), {})

    def test_a_row_with_no_yardstick_is_judged_by_its_plain_times_with_a_warning(self):
        bare = ["gpu/frame/quat/ubo", "cpu/skin/scalar", "cpu/skin/simd"]
        rows = [*ROWS, YARDSTICK, *bare]
        old, new = self.made("old", rows=rows), self.made("new", rows=rows, machine=1.5)
        report = json.loads(self.bench("compare", old, new, "--json", status=1).stdout)["rows"]
        self.assertEqual([row["drift_rule"] for row in report], ["yardstick"] * 5 + ["none"] * 3)
        self.assertEqual(self.verdicts(old, new, status=1), dict.fromkeys(bare, "slower"))
        self.assertIn("Warning: the runs share no yardstick for 3 rows", self.bench("compare", old, old).stdout)
        self.assertNotIn("Warning", self.bench("compare", self.made("old"), self.made("new", machine=1.5)).stdout)

    def test_an_old_baseline_gates_the_rows_whose_work_is_the_same(self):
        old = self.made("old", workload_version=1)
        versions = {**dict.fromkeys([*ROWS, YARDSTICK], 1), QUAT: 2}
        new = self.made("new", {QUAT: 3}, versions=versions, workload_version=2)
        self.assertEqual(self.verdicts(old, new, "-o", "gate.xml"), {QUAT: "revised"})
        self.assertIn("store a new baseline",
                      ElementTree.parse(self.scratch / "gate.xml").find(".//skipped").text)
        self.assertIn("Warning: 1 revised row is not compared", self.bench("compare", old, new).stdout)
        new = self.made("new", {ROWS[0]: 1.3}, versions=versions, workload_version=2)
        self.assertEqual(self.verdicts(old, new, status=1), {ROWS[0]: "slower", QUAT: "revised"})
        rows = [*ROWS, YARDSTICK]
        done = self.bench("compare", self.made("old", rows=rows),
                          self.made("new", rows=rows, versions=dict.fromkeys(ROWS, 2)), status=2)
        self.assertIn("store a new baseline", done.stderr)

    def test_an_unmeasurable_row_gets_no_verdict(self):
        path = self.scratch / self.made("new", rows=[*ROWS[:2], YARDSTICK])
        lost = [{"name": name, "status": "unmeasurable", "reason": "skipped draws"} for name in ROWS[2:]]
        path.write_text(json.dumps({**json.loads(path.read_text()), "not_timed": lost}))
        self.assertEqual(self.verdicts(self.made("old"), "new"), dict.fromkeys(ROWS[2:], "unmeasurable"))
        self.assertIn("skipped draws", self.bench("compare", self.made("old", rows=[QUAT]), "new", status=2).stderr)

    def test_a_slower_row_is_named_even_on_a_faster_and_unsteady_machine(self):
        old, new = self.made("old", busy=2), self.made("new", {QUAT: 1.2}, machine=0.6, busy=2)
        self.assertEqual(self.verdicts(old, new, status=1), {QUAT: "slower"})
        self.assertEqual(self.verdicts(old, new, "--threshold", 30), {})

    def test_a_row_that_feels_load_more_fails_only_if_slower_under_the_same_load(self):
        def run(name, busy_processes, factor=1):
            path = self.scratch / self.made(name, {QUAT: factor})
            stored = json.loads(path.read_text())
            for sample in stored["benchmarks"]:
                if sample["repetition_index"] < busy_processes:
                    sample["items_per_second"] /= 1.6 if sample["name"] == QUAT else 1.3
            path.write_text(json.dumps(stored))
            return name

        self.assertEqual(self.verdicts(run("old", 0), run("new", 8)), {QUAT: "unsure"})
        self.assertEqual(self.verdicts("old", run("new", 8, factor=1.15), status=1), {QUAT: "slower"})

    def test_under_the_same_load_most_processes_need_be_slower_but_not_all(self):
        path = self.scratch / self.made("new", {QUAT: 1.2})
        stored = json.loads(path.read_text())
        for sample in stored["benchmarks"]:
            if sample["name"] == QUAT and sample["repetition_index"] < 3:
                sample["items_per_second"] *= 1.2 / 1.05
        path.write_text(json.dumps(stored))
        self.assertEqual(self.verdicts(self.made("old"), "new", status=1), {QUAT: "slower"})

    def test_the_passthrough_control_fails_only_in_absolute_terms(self):
        control = "gpu/vertex/passthrough/ubo"
        rows = [*ROWS[:3], control, YARDSTICK]
        old, new = self.made("old", {control: 0.5}, rows=rows), self.made("new", {control: 0.65}, rows=rows)
        self.assertEqual(self.verdicts(old, new), {control: "unsure"})
        self.assertEqual(self.verdicts(old, new, "--absolute", status=1), {control: "slower"})

    def test_a_row_that_skinning_does_not_limit_gets_no_verdict_and_a_gate_of_only_those_exits_2(self):
        frame = [f"gpu/frame/{name}/ubo" for name in ("mat4", "quat", "passthrough", "yardstick")]
        control = "gpu/vertex/passthrough/ubo"
        both = self.made("both", {control: 0.85, frame[2]: 0.95}, rows=[*ROWS, control, YARDSTICK, *frame])
        self.assertEqual(self.verdicts(both, both), dict.fromkeys(frame[:2], "not limited by skinning"))
        kinds = ("json", "csv", "md", "xml", "html", "txt")
        for run, status in ((both, 0), (self.made("blind", rows=frame), 2)):
            self.bench("compare", run, run, *(f"-ogate.{kind}" for kind in kinds), status=status)
            for kind in kinds:
                self.assertIn("not limited by skinning", " ".join((self.scratch / f"gate.{kind}").read_text().split()))
            self.assertEqual(json.loads((self.scratch / "gate.json").read_text())["passed"], status == 0)
            self.assertEqual(len(ElementTree.parse(self.scratch / "gate.xml").findall(".//failure")), status // 2)
        slower = self.made("new", dict.fromkeys(frame[:3], 1.3), rows=frame)
        self.assertEqual(self.verdicts("blind", slower, status=1)[frame[1]], "slower")

    def test_rows_that_repeat_their_skinning_differently_are_not_compared(self):
        path = self.scratch / self.made("new", {QUAT: 3})
        path.write_text(path.read_text().replace(f'"{QUAT}",', f'"{QUAT}", "repeats": 4,'))
        self.assertEqual(self.verdicts(self.made("old"), "new"), {QUAT: "revised"})

    def test_a_change_within_the_noise_passes(self):
        old = self.made("old", noise=0.6)
        self.chance.seed(1)  # so that the two runs have the same noise, and the change is all that parts them
        new = self.made("new", {QUAT: 1.15}, noise=0.6)
        self.assertEqual(self.verdicts(old, new), {QUAT: "unsure"})
        self.assertEqual(self.verdicts(new, old), {})

    def test_the_number_of_rows_is_allowed_for(self):
        """Judged one by one at 5%, 60 unchanged rows would fail 19 comparisons in 20."""
        rows = [f"gpu/vertex/t{number}/ubo" for number in range(60)]
        runs = [self.scratch / self.made(f"run-{number}", rows=rows, noise=0.3) for number in range(21)]
        alarms = sum(subprocess.run([BUILD / "bin/qskinbench", "compare", old, new, "--threshold", "0"],
                                    stdout=subprocess.DEVNULL).returncode for old, new in zip(runs, runs[1:]))
        self.assertLessEqual(alarms, 3)

    def test_sizes_may_differ(self):
        done = self.bench("compare", self.made("old"), self.made("new", items=8000), "--absolute")
        self.assertIn("the sizes differ", done.stdout)

    def test_faster_new_and_vanished_rows(self):
        new = self.made("new", {QUAT: 0.5}, rows=[*ROWS[:3], YARDSTICK, "gpu/vertex/mine/ubo"])
        self.assertEqual(self.verdicts(self.made("old"), new, status=1),
                         {QUAT: "faster", ROWS[3]: "vanished", "gpu/vertex/mine/ubo": "new"})

    def test_fewer_joints_fail_in_every_format(self):
        done = self.bench("compare", self.made("old"), self.made("new", joints=1024, driver="Mesa 99"),
                          *(f"-ogate.{kind}" for kind in ("xml", "md", "csv", "html")), status=1)
        self.assertIn("max_joints of quat/ubo fell from 2048 to 1024", done.stdout)
        self.assertIn("the driver differs", done.stdout)
        self.assertEqual(len(ElementTree.parse(self.scratch / "gate.xml").findall(".//failure")), 1)
        self.assertIn("max_joints/quat/ubo,fell", (self.scratch / "gate.csv").read_text())
        for kind in ("md", "html"):
            self.assertIn("fell from 2048", (self.scratch / f"gate.{kind}").read_text())

    def test_runs_that_cannot_be_compared(self):
        old = self.made("old")
        for context, words in (({"software_renderer": False}, "hardware"), ({"model_hash": "2"}, "different models"),
                               ({"clip": "fly"}, "different clips"), ({"skin": "red"}, "or skins"),
                               ({"workload_version": 9}, "work has changed"),
                               ({"tangents": True}, "tangents"), ({"interrupted": True}, "interrupted"),
                               ({"format_version": 99}, "later qskinbench")):
            self.assertIn(words, self.bench("compare", old, self.made("new", **context), status=2).stderr)
            self.assertIn(words, self.bench("compare", "new", old, status=2).stderr)

    def test_bad_files_are_refused_with_the_place(self):
        good = (self.scratch / self.made("old")).read_text()
        for text, words in ((good[:200], "new:1:"), ("[]", "must be a JSON object"), ("{}", "not a run"),
                            (good + "x", "more text after the end"),
                            (good.replace('"real_time": ', '"real_time": -', 1), "benchmarks[0].real_time"),
                            (good.replace('"ns"', '"weeks"', 1), "benchmarks[0].time_unit"),
                            (good.replace('"ns"', '"s", "gpu_time": 1e29', 1), "benchmarks[0] has a time or a rate"),
                            (good.replace('"gpu/', '"gpu/\xff', 1), "benchmarks[0].name must be UTF-8"),
                            (good.replace('"technique": "', '"technique": "\xff'), "technique must be UTF-8"),
                            (good.replace("2048", "1e999"), "uniforms[0].max_joints")):
            (self.scratch / "new").write_text(text, encoding="latin-1")
            self.assertIn(words, self.bench("compare", "old", "new", status=2).stderr)

    def test_a_run_saved_on_windows_is_the_same(self):
        (self.scratch / "new").write_text((self.scratch / self.made("old")).read_text() + "\r\n", encoding="utf-16")
        self.assertEqual(self.verdicts("old", "new", "--absolute", "--threshold", 0), {})


class Merge(StoredRunTest):
    def test_another_cpu_is_a_warning(self):
        runs = [self.made(cpu, rows=[row], cpu=cpu) for cpu, row in zip(("Zen", "Xeon"), ROWS)]
        self.assertIn("its CPU is Xeon, but the merged run will say Zen", self.bench("merge", *runs).stderr)

    def test_shards_join(self):
        feedback = [row.replace("vertex", "feedback") for row in ROWS]
        first, second = self.made("1", shard=1, shard_count=2), self.made("2", rows=feedback, shard=2, shard_count=2)
        merged = json.loads(self.bench("merge", second, first, "--json").stdout)
        self.assertEqual({row["name"] for row in merged["summary"]}, set(ROWS + feedback))
        self.assertEqual((merged["context"]["shard_count"], len(merged["uniforms"])), (0, 1))
        self.assertIn("shard 2/2 is missing", self.bench("merge", first, status=2).stderr)
        self.assertIn("in an earlier run too", self.bench("merge", first, first, status=2).stderr)
        other = self.made("3", rows=feedback, shard=2, shard_count=2, renderer="softpipe")
        self.assertIn("devices differ", self.bench("merge", first, other, status=2).stderr)
