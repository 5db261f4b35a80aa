"""qskinbench cost, on the AMD compiler that every Mesa has, and compare on its files."""

import csv
import json
import unittest
from xml.etree import ElementTree

from support.tools import ROOT, TESTDATA, ToolTest

NAVI = ("--chip", "navi21", "--storage", "ubo")
MATRICES = (ROOT / "shaders/mat3x4.glsl").read_text()
TWICE = MATRICES.replace("void qs_skin(", "void once(") + """
void qs_skin(inout vec3 position, inout vec3 normal, ivec4 joints, vec4 weights)
{
    once(position, normal, joints, weights);
    once(position, normal, joints, weights.wzyx);
}
"""
TEXTBOOK = """// palette: mat3x4
mat3x4 rows(int joint) { return mat3x4(QS_ROW(joint, 0), QS_ROW(joint, 1), QS_ROW(joint, 2)); }
void qs_skin(inout vec3 position, inout vec3 normal, ivec4 joints, vec4 weights)
{
    mat3x4 sum = rows(joints.x) * weights.x + rows(joints.y) * weights.y;
    sum += rows(joints.z) * weights.z;
    sum += rows(joints.w) * weights.w;
    position = vec4(position, 1.0) * sum;
    normal = normal * mat3(sum);
}
"""


