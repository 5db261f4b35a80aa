"""What qrotsim's tests share."""

import csv
import json
import math

from support.tools import TESTDATA, ToolTest

FLICKS = TESTDATA / "traces/flicks.csv"
GEOMETRY = "# viewport: 200x200\n"
SWIPE = [(0, "down", 60, 100), (0.15, "move", 100, 100), (0.3, "up", 140, 100)]  # 60 degrees on a ball of radius 80


def later(rows, seconds):
    return [(time + seconds, *rest) for time, *rest in rows]


def times(a, b):
    x, y, z, w = a
    return (w * b[0] + x * b[3] + y * b[2] - z * b[1], w * b[1] + y * b[3] + z * b[0] - x * b[2],
            w * b[2] + z * b[3] + x * b[1] - y * b[0], w * b[3] - x * b[0] - y * b[1] - z * b[2])


def speed(row):
    return math.hypot(row["wx"], row["wy"], row["wz"])


class ReplayTest(ToolTest):
    def trace(self, rows=SWIPE, header=GEOMETRY, name="drag.csv"):
        lines = "".join(",".join(map(str, row)) + "\n" for row in rows)
        (self.scratch / name).write_text(f"{header}time,phase,x,y\n{lines}")
        return name

    def qrotsim(self, *args, **options):
        return self.tool("qrotsim", *args, **options)

    def log(self, *args):
        lines = self.qrotsim(*args, "--log", "-").stdout.splitlines()
        return [{name: float(value) for name, value in row.items()} for row in csv.DictReader(lines)]

    def json(self, *args):
        return json.loads(self.qrotsim(*args, "--json").stdout)

    def refused(self, *args, says, status=2):
        message = self.qrotsim(*args, status=status).stderr
        for part in says:
            self.assertIn(part, message)
