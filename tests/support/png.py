"""Reading the tools' PNG files without the library that wrote them."""

import struct
import zlib


def predict(kind, left, above, corner):
    if kind == 4:
        return min((left, above, corner), key=lambda value: abs(left + above - corner - value))
    return (0, left, above, (left + above) // 2)[kind]


def read_png(path):
    """The rows of an 8-bit RGB or RGBA file, as lists of (red, green, blue, alpha)."""
    data, at, packed = path.read_bytes(), 8, []
    while at < len(data):
        size, kind = struct.unpack_from(">I4s", data, at)
        if kind == b"IDAT":
            packed.append(data[at + 8:at + 8 + size])
        at += 12 + size
    width, height, depth, color_type = struct.unpack_from(">IIBB", data, 16)
    channels = {(8, 2): 3, (8, 6): 4}[depth, color_type]
    filtered, stride = zlib.decompress(b"".join(packed)), 1 + width * channels
    rows, above = [], bytes(channels + width * channels)  # with a pixel of zeros on the left
    for start in range(0, height * stride, stride):
        line = bytearray(channels)
        for i, byte in enumerate(filtered[start + 1:start + stride]):
            line.append((byte + predict(filtered[start], line[i], above[i + channels], above[i])) % 256)
        rows.append([(*line[i:i + channels], 255)[:4] for i in range(channels, len(line), channels)])
        above = line
    return rows
