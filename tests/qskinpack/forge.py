"""Builds .qsk files field by field, with right checksums, whatever is in them."""

import struct
import zlib


def column(values):
    return struct.pack(f"<iB{len(values)}I", 0, 4, *(value % 2**32 for value in values))


def float_bits(value):
    return struct.unpack("<i", struct.pack("<f", value))[0]


def reals(*lists):
    return b"".join(struct.pack("<f", 0) + column([float_bits(value) for value in values]) for values in lists)


def u32(*values):
    return struct.pack(f"<{len(values)}I", *values)


def checksummed(data):
    return data + u32(zlib.crc32(data))


def chunk(tag, contents, flags=1, coding=0, size=None):
    return checksummed(struct.pack("<4sHHII", tag.encode(), flags, coding, len(contents),
                                   len(contents) if size is None else size) + contents)


def file(chunks, version=1):
    body = b"".join(chunks)
    return checksummed(struct.pack("<8sIQ", b"\x89QSK\r\n\x1a\n", version, 24 + len(body))) + body


def fields():
    """One triangle on two scaled joints, with normals, and a clip of five frames in segments of two, which turns and
    grows the root by rounded steps. qskinpack itself writes neither scales nor such segments."""
    one, step = float_bits(1), float_bits(1 / 64) >> 20
    segments = [column(turn) + column(size) for turn, size in (([0, 5], [0, 8]), ([11, 18], [16, 32]), ([30], [-16]))]
    return {
        "INFO": {"tolerance": struct.pack("<d", 1e-4), "form": b"\0", "errors": struct.pack("<dd", 0, 0),
                 "place": struct.pack("<iIiI", -1, 0, -1, 0), "future": b"later fields"},
        "SKEL": {"count": u32(2), "names": "root\0tip \u00e9\0".encode(), "parents": column([-1, 0]),
                 "rotations": reals([0, 0.6], [0, 0], [0, 0], [1, 0.8]), "translations": reals([0, 0], [0, 0], [0, 2]),
                 "scales": reals([2, 0.5])},
        "MESH": {"count": u32(1), "names": b"sail\0cloth\0cloth.png\0", "sizes": u32(3, 1),
                 "triangles": column([0, 1, 2])},
        "TEXC": {"uvs": reals([0, 1, 0.5], [1, 1, 0])},
        "SKIN": {"space": b"\0", "count": u32(3), "points": column([0, 1, 2]), "counts": column([1, 2, 1]),
                 "joints": column([0, 0, 1, 1]), "positions": reals([-1, 1, 0], [0, 0, 0], [0, 1, 3]),
                 "excess": reals([0, 0, 0]), "weights": reals([0.25]), "loose": column([0, 1, 0]),
                 "shifts": reals([0, 0.5], [0, 0], [0.125, 0])},
        "NORM": {"normals": reals([0.6, 0, 0], [0.8, 1, 0.8], [0, 0, 0.6])},
        "CLIP": {"name": b"grow\0", "rate": struct.pack("<d", 4), "frames": u32(5), "length": b"\2",
                 "bounds": struct.pack("<6f", -9, -9, -9, 9, 9, 9), "joints": u32(0), "moving": column([0x84, 0]),
                 "rotation_steps": column([step, 0]), "translation_steps": column([0, step]),
                 "scale_steps": column([step, 0]), "xyz": column([0, 0]) * 3, "w": column([0, one]),
                 "translations": column([0, 0]) * 2 + column([0, 512]), "scales": column([1024, float_bits(0.25)]),
                 "sizes": column([len(segment) for segment in segments]), "segments": b"".join(segments)},
    }


def chunks(**changes):
    """Each chunk by its tag. A change is named as in SKIN_joints."""
    parts = fields()
    for key, value in changes.items():
        assert key[5:] in parts[key[:4]], key
        parts[key[:4]][key[5:]] = value
    return {tag: chunk(tag, b"".join(part.values()), int(tag not in ("INFO", "NORM"))) for tag, part in parts.items()}


def model(**changes):
    return file(chunks(**changes).values())


def split(data):
    """The chunks of a file."""
    at = 24
    while at < len(data):
        size = 20 + struct.unpack_from("<I", data, at + 8)[0]
        yield data[at:at + size]
        at += size


def texture_map(image=0, uv_set=0, min_filter=0, scale=1):
    return struct.pack("<iI4B5f", image, uv_set, 0, 0, 0, min_filter, 0, 0, 0, scale, scale)


def later_model(**changes):
    """With the chunks that qskin 1.0 lacks. In a second, its clip slides the root along x and morphs vertex 0 along z."""
    step, pair = float_bits(1 / 64) >> 20, column([0, 0])
    parts = {
        "NODE": {"flags": b"\1", "nodes": column([5, 3])},
        "TANG": {"has": column([1]), "values": reals([1] * 3, [0] * 3, [0] * 3, [1] * 3)},
        "IMAG": {"images": u32(1) + b"cloth.png\0" + u32(0)},
        "MATL": {"modes": column([0]), "images": column([0]), "rest": column([0]) * 3 + reals([1]) * 5},
        "SURF": {"count": u32(1), "factors": struct.pack("<B8f", 0, *[1] * 8), "extensions": b"\0", "length": u32(5),
                 "color": texture_map(), "others": texture_map(-1) * 4, "places": column([0]), "flats": column([0])},
        "UVST": {"count": u32(2), "sets": b"\1\0" + reals([0, 1, 2], [3, 4, 5])},
        "META": {"fields": b"\0a copyright\0\0later fields"},
        "MRPH": {"names": u32(1) + b"puff\0", "joints": column([0]), "rests": reals([0]), "targets": u32(1),
                 "morph": u32(0), "flags": b"\0", "vertices": u32(1) + column([0]), "moves": reals([0], [0], [1])},
        "ANIM": {"name": b"slide\0", "duration": struct.pack("<d", 1), "bounds": struct.pack("<6f", *[0] * 6),
                 "lines": u32(1), "keys": column([2]), "times": reals([0, 1]), "count": u32(2), "targets": pair,
                 "properties": column([1, 3]), "interpolations": column([1, 1]), "timelines": pair,
                 "moving": column([1, 1]), "steps": column([step, step]), "others": pair * 5,
                 "values": column([0, 64]) * 2},
    }
    for key, value in changes.items():
        assert key[5:] in parts[key[:4]], key
        parts[key[:4]][key[5:]] = value
    return file([*chunks().values(), *(chunk(tag, b"".join(part.values()), int(tag in ("NODE", "MRPH", "ANIM")))
                                       for tag, part in parts.items())])
