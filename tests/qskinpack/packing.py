"""What qskinpack's tests share."""

import json
import math

from support.tools import TESTDATA, ToolTest

SAMPLES = TESTDATA / "qsk"
SPROUT = [SAMPLES / name for name in ("sprout.md5mesh", "sway.md5anim", "drop.md5anim")]
CREATURE = [TESTDATA / "creature" / name for name in ("creature.md5mesh", "walk.md5anim", "fly.md5anim")]


class PackTest(ToolTest):
    def pack(self, *args, **options):
        return self.tool("qskinpack", *args, **options)

    def report(self, *args, **options):
        return json.loads(self.pack(*args, "--json", **options).stdout)

    def played(self, files, clip=None, time=0):
        """qskinplay's pose, with the lists of all its meshes joined, and each joint as eight numbers."""
        moment = ["--clip", clip, "--time", time] if clip else ["--rest"]
        pose = json.loads(self.tool("qskinplay", "pose", *files, *moment).stdout)
        joined = {key: [row for mesh in pose["meshes"] for row in mesh[key]] for key in ("positions", "normals", "uvs")}
        return {**pose, **joined, "joints": [[*j["rotation"], *j["translation"], j["scale"]] for j in pose["joints"]]}

    def assert_close(self, got, want, tolerance):
        self.assertEqual(len(got), len(want))
        for a, b in zip(got, want):
            self.assertLessEqual(math.dist(a, b), tolerance)

    def files(self, folder="."):
        root = self.scratch / folder
        return sorted(str(path.relative_to(root)) for path in root.rglob("*") if path.is_file())
