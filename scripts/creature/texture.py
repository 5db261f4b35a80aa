"""Gives each surface a rectangle of one image, and paints it with soft shadows where parts meet."""

import struct
import zlib
from dataclasses import dataclass
from itertools import accumulate

from geometry import Vec
from surfaces import Spot, Surface

SIZE = 1024
MARGIN = 4


def length(points: list[Vec]) -> float:
    return sum((b - a).length() for a, b in zip(points, points[1:]))


@dataclass
class Chart:
    """Rows of the surface go left to right, and its columns top to bottom."""
    surface: Surface
    width: int
    height: int
    left: int = 0
    top: int = 0

    def uv(self, row: int, column: int) -> tuple[float, float]:
        points = self.surface.points
        return ((self.left + self.width * row / (len(points) - 1)) / SIZE,
                (self.top + self.height * column / (len(points[0]) - 1)) / SIZE)


def lay_out(surfaces: list[Surface]) -> list[Chart]:
    charts = [Chart(surface, round(max(length(list(line)) for line in zip(*surface.points)) * surface.texels_per_cm),
                    round(max(map(length, surface.points)) * surface.texels_per_cm)) for surface in surfaces]
    left = top = bottom = 0
    for chart in sorted(charts, key=lambda chart: -chart.height):
        if left + chart.width + 2 * MARGIN > SIZE:
            left, top = 0, bottom
        chart.left, chart.top = left + MARGIN, top + MARGIN
        left += chart.width + 2 * MARGIN
        bottom = max(bottom, top + chart.height + 2 * MARGIN)
    if bottom > SIZE:
        raise ValueError(f"the charts need {bottom} rows of texels, but there are {SIZE}")
    return charts


def daylight(point: Vec, normal: Vec, others: list[Surface]) -> float:
    """Each other part hides as much of the sky as the largest of its balls does."""
    light = 1.0
    for other in others:
        hidden = 0.0
        for centre, radius in other.balls:
            offset = centre - point
            hidden = max(hidden, normal.dot(offset.unit()) * min(1, radius ** 2 / (offset.dot(offset) + 1e-9)))
        light *= 1 - 0.36 * hidden
    return max(light, 0.68)


def locate(fraction: float, count: int) -> tuple[int, float]:
    position = min(1.0, max(0.0, fraction)) * (count - 1)
    index = min(int(position), count - 2)
    return index, position - index


def paint_chart(chart: Chart, others: list[Surface], pixels: bytearray) -> None:
    surface, rows = chart.surface, chart.surface.points
    light = [[daylight(point, surface.normal(row, column), others) for column, point in enumerate(ring)]
             for row, ring in enumerate(rows)]
    girths = [0.0, *accumulate(2 * sum((q - p).length() for p, q in zip(a, b)) / len(a) / (length(a) + length(b))
                               for a, b in zip(rows, rows[1:]))]
    for x in range(-MARGIN, chart.width + MARGIN):
        row, s = locate((x + 0.5) / chart.width, len(rows))
        ring = [a.mix(b, s) for a, b in zip(rows[row], rows[row + 1])]
        lit = [a + (b - a) * s for a, b in zip(light[row], light[row + 1])]
        for y in range(-MARGIN, chart.height + MARGIN):
            column, t = locate((y + 0.5) / chart.height, len(ring))
            spot = Spot((row + s) / (len(rows) - 1), 2 * (column + t) / (len(ring) - 1) - 1,
                        girths[row] + (girths[row + 1] - girths[row]) * s, ring[column].mix(ring[column + 1], t))
            colour = surface.paint(spot) * (lit[column] + (lit[column + 1] - lit[column]) * t)
            start = ((chart.top + y) * SIZE + chart.left + x) * 3
            pixels[start:start + 3] = [min(255, round(level / 5) * 5) for level in (colour.x, colour.y, colour.z)]


def png_chunk(kind: bytes, data: bytes) -> bytes:
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


def encode_png(pixels: bytearray) -> bytes:
    lines = b"".join(b"\0" + pixels[start:start + SIZE * 3] for start in range(0, len(pixels), SIZE * 3))
    return (b"\x89PNG\r\n\x1a\n" + png_chunk(b"IHDR", struct.pack(">IIBBBBB", SIZE, SIZE, 8, 2, 0, 0, 0))
            + png_chunk(b"IDAT", zlib.compress(lines, 9)) + png_chunk(b"IEND", b""))


def paint_png(charts: list[Chart]) -> bytes:
    pixels = bytearray((34, 150, 150) * SIZE * SIZE)
    for chart in charts:
        paint_chart(chart, [other.surface for other in charts if other is not chart], pixels)
    return encode_png(pixels)
