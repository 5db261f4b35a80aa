"""What render finds beside a model, and where it puts the camera."""

import base64
import json
import struct

from models import CREATURE, HERO, PlayTest
from pictures import Picture, write_color, write_png

FRONT = ["--camera", "front", "--fov", 0]


def hue(pixel):
    return "grey" if max(pixel[:3]) - min(pixel[:3]) < 20 else ("red", "green", "blue")[pixel.index(max(pixel[:3]))]


class Textures(PlayTest):
    def hues(self, *args):
        picture, warnings = self.still(*args, *FRONT)
        return hue(picture.at(10, 20)), hue(picture.at(30, 20)), warnings

    def test_names_are_found_beside_the_model_and_under_textures(self):
        model = self.panels("C:\\art\\Left.tga", "models/imp/right")
        write_color(self.scratch / "model/left.PNG", 200, 0, 0)
        left, right, warnings = self.hues(model)
        self.assertEqual((left, right), ("red", "grey"))
        self.assertRegex(warnings, r'^[^\n]*"models/imp/right"[^\n]*--textures[^\n]*\n$')
        write_color(self.scratch / "game/models/imp/right_d.png", 0, 0, 200)
        self.assertEqual(self.hues(model, "--textures", "game"), ("red", "blue", ""))
        self.play(model, "--textures", "absent", "-o", "out", status=2)

    def test_names_do_not_leave_the_folders(self):
        model = self.panels("../secret.png", "link.png")
        write_color(self.scratch / "secret.png", 200, 0, 0)
        (self.scratch / "model/link.png").symlink_to("../secret.png")
        self.assertEqual(self.hues(model)[:2], ("grey", "grey"))

    def test_the_user_may_choose_images(self):
        model = self.panels("a", "b=c")
        write_color(self.scratch / "red.png", 200, 0, 0)
        write_color(self.scratch / "green.png", 0, 200, 0)
        self.assertEqual(self.hues(model, "--material", "b=c=green.png", "--material", "red.png"), ("red", "green", ""))
        self.assertIn("names none", self.play(model, "--material", "z=red.png", "-o", "out", status=2).stderr)
        self.play(model, "--material", "absent.png", "-o", "out", status=2)

    def test_a_single_material_falls_back_on_the_models_name(self):
        write_color(self.scratch / "model/Panels.png", 0, 200, 0)
        left, right, warnings = self.hues(self.panels("Material", "Material"))
        self.assertEqual((left, right), ("green", "green"))
        self.assertIn("named like the model", warnings)
        self.assertEqual(self.hues(self.panels("a", "b"))[:2], ("grey", "grey"))

    def test_a_damaged_image_is_a_warning_and_a_huge_one_an_error(self):
        model = self.panels("a", "b")
        self.write("model/a.png", "not an image at all")
        write_png(self.scratch / "model/b.png", Picture(2, 1, [(0, 0, 200)] * 2))
        left, right, warnings = self.hues(model)
        self.assertEqual((left, right), ("grey", "blue"))
        self.assertIn("model/a.png: this is not a PNG", warnings)
        self.assertIn("b.png", self.play(model, "--limit", "max_image_pixels=1", "-o", "out", status=2).stderr)

    def test_alpha_cuts_holes_unless_it_would_cut_everything(self):
        model = self.panels("holes", "gloss")
        write_png(self.scratch / "model/holes.png", Picture(1, 2, [(200, 0, 0, 255), (200, 0, 0, 0)]))
        write_color(self.scratch / "model/gloss.png", 0, 200, 0, 30)
        for flags, alphas in (([], [255, 0, 255]), (["--opaque"], [255, 255, 255])):
            picture, _ = self.still(model, *FRONT, *flags)
            self.assertEqual([picture.at(x, y)[3] for x, y in ((10, 10), (10, 30), (30, 30))], alphas)


