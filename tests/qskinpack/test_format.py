"""The frozen samples, and the two readers that follow the specification."""

import hashlib
import importlib.util
import json
import os
import subprocess
import unittest

from qskinpack import forge, qsk_reader
from qskinpack.packing import CREATURE, SAMPLES, SPROUT, PackTest
from support.tools import ROOT

FROZEN = json.loads((SAMPLES / "poses.json").read_text())
FLOAT32 = 2e-5  # a few roundings at the samples' size, which is about 13
needs_zstandard = unittest.skipUnless(importlib.util.find_spec("zstandard"), "python3-zstandard is not installed")


def with_positive_w(joints):
    return [[-c if i < 4 and joint[3] < 0 else c for i, c in enumerate(joint)] for joint in joints]


class Frozen(PackTest):
    def test_the_samples_are_unchanged(self):
        self.assertEqual({path.name: hashlib.sha256(path.read_bytes()).hexdigest() for path in SAMPLES.glob("*.qsk")},
                         {name: sample["sha256"] for name, sample in FROZEN.items()})

    def test_the_samples_pose_the_same_for_ever(self):
        for name, sample in FROZEN.items():
            for want in sample["poses"]:
                with self.subTest(name=name, clip=want["clip"], time=want["time"]):
                    got = self.played([SAMPLES / name], want["clip"], want["time"])
                    self.assert_close(got["positions"], want["positions"], FLOAT32)
                    self.assert_close(with_positive_w(got["joints"]), with_positive_w(want["joints"]), FLOAT32)


@needs_zstandard
class PythonReader(PackTest):
    def test_it_gives_the_frozen_poses(self):
        for name, sample in FROZEN.items():
            model = qsk_reader.read((SAMPLES / name).read_bytes())
            for want in sample["poses"]:
                self.assert_close(qsk_reader.pose(model, want["clip"], want["time"])[1], want["positions"], 1e-6)

    def test_it_finds_the_source_in_a_fresh_file(self):
        for sources, clip, options in ((CREATURE, "fly", []), (SPROUT, "drop", ["--tolerance", 0]),
                                       (SPROUT, "sway", ["--compress", "none"])):
            report = self.report(*sources, "-o", "a.qsk", *options)
            model = qsk_reader.read((self.scratch / "a.qsk").read_bytes())
            time = 2.5 / model.clips[clip].rate
            want, positions = self.played(sources, clip, time), qsk_reader.pose(model, clip, time)[1]
            self.assert_close(positions, want["positions"], max(report["tolerance"], 1e-6) * report["diagonal"])
            self.assert_close(model.uvs, want["uvs"], 2**0.5 / 8192)
            self.assertEqual(model.triangles[:len(want["meshes"][0]["triangles"])],
                             [tuple(triangle) for triangle in want["meshes"][0]["triangles"]])
            self.assertEqual(model.info["error"], report["worst"]["error"])
            bounds = model.clips[clip].bounds
            self.assertTrue(all(bounds[i] - FLOAT32 <= p[i] <= bounds[3 + i] + FLOAT32
                                for p in positions for i in range(3)))

    def test_its_normals_are_the_players(self):
        for name in ("default.qsk", "scaled.qsk"):
            self.assert_close(qsk_reader.rest_normals(qsk_reader.read((SAMPLES / name).read_bytes())),
                              self.played([SAMPLES / name])["normals"], 2e-3)


class CReader(PackTest):
    def to_obj(self, data, *args):
        if not (self.scratch / "to_obj").exists():
            subprocess.run([os.environ.get("CC", "cc"), "-std=c99", "-Wall", "-Wextra", "-pedantic", "-Werror",
                            *(ROOT / "examples/qsk").glob("*.c"), "-lm", "-o", self.scratch / "to_obj"], check=True)
        return subprocess.run([self.scratch / "to_obj", *map(str, args)], input=data, capture_output=True)

    def records(self, data, kind, *args):
        rows = [line.split() for line in self.to_obj(data, *args).stdout.decode().splitlines()]
        return [[float(cell.split("/")[0]) for cell in row[1:]] for row in rows if row[0] == kind]

    def test_it_gives_the_frozen_poses_and_the_sources(self):
        for name in ("plain.qsk", "bind4.qsk", "scaled.qsk"):
            for want in FROZEN[name]["poses"]:
                moment = (want["clip"], want["time"]) if want["clip"] else ()
                self.assert_close(self.records((SAMPLES / name).read_bytes(), "v", *moment), want["positions"], FLOAT32)
        data = self.pack(*SPROUT, "-o", "-", "--compress", "none", "--tolerance", 0, text=False).stdout
        want = self.played(SPROUT, "sway", 1.4)
        self.assert_close(self.records(data, "v", "sway", 1.4), want["positions"], FLOAT32)
        self.assert_close([(u, 1 - v) for u, v in self.records(data, "vt")], want["uvs"], 1e-6)
        self.assertEqual(self.records(data, "f")[0], [v + 1 for v in reversed(want["meshes"][0]["triangles"][0])])

    def test_it_refuses_what_it_cannot_read(self):
        whole = forge.model()
        for data, cause in (((SAMPLES / "default.qsk").read_bytes(), "--compress none"), (whole[:-1], "size"),
                            (whole[:-9] + b"!" + whole[-8:], "checksum"), (b"", "past the end"),
                            (forge.model(SKIN_joints=forge.column([0, 0, 1, 2])), "out of range"),
                            (forge.model(SKEL_count=forge.u32(2**31)), "too much memory"),
                            (forge.file([forge.chunk("MORF", b"")]), "newer reader")):
            done = self.to_obj(data)
            self.assertEqual(done.returncode, 2)
            self.assertIn(cause, done.stderr.decode())