class Cost(ToolTest):
    def cost(self, *args, **options):
        return self.tool("qskinbench", "cost", *args, **options)

    def rows(self, *args):
        return {row["technique"]: row for row in json.loads(self.cost(*NAVI, *args, "--json").stdout)["costs"]}

    def test_the_figures_repeat_and_rank_the_techniques(self):
        rows = self.rows()
        self.assertEqual(rows, self.rows())
        for figure in "instructions", "cycles":
            ranked = [rows[name][figure] for name in ("passthrough", "mat3x4", "quat-fold", "quat-expand", "quat")]
            self.assertEqual(ranked, sorted(set(ranked)), figure)
        self.assertLess(rows["quat-fold"]["instructions"], 1.1 * rows["mat3x4"]["instructions"])
        # Four joints, of one, two, three and four rows.
        loads = [rows[name]["loads"] - rows["quat-packed"]["loads"] for name in ("quat-fold", "mat3x4", "mat4")]
        self.assertEqual(loads, [4, 8, 12])
        self.assertTrue(rows["passthrough"]["registers"] < rows["quat"]["registers"] and rows["quat"]["spills"] == 0)

    def test_the_matrices_cost_no_more_than_a_textbook_shader(self):
        (self.scratch / "textbook.glsl").write_text(TEXTBOOK)
        rows = self.rows("--shader", "textbook=textbook.glsl", "--technique", "textbook,mat3x4,mat4")
        for name in "mat3x4", "mat4":
            self.assertLessEqual(rows[name]["cycles"], rows["textbook"]["cycles"], name)

    def test_the_model_and_the_options_shape_the_shader(self):
        hero = json.loads(self.cost(TESTDATA / "gltf/hero.glb", *NAVI, "--technique", "quat", "--json").stdout)
        self.assertEqual([hero["context"][key] for key in ("joints", "weights")], [21, 3])
        counts = [self.rows("--technique", "quat", *args)["quat"]["instructions"]
                  for args in (["--weights", 1], ["--weights", 3], [], ["--tangents"])]
        self.assertEqual(counts, sorted(set(counts)))
        self.assertEqual(hero["costs"][0]["instructions"], counts[1])

    def test_every_output_says_that_it_is_from_a_compiler(self):
        names = [f"out.{extension}" for extension in ("json", "csv", "md", "xml", "html")]
        shown = self.cost("--chip", "NAVI21,navi31", "--technique", "mat3x4,quat-fold", *(f"-o{name}" for name in names)).stdout
        for text in (shown, *((self.scratch / name).read_text() for name in names)):
            self.assertIn("compiler", text)
        self.assertIn("not timings", " ".join(shown.split()))
        rows = list(csv.DictReader((self.scratch / "out.csv").read_text().splitlines()))
        self.assertEqual([(row["chip"], row["storage"], int(row["instructions"])) for row in rows],
                         [(row["chip"], row["storage"], row["instructions"])
                          for row in json.loads((self.scratch / "out.json").read_text())["costs"]])
        self.assertEqual(len(ElementTree.parse(self.scratch / "out.xml").findall(".//testcase")), 2 * 3 * 3)

    def test_what_is_missing_or_wrong_is_named(self):
        (self.scratch / "empty").mkdir()
        (self.scratch / "bad.glsl").write_text("// palette: quat\n\nvoid qs_skin() { nonsense; }\n")
        for args, status, words in ((["--chip", "navi12"], 2, "did you mean navi21"),
                                    (["--storage", "uniform"], 2, "ubo, texture"),
                                    (["--technique", "fold"], 2, "quat-fold"),
                                    (["--drivers", "absent"], 2, "absent: No such file"),
                                    (["--drivers", "empty"], 3, "mesa-vulkan-drivers"),
                                    (["--drivers", "empty", "--chip", "m1"], 3, "mesa-drm-shim from trixie-backports"),
                                    ([*NAVI, "--technique", "bad", "--shader", "bad=bad.glsl"], 2, "bad.glsl:3:")):
            self.assertIn(words, self.cost(*args, status=status).stderr)

    def test_the_gate_names_a_shader_that_costs_more(self):
        for name, text in ("old", MATRICES), ("new", TWICE):
            (self.scratch / "mine.glsl").write_text(text)
            self.cost(*NAVI, "--technique", "mine", "--shader", "mine=mine.glsl", "-o", f"{name}.json")
        self.tool("qskinbench", "compare", "old.json", "-", "--threshold", 0, input=(self.scratch / "old.json").read_text())
        self.assertIn("changed", self.tool("qskinbench", "compare", "new.json", "old.json").stdout)
        self.tool("qskinbench", "compare", "old.json", "new.json", "--threshold", 200)
        shown = self.tool("qskinbench", "compare", "old.json", "new.json", "-o", "gate.xml", "-o", "gate.csv", status=1).stdout
        self.assertRegex(shown, r"navi21/mine/ubo +costlier +instructions \d+ to \d+")
        self.assertEqual([case.get("name") for case in ElementTree.parse(self.scratch / "gate.xml").findall(".//failure/..")],
                         ["navi21/mine/ubo"])
        self.assertIn("navi21/passthrough/ubo,same", (self.scratch / "gate.csv").read_text())

    def test_the_gate_reads_the_frozen_sample_and_refuses_what_it_cannot_compare(self):
        frozen = TESTDATA / "benchmark/costs-2.0.json"
        good = frozen.read_text()
        self.assertTrue(json.loads(self.tool("qskinbench", "compare", frozen, frozen, "--json").stdout)["passed"])
        for old, new, status, words in (('"quat-fold"', '"other"', 1, "vanished"),
                                        ('"spills":0', '"spills":1', 1, "spills 0 to 1"),
                                        ("Mesa 22", "Mesa 23", 2, "with the new driver"),
                                        ("false", "true", 2, "with tangents"),
                                        ('"instructions":', '"instructions":-', 2, "costs[0].instructions"),
                                        ('"quat-fold"', '"mat3x4"', 2, "repeats"),
                                        ('"technique"', '"method"', 2, "needs a chip, a technique"),
                                        ('"format_version":\t1', '"format_version":\t2', 2, "a later qskinbench"),
                                        ('"costs"', '"benchmarks"', 2, "it has no costs")):
            self.assertIn(old, good)
            (self.scratch / "new.json").write_text(good.replace(old, new))
            done = self.tool("qskinbench", "compare", frozen, "new.json", status=status)
            self.assertIn(words, done.stdout + done.stderr)


if __name__ == "__main__":
    unittest.main()
