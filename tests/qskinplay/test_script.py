"""--script and --add-skin."""

import json
import math

from models import CREATURE, HERO, PlayTest
from support.tools import TESTDATA

CLIPS = {"slide": {"bones": {"root": {"translate": [{}, {"time": 1, "x": 30}]}}},
         "rise": {"bones": {"root": {"translate": [{}, {"time": 2, "y": 20}]}}}}


class Scripts(PlayTest):
    def script(self, *steps):
        return ["--script", self.write("steps.json", json.dumps({"steps": steps}))]

    def pose(self, *args):
        return json.loads(self.play("pose", *args).stdout)

    def test_steps_fade_in_order_of_time(self):
        scene = [self.slider(animations=CLIPS),
                 *self.script({"at": 3, "stop": True, "fade": 1},
                              {"at": 0.25, "play": "slide", "loop": True, "speed": 2, "mask": None},
                              {"at": 1, "play": "rise", "fade": 2, "weight": 0.5, "start": 1})]
        for time, want in ((-1, (0, 0)), (0.2, (0, 0)), (0.5, (15, 0)), (1.5, (0.75 * 15, 0.25 * 7.5)), (3.5, (0, 5)),
                           (1e6, (0, 0))):
            self.assert_near(self.pose(*scene, "--time", time)["joints"][0]["translation"][:2], want, 1e-4)
        self.play(*scene, "--size", "8x8", "--fps", 2, "--sprites", "sheet.json")
        self.assertEqual(len(json.loads((self.scratch / "sheet.json").read_text())["animations"]["steps"]), 9)

    def test_a_keyed_only_step_leaves_the_lower_track_alone(self):
        fly, gust = {"at": 0, "play": "fly"}, {"at": 0, "play": "gust", "track": 1}
        roots = [self.pose(TESTDATA / "qsk/kite.gltf", *self.script(*steps), "--time", 0.3)["joints"][0]["translation"]
                 for steps in ([fly], [fly, gust | {"keyed_only": True}], [fly, gust])]
        self.assert_near(roots[1], roots[0], 1e-5)
        self.assertGreater(math.dist(roots[2], roots[0]), 0.1)

    def test_one_step_is_its_clip(self):
        for model, clip, flags in (([TESTDATA / "spine/angler.json"], "snap", []), (CREATURE, "fly", ["--scale-joint", "head=2"]),
                                   ([HERO], "wave", ["--scale-joint", "head=2", "--skinner", "gpu"])):
            got = self.pose(*model, *self.script({"at": 0, "play": clip, "loop": True}), "--time", 2.71, *flags)
            want = self.pose(*model, "--clip", clip, "--loop", "--time", 2.71, *flags)
            for ours, theirs in zip(got["meshes"], want["meshes"], strict=True):
                self.assert_near(sum(ours["positions"], []), sum(theirs["positions"], []), 1e-3)

    def test_in_place_takes_out_the_travel_but_not_the_rise(self):
        skeleton = self.slider(animations={"hop": {"bones": {"root": {"translate": [{"x": 2}, {"time": 1, "x": 30, "y": 8}]}}}})
        for flags in (["--loop"], self.script({"at": 0, "play": "hop", "loop": True})):
            scene = [skeleton, "--in-place", "root", *flags]
            for time in (2.25, 3601.25):
                self.assert_near(self.pose(*scene, "--time", time)["joints"][0]["translation"], (2, 2, 0), 1e-4)
            self.assertIn("max_seconds", self.play("pose", *scene, "--time", 1e6, status=2).stderr)

    def test_pieces_have_the_bytes_of_the_whole_run_with_physics_too(self):
        swaying = self.slider(animations=CLIPS, bones=[{"name": "root"}, {"name": "tail", "parent": "root"}],
                              slots=[{"name": "slot", "bone": "tail", "attachment": "square"}],
                              physics=[{"name": "sway", "bone": "tail", "x": 1, "y": 1}])
        for model, first, second in (([swaying], "slide", "rise"), (CREATURE, "walk", "fly")):
            scene = [*model, *self.script({"at": 0, "play": first, "sync": True},
                                          {"at": 0.33, "play": second, "sync": True, "fade": 0.7}),
                     "--size", "64x64", "--fps", 7, "--duration", 1]
            self.play(*scene, "-o", "whole")
            for piece in ("6:", "3:6", ":3"):
                self.play(*scene, "-o", "pieces", "--frames", piece)
            whole = [path.read_bytes() for path in sorted((self.scratch / "whole").iterdir())]
            self.assertEqual(len(set(whole)), 8)
            self.assertEqual([path.read_bytes() for path in sorted((self.scratch / "pieces").iterdir())], whole)
        self.assertIn("max_seconds", self.play("pose", swaying, *self.script(), "--time", 1e6, status=2).stderr)

    def test_an_error_gives_its_place_and_the_nearest_name(self):
        good = {"at": 0, "play": "walk"}
        for step, message in (({"at": 0, "play": "wlak"}, r'steps\[1\].play: no clip is named "wlak"; did you mean walk'),
                              ({**good, "mask": "Head"}, r"steps\[1\].mask: no joint .* did you mean head"),
                              ({**good, "fdae": 1}, r'steps\[1\]: no field is named "fdae"; did you mean fade'),
                              ({**good, "fade": "1"}, "fade: expected a number"), ({**good, "weight": 2}, "weight: .* 0 to 1"),
                              ({**good, "track": 0.5}, "track: expected a whole"), ({**good, "loop": 1}, "loop: .*true or false"),
                              ({**good, "stop": True}, "either"), ({"at": 0}, "either"), ({"play": "walk"}, 'needs "at"'),
                              ({"at": 0, "play": 0}, "play: expected a name"), ([], "expected an object")):
            done = self.play("pose", *CREATURE, *self.script(good, step), status=2)
            self.assertRegex(done.stderr, f"^qskinplay: steps.json: .*{message}")
        for text, message in (('{"step": []}', "did you mean steps"), ("{}", "list of"), ('{\n"steps": [,]}', "json:2:"),
                              ('{"steps": [{"at": 0, "at": 1}]}', "twice"), ('{"steps": [{"at": 1e999}]}', "number")):
            self.assertIn(message, self.play("pose", *CREATURE, "--script", self.write("a.json", text), status=2).stderr)
        self.play("pose", *CREATURE, *self.script(good), "--clip", "walk", status=2)
        self.play("pose", *CREATURE, *self.script(good, good), "--limit", "max_script_steps=1", status=2)


class Skins(PlayTest):
    def test_later_skins_win_and_repeats_are_refused(self):
        def skin(name, **widths):
            return {"name": name, "attachments": {slot: {"part": {"width": w, "height": 1}} for slot, w in widths.items()}}

        skeleton = self.slider(slots=[{"name": name, "bone": "root", "attachment": "part"} for name in ("hat", "coat")],
                               skins=[skin("suit", hat=2, coat=4), skin("crown", hat=6)])
        for flags, widths in ((["--skin", "suit", "--add-skin", "crown"], [6, 4]), (["--add-skin", "crown", "--add-skin", "suit"], [2, 4])):
            done = self.play("pose", skeleton, *flags)
            self.assertEqual([-2 * mesh["positions"][0][0] for mesh in json.loads(done.stdout)["meshes"]], widths)
            self.assertEqual(done.stderr, "")
        for flag, advice in (("--skin", "--add-skin"), ("--clip", "--script")):
            self.assertRegex(self.play("pose", skeleton, flag, "suit", flag, "crown", status=2).stderr, f"{flag} is given twice.*{advice}")
        self.assertIn("did you mean crown", self.play("pose", skeleton, "--add-skin", "crwn", status=2).stderr)
