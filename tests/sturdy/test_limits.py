"""Past a limit, every tool refuses clearly, within a second of CPU time and 256 MB of address space."""

import functools
import json
import resource
import struct
import zlib

from support.tools import TESTDATA, ToolTest

MESH, WALK = TESTDATA / "creature/creature.md5mesh", TESTDATA / "creature/walk.md5anim"
DRAG = "time,phase,x,y\n0,down,200,200\n0.1,move,240,200\n{},up,280,200\n"
MODEL_COMMANDS = (("qskinplay", "info"), ("qskinplay", "render", "-o", "out"), ("qskinpack", "pack", "-o", "out"),
                  ("qskinpack", "export", "-o", "out"), ("qskinbench", "run", "--quick"))


def ulimit():
    resource.setrlimit(resource.RLIMIT_AS, (256 << 20, 256 << 20))
    resource.setrlimit(resource.RLIMIT_CPU, (1, 1))


def png_claiming(side):
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
    return (b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", struct.pack(">IIBBBBB", side, side, 8, 6, 0, 0, 0))
            + chunk(b"IDAT", zlib.compress(bytes(1000))) + chunk(b"IEND", b""))


class Limits(ToolTest):
    def write(self, name, text):
        (self.scratch / name).write_text(text)
        return name

    def assert_refused(self, limit, *command):
        """With no limit named, it is the file's size that belies a count in it."""
        with self.subTest(limit=limit, command=command[:2]):
            done = self.tool(*command, status=2, preexec_fn=ulimit)
            self.assertIn(f"--limit {limit}=" if limit else f"{command[0]}: huge", done.stderr)
            self.assertFalse((self.scratch / "out").exists())

    def assert_model_refused(self, limit, *operands):
        for command in MODEL_COMMANDS:
            self.assert_refused(limit, *command, *operands)

    def test_file_size(self):
        with open(self.scratch / "huge", "wb") as sparse:
            sparse.truncate(1 << 32)
        self.assert_model_refused("max_file_bytes", "huge")
        for command in (("qrotsim", "info"), ("qskinpack", "info"), ("qskinbench", "report")):
            self.assert_refused("max_file_bytes", *command, "huge")

    def test_joints(self):
        joints = "".join(f'"j{index}" -1 ( 0 0 0 ) ( 0 0 0 )\n' for index in range(40000))
        text = f'MD5Version 10\ncommandline ""\nnumJoints 40000\nnumMeshes 0\njoints {{\n{joints}}}\n'
        self.assert_model_refused("max_joints", self.write("many.md5mesh", text))
        self.tool("qskinplay", "info", "many.md5mesh", "--limit", "max_joints=40000")

    def test_limits_can_be_lowered(self):
        for limit, value in (("max_vertices", 100), ("max_frames", 10), ("max_joints", 10), ("max_memory", "100K")):
            self.assert_model_refused(limit, MESH, WALK, "--limit", f"{limit}={value}")
        self.assert_refused("max_samples", "qrotsim", "info", TESTDATA / "traces/flicks.csv", "--limit", "max_samples=5")

    def test_counts_that_the_file_cannot_hold(self):
        for count in ("numverts", "numtris", "numweights"):
            text = MESH.read_text().replace(f"{count} ", f"{count} 200000", 1)
            self.assert_model_refused(None, self.write("huge.md5mesh", text))
        many = self.write("many.md5mesh", MESH.read_text().replace("numMeshes ", "numMeshes 200000000", 1))
        self.assertIn("numMeshes is", self.tool("qskinplay", "info", many, preexec_fn=ulimit).stderr)
        self.assert_model_refused(None, MESH, self.write("huge.md5anim", WALK.read_text().replace("Frames ", "Frames 9999")))

    def test_nesting(self):
        nest = "[" * 100000 + "]" * 100000
        deep = self.write("deep.json", '{"skeleton": {"spine": "4.2.00"}, "bones": ' + nest + "}")
        self.assert_refused("max_nesting", "qskinplay", "info", deep)
        recording = (TESTDATA / "traces/libinput.yml").read_text().replace("\ndevices:", f"\nx: {nest}\ndevices:")
        self.assert_refused("max_nesting", "qrotsim", "info", self.write("deep.yml", recording))
        self.assert_refused("max_nesting", "qskinbench", "report", deep)

    def test_image_size(self):
        (self.scratch / "wide.png").write_bytes(png_claiming(60000))
        self.assert_refused("max_image_pixels", "qskinplay", MESH, "--material", "wide.png", "-o", "out")
        self.assert_refused("max_image_pixels", "qrotsim", "--omega", "0,1,0", "--texture", "wide.png", "-o", "out")

    def test_simulated_time(self):
        self.assert_refused("max_seconds", "qrotsim", self.write("long.csv", DRAG.format(1e6)), "--viewport", "400x400",
                            "--time-unit", "s", "--fps", "0.01", "--log", "out")
        self.assert_refused("max_seconds", "qrotsim", "--omega", "0,1,0", "--duration", "1e6", "--fps", "0.01",
                            "--log", "out")

    def test_simulated_time_of_a_skeleton(self):
        def swing(seconds):
            return self.write("swing.json", json.dumps({
                "skeleton": {"spine": "4.2.00"}, "bones": [{"name": "a"}], "physics": [{"name": "p", "bone": "a", "x": 1}],
                "animations": {"c": {"bones": {"a": {"translate": [{}, {"time": seconds, "x": 1}]}}}}}))
        self.assert_refused("max_seconds", "qskinplay", swing(1e6), "--duration", "1", "-o", "out")
        self.assert_refused("max_seconds", "qskinplay", swing(1), "--loop", "--duration", "1e6", "--fps", "0.01", "-o", "out")

    def test_a_modest_address_space_is_enough_to_draw(self):
        for mebibytes, status in ((256, 3), (550, 0), (590, 0)):
            self.tool("qskinplay", MESH, "--size", "1024x1024", "--device", "llvmpipe", "-o", "out", status=status,
                      env={"LP_NUM_THREADS": "2", "OMP_NUM_THREADS": "2"},
                      preexec_fn=functools.partial(resource.setrlimit, resource.RLIMIT_AS, (mebibytes << 20,) * 2))

    def test_output_size(self):
        for command in (("qskinplay", MESH, WALK), ("qrotsim", "--omega", "0,1,0")):
            self.assert_refused("max_output_frames", *command, "--duration", "50000", "-o", "out")
            self.assert_refused("max_output_pixels", *command, "--size", "16000x16000", "-o", "out")
