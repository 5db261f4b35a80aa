"""The frozen samples, and the two readers that follow the specification."""

import hashlib
import importlib.util
import json
import os
import struct
import subprocess
import unittest

from qskinpack import forge, qsk_reader
from qskinpack.packing import CREATURE, SAMPLES, SPROUT, PackTest
from support.tools import ROOT

FROZEN = json.loads((SAMPLES / "poses.json").read_text())
KITE = SAMPLES / "kite.gltf"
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
                    if "joints" in want:
                        self.assert_close(with_positive_w(got["joints"]), with_positive_w(want["joints"]), FLOAT32)
                    else:
                        self.assert_close([joint[4:7] for joint in got["joints"]], want["origins"], FLOAT32)

    def test_the_frozen_clips_move_the_frozen_kite(self):
        self.pack(KITE, "-o", "a.qsk", "--tolerance", 0)
        model = forge.file(chunk for chunk in forge.split((self.scratch / "a.qsk").read_bytes()) if chunk[:4] != b"ANIM")
        (self.scratch / "bare.qsk").write_bytes(model)
        for want in FROZEN["kite-exact.qsk"]["poses"]:
            got = self.played(["bare.qsk", SAMPLES / "kite-clips.qsk"], want["clip"], want["time"])
            self.assert_close(got["positions"], want["positions"], 1e-3)

    @needs_zstandard
    def test_the_frozen_kite_lists_what_each_clip_keys(self):
        clips = qsk_reader.read((SAMPLES / "kite-keyed.qsk").read_bytes()).clips
        self.assertEqual(clips["gust"].keyed, {1: 4, 2: 3, 3: 4, 8: 1, 9: 1})

    def test_the_frozen_samples_still_verify(self):
        for name in FROZEN:
            if name.startswith(("kite", "lamp")):
                self.pack("verify", SAMPLES / name, SAMPLES / f"{name[:4]}.gltf")


class Growth(PackTest):
    """A reader skips the chunks that it does not know, and refuses the file if one is required."""

    def required(self, *args):
        chunks = forge.split(self.pack(*args, "-o", "-", text=False).stdout)
        return {chunk[:4].decode() for chunk in chunks if chunk[4] & 1} - {"SKEL", "MESH", "TEXC", "SKIN", "CLIP"}

    def test_what_changes_a_pose_is_required(self):
        self.assertEqual(self.required(KITE), {"NODE", "MRPH", "ANIM"})


