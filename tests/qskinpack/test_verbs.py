"""pack, verify, info and unpack on one model."""

import json
import resource
import shutil
import signal
import subprocess
import unittest

from qskinpack import forge
from qskinpack.packing import CREATURE, SAMPLES, SPROUT, PackTest
from support.tools import BUILD, TESTDATA

WITH_NORMALS = """MD5Version 12 numJoints 1 numMeshes 1 joints { "a" -1 ( 0 0 0 ) ( 0 0 0 ) }
mesh { shader "" numverts 1 vert 0 ( 0 0 ) 0 1 ( 0.6 0.8 0 ) ( 1 0 0 1 ) numtris 0 numweights 1 weight 0 0 1 ( 1 2 3 ) }
"""


class Pack(PackTest):
    def test_the_report_adds_up_and_info_repeats_it(self):
        report = self.report(*SPROUT, "-o", "a.qsk")
        size, text = (self.scratch / "a.qsk").stat().st_size, sum(path.stat().st_size for path in SPROUT)
        self.assertEqual((report["bytes"], sum(report["parts"].values())), (size, size))
        self.assertEqual(sum(clip["bytes"] for clip in report["clips"]), report["parts"]["clips"])
        self.assertAlmostEqual(report["ratio"], text / size, 4)
        self.assertEqual(self.report("verify", "a.qsk", *SPROUT)["worst"], report["worst"])
        for key in ("ratio", "sources", "source_bytes"):
            del report[key]
        self.assertEqual(self.report("info", "a.qsk"), report)
        self.assertRegex(self.pack("info", "a.qsk").stdout, r'Worst error +\S+ in clip "\w+", frame \S+, mesh \d, vertex')

    def test_the_creature_is_small_and_the_same_on_any_threads(self):
        for threads in ("1", "3"):
            report = self.report(*CREATURE, "-o", f"{threads}.qsk", env={"OMP_NUM_THREADS": threads})
        self.assertEqual((self.scratch / "1.qsk").read_bytes(), (self.scratch / "3.qsk").read_bytes())
        self.assertGreater(report["ratio"], 15)

    def test_clips_can_be_named_but_not_twice(self):
        report = self.report(SPROUT[0], f"idle={SPROUT[1]}", SPROUT[1], "-o", "a.qsk")
        self.assertEqual([clip["name"] for clip in report["clips"]], ["idle", "sway"])
        done = self.pack(*SPROUT, f"drop={SPROUT[1]}", "-o", "b.qsk", status=2)
        self.assertIn('two clips are named "drop"', done.stderr)

    def test_it_works_in_a_pipe(self):
        done = self.pack("-", "-o", "-", input=SPROUT[0].read_bytes(), text=False)
        self.assertIn(b"Worst error", done.stderr)
        self.pack("verify", "-", SPROUT[0], input=done.stdout, text=False)

    def test_authored_normals_are_kept(self):
        self.pack("-", "-o", "a.qsk", input=WITH_NORMALS)
        self.assert_close(self.played(["a.qsk"])["normals"], [(0.6, 0.8, 0)], 2e-3)
        self.assertIn("left out", self.pack("unpack", "a.qsk", "-o", "text").stderr)
        self.pack("verify", "a.qsk", "-", input=WITH_NORMALS)
        turned = WITH_NORMALS.replace("0.6 0.8 0", "0.6 0.8 0.003")
        self.assertIn("normal of vertex 0", self.pack("verify", "a.qsk", "-", input=turned, status=1).stdout)
        self.pack("text/a.md5mesh", "-o", "bare.qsk")
        self.assertIn("has none", self.pack("verify", "bare.qsk", "-", input=WITH_NORMALS, status=1).stdout)

    def test_it_refuses_other_formats(self):
        for source, kind in ((TESTDATA / "spine/angler.json", "Spine"), (SAMPLES / "default.qsk", "already a .qsk")):
            self.assertRegex(self.pack(source, "-o", "a.qsk", status=2).stderr, f"packs MD5, glTF and BVH.*{kind}")

    def test_far_from_the_origin_it_says_which_bound_holds(self):
        mesh = (TESTDATA / "md5/arm.md5mesh").read_text()
        self.assertEqual(self.pack("-", "-o", "near.qsk", input=mesh).stderr, "")
        done = self.pack("-", "-o", "far.qsk", "--json", input=mesh.replace("0 1 ) (", "0 100000 ) ("))
        bound = json.loads(done.stdout)["far_bound"]
        self.assertGreater(bound, 1e5 * 2 ** -24 / 4.13)
        self.assertRegex(done.stderr, f"far.qsk: .* from its origin.* {bound:.2g}, not 0.0001")

    def test_an_input_is_never_the_output(self):
        shutil.copy(SPROUT[1], self.scratch)
        (self.scratch / "link.qsk").symlink_to("sway.md5anim")
        for output in ("sway.md5anim", "./link.qsk"):
            self.pack(SPROUT[0], "idle=sway.md5anim", "-o", output, status=2)
        self.assertIn("name of an MD5 file", self.pack(SPROUT[0], "-o", "sway.md5anim", SPROUT[2], status=2).stderr)
        self.assertEqual((self.scratch / "sway.md5anim").read_bytes(), SPROUT[1].read_bytes())

    def test_a_failure_leaves_the_old_output(self):
        def limit_file_size():
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500))

        (self.scratch / "a.qsk").write_text("old")
        self.pack(SPROUT[0], SPROUT[0], "-o", "a.qsk", status=2)
        self.assertIn("a.qsk", self.pack(*SPROUT, "-o", "a.qsk", status=3, preexec_fn=limit_file_size).stderr)
        with subprocess.Popen([BUILD / "bin/qskinpack", "-", "-o", self.scratch / "a.qsk"], stdin=subprocess.PIPE) as run:
            run.stdin.write(CREATURE[0].read_bytes())  # more than a pipe holds, so the tool is under way
            run.stdin.flush()
            run.kill()
        self.assertEqual((self.files(), (self.scratch / "a.qsk").read_text()), (["a.qsk"], "old"))

    def test_it_links_no_gl(self):
        libraries = subprocess.run(["ldd", BUILD / "bin/qskinpack"], capture_output=True, text=True, check=True).stdout
        self.assertIn("libqskin.so", libraries)
        self.assertNotRegex(libraries, "libqskin-gl|libEGL|libGL|libepoxy")


