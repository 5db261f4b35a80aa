"""The outputs that qskinplay and qrotsim share."""

import resource
import shutil
import subprocess
import unittest

from models import PlayTest
from pictures import read_apng, read_png, write_png

RED, BLUE = (255, 0, 0), (0, 0, 255)


class FrameTest(PlayTest):
    """A unit is a pixel, so at 10 frames a second the red square's left edge is at 3 times the frame's number."""

    def setUp(self):
        super().setUp()
        self.atlas("art/slider.atlas", *RED)
        self.scene = [self.slider(), "--window", "-5,-10,35,10", "--size", "40x20", "--fps", 10, "--background", "blue"]

    def run_scene(self, *args, **options):
        return self.play(*self.scene, *args, **options)

    def names(self, folder):
        return sorted(path.name for path in (self.scratch / folder).iterdir())

    def assert_frame(self, picture, index):
        left = 3 * index
        self.assertEqual(picture.pixels, [RED if left <= x < left + 10 and 5 <= y < 15 else BLUE
                                          for y in range(20) for x in range(40)])


def frame_names(*indices):
    return [f"frame_{i:05}.png" for i in indices]


class Folders(FrameTest):
    def test_frame_i_shows_time_i_over_fps_and_pieces_join(self):
        self.run_scene("-o", "whole")
        self.assertEqual(self.names("whole"), frame_names(*range(11)))
        for i, name in enumerate(self.names("whole")):
            self.assert_frame(read_png(self.scratch / "whole" / name), i)
        self.run_scene("-o", "pieces", "--frames", "5:", "--every", 3, env={"OMP_NUM_THREADS": "1"})
        self.run_scene("-o", "pieces", "--frames", ":5", "--every", 3, env={"OMP_NUM_THREADS": "7"})
        self.assertEqual(self.names("pieces"), frame_names(0, 3, 6, 9))
        for name in self.names("pieces"):
            self.assertEqual((self.scratch / "pieces" / name).read_bytes(), (self.scratch / "whole" / name).read_bytes())

    def test_only_our_own_frames_past_the_whole_run_are_removed(self):
        kept = ["frame_00029.png", "frame_000030.png", "frame_00031.png.bak", "frame_32.png", "frame_final.png", "a"]
        self.run_scene("-o", "out", "--frames", "0:1")
        for name in kept + frame_names(30, 99999, 100000):
            (self.scratch / "out" / name).write_bytes((self.scratch / "out/frame_00000.png").read_bytes())
        self.write("out/frame_00050.png", "the user's own")
        (self.scratch / "out/frame_00040.png").mkdir()
        done = self.run_scene("-o", "out", "--duration", 0.29, "--fps", 100, "--frames", "0:1", "--every", 2)
        self.assertEqual(self.names("out"), sorted(kept + frame_names(0, 40, 50)))
        self.assertIn("they are kept", done.stderr)
        self.assertIn("--every skipped", done.stderr)

    def test_an_empty_piece_is_a_warning_but_an_empty_file_an_error(self):
        self.assertIn("none of the frames 0 to 10", self.run_scene("-o", "out", "--frames", "11:20").stderr)
        self.run_scene("-o", "out.apng", "--frames", "11:20", status=2)
        self.run_scene("--expect", "out", "--frames", "11:20", status=2)

    def test_absurd_requests_are_refused_before_anything_is_made(self):
        message = self.run_scene("-o", "out", "--duration", 1e9, status=2).stderr
        for flag in ("--duration", "--fps", "--every", "--frames", "max_output_frames"):
            self.assertIn(flag, message)
        self.assertIn("--duration", self.run_scene("-o", "out", "--duration", 1e300, status=2).stderr)
        self.assertIn("max_output_pixels", self.run_scene("-o", "out", "--size", "16000x16000", status=2).stderr)
        self.run_scene("-o", "out", "--limit", "max_output_frames=10", status=2)
        self.assertIn("ffmpeg", self.run_scene("-o", "out.mp4", status=2).stderr)
        self.assertIn("RRGGBB", self.run_scene("-o", "out", "--background", "12345", status=2).stderr)
        self.assertIn("-o DIR", self.run_scene(status=2).stderr)
        self.assertEqual(self.names("."), ["art"])

    def test_a_full_disk_leaves_the_earlier_files_whole(self):
        def no_room():
            resource.setrlimit(resource.RLIMIT_FSIZE, (60, 60))

        for flag, path, file in (("-o", "a", "a/frame_00000.png"), ("-o", "b/x.apng", "b/x.apng"),
                                 ("--sheet", "c/x.png", "c/x.png")):
            self.write(file, "earlier")
            done = self.run_scene(flag, path, "--force", status=3, preexec_fn=no_room, env={"MESA_SHADER_CACHE_DISABLE": "true"})
            self.assertIn(f"{file}: cannot write", done.stderr)
            self.assertEqual([entry.read_text() for entry in (self.scratch / file[0]).iterdir()], ["earlier"])

    def test_an_atlas_page_is_never_overwritten(self):
        before = (self.scratch / "art/0.png").read_bytes()
        self.assertIn("also an input", self.run_scene("--sheet", "art/0.png", status=2).stderr)
        self.assertEqual((self.scratch / "art/0.png").read_bytes(), before)


