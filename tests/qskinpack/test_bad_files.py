"""Files that are cut, altered, foreign, newer, or wrong behind right checksums."""

import math
import struct

from qskinpack import forge
from qskinpack.forge import chunk, column, float_bits, reals, u32
from qskinpack.packing import SPROUT, PackTest


def zstd_frame(contents=b"", zero_blocks=0):
    """The contents as they are, then 128 KiB of zeros for each further block."""
    blocks = [(len(contents) << 3, contents)] + [(2**17 << 3 | 2, b"\0")] * zero_blocks
    return b"\x28\xb5\x2f\xfd\x00\x58" + b"".join((header | (i == zero_blocks)).to_bytes(3, "little") + data
                                                  for i, (header, data) in enumerate(blocks))


def replacing(tag, contents, **header):
    return forge.file({**forge.chunks(), tag: chunk(tag, contents, **header)}.values())


def triangles_in_planes(cells):
    contents = u32(1) + b"\0\0\0" + u32(3, 1) + cells
    return replacing("MESH", zstd_frame(contents), coding=1, size=len(contents))


WRONG_FIELDS = [
    ("INFO_tolerance", struct.pack("<d", math.nan), "tolerance"),
    ("INFO_form", b"\2", "vertex form"),
    ("INFO_form", b"\1", "not in the four-weight form"),
    ("INFO_place", struct.pack("<iIiI", -2, 0, 0, 0), "negative"),
    ("SKEL_count", u32(2**32 - 1), "too short"),
    ("SKEL_parents", column([1, -1]), "not an earlier joint"),
    ("SKEL_parents", u32(0) + b"\5", "5 bytes wide"),
    ("SKEL_rotations", reals(*[[0, 0]] * 4), "unit length"),
    ("SKEL_translations", reals([0, math.inf], [0, 0], [0, 0]), "not finite"),
    ("SKEL_scales", reals([1, 0]), "scale out of range"),
    ("SKEL_scales", reals([1, 1]) + b"\0", "left over"),
    ("MESH_count", u32(10**9), "too short"),
    ("MESH_sizes", u32(3, 2**31), "too short"),
    ("MESH_sizes", u32(2**31, 1), "max_vertices"),
    ("MESH_sizes", u32(3 * 10**6, 1), "too short"),
    ("MESH_triangles", column([0, 1, 3]), "not one of its 3"),
    ("TEXC_uvs", reals([0, 0, 0]), "ends too soon"),
    ("SKIN_space", b"\3", "space"),
    ("SKIN_count", u32(4), "4 points for 3 vertices"),
    ("SKIN_points", column([0, 1, -1]), "point is -1"),
    ("SKIN_counts", column([1, 0, 1]), "number of weights is 0"),
    ("SKIN_counts", column([2**31 - 2] * 3), "too short"),
    ("SKIN_joints", column([0, 0, 2, 1]), "joint is 2"),
    ("SKIN_loose", column([0, 2, 0]), "flag is 2"),
    ("NORM_normals", reals(*[[0, 0, 0]] * 3), "far from unit length"),
    ("CLIP_rate", struct.pack("<d", 0), "frame rate"),
    ("CLIP_frames", u32(0), "no frames"),
    ("CLIP_frames", u32(2**32 - 1), "max_frames"),
    ("CLIP_frames", u32(10**6), "too short"),
    ("CLIP_length", b"\x21", "33 frames"),
    ("CLIP_bounds", struct.pack("<6f", *[math.nan] * 6), "bounds"),
    ("CLIP_bounds", struct.pack("<6f", 0, 0, 1, 1, 1, 0), "inside out"),
    ("CLIP_joints", u32(30000), "too short"),
    ("CLIP_joints", u32(2) + column([-1, 0]) + column([0, 2]), "driver"),
    ("CLIP_joints", u32(2) + column([-1, 0]) + column([0, 1]) + column([0, 2]), "namesake"),
    ("CLIP_moving", column([0x100, 0]), "channels or steps"),
    ("CLIP_translation_steps", column([0, 2039]), "key is out of range"),
    ("CLIP_w", column([0, 0]), "unit length"),
    ("CLIP_scales", column([1024, float_bits(9e5)]), "multiply"),
    ("CLIP_sizes", column([26, 26, 1]), "segment's size"),
    ("CLIP_sizes", column([26, 26, 2**31 - 2]), "ends too soon"),
    ("CLIP_sizes", column([27, 25, 18]), "left over"),
]


