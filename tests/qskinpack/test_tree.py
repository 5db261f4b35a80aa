"""pack DIR -o OUTDIR."""

import re
from pathlib import Path

from qskinpack.packing import SPROUT, PackTest

MESH, SWAY, DROP = (path.read_text() for path in SPROUT)


def other_rig(text):
    """The same hierarchy under other names."""
    return text.replace('"stalk', '"tail')


class Tree(PackTest):
    def plant(self, files):
        for name, text in files.items():
            (self.scratch / "in" / name).parent.mkdir(parents=True, exist_ok=True)
            (self.scratch / "in" / name).write_text(text)

    def clips_by_model(self, files, **options):
        self.plant(files)
        self.summary = self.report("in/", "-o", "out", **options)
        return {str(Path(model["file"]).relative_to("out")): [clip["name"] for clip in model["clips"]]
                for model in self.summary["models"]}

    def test_paths_are_mirrored_and_clips_go_by_joint_names(self):
        got = self.clips_by_model({
            "a/sprout.md5mesh": MESH, "a/LOD.MD5MESH": MESH, "a/worm.md5mesh": other_rig(MESH), "a/notes.txt": "",
            "a/sway.MD5Anim": SWAY, "a/drop.md5anim": DROP, "a/crawl.md5anim": other_rig(SWAY), "a/._x.md5mesh": "",
            "a/renamed.md5anim": SWAY.replace('"bud"', '"tip"'), "a/misfit.md5anim": DROP.replace('"bud"', '"tip"')})
        sprout = ["drop", "renamed", "sway"]
        self.assertEqual(got, {"a/LOD.qsk": sprout, "a/sprout.qsk": sprout, "a/worm.qsk": ["crawl"]})
        self.assertEqual(self.files("out"), sorted(got))
        self.assertEqual(self.summary["unmatched_clips"], ["in/a/misfit.md5anim"])

    def test_characters_with_the_same_names_keep_their_own_clips(self):
        def stretched(text, factor):
            """Every offset is in the first brackets of its line, before the frames and the meshes."""
            head, brace, rest = re.split(r"(\nframe 0|\nmesh )", text, maxsplit=1)
            return re.sub(r"(?m)^([^(\n]*\()([^)]*)\)", lambda found: found[1] + "".join(
                f" {float(number) * factor}" for number in found[2].split()) + " )", head) + brace + rest

        for factor in 1.05, 3:
            got = self.clips_by_model({"short.md5mesh": MESH, "tall.md5mesh": stretched(MESH, factor),
                                       "sway.md5anim": SWAY, "swing.md5anim": stretched(SWAY, factor),
                                       "stray.md5anim": stretched(SWAY, 0.3)})
            self.assertEqual(got, {"short.qsk": ["sway"], "tall.qsk": ["swing"]})
            self.assertEqual(self.summary["unmatched_clips"], ["in/stray.md5anim"])

    def test_clips_go_to_the_nearest_meshes(self):
        got = self.clips_by_model({
            "a/m.md5mesh": MESH, "a/own.md5anim": SWAY, "a/anims/deep/below.md5anim": SWAY,
            "b/model/m.md5mesh": MESH, "b/anims/beside.md5anim": SWAY, "b/above.md5anim": SWAY,
            "c/m.md5mesh": MESH, "d/e/far.md5anim": SWAY})
        self.assertEqual(got, {"a/m.qsk": ["own", "below"], "b/model/m.qsk": ["above", "beside"], "c/m.qsk": []})

    def test_clips_of_one_name_are_told_apart_by_their_paths(self):
        got = self.clips_by_model({"m.md5mesh": MESH, "a/x/idle.md5anim": SWAY, "a/y/idle.MD5ANIM": DROP,
                                   "a/y/idle.md5anim": SWAY, "a/y/run.md5anim": SWAY})
        self.assertEqual(got, {"m.qsk": ["x-idle", "y-idle", "y-idle.md5anim", "run"]})
        self.assertRegex(self.pack("in", "-o", "out").stderr, 'in/a/x/idle.md5anim: .* read as "x-idle"')
        self.pack("verify", "out/m.qsk", "in/m.md5mesh", "x-idle=in/a/x/idle.md5anim")

    def test_it_goes_on_past_failures(self):
        self.plant({"bad/m.md5mesh": MESH[:900], "bad/sway.md5anim": SWAY})
        (self.scratch / "in/loop").symlink_to(".")
        got = self.clips_by_model({
            "good/m.md5mesh": MESH, "good/sway.md5anim": SWAY, "good/cut.md5anim": SWAY[:900],
            "case/m.MD5MESH": MESH, "case/m.md5mesh": MESH}, status=2)
        self.assertEqual(got, {"case/m.qsk": [], "good/m.qsk": ["sway"]})
        self.assertEqual(sorted(failure["file"] for failure in self.summary["failures"]),
                         ["in/bad/m.md5mesh", "in/case/m.md5mesh", "in/good/cut.md5anim"])
        self.assertRegex(self.pack("in", "-o", "out", status=2).stdout, "Packed 2 of 4 models, with 1 clip: .* 3 failed")

    def test_it_writes_what_single_runs_do(self):
        self.plant({"m.md5mesh": MESH, "n.md5mesh": MESH, "sway.md5anim": SWAY})
        self.pack("in", "-o", "in", "--tolerance", 1e-3)
        self.pack("in/m.md5mesh", "in/sway.md5anim", "-o", "single.qsk", "--tolerance", 1e-3)
        self.assertEqual((self.scratch / "in/m.qsk").read_bytes(), (self.scratch / "single.qsk").read_bytes())

    def test_wrong_uses(self):
        self.plant({"sway.md5anim": SWAY})
        self.assertIn("no .md5mesh", self.pack("in", "-o", "out", status=2).stderr)
        self.assertIn("by itself", self.pack("in", SPROUT[1], "-o", "out", status=2).stderr)
        self.assertFalse((self.scratch / "out").exists())
