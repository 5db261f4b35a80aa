"""PNG and APNG, read and written from their specifications."""

import struct
import zlib
from dataclasses import dataclass

from support.png import SIGNATURE, chunks, decode, read_stored_rows


@dataclass
class Picture:
    width: int
    height: int
    pixels: list  # of tuples, row after row

    def at(self, x, y):
        return self.pixels[y * self.width + x]

    def box(self):
        """Left, top, right and bottom of what is not transparent."""
        places = [divmod(i, self.width) for i, pixel in enumerate(self.pixels) if pixel[3]]
        ys, xs = zip(*places)
        return min(xs), min(ys), max(xs) + 1, max(ys) + 1


def from_rows(rows):
    return Picture(len(rows[0]), len(rows), [pixel for row in rows for pixel in row])


def read_png(path):
    return from_rows(read_stored_rows(path))


def read_apng(path):
    """Returns the pictures, and the set of their delays as (numerator, denominator)."""
    parts = list(chunks(path.read_bytes()))
    assert parts[1][0] == b"acTL" and parts[-1][0] == b"IEND"
    numbers = [struct.unpack_from(">I", body)[0] for kind, body in parts if kind in (b"fcTL", b"fdAT")]
    assert numbers == list(range(len(numbers)))
    frames, delays = [], set()
    for kind, body in parts[2:-1]:
        if kind == b"fcTL":
            frames.append(b"")
            delays.add(struct.unpack_from(">HH", body, 20))
        else:
            frames[-1] += body[4:] if kind == b"fdAT" else body
    assert struct.unpack(">II", parts[1][1]) == (len(frames), 0)
    return [from_rows(decode(parts[0][1], frame)) for frame in frames], delays


def write_png(path, picture):
    rows = (picture.pixels[y * picture.width:(y + 1) * picture.width] for y in range(picture.height))
    raw = b"".join(b"\0" + b"".join(map(bytes, row)) for row in rows)
    header = struct.pack(">IIBBBBB", picture.width, picture.height, 8, {3: 2, 4: 6}[len(picture.pixels[0])], 0, 0, 0)
    bodies = (b"IHDR" + header, b"IDAT" + zlib.compress(raw), b"IEND")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(SIGNATURE + b"".join(struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))
                                          for body in bodies))


def write_color(path, *color):
    write_png(path, Picture(1, 1, [color]))