class BadFiles(PackTest):
    def assert_refused(self, data, cause):
        (self.scratch / "bad.qsk").write_bytes(data)
        done = self.pack("info", "bad.qsk", status=2)
        self.assertRegex(done.stderr, "^qskinpack: bad.qsk")
        self.assertIn(cause, done.stderr)
        self.assertEqual(done.stdout, "")

    def test_cut_altered_and_foreign_files(self):
        whole = forge.model()
        for data, cause in ((b"", "empty"), (whole[:10], "cut short"), (whole[:-1], "cut short"),
                            (whole + b"\n", "after its end"), (whole.replace(b"cloth", b"Cloth"), "checksum"),
                            (whole.replace(b"\r\n", b"\n"), "copied as text"),
                            (SPROUT[0].read_bytes(), "not a .qsk file")):
            with self.subTest(cause):
                self.assert_refused(data, cause)
                self.pack("verify", "bad.qsk", *SPROUT, status=2)
                self.pack("unpack", "bad.qsk", "-o", "text", status=2)
                self.assertEqual(self.files(), ["bad.qsk"])

    def test_newer_files(self):
        known = list(forge.chunks().values())
        self.assert_refused(forge.file(known, version=2), "version 2, and this qskin reads version 1")
        self.assert_refused(forge.file([*known, chunk("MORF", b"data")]), '"MORF" is of a kind')
        self.assert_refused(replacing("TEXC", b"", coding=3), "use a newer qskin")
        report = self.report("info", "-", input=forge.file([*known, chunk("MORF", b"data", flags=0)]), text=False)
        self.assertEqual(sum(report["parts"].values()), report["bytes"])

    def test_missing_and_repeated_chunks(self):
        known = forge.chunks()
        self.assert_refused(forge.file(data for tag, data in known.items() if tag != "SKIN"), "no SKIN chunk")
        self.assert_refused(forge.file([*known.values(), known["SKEL"]]), "two SKEL chunks")
        self.assert_refused(forge.file([*known.values(), known["CLIP"]]), 'two clips are named "grow"')

    def test_wrong_contents_behind_right_checksums(self):
        for field, value, cause in WRONG_FIELDS:
            with self.subTest(field=field, cause=cause):
                self.assert_refused(forge.model(**{field: value}), cause)

    def test_the_four_weight_form_must_be_true(self):
        bind4 = {"INFO_form": b"\1", "SKIN_loose": column([0, 0, 0]), "SKIN_shifts": reals([], [], [])}
        self.pack("info", "-", input=forge.model(**bind4), text=False)
        five = {"SKIN_counts": column([1, 5, 1]), "SKIN_joints": column([0] * 7), "SKIN_weights": reals([0.2] * 4)}
        for changes in (five, {"SKIN_excess": reals([0, 0.5, 0])}):
            self.assert_refused(forge.model(**bind4, **changes), "not in the four-weight form")

    def test_wrong_compressed_contents(self):
        self.pack("info", "-", input=triangles_in_planes(b"\3" + u32(0) + b"\0\1"), text=False)
        self.assert_refused(triangles_in_planes(b"\4\0\0"), "unknown filter")
        self.assert_refused(triangles_in_planes(b"\3" + u32(4)), "wrong length")
        self.assert_refused(triangles_in_planes(b"\3" + u32(0) + b"\x7c\1"), "does not use")
        for cells in (b"\3" + u32(0) + b"\x7d\1", b"\2" + u32(0) + b"\0\2\0\1", b"\2" + u32(1) + b"\4\0\0\1\1"):
            self.assert_refused(triangles_in_planes(cells), "unknown code, or lists a negative")
        self.assert_refused(replacing("TEXC", b"not a frame", coding=1), "not one zstd frame")
        self.assert_refused(replacing("TEXC", b"plain", size=4), "sizes differ")

    def test_sizes_that_expand_hugely(self):
        bomb = zstd_frame(zero_blocks=8192)
        self.assert_refused(replacing("TEXC", bomb, coding=1, size=2**30), "more than 256 times")
        self.assert_refused(replacing("TEXC", bomb, coding=1, size=1000), "does not unpack to the 1000 bytes")
        shared = forge.model(SKIN_points=column([0, 0, 0]), SKIN_counts=column([99, 1, 1]),
                             SKIN_joints=column([0] * 101))
        self.assert_refused(shared, "would expand to 297")
