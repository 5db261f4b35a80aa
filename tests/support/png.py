"""Reading the tools' PNG files without the library that wrote them."""

import struct
import zlib

SIGNATURE = b"\x89PNG\r\n\x1a\n"


def predict(kind, left, above, corner):
    if kind == 4:
        return min((left, above, corner), key=lambda value: abs(left + above - corner - value))
    return (0, left, above, (left + above) // 2)[kind]


def chunks(data):
    """Each chunk's kind and body, once its checksum has been checked."""
    assert data.startswith(SIGNATURE)
    at = len(SIGNATURE)
    while at < len(data):
        size, = struct.unpack_from(">I", data, at)
        checked = data[at + 4:at + 8 + size]
        assert struct.unpack_from(">I", data, at + 8 + size) == (zlib.crc32(checked),)
        yield checked[:4], checked[4:]
        at += size + 12


def decode(header, packed):
    """The rows of 8-bit RGB or RGBA data, as lists of tuples."""
    width, height, depth, color_type = struct.unpack_from(">IIBB", header)
    channels = {(8, 2): 3, (8, 6): 4}[depth, color_type]
    filtered, stride = zlib.decompress(packed), 1 + width * channels
    rows, above = [], bytes(channels + width * channels)  # with a pixel of zeros on the left
    for start in range(0, height * stride, stride):
        line = bytearray(channels)
        for i, byte in enumerate(filtered[start + 1:start + stride]):
            line.append((byte + predict(filtered[start], line[i], above[i + channels], above[i])) % 256)
        rows.append([tuple(line[i:i + channels]) for i in range(channels, len(line), channels)])
        above = line
    return rows


def read_stored_rows(path):
    parts = list(chunks(path.read_bytes()))
    assert parts[-1] == (b"IEND", b"")
    return decode(parts[0][1], b"".join(body for kind, body in parts if kind == b"IDAT"))


def read_png(path):
    """The rows of an 8-bit RGB or RGBA file, as lists of (red, green, blue, alpha)."""
    return [[(*pixel, 255)[:4] for pixel in row] for row in read_stored_rows(path)]