class Camera(PlayTest):
    def setUp(self):
        super().setUp()
        self.model = self.panels("left", "right")
        write_png(self.scratch / "model/left.png", Picture(1, 2, [(200, 0, 0), (0, 0, 200)]))
        write_color(self.scratch / "model/right.png", 0, 200, 0)

    def corners(self, *args):
        picture, _ = self.still(self.model, "--fov", 0, *args)
        return " ".join(hue(picture.at(x, y)) for y in (10, 30) for x in (10, 30))

    def test_views_and_axes(self):
        self.assertEqual(self.corners("--camera", "front"), "red green blue green")
        self.assertEqual(self.corners("--camera", "back"), "green red green blue")
        self.assertEqual(self.corners("--camera", "right", "--front", "x"), "red green blue green")
        self.assertEqual(self.corners("--camera", "0,0", "--up", "-z", "--front", "-y"), "green blue green red")
        self.assertEqual(self.corners("--camera", "top", "--up", "-y", "--front", "-z"), "red green blue green")
        self.assertEqual(self.corners("--camera", "front", "--zoom", 4, "--focus", "0.25,0.25"), "red red red red")
        self.play(self.model, "--camera", "above", "-o", "out", status=2)
        self.play(self.model, "--front", "-z", "-o", "out", status=2)

    def test_the_fit_leaves_a_margin_and_follows_scaled_joints(self):
        self.assertEqual(self.still(self.model, *FRONT, size="200x100")[0].box(), (54, 4, 146, 96))
        # The top edge goes to height 4 and becomes 6 wide.
        picture, _ = self.still(self.model, *FRONT, "--scale-joint", "top=3", size="150x150")
        self.assertEqual(picture.box(), (6, 29, 144, 121))

    def test_the_creature_faces_the_viewer_and_techniques_and_drivers_agree(self):
        options = [*CREATURE, "--clip", "fly", "--size", "96x96", "--every", 30, "--camera", "front"]
        self.play(*options, "-o", "golden", "--front", "x")
        self.play(*options, "--expect", "golden", "--technique", "mat4")
        self.play(*options, "--expect", "golden", env={"GALLIUM_DRIVER": "softpipe"})
        self.play(*options, "--expect", "golden", "--skeleton", status=1)
        self.assertIn("dualquat", self.play(*options, "--technique", "euler", status=2).stderr)


class Atlases(PlayTest):
    def middle(self, skeleton, *args):
        picture, warnings = self.still(skeleton, "--rest", *args)
        return picture.at(20, 20), warnings

    def test_the_closest_name_wins(self):
        skeleton = self.slider("art/hero-pro.json")
        self.assertIn("no atlas", self.middle(skeleton)[1])
        for level, name in enumerate(("other.atlas", "hero-pma.atlas", "hero.atlas.txt", "HERO-PRO.ATLAS")):
            self.atlas(f"art/{name}", level * 50, 0, 0)
            self.assertEqual(self.middle(skeleton), ((level * 50, 0, 0, 255), ""))
        self.assertEqual(self.middle(skeleton, "--atlas", "art/other.atlas"), ((0, 0, 0, 255), ""))
        self.assertIn("4 atlases", self.middle(self.slider("art/heron.json"))[1])
        self.play(skeleton, "--atlas", "absent.atlas", "-o", "out", status=2)

    def test_a_skeleton_that_is_drawn_small_does_not_sparkle(self):
        """One column in eight is white, and a pixel spans eight."""
        write_png(self.scratch / "art/lines.png", Picture(320, 1, [(0 if x % 8 else 255,) * 3 for x in range(320)]))
        self.write("art/slider.atlas", "lines.png\nsize:320,1\nsquare\nbounds:0,0,320,1\n")
        skeleton = self.slider(skins=[{"name": "default", "attachments": {"slot": {"square": {"width": 320, "height": 320}}}}])
        self.assert_near(self.middle(skeleton, "--window", "-160,-160,160,160")[0], (32, 32, 32, 255))

    def test_an_old_atlas_is_judged_by_its_pixels(self):
        skeleton, old = self.slider(), "  rotate: false\n  xy: 0, 0\n  size: 1, 1\n  orig: 1, 1\n  offset: 0, 0"
        self.atlas("art/slider.atlas", 100, 0, 0, 128, layout=old)
        self.assert_near(self.middle(skeleton)[0], (199, 0, 0, 128))
        self.assert_near(self.middle(skeleton, "--alpha", "straight")[0], (100, 0, 0, 128))
        self.atlas("art/slider.atlas", 200, 0, 0, 128, layout=old)
        self.assert_near(self.middle(skeleton)[0], (200, 0, 0, 128))
        self.atlas("art/slider.atlas", 100, 0, 0, 128)
        self.assert_near(self.middle(skeleton)[0], (100, 0, 0, 128))

    def test_an_old_page_with_reduced_colours_is_still_premultiplied(self):
        skeleton = self.slider()
        self.write("art/slider.atlas", "page.png\nsquare\nxy: 0, 0\nsize: 1, 1\n")
        for strays, red in ((1, 199), (3, 100)):
            row = [(100, 0, 0, 128)] * 100 + [(70, 0, 0, 60)] * 100 + [(90, 0, 0, 20)] * strays
            write_png(self.scratch / "art/page.png", Picture(len(row), 1, row))
            self.assert_near(self.middle(skeleton)[0], (red, 0, 0, 128))

    def test_files_in_a_windows_code_page_still_match(self):
        skeleton = self.slider()
        write_color(self.scratch / "art/Tête.png", 0, 200, 0)
        text = (self.scratch / skeleton).read_text().replace("square", "carré")
        (self.scratch / skeleton).write_text(text, encoding="cp1252")
        (self.scratch / "art/slider.atlas").write_text("tête.png\r\ncarré\r\nbounds:0,0,1,1\r\n", encoding="cp1252")
        self.assertEqual(self.middle(skeleton), ((0, 200, 0, 255), ""))

    def test_a_missing_region_or_page_warns_once(self):
        skeleton = self.slider()
        write_color(self.scratch / "page.png", 0, 0, 0)
        self.write("art/slider.atlas", "../page.png\nsize:1,1\ncircle\nbounds:0,0,1,1\n")
        picture, warnings = self.still(skeleton, "--frames", "0:3")
        self.assertRegex(warnings, r'^.*slider.atlas: .*"../page.png".*\n.*slider.atlas: .*"square".*\n$')
        self.assertEqual(picture.at(5, 20)[3], 255)

    def test_the_frame_holds_the_whole_clip(self):
        picture, warnings = self.still(self.slider(), "--loop", "--camera", "top", size="100x50")
        self.assertEqual(picture.box(), (4, 13, 27, 37))
        self.assertIn("--camera has no effect", warnings)