class Verify(PackTest):
    def test_a_changed_source_exits_1(self):
        (self.scratch / "sway.md5anim").write_text(SPROUT[1].read_text().replace("frame 7 {\n\t0.35", "frame 7 {\n\t0.36"))
        done = self.pack("verify", SAMPLES / "default.qsk", SPROUT[0], "sway.md5anim", status=1)
        self.assertRegex(done.stdout, 'FAILED.*"sway", frame 7')
        self.assertIn("1 of the file's 2 clips", done.stderr)
        self.pack("verify", SAMPLES / "default.qsk", SPROUT[0], "sway.md5anim", "--tolerance", 1e-2)
        self.assertIn("joints", self.report("verify", SAMPLES / "default.qsk", CREATURE[0], status=1)["difference"])

    def test_the_four_weight_error_is_reported_stored_and_honoured(self):
        self.assertIn("Form error", self.pack(*SPROUT, "-o", "a.qsk", "--vertex-form", "bind4").stdout)
        verdict = self.report("verify", "a.qsk", *SPROUT)
        self.assertGreater(verdict["worst"]["error"], 0.01)
        self.assertEqual(verdict["allowed"], 1e-4 + self.report("info", "a.qsk")["form_error"])


class Unpack(PackTest):
    def test_the_text_verifies_and_exact_numbers_are_the_sources(self):
        self.pack("unpack", SAMPLES / "exact.qsk", "-o", "text")
        self.assertEqual(self.files("text"), ["drop.md5anim", "exact.md5mesh", "sway.md5anim"])
        self.pack("verify", SAMPLES / "exact.qsk", "text/exact.md5mesh", "text/sway.md5anim", "text/drop.md5anim",
                  "--tolerance", 1e-6)
        text = (self.scratch / "text/exact.md5mesh").read_text()
        self.assertEqual(text.replace("qskinpack unpack", "").split(), SPROUT[0].read_text().split())

    def test_it_replaces_only_what_it_wrote(self):
        source = self.scratch / "text/sway.md5anim"
        unpack = ("unpack", SAMPLES / "default.qsk", "-o")
        source.parent.mkdir()
        shutil.copy(SPROUT[1], source)
        for folder in ("text", "text/new/.."):
            self.assertRegex(self.pack(*unpack, folder, status=2).stderr, "sway.md5anim: .*--force")
        self.assertEqual((self.files(), source.read_bytes()), (["text/sway.md5anim"], SPROUT[1].read_bytes()))
        self.pack(*unpack, "text", "--force")
        marked = source.read_text()
        self.pack("unpack", SAMPLES / "exact.qsk", "-o", "text")
        self.assertNotEqual(source.read_text(), marked)
        source.write_text(marked.replace('"qskinpack unpack"', '""'))
        self.pack(*unpack, "text", status=2)

    @unittest.skipUnless(shutil.which("assimp"), "assimp is not installed")
    def test_assimp_opens_the_text(self):
        report = self.report(CREATURE[0], f"creature={CREATURE[1]}", "-o", "creature.qsk")
        self.pack("unpack", "creature.qsk", "-o", ".")
        info = subprocess.run(["assimp", "info", self.scratch / "creature.md5mesh", "--raw"], capture_output=True,
                              text=True, check=True).stdout
        self.assertRegex(info, rf"Faces: +{report['triangles']}\n")
        self.assertRegex(info, rf"Animation Channels: +{report['joints']}\n")

    def test_clip_names_stay_text_and_inside_the_folder(self):
        names = ["../up", "/root", "a\\b", "", "_._up-0", "\x1b[31m\"", "\u00e9" * 300]
        known = forge.chunks(SKEL_scales=forge.reals([1, 1]))
        still = {"CLIP_moving": forge.column([0, 0]), "CLIP_scales": forge.column([512, forge.float_bits(1)]),
                 "CLIP_sizes": forge.column([0, 0, 0]), "CLIP_segments": b""}
        clips = [forge.chunks(CLIP_name=name.encode() + b"\0", **still)["CLIP"] for name in names]
        (self.scratch / "a.qsk").write_bytes(forge.file([*(known[tag] for tag in known if tag != "CLIP"), *clips]))
        done = self.pack("unpack", "a.qsk", "-o", "deep/text")
        self.assertEqual(len(self.files()), len(names) + 2)
        self.assertEqual(len(list((self.scratch / "deep/text").glob("*.md5*"))), len(names) + 1)
        self.assertNotIn("\x1b", done.stdout + done.stderr + self.pack("info", "a.qsk").stdout)
        self.assertEqual([clip["name"] for clip in json.loads(self.pack("info", "a.qsk", "--json").stdout)["clips"]], names)

    def test_nothing_is_written_unless_all_can_be(self):
        (self.scratch / "a.qsk").write_bytes(forge.model(SKEL_scales=forge.reals([1, 1])))
        self.assertRegex(self.pack("unpack", "a.qsk", "-o", "text", status=2).stderr, "a.qsk.*scale")
        self.assertEqual(self.files(), ["a.qsk"])