class SingleFiles(FrameTest):
    def test_apng_and_sheet(self):
        self.run_scene("-o", "out.APNG", "--every", 3, "--sheet", "sheet.png")
        pictures, delays = read_apng(self.scratch / "out.APNG")
        self.assertEqual((len(pictures), delays), (4, {(3, 10)}))
        sheet = read_png(self.scratch / "sheet.png")
        self.assertEqual((sheet.width, sheet.height), (92, 74))
        for i, picture in enumerate(pictures):
            self.assert_frame(picture, 3 * i)
            left, top = 4 + i % 2 * 44, 4 + i // 2 * 35
            self.assertEqual([sheet.at(left + x, top + y) for y in range(20) for x in range(40)], picture.pixels)

    def test_a_sheet_shrinks_and_samples_a_long_run(self):
        self.run_scene("--sheet", "sheet.png", "--sheet-tiles", 2, "--size", "640x320", "--fps", 999999,
                       "--background", "transparent")
        sheet = read_png(self.scratch / "sheet.png")
        self.assertEqual((sheet.width, sheet.height), (524, 147))
        self.assertEqual([sheet.at(x, 68) for x in (4, 67, 68, 264 + 93, 264 + 98)],
                         [(*RED, 255), (*RED, 255), (0, 0, 0, 0), (0, 0, 0, 0), (*RED, 255)])

    def test_y4m_is_bt601_in_420(self):
        data = self.run_scene("-o", "-", "--fps", 30000 / 1001, "--frames", ":2", "--size", "41x21", text=False).stdout
        header, *frames = data.split(b"FRAME\n")
        self.assertEqual(header, b"YUV4MPEG2 W41 H21 F30000:1001 Ip A1:1 C420jpeg XCOLORRANGE=LIMITED\n")
        self.assertEqual([len(frame) for frame in frames], [41 * 21 + 2 * 21 * 11] * 2)
        for x, y, want in ((4, 10, (81, 90, 240)), (40, 20, (41, 240, 110))):
            chroma = 41 * 21 + y // 2 * 21 + x // 2
            self.assertEqual((frames[0][y * 41 + x], frames[0][chroma], frames[0][chroma + 21 * 11]), want)

    @unittest.skipUnless(shutil.which("ffmpeg"), "ffmpeg is not installed")
    def test_ffmpeg_reads_both_movies(self):
        for name in ("out.apng", "out.y4m"):
            self.run_scene("-o", name)
            raw = subprocess.run(["ffmpeg", "-v", "error", "-i", self.scratch / name, "-f", "rawvideo", "-pix_fmt",
                                  "rgb24", "-"], stdin=subprocess.DEVNULL, capture_output=True, check=True).stdout
            self.assertEqual(len(raw), 11 * 40 * 20 * 3)
            self.assert_near(raw[((10 * 20 + 10) * 40 + 35) * 3:][:3], RED, 3)


class Expect(FrameTest):
    def setUp(self):
        super().setUp()
        self.scene += ["--size", "400x200", "--duration", 0.1]
        self.run_scene("-o", "golden")
        self.stored = self.scratch / "golden/frame_00001.png"

    def store(self, change):
        picture = read_png(self.stored)
        picture.pixels = [change(i % 400, i // 400, pixel) for i, pixel in enumerate(picture.pixels)]
        write_png(self.stored, picture)

    def test_noise_and_stray_pixels_pass(self):
        self.store(lambda x, y, pixel: (0, 255, 0) if x == y < 150 else (pixel[0], 8, pixel[2]))
        self.assertEqual(self.run_scene("--expect", "golden").stderr, "qskinplay: 2 frames match golden\n")
        self.assertEqual(self.names("."), ["art", "golden"])
        self.assertIn("80000 pixels", self.run_scene("--expect", "golden", "--expect-levels", 7, status=1).stderr)
        self.assertIn("150 pixels", self.run_scene("--expect", "golden", "--expect-pixels", 149, status=1).stderr)

    def test_a_small_patch_fails_and_is_drawn(self):
        self.store(lambda x, y, pixel: (0, 100, 255) if 300 <= x < 304 and 7 <= y < 12 else pixel)
        message = self.run_scene("--expect", "golden/", status=1).stderr
        for part in ("golden/frame_00001.png: 20 pixels", "100 levels", "4x4", "1 of 2 frames", "golden-diff"):
            self.assertIn(part, message)
        self.assertEqual(self.names("golden-diff"), ["diff_00001.png"])
        difference = read_png(self.scratch / "golden-diff/diff_00001.png")
        self.assertEqual([difference.at(x, 7) for x in (299, 300)], [(25, 25, 25), (255, 100, 0)])

        self.run_scene("--expect", "golden", "--expect-patch", 5)
        self.assertEqual(self.names("golden-diff"), [])
        self.run_scene("--expect", "golden", "-o", "new", status=1)
        self.assertEqual(self.names("new"), ["diff_00001.png", *frame_names(0, 1)])

    def test_another_length_or_size_is_a_change(self):
        self.assertIn("no such frame", self.run_scene("--expect", "golden", "--duration", 0.2, status=1).stderr)
        self.assertIn("1 later frame", self.run_scene("--expect", "golden", "--duration", 0, status=1).stderr)
        self.assertIn("400x200", self.run_scene("--expect", "golden", "--size", "8x8", status=1).stderr)

    def test_bad_stored_frames_are_bad_input(self):
        self.run_scene("--expect", "absent", status=2)
        self.run_scene("--expect", "golden", "-o", "./golden/", status=2)
        self.stored.write_bytes(self.stored.read_bytes()[:100])
        self.assertIn("frame_00001.png", self.run_scene("--expect", "golden", status=2).stderr)
