"""When a write fails, every tool exits 3, says why, and leaves what was there before."""

import os
import resource
import shutil
import subprocess

from support.tools import BUILD, TESTDATA, ToolTest

MODEL = (TESTDATA / "creature/creature.md5mesh", TESTDATA / "creature/fly.md5anim")
TRACE = TESTDATA / "traces/flicks.csv"
FRAMES = ("--size", "64x64", "--frames", "0:2")
BENCH = ("qskinbench", "run", "--quick", "--filter", "^cpu/skin/simd$")
PACK = ("qskinpack", "pack", *MODEL, "--tolerance", "0")

# A command, whose last word is its output, and the file that it would replace.
WRITERS = [(("qskinplay", *MODEL, *FRAMES, "--force", "-o", "frames"), "frames/frame_00000.png"),
           (("qskinplay", *MODEL, *FRAMES, "-o", "a.apng"), "a.apng"),
           (("qskinplay", *MODEL, *FRAMES, "--sheet", "sheet.png"), "sheet.png"),
           (("qrotsim", TRACE, *FRAMES, "--force", "-o", "frames"), "frames/frame_00000.png"),
           (("qrotsim", TRACE, *FRAMES, "-o", "a.y4m"), "a.y4m"),
           (("qrotsim", TRACE, "--log", "log.csv"), "log.csv"),
           (("qrotsim", TRACE, "--plot", "plot.svg"), "plot.svg"),
           (("qrotsim", "convert", TRACE, "-o", "trace.csv"), "trace.csv"),
           ((*PACK, "-o", "a.qsk"), "a.qsk"),
           (("qskinpack", "export", *MODEL, "-o", "a.glb"), "a.glb")]
PRINTERS = [("qskinplay", "pose", *MODEL), ("qskinplay", "info", *MODEL), ("qskinplay", *MODEL, *FRAMES, "-o", "-"),
            ("qrotsim", "info", TRACE), ("qrotsim", TRACE, "--log", "-"), (*PACK, "-o", "-"), ("qskinpack", "--help"),
            ("qskinbench", "devices"), BENCH]


def limit_file_size():
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))


class Writes(ToolTest):
    def files(self):
        return {path: path.read_bytes() for path in self.scratch.rglob("*") if path.is_file()}

    def assert_survives_a_full_disk(self, command, replaced):
        (self.scratch / replaced).parent.mkdir(exist_ok=True)
        (self.scratch / replaced).write_text("what was here before")
        before = self.files()
        done = self.tool(*command, status=3, preexec_fn=limit_file_size, env={"MESA_SHADER_CACHE_DISABLE": "true"})
        self.assertRegex(done.stderr, f"{command[0]}: {command[-1]}.*File too large")
        self.assertEqual(self.files(), before)

    def test_a_full_disk(self):
        for command, replaced in WRITERS:
            with self.subTest(command[0], file=replaced):
                self.assert_survives_a_full_disk(command, replaced)

    def test_a_full_disk_while_unpacking(self):
        self.tool(*PACK, "-o", "creature.qsk")
        self.assert_survives_a_full_disk(("qskinpack", "unpack", "creature.qsk", "-o", "out"), "out/fly.md5anim")

    def test_a_full_disk_while_reporting(self):
        self.tool(*BENCH, "-o", "run.json")
        for name in ("copy.json", "run.csv", "run.html", "run.md", "run.xml"):
            with self.subTest(name):
                self.assert_survives_a_full_disk(("qskinbench", "report", "run.json", "-o", name), name)

    def test_a_folder_that_cannot_be_made(self):
        (self.scratch / "file").touch()
        for command, replaced in [*WRITERS, ((*BENCH, "-o", "run.json"), "run.json")]:
            with self.subTest(command[0], file=replaced):
                self.assertIn("Not a directory", self.tool(*command[:-1], f"file/{command[-1]}", status=3).stderr)

    def run_into(self, stdout, name, *args):
        return subprocess.run([BUILD / "bin" / name, *args], stdout=stdout, stderr=subprocess.PIPE, text=True,
                              stdin=subprocess.DEVNULL, cwd=self.scratch, timeout=300)

    def test_a_full_standard_output(self):
        for command in PRINTERS:
            with self.subTest(command[:2]), open("/dev/full", "w") as full:
                done = self.run_into(full, *command)
                self.assertEqual(done.returncode, 3, done.stderr)
                self.assertIn("standard output: cannot write", done.stderr)

    def test_a_reader_that_has_gone(self):
        reader, writer = os.pipe()
        os.close(reader)
        self.addCleanup(os.close, writer)
        for command in PRINTERS[:-1]:
            with self.subTest(command[:2]):
                self.assertEqual(self.run_into(writer, *command).returncode, 3)

    def test_an_output_that_is_an_input(self):
        shutil.copy(MODEL[0], self.scratch / "model.json")
        shutil.copy(TRACE, self.scratch / "trace")
        os.link(self.scratch / "model.json", self.scratch / "alias.json")
        before = self.files()
        for command in (("qskinplay", "model.json", "--sheet", "alias.json"), ("qrotsim", "trace", "--log", "./trace"),
                        ("qrotsim", "convert", "trace", "-o", "trace"), ("qskinpack", "model.json", "-o", "alias.json"),
                        ("qskinbench", "model.json", "-o", "alias.json")):
            with self.subTest(command[:2]):
                self.assertIn("also an input", self.tool(*command, status=2).stderr)
                self.assertEqual(self.files(), before)
