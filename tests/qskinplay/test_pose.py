"""pose and info."""

import json

from models import CREATURE, HERO, PlayTest
from support.tools import TESTDATA

NO_DEVICE = {"__EGL_VENDOR_LIBRARY_FILENAMES": "/nonexistent"}


class Pose(PlayTest):
    def pose(self, *args, **options):
        return json.loads(self.play("pose", *args, **options).stdout)

    def test_every_skinner_scales_a_joint(self):
        model = self.panels("a", "b")
        for skinner in ("simd", "scalar", "gpu"):
            pose = self.pose(model, "--scale-joint", "top=3", "--scale-joint", "root=2", "--skinner", skinner)
            self.assertEqual([(joint["name"], joint["translation"], joint["scale"]) for joint in pose["joints"]],
                             [("root", [0, 0, 0], 2), ("top", [0, 0, 2], 6)])
            mesh = pose["meshes"][1]
            self.assert_near(sum(mesh["positions"], []), [0, 0, 0, 0, 0, 8, 6, 0, 8, 2, 0, 0], 1e-5)
            self.assert_near(sum(mesh["normals"], []), [0, -1, 0] * 4, 1e-3)
            self.assertEqual((mesh["material"], mesh["uvs"], mesh["triangles"]),
                             ("b", [[0, 1], [0, 0], [1, 0], [1, 1]], [[0, 1, 2], [0, 2, 3]]))

    def test_scaling_a_joint_keeps_the_clip_s_time(self):
        for flags in (["--time", -0.3, "--loop"], ["--time", 1e12, "--loop"], ["--time", 1e300], ["--time", -1]):
            got, want = (self.pose(*CREATURE, *flags, *more)["joints"][-1] for more in (["--scale-joint", "head=1"], []))
            self.assert_near(got["translation"], want["translation"], 1e-3)

    def test_time_is_clamped_or_looped(self):
        skeleton = self.slider()
        for flags, x in ((["--time", 0.5], 15), (["--time", 1.25], 30), (["--time", 1.25, "--loop"], 7.5),
                         (["--time", 1, "--rest"], 0)):
            self.assert_near(self.pose(skeleton, *flags)["meshes"][0]["positions"][0], (x - 5, -5, 0), 1e-4)

    def test_spine_slots(self):
        slot = {"name": "slot", "bone": "root", "attachment": "square", "color": "ff000033", "dark": "00ff00",
                "blend": "screen"}
        mesh, = self.pose(self.slider(slots=[slot]))["meshes"]
        self.assertEqual([mesh[key] for key in ("slot", "attachment", "region", "blend", "dark")],
                         ["slot", "square", "square", "screen", [0, 1, 0]])
        self.assert_near(mesh["color"], (1, 0, 0, 0.2), 1e-6)
        self.assertNotIn("frame", mesh)

    def test_a_skeleton_that_needs_a_skin_names_its_skins(self):
        shown = {"slot": {"square": {"width": 1, "height": 1}}}
        skeleton = self.slider(skins=[{"name": "knight", "attachments": shown}, {"name": "ghost"}])
        for verb in ("pose", "info"):
            self.assertRegex(self.play(verb, skeleton).stderr, "shows nothing without a skin.*--skin: knight, ghost")
        done = self.play("pose", skeleton, "--skin", "knight")
        self.assertEqual((len(json.loads(done.stdout)["meshes"]), done.stderr), (1, ""))

    def test_bad_requests_print_no_result(self):
        model = self.panels("a", "b")
        for args, part in (([model, "--scale-joint", "top"], "NAME=FACTOR"), ([model, "--scale-joint", "tip=2"], "top"),
                           ([*CREATURE, "--clip", "swim"], "fly"), ([*CREATURE, "--clip", "fly", "--rest"], "not both"),
                           ([self.slider(), "--scale-joint", "root=2"], "MD5"), (["absent"], "absent")):
            done = self.play("pose", *args, status=2)
            self.assertIn(part, done.stderr)
            self.assertEqual(done.stdout, "")

    def test_a_pose_that_overflows_is_refused(self):
        names = [joint["name"] for joint in self.pose(CREATURE[0])["joints"]]
        done = self.play("pose", CREATURE[0], *(f"--scale-joint={name}=1e6" for name in names), status=2)
        self.assertEqual(done.stdout, "")

    def test_only_the_gpu_needs_a_device(self):
        model = self.panels("a", "b")
        self.pose(model, env=NO_DEVICE)
        self.play("pose", model, "--skinner", "gpu", env=NO_DEVICE, status=3)
        self.play(model, "-o", "out", env=NO_DEVICE, status=3)
        self.play(model, "-o", "out", "--material", "absent.png", env=NO_DEVICE, status=2)
        self.assertFalse((self.scratch / "out").exists())


class Info(PlayTest):
    def test_md5(self):
        model = self.panels("a\x1b[2J", "b\\")
        info = json.loads(self.play("info", model, "--json").stdout)
        self.assertEqual([info[key] for key in ("format", "vertices", "triangles", "max_weights", "clips", "joints")],
                         ["md5", 8, 4, 1, [], [{"name": "root", "parent": -1}, {"name": "top", "parent": 0}]])
        self.assertEqual([mesh["material"] for mesh in info["meshes"]], ["a\x1b[2J", "b\\"])
        text = self.play("info", model, "--joints").stdout
        self.assertRegex(text, r"(?s)Vertices +8\n.*No clips.*top +under root")
        self.assertNotIn("\x1b", text)
        self.assertRegex(self.play("info", *CREATURE).stdout, r"walk .* frames at .*\n +fly ")

    def test_it_says_what_four_weights_lose(self):
        """Only one vertex of the sprout has over four joints."""
        sprout = TESTDATA / "qsk/exact.qsk"
        lost = json.loads(self.play("info", sprout, "--json").stdout)["four_weights"]
        self.assertTrue(lost["cut_vertices"] == 1 and 0 < lost["dropped_weight"] < 1 / 3 and lost["error"] > 1e-4, lost)
        self.assertIn(f"GPU error  {lost['error']:.2g}", self.play("info", sprout).stdout)
        self.assertNotIn("GPU error", self.play("info", HERO).stdout)

    def test_gltf(self):
        info = json.loads(self.play("info", HERO, "--json").stdout)
        self.assertEqual([info[key] for key in ("format", "stretch", "morphs")], ["gltf", 0, ["blink"]])
        pose = json.loads(self.play("pose", HERO, "--clip", "idle", "--time", 1.54).stdout)
        self.assert_near(pose["morphs"], [0.5], 1e-4)
        self.assertEqual([joint["node"] for joint in pose["joints"]], [joint["node"] for joint in info["joints"]])
        self.assertRegex(self.play("info", HERO).stdout, "Morphs\n  blink")

    def test_spine(self):
        skeleton = self.slider(events={"step": {}}, animations={"go": {"events": [{"time": 0.5, "name": "step"}]}})
        info = json.loads(self.play("info", skeleton, "--json").stdout)
        self.assertEqual((info["version"], info["skins"], info["clips"]),
                         ("4.2.0", ["default"], [{"name": "go", "duration": 0.5, "events": [{"name": "step", "time": 0.5}]}]))
        self.assertRegex(self.play("info", skeleton).stdout, r"(?s)go +0.500 s, 1 event\n.*Skins\n  default\n.*Features.*events")