class Gltf(PlayTest):
    def card(self, **more):
        """A black triangle that shows only toward +z, and glows with glow.png."""
        data = base64.b64encode(struct.pack("<9f", -1, -1, 0, 1, -1, 0, 0, 1, 0)).decode()
        return self.write("card.gltf", json.dumps({
            "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]}],
            "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
            "bufferViews": [{"buffer": 0, "byteLength": 36}], "buffers": [{"byteLength": 36, "uri": "data:;base64," + data}],
            "materials": [{"pbrMetallicRoughness": {"baseColorFactor": [0, 0, 0, 1]}, "emissiveFactor": [1, 1, 1],
                           "emissiveTexture": {"index": 0}}],
            "textures": [{"source": 0}], "images": [{"uri": "glow.png"}], **more}))

    def test_an_emissive_image_is_found_or_warned_of(self):
        picture, warnings = self.still(self.card(), *FRONT)
        self.assertEqual(picture.at(20, 20), (0, 0, 0, 255))
        self.assertIn("glow.png", warnings)
        write_color(self.scratch / "glow.png", 0, 200, 100)
        self.assert_near(self.still(self.card(), *FRONT)[0].at(20, 20), (0, 200, 100, 255))

    def test_an_old_vrm_faces_minus_z(self):
        vrm = self.card(extensionsUsed=["VRM"], extensions={"VRM": {}})
        self.assertEqual([self.still(vrm, "--camera", side)[0].at(20, 20)[3] for side in ("front", "back")], [0, 255])

    def test_it_stands_and_faces_as_its_md5_twin_does(self):
        md5 = [HERO.parent / "md5" / name for name in ("hero.md5mesh", "wave.md5anim")]
        twin = self.still(*md5)[0]
        for flags, alike in (([], True), (["--front", "-z"], False), (["--up", "z"], False)):
            picture = self.still(HERO, "--clip", "wave", *flags)[0]
            unlike = sum(abs(a[3] - b[3]) > 64 for a, b in zip(picture.pixels, twin.pixels))
            self.assertEqual(unlike < 5, alike, flags)
