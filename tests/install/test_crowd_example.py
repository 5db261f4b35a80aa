"""examples/crowd.c, built from the installation that `make stage` makes, draws each character as qskinplay does."""

import json
import math
import re
import struct
import unittest

from installation import InstallationTest
from support.png import read_png
from support.tools import BUILD, TESTDATA

STAGE = BUILD / "stage"
YAW, PITCH, BACKGROUND = 35, 25, (51, 64, 76)


def hero_with_a_socket():
    """The socket is an empty node, a little off the right hand and turned on it."""
    data = (TESTDATA / "gltf/hero.glb").read_bytes()
    end = 20 + struct.unpack_from("<I", data, 12)[0]
    scene = json.loads(data[20:end])
    hand = next(node for node in scene["nodes"] if node["name"] == "hand.R")
    hand["children"] = [len(scene["nodes"])]
    scene["nodes"].append({"name": "socket", "translation": [0, -0.04, 0], "rotation": [0, -0.6, 0, 0.8]})
    text = json.dumps(scene).encode()
    text += b" " * (-len(text) % 4)
    return struct.pack("<4sIII4s", b"glTF", 2, 20 + len(text) + len(data) - end, len(text), b"JSON") + text + data[end:]


def seen(point):
    """Right and down, in the model's units."""
    (x, y, z), yaw, pitch = point, math.radians(YAW), math.radians(PITCH)
    x, z = x * math.cos(yaw) - z * math.sin(yaw), x * math.sin(yaw) + z * math.cos(yaw)
    return x, z * math.sin(pitch) - y * math.cos(pitch)


def is_empty(pixel):
    return math.dist(pixel[:3], BACKGROUND) < 2


class CrowdExample(InstallationTest):
    def played(self, frame):
        """qskinplay's pose, and the points that it draws with their colours. Its camera is found from their extent."""
        pose = json.loads(self.tool("qskinplay", "pose", "hero.qsk", "--clip", "run", "--time", frame / 5).stdout)
        rows = read_png(self.scratch / f"played/frame_{frame:05}.png")
        drawn = [(x + 0.5, y + 0.5, pixel) for y, row in enumerate(rows) for x, pixel in enumerate(row) if pixel[3]]
        vertices = [seen(point) for mesh in pose["meshes"] for point in mesh["positions"]]
        (left, right), (top, bottom) = ((min(values), max(values)) for values in zip(*vertices))
        (x0, x1), (y0, y1) = ((min(values), max(values)) for values in list(zip(*drawn))[:2])
        step = (bottom - top) / (y1 - y0 + 1)
        return pose, [((left + right) / 2 + (x - (x0 + x1) / 2) * step, (top + bottom) / 2 + (y - (y0 + y1) / 2) * step, pixel)
                      for x, y, pixel in drawn]

    def test_each_character_is_qskinplay_s_and_holds_its_sword(self):
        env = {"STAGE": str(STAGE), "PKG_CONFIG_PATH": f"{STAGE}/lib/pkgconfig", "LD_LIBRARY_PATH": f"{STAGE}/lib"}
        self.shell("cc $STAGE/share/doc/qskin/examples/crowd.c $(pkg-config --cflags --libs qskin-runtime egl glesv2 libpng) "
                   "-lm -o crowd", env=env)
        self.assertEqual(re.findall(r"libqskin[-\w]*(?=\.so\S* =>)", self.shell("ldd crowd", env=env)), ["libqskin-runtime"])
        (self.scratch / "hero.glb").write_bytes(hero_with_a_socket())
        self.tool("qskinpack", "hero.glb", "-o", "hero.qsk")
        said = self.shell('./crowd hero.qsk run socket "$(pkg-config --variable=shaderdir qskin-runtime)" 2 1 2>&1 >crowd.png',
                          env=env)
        scale, picture = float(re.search(r"(\S+) pixels a unit", said)[1]), read_png(self.scratch / "crowd.png")
        diagonal = json.loads(self.tool("qskinplay", "info", "hero.qsk", "--json").stdout)["diagonal"]
        self.tool("qskinplay", "hero.qsk", "--clip", "run", "--fps", 5, "--frames", "0:2", "--camera", f"{YAW},{PITCH}", "--fov", 0,
                  "--size", "320x440", "--supersample", 1, "--background", "transparent", "-o", "played")

        def pixel_at(column, x, y):
            return picture[int(288 + scale * (y + 0.35 * diagonal))][int(512 + scale * (x + (column - 0.75) * 0.8 * diagonal))]

        def agreement(column, points):
            return sum(math.dist(pixel_at(column, x, y)[:3], color[:3]) < 40 for x, y, color in points) / len(points)

        covered = 0
        for column in 0, 1:
            pose, points = self.played(column)
            self.assertGreater(agreement(column, points), 0.9)
            self.assertLess(agreement(1 - column, points), 0.6)
            socket = next(joint for joint in pose["joints"] if joint["name"] == "socket")
            x, y, z, w = socket["rotation"]
            blade = 2 * (x * z + w * y), 2 * (y * z - w * x), 1 - 2 * (x * x + y * y)
            for share, on_the_blade in (0.5, True), (0.75, True), (1.1, False):
                point = [start + share * 0.45 * diagonal * step for start, step in zip(socket["translation"], blade)]
                red, _, blue, _ = pixel = pixel_at(column, *seen(point))
                self.assertEqual(not is_empty(pixel) and red <= blue, on_the_blade, (column, share, pixel))
            covered += len(points) * (scale * min(b[0] - a[0] for a, b in zip(points, points[1:]) if b[0] > a[0])) ** 2
        self.assertAlmostEqual(sum(not is_empty(pixel) for row in picture for pixel in row) / covered, 1.04, delta=0.04)


if __name__ == "__main__":
    unittest.main()