class BadChunks(PackTest):
    def test_the_forged_chunks_are_sound(self):
        (self.scratch / "a.qsk").write_bytes(forge.later_model())
        self.assert_close(self.played(["a.qsk"], "slide", 0.25)["positions"][:1], [(-1 + 0.25, 0, 0.25)], FLOAT32)

    def test_each_fault_is_named(self):
        column, reals, u32 = forge.column, forge.reals, forge.u32
        for field, value, cause in (
                ("NODE_flags", b"\x08", "unknown flag"), ("NODE_nodes", column([0, -2]), "a node"),
                ("TANG_values", reals([0] * 3, [0] * 3, [0] * 3, [1] * 3), "tangent 0"),
                ("TANG_values", reals([1] * 3, [0] * 3, [0] * 3, [0] * 3), "tangent 0"),
                ("MATL_images", column([1]), "an image"), ("IMAG_images", u32(1) + b"a\0" + u32(9), "too soon"),
                ("SURF_count", u32(9), "too short for 9 materials"), ("SURF_length", u32(4), "cannot have 4 maps"),
                ("SURF_length", u32(99), "cannot have 99 maps"), ("SURF_color", forge.texture_map(1), "uses an image"),
                ("SURF_color", forge.texture_map(uv_set=32), "past the 32nd"),
                ("SURF_color", forge.texture_map(min_filter=7), "unknown wrapping or filter"),
                ("SURF_color", forge.texture_map(scale=float("nan")), "not finite"),
                ("SURF_factors", struct.pack("<B8f", 0, *[float("inf")] * 8), "factor is out of range"),
                ("SURF_places", column([1]), "a material"), ("UVST_count", u32(2**30), "too short"),
                ("UVST_count", u32(1), "left over"), ("META_fields", b"\0a copyright\0", "too soon"),
                ("MRPH_joints", column([2]), "a morph's joint"), ("MRPH_morph", u32(1), "unknown morph"),
                ("MRPH_vertices", u32(2) + column([1, 1]), "rising order"), ("MRPH_vertices", u32(1) + column([3]), "rising"),
                ("MRPH_targets", u32(2**30), "too short"), ("ANIM_duration", struct.pack("<d", -1), "duration"),
                ("ANIM_times", reals([1, 0]), "fall"), ("ANIM_keys", column([1]), "number of keys"),
                ("ANIM_targets", column([2, 0]), "curve 0"), ("ANIM_targets", column([0, 1]), "curve 1"),
                ("ANIM_properties", column([1, 1]), "an earlier one"), ("ANIM_properties", column([5, 3]), "curve 0"),
                ("ANIM_timelines", column([0, 1]), "curve 1"), ("ANIM_moving", column([8, 1]), "curve 0"),
                ("ANIM_name", b"grow\0", "two clips")):
            with self.subTest(field=field, cause=cause):
                (self.scratch / "bad.qsk").write_bytes(forge.later_model(**{field: value}))
                self.assertIn(cause, self.tool("qskinplay", "pose", "bad.qsk", status=2).stderr)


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

    def test_it_finds_a_gltf_source_at_any_time(self):
        report = self.report(KITE, "-o", "a.qsk")
        model = qsk_reader.read((self.scratch / "a.qsk").read_bytes())
        for clip, time in ((None, 0), ("fly", 0.03), ("fly", 0.777), ("fly", 9), ("gust", 0.31), ("gust", 0.9)):
            want = self.played([KITE], clip, time)["positions"]
            self.assert_close(qsk_reader.pose(model, clip, time)[1], want, 1e-4 * report["diagonal"])
        self.assertEqual((model.y_up, dict(zip(model.names, model.nodes))["spar"]), (True, 2))
        self.assertEqual((model.morph_names[:2], model.morphs[:2]), (["belly", "spread"], [0.25, 0]))
        sail = model.meshes[0]
        self.assert_close([sail.colors[2], sail.tangents[1]], [(1, 1 / 3, 0.2, 1), (1, 0, 0, 1)], 1e-3)
        self.assertEqual([sail.surface[key] for key in ("alpha", "image", "wrap_u", "wrap_v", "double_sided")], [1, 0, 1, 2, 1])
        self.assert_close([model.meshes[1].surface["color"]], [(0.9, 0.1, 0.2, 0.5)], 1e-7)
        self.assertEqual(model.images[0][1][:4], b"\x89PNG")

    def test_it_finds_the_frozen_materials(self):
        for name in "lamp.qsk", "lamp-plain.qsk":
            model = qsk_reader.read((SAMPLES / name).read_bytes())
            shade, sign = model.meshes
            self.assertEqual((model.copyright, model.faces_back, shade.flat, sign.flat), ("© the qskin project", True, False, True))
            self.assertEqual([shade.surface[key] for key in ("metallic", "roughness", "green", "emissive_strength", "unlit")],
                             [0.75, 0.25, 0.5, 3, 0])
            self.assertEqual([(m["uv_set"], m["wrap_u"], m["mag"], m["min"], m["scale_u"]) for m in shade.surface["maps"]],
                             [(1, 1, 1, 1, 2), (0, 0, 2, 6, 1), (2, 2, 0, 4, 1), (0, 0, 0, 0, 1), (0, 0, 2, 3, 1), (1, 0, 1, 5, 64)])
            self.assertEqual(json.loads(shade.surface["extensions"])["KHR_materials_clearcoat"]["clearcoatNormalTexture"],
                             {"index": 5, "scale": 0.125})
            self.assert_close(sorted(shade.uv_sets[2]), [(0.3, 0.3), (0.7, 0.1), (0.9, 0.3)], 1e-5)
            self.assertEqual((sign.surface["unlit"], len(sign.uv_sets), len(model.images)), (1, 1, 6))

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
        for name in ("plain.qsk", "bind4.qsk", "scaled.qsk", "kite-plain.qsk", "kite-exact.qsk", "lamp-plain.qsk"):
            for want in FROZEN[name]["poses"]:
                moment = (want["clip"], want["time"]) if want["clip"] else ()
                self.assert_close(self.records((SAMPLES / name).read_bytes(), "v", *moment), want["positions"], FLOAT32)
        data = self.pack(*SPROUT, "-o", "-", "--compress", "none", "--tolerance", 0, text=False).stdout
        want = self.played(SPROUT, "sway", 1.4)
        self.assert_close(self.records(data, "v", "sway", 1.4), want["positions"], FLOAT32)
        self.assert_close([(u, 1 - v) for u, v in self.records(data, "vt")], want["uvs"], 1e-6)
        self.assertEqual(self.records(data, "f")[0], [v + 1 for v in reversed(want["meshes"][0]["triangles"][0])])

    def test_all_three_readers_take_a_cubic_rotation_of_zero_as_no_turn(self):
        data = forge.later_model(ANIM_properties=forge.column([0, 3]), ANIM_interpolations=forge.column([2, 1]),
                                 ANIM_values=forge.column([0, 0]) * 4)
        (self.scratch / "a.qsk").write_bytes(data)
        want = self.played(["a.qsk"])["positions"]
        for got in (self.played(["a.qsk"], "slide", 0.5)["positions"], self.records(data, "v", "slide", 0.5),
                    qsk_reader.pose(qsk_reader.read(data), "slide", 0.5)[1]):
            self.assert_close(got, want, FLOAT32)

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
