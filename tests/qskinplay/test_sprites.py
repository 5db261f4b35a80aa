"""--sprites, and the frame that a repeating output leaves out."""

import itertools
import json

from models import CREATURE, PlayTest
from pictures import read_apng, read_png
from support.tools import TESTDATA

ANGLER = TESTDATA / "spine/angler.json"
CLEAR = (0, 0, 0, 0)


class Sprites(PlayTest):
    def sheet(self, *args):
        self.play(*args, "--sprites", "out/sheet.json")
        sheet = json.loads((self.scratch / "out/sheet.json").read_text())
        page = read_png(self.scratch / "out" / sheet["meta"]["image"])
        self.assertEqual(sheet["meta"]["size"], {"w": page.width, "h": page.height})
        return sheet, page

    def test_each_sprite_is_its_frame_less_the_margin(self):
        for model in ([ANGLER], CREATURE):
            flags = [*model, "--size", "48x40", "--fps", 6, "--duration", 1]
            self.play(*flags, "--background", "transparent", "-o", "plain")
            sheet, page = self.sheet(*flags)
            names, = sheet["animations"].values()
            self.assertEqual(len(names), 7)
            for i, name in enumerate(names):
                plain, sprite = read_png(self.scratch / f"plain/frame_{i:05}.png"), sheet["frames"][name]
                left, top, right, bottom = plain.box()
                self.assertEqual(sprite["spriteSourceSize"], {"x": left, "y": top, "w": right - left, "h": bottom - top})
                self.assertEqual((sprite["sourceSize"], sprite["trimmed"]), ({"w": 48, "h": 40}, True))
                for x, y in itertools.product(range(left, right), range(top, bottom)):
                    self.assertEqual(page.at(sprite["frame"]["x"] + x - left, sprite["frame"]["y"] + y - top), plain.at(x, y))

    def test_all_clips_are_packed_tightly_but_apart(self):
        sheet, page = self.sheet(*CREATURE, "--all-clips", "--size", "64x64", "--fps", 20, "--padding", 3)
        self.assertEqual(list(sheet["animations"]), ["walk", "fly"])
        self.assertEqual(sum(sheet["animations"].values(), []), list(sheet["frames"]))
        boxes = {tuple(sprite["frame"].values()) for sprite in sheet["frames"].values()}
        cells = [cell for x, y, w, h in boxes for cell in itertools.product(range(x, x + w + 3), range(y, y + h + 3))]
        self.assertEqual(len(cells), len(set(cells)))
        self.assertTrue(all(3 <= x < page.width and 3 <= y < page.height for x, y in cells))
        self.assertGreater(len(cells), 0.75 * page.width * page.height)
        for sprite in sheet["frames"].values():
            x, y, w, h = sprite["spriteSourceSize"].values()
            self.assertTrue(0 < x and x + w < 64 and 0 < y and y + h < 64, "the camera crops a clip")

    def test_equal_frames_share_a_place_and_an_empty_one_keeps_a_pixel(self):
        sheet, page = self.sheet(self.slider(), "--window", "-5,-10,15,10", "--size", "20x20", "--fps", 10)
        boxes = [tuple(sprite["frame"].values()) for sprite in sheet["frames"].values()]
        self.assertEqual([box[2] for box in boxes], [10, 10, 10, 10, 8, 5, 2, 1, 1, 1, 1])
        self.assertEqual((len(set(boxes)), page.at(*boxes[-1][:2])), (5, CLEAR))

    def test_further_pages_hold_the_same_sprites_and_go_when_they_are_not_needed(self):
        def pixels(page, sprite):
            x, y, w, h = sprite["frame"].values()
            return sprite["spriteSourceSize"], [page.at(x + i, y + k) for k in range(h) for i in range(w)]

        flags = [*CREATURE, "--all-clips", "--size", "48x48", "--fps", 20]
        first, _ = self.sheet(*flags, "--page-size", 100)
        others = [json.loads((self.scratch / "out" / name).read_text()) for name in first["meta"]["related_multi_packs"]]
        self.assertGreater(len(others), 2)
        found = {}
        for sheet, texture in zip([first, *others], first["textures"], strict=True):
            page = read_png(self.scratch / "out" / sheet["meta"]["image"])
            self.assertLessEqual(max(page.width, page.height), 100)
            self.assertEqual(texture["image"], sheet["meta"]["image"])
            self.assertEqual({sprite.pop("filename"): sprite for sprite in texture["frames"]}, sheet["frames"])
            found |= {name: pixels(page, sprite) for name, sprite in sheet["frames"].items()}
        whole, page = self.sheet(*flags)
        self.assertEqual(found, {name: pixels(page, sprite) for name, sprite in whole["frames"].items()})
        self.assertEqual(first["animations"], whole["animations"])
        self.assertEqual(sorted(path.name for path in (self.scratch / "out").iterdir()), ["sheet.json", "sheet.png"])

    def test_the_pivot_is_where_the_origin_shows(self):
        def pivot(*flags):
            sprite, = self.sheet(*flags, "--size", "200x100", "--duration", 0)[0]["frames"].values()
            self.assertEqual(sprite["pivot"], sprite["anchor"])
            return sprite["pivot"]["x"] * 200, sprite["pivot"]["y"] * 100, sprite["spriteSourceSize"]

        self.assert_near(pivot(self.slider(), "--window", "-10,-5,30,15")[:2], (50, 75), 1e-3)
        self.assert_near(pivot(self.slider(), "--pivot", "0.5,1")[:2], (100, 100), 1e-3)
        # The panels' origin is the middle of their bottom edge, which is level from above in any perspective.
        x, y, box = pivot(self.panels("a", "b"), "--camera", "0,40", "--fov", 80)
        self.assert_near((x, y), (box["x"] + box["w"] / 2, box["y"] + box["h"]), 1)

    def test_a_loop_leaves_out_a_last_frame_that_is_the_first_again(self):
        for flags, count in (([], 11), (["--loop"], 10), (["--loop", "--duration", 2], 20), (["--loop", "--every", 5], 2),
                             (["--loop", "--every", 3], 4), (["--loop", "--duration", 1.5], 16),
                             (["--loop", "--frames", "1:"], 10), (["--loop", "--duration", 0], 1)):
            sheet, _ = self.sheet(self.slider(), "--size", "16x8", "--fps", 10, "-o", "out.apng", *flags)
            self.assertEqual((len(sheet["frames"]), len(read_apng(self.scratch / "out.apng")[0])), (count, count), flags)

    def test_a_length_that_was_rounded_still_closes_the_loop(self):
        clip = {"bones": {"root": {"translate": [{}, {"time": 0.6667, "x": 30}]}}}
        sheet, _ = self.sheet(self.slider(animations={"go": clip}), "--size", "16x8", "--fps", 30, "--loop")
        self.assertEqual(sheet["animations"], {"go": [f"go_{i:05}" for i in range(20)]})

    def test_bad_requests_write_nothing(self):
        self.atlas("art/slider.atlas", 255, 0, 0)
        skeleton = self.slider()
        for flags, part in ((["--sprites", "a.png"], "SHEET.json"), (["--sprites", "art/0.json"], "also an input"),
                            (["--sprites", skeleton], "also an input"), (["--all-clips", "-o", "a"], "--sprites alone"),
                            (["--sprites", "a.json", "--sheet", "a.png"], "another name"),
                            (["--sprites", "a.json", "--all-clips", "--rest"], "takes the place"),
                            (["--sprites", "a.json", "--frames", "99:"], "no frame"),
                            (["--sprites", "a.json", "--duration", 1e6], "max_output_frames"),
                            (["--sprites", "a.json", "--size", "40x40", "--limit", "max_output_pixels=1600"], "max_output_pixels")):
            self.assertIn(part, self.play(skeleton, *flags, status=2).stderr)
        self.assertEqual(sorted(path.name for path in self.scratch.rglob("*")), ["0.png", "art", "slider.atlas", "slider.json"])
