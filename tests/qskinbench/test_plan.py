import json

from made_runs import QUAT, StoredRunTest
from support.tools import ROOT, TESTDATA


class Plan(StoredRunTest):
    def rows(self, *options):
        return self.bench("list", *options).stdout.splitlines()

    def test_list_shows_every_table(self):
        listed = json.loads(self.bench("list", "--json", "--suite", "full").stdout)
        stages, techniques, storages = (len(listed[key]) for key in ("stages", "techniques", "storages"))
        # The baseline is repeated once a stage, upload has no passthrough, and the CPU has ten rows.
        self.assertEqual(len(listed["rows"]), stages * (storages * (techniques - 1) + 1) - storages + 10)
        catalog = self.bench("list").stdout
        for name in [*listed["stages"], *listed["techniques"], *(path.stem for path in ROOT.glob("bench/suites/*"))]:
            self.assertRegex(catalog, f"(?m)^{name} ")

    def test_every_choice_of_rows_keeps_the_baseline_controls_and_yardsticks(self):
        family = [f"gpu/compute/{name}/ssbo" for name in ("mat4", "quat", "mat4-again", "passthrough", "yardstick")]
        self.assertEqual(self.rows("--technique", "quat", "--stage", "compute", "--storage", "ssbo"), family)
        self.assertEqual(self.rows("--quick", "--filter", "compute/quat/ssbo"), family)
        self.assertEqual(self.rows("--like", self.made("run", rows=family[1:2])), family)
        self.assertEqual(self.rows("--filter", "skin/simd$"),
                         ["cpu/skin/simd", "cpu/skin/yardstick", "cpu/skin/yardstick-simd"])

    def test_shards_cover_the_rows_once_and_keep_baselines(self):
        shards = [self.rows("--suite", "full", "--shard", f"{number}/7") for number in range(1, 8)]
        self.assertCountEqual(sum(shards, []), self.rows("--suite", "full"))
        for shard in shards:
            for device, stage, _, *rest in (name.split("/") for name in shard):
                self.assertIn("/".join([device, stage, "mat4", *rest]) if device == "gpu" else shard[0], shard)
                self.assertIn("/".join([device, stage, "yardstick", *rest]), shard)

    def test_every_suite_has_a_yardstick_in_every_group(self):
        for suite in ROOT.glob("bench/suites/*"):
            rows = [name.split("/") for name in self.rows("--suite", suite.stem)]
            for device, stage, _, *rest in rows:
                self.assertIn([device, stage, "yardstick", *rest], rows)
        self.assertLessEqual({"gpu/frame/mat4/ubo", "gpu/frame/quat/ubo", "gpu/frame/mat4-again/ubo"},
                             set(self.rows("--quick")))

    def test_the_frozen_suite_gives_the_frozen_runs_rows(self):
        rows = self.rows("--suite", TESTDATA / "benchmark/suite-1.json")
        self.assertIn(QUAT + "/joints:1500/weights:2/vertices:2000/instances:2", rows)
        self.assertCountEqual(rows, self.rows("--like", TESTDATA / "benchmark/run-1.json"))

    def test_a_shader_that_no_row_uses_is_a_warning(self):
        shader = ["--shader", f"mine={ROOT}/shaders/quat.glsl"]
        self.assertIn("mine is in none", self.bench("list", *shader, "--like", self.made("run")).stderr)
        self.assertEqual(self.bench("list", *shader, "--like", "run", "--stage", "vertex").stderr, "")

    def test_like_reads_a_stored_shader_from_here_unless_it_is_given_again(self):
        mine = "gpu/vertex/mine/ubo"
        like = ["--like", self.made("run", rows=[mine], shaders=["mine=quat.glsl"], directory=f"{ROOT}/shaders")]
        self.assertIn("needs its --shader again", self.bench("list", *like, status=2).stderr)
        (self.scratch / "quat.glsl").write_text("// palette: wrong")
        self.assertIn("names no technique", self.bench("list", *like, status=2).stderr)
        self.assertIn(mine, self.rows(*like, "--shader", f"mine={ROOT}/shaders/quat.glsl"))

    def test_wrong_choices_list_the_valid_ones(self):
        for options, words in ((["--technique", "qaut"], "quat-expand"), (["--storage", "vbo"], "texture"),
                               (["--stage", "pixel"], "feedback"), (["--filter", "nothing"], "dualquat"),
                               (["--filter", "("], "--filter ("), (["--suite", "slow"], "sweeps"),
                               (["--sweep", "bones=2"], "joints"), (["--sweep", "weights=17"], "1 to 16"),
                               (["--uniform-budget", "0"], "budget takes"), (["--shard", "3/2"], "I/N"),
                               (["--uniform-budget", "128", "--storage", "ssbo"], "no rows"),
                               (["--shader", "quat=x"], "is taken"), (["--shader", "a/b=x"], "NAME=FILE"),
                               (["--shader", "mine=absent"], "absent"), (["--shader", "yardstick2=x"], "is taken"),
                               (["--like", self.made("run", rows=["gpu/vertex/mine/ubo"])], "--shader")):
            with self.subTest(options):
                self.assertIn(words, self.bench("run", *options, status=2).stderr)

    def test_bad_suites_name_the_place(self):
        many = list(range(1, 33))
        for suite, words in (({}, '"sets"'), ({"sets": [{}], "set": 1}, "set: unknown key; did you mean"),
                             ({"sets": [{}, {"techniques": ["mat5"]}]}, "sets[1].techniques: no technique"),
                             ({"sets": [{"stages": "vertex"}]}, "sets[0].stages: expected a list"),
                             ({"sets": [{"sweep": {"joints": [1.5]}}]}, "sets[0].sweep: joints takes whole"),
                             ({"sets": [{"cpu": ["skin/simd"], "stages": ["frame"]}]}, "sets[0]: a set with"),
                             ({"sets": [{"sweep": {"joints": many, "vertices": many}}]}, "more than 4096 rows")):
            (self.scratch / "suite.json").write_text(json.dumps(suite))
            with self.subTest(suite):
                self.assertIn(words, self.bench("run", "--suite", "suite.json", status=2).stderr)
