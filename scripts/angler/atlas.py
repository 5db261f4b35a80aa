"""Packs sprites onto one straight-alpha page, trimmed and turned as Spine's packer would."""

import struct
import zlib
from collections.abc import Iterable
from dataclasses import dataclass

from paint import Sprite

WIDTH, HEIGHT, PADDING = 1024, 640, 2


@dataclass
class Region:
    name: str
    rows: list[list[bytes]]  # as they lie on the page
    size: tuple[int, int]
    offsets: tuple[int, int, int, int]
    rotated: bool


def cut_out(sprite: Sprite, trim: bool) -> Region:
    rows, (width, height) = sprite.rows(), sprite.size
    ys = [y for y in range(height) if not trim or any(pixel[3] for pixel in rows[y])]
    xs = [x for x in range(width) if not trim or any(row[x][3] for row in rows)]
    left, right, top, bottom = max(xs[0] - 1, 0), min(xs[-1] + 2, width), max(ys[0] - 1, 0), min(ys[-1] + 2, height)
    rows = [row[left:right] for row in rows[top:bottom]]
    rotated = bottom - top > right - left
    if rotated:
        rows = [[row[x] for row in rows] for x in reversed(range(right - left))]
    return Region(sprite.name, rows, (right - left, bottom - top), (left, height - bottom, width, height), rotated)


def encode_png(page: list[bytearray]) -> bytes:
    header = struct.pack(">IIBBBBB", WIDTH, HEIGHT, 8, 6, 0, 0, 0)
    pixels = zlib.compress(b"".join(b"\0" + row for row in page), 9)
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
        for chunk in (b"IHDR" + header, b"IDAT" + pixels, b"IEND"))


def pack(sprites: Iterable[Sprite], untrimmed: set[str], image: str) -> tuple[str, bytes]:
    """The atlas's text and its page. Each region, tallest first, goes to the topmost place that has room."""
    page = [bytearray(4 * WIDTH) for _ in range(HEIGHT)]
    skyline = [PADDING] * WIDTH
    lines = [image, f"size:{WIDTH},{HEIGHT}", "filter:Linear,Linear"]
    for region in sorted((cut_out(s, s.name not in untrimmed) for s in sprites), key=lambda r: -len(r.rows)):
        width, height = len(region.rows[0]), len(region.rows)
        y, x = min((max(skyline[x:x + width + PADDING]), x) for x in range(PADDING, WIDTH - width - PADDING))
        if y + height > HEIGHT:
            raise ValueError(f"{region.name} does not fit on the page")
        skyline[x:x + width + PADDING] = [y + height + PADDING] * (width + PADDING)
        for target, row in zip(page[y:], region.rows):
            target[4 * x:4 * (x + width)] = b"".join(row)
        lines += [region.name, "bounds:{},{},{},{}".format(x, y, *region.size)]
        lines += ["offsets:{},{},{},{}".format(*region.offsets)] * (region.offsets[2:] != region.size)
        lines += ["rotate:90"] * region.rotated
    return "\n".join(lines) + "\n", encode_png(page)
