"""A reader of .qsk version 1 that follows docs/qsk-format.md and shares nothing with the library."""

import io
import math
import struct
import zlib
from itertools import accumulate, islice
from types import SimpleNamespace

PLAIN, PLANES, BITS = range(3)


def wrap(value):
    return (value + 2**31) % 2**32 - 2**31


def unfold(code):
    return code >> 1 ^ -(code & 1)


def as_float(bits):
    return struct.unpack("<f", struct.pack("<i", wrap(bits)))[0]


class Contents:
    def __init__(self, data, coding):
        self.data, self.coding, self.bit = data, coding, 0

    def bytes(self, count):
        start = (self.bit + 7) // 8
        self.bit = 8 * (start + count)
        return self.data[start:start + count]

    def field(self, kind):
        return struct.unpack("<" + kind, self.bytes(struct.calcsize(kind)))[0]

    def string(self):
        return b"".join(iter(lambda: self.bytes(1), b"\0")).decode()

    def bits(self, count):
        word = int.from_bytes(self.data[self.bit // 8:self.bit // 8 + 5], "little") >> self.bit % 8
        self.bit += count
        return word % 2**count

    def code(self, order):
        length = order
        while not self.bits(1):
            length += 1
        return (2**length - 2**order + self.bits(length)) % 2**32

    def run(self, count):
        mode, values = self.bits(2), [unfold(self.code(5))]
        if mode == 3:
            return values * count
        order = self.code(1)
        for i in range(1, count):
            guess = 0 if mode == 0 else values[-1] if mode == 1 or i == 1 else 2 * values[-1] - values[-2]
            values.append(guess + unfold(self.code(order)))
        return values

    def block(self, count):
        planes = [self.bytes(count) for _ in range(self.field("B"))]
        return [unfold(int.from_bytes(bytes(cell), "little")) for cell in zip(*planes)]

    def indices(self, count, size):
        listed_count = self.field("I")
        codes = self.bytes(count // size)
        listed, values, highest = accumulate(self.block(listed_count)), [0] * size, -1
        for code in codes:
            before = values[-size:]
            for digit in (code // 5**i % 5 for i in range(size)):
                values.append(highest + 1 if digit == 0 else next(listed) if digit == 4 else before[digit - 1])
                highest = max(highest, values[-1])
        return values[size:]

    def column(self, count):
        if self.coding == PLAIN:
            lowest, width = self.field("i"), self.field("B")
            values = [lowest + int.from_bytes(self.bytes(width), "little") for _ in range(count)]
        elif self.coding == BITS:
            values = [value for at in range(0, count, 32) for value in self.run(min(32, count - at))]
        elif (kind := self.field("B")) < 2:
            values = accumulate(self.block(count)) if kind else self.block(count)
        else:
            values = self.indices(count, 1 if kind == 2 else 3)
        return [wrap(value) for value in values]

    def reals(self, count):
        step = self.field("f")
        return [value * step if step else as_float(value) for value in self.column(count)]

    def rows(self, width, count):
        return list(zip(*[self.reals(count) for _ in range(width)]))


def chunks(data):
    magic, version, size, checksum = struct.unpack_from("<8sIQI", data)
    assert (magic, version, size, checksum) == (b"\x89QSK\r\n\x1a\n", 1, len(data), zlib.crc32(data[:20]))
    at = 24
    while at < size:
        tag, flags, coding, stored, unpacked = struct.unpack_from("<4sHHII", data, at)
        end = at + 16 + stored
        assert struct.unpack_from("<I", data, end)[0] == zlib.crc32(data[at:end])
        contents, at = data[at + 16:end], end + 4
        if tag not in (b"INFO", b"SKEL", b"MESH", b"TEXC", b"SKIN", b"NORM", b"CLIP"):
            assert not flags & 1
            continue
        if coding == PLANES:
            import zstandard
            contents = zstandard.ZstdDecompressor().stream_reader(io.BytesIO(contents)).read(unpacked)
        yield tag.decode(), Contents(contents, coding)


def multiply(a, b):
    (x, y, z, w), (i, j, k, r) = a, b
    return (w * i + x * r + y * k - z * j, w * j - x * k + y * r + z * i,
            w * k + x * j - y * i + z * r, w * r - x * i - y * j - z * k)


def conjugate(q):
    return (-q[0], -q[1], -q[2], q[3])


def turn(q, v):
    return multiply(multiply(q, (*v, 0)), conjugate(q))[:3]


def apply(transform, point):
    return [t + transform[7] * p for t, p in zip(transform[4:7], turn(transform[:4], point))]


def unapply(transform, point):
    return turn(conjugate(transform[:4]), [(p - t) / transform[7] for p, t in zip(point, transform[4:7])])


def read_skin(skin, vertex_count, binds):
    """Each vertex's weights, as (joint, weight, offset)."""
    space, point_count = skin.field("B"), skin.field("I")
    point_of, counts = skin.column(vertex_count), skin.column(point_count)
    joints = skin.column(sum(counts))
    if space == 1:
        weights, offsets = skin.reals(len(joints)), skin.rows(3, len(joints))
    else:
        positions, excess = skin.rows(3, point_count), skin.reals(point_count)
        later, loose = iter(skin.reals(len(joints) - point_count)), skin.column(point_count)
        shifts = iter(skin.rows(3, sum(count * flag for count, flag in zip(counts, loose))))
        weights, places = [], []
        for p, count in enumerate(counts):
            others = list(islice(later, count - 1))
            weights += [1 + excess[p] - sum(others), *others]
            places += [[a + b for a, b in zip(positions[p], next(shifts) if loose[p] else (0, 0, 0))]
                       for _ in range(count)]
        offsets = [unapply(binds[joint], place) for joint, place in zip(joints, places)]
    pulls = zip(joints, weights, offsets)
    points = [list(islice(pulls, count)) for count in counts]
    return [points[p] for p in point_of]


def unproject(numbers, step):
    v = [number * step for number in numbers[:3]]
    f = 2 / (1 + sum(c * c for c in v))
    return (*(f * c for c in v), f - 1)


def make_key(codes, base, values):
    steps = [as_float(codes[kind] << 20) for kind in (0, 0, 0, 0, 1, 1, 1, 2)]
    key = [b * step / 8 + v * step if step else as_float(b + v) for b, v, step in zip(base, values, steps)]
    if codes[0]:
        key[:4] = multiply(unproject(base, steps[0] / 8), unproject(values, steps[0]))
    return key


def read_clip(chunk, names, parents):
    clip = SimpleNamespace(name=chunk.string(), rate=chunk.field("d"), frames=[])
    frame_count, length = chunk.field("I"), chunk.field("B")
    clip.bounds, count = [chunk.field("f") for _ in range(6)], chunk.field("I")
    if count:
        clip.parents, clip.drivers = chunk.column(count), chunk.column(len(names))
        clip.joint_names = [names[j] if j >= 0 else chunk.string() for j in chunk.column(count)]
    else:
        count, clip.parents, clip.drivers, clip.joint_names = len(names), parents, range(len(names)), names
    tracks = list(zip(*[chunk.column(count) for _ in range(12)]))
    for size in chunk.column(-(-frame_count // length)):
        segment, frames = Contents(chunk.bytes(size), chunk.coding), min(length, frame_count - len(clip.frames))
        keys = []
        for moving, *track in tracks:
            channels = [segment.column(frames) if moving >> c & 1 else [0] * frames for c in range(8)]
            keys.append([make_key(track[:3], track[3:], values) for values in zip(*channels)])
        clip.frames += zip(*keys)
    return clip


def read(data):
    every = list(chunks(data))
    one, model = dict(every), SimpleNamespace()
    model.info = {name: one["INFO"].field(kind) for name, kind in zip(
        ("tolerance", "form", "form_error", "error", "clip", "half_frame", "mesh", "index"), "dBddiIiI")}
    model.names = [one["SKEL"].string() for _ in range(one["SKEL"].field("I"))]
    model.parents, model.binds = one["SKEL"].column(len(model.names)), one["SKEL"].rows(8, len(model.names))
    mesh = one["MESH"]
    model.meshes = [SimpleNamespace(name=mesh.string(), material=mesh.string(), texture=mesh.string(),
                                    vertices=mesh.field("I"), triangles=mesh.field("I")) for _ in range(mesh.field("I"))]
    vertex_count = sum(m.vertices for m in model.meshes)
    model.triangles = list(zip(*[iter(mesh.column(3 * sum(m.triangles for m in model.meshes)))] * 3))
    model.uvs, model.vertices = one["TEXC"].rows(2, vertex_count), read_skin(one["SKIN"], vertex_count, model.binds)
    model.normals = one["NORM"].rows(3, vertex_count) if "NORM" in one else None
    clips = (read_clip(chunk, model.names, model.parents) for tag, chunk in every if tag == "CLIP")
    model.clips = {clip.name: clip for clip in clips}
    return model


def interpolate(a, b, t):
    dot = sum(x * y for x, y in zip(a[:4], b[:4]))
    angle = math.acos(min(abs(dot), 1))
    ka, kb = (math.sin(angle * part) / math.sin(angle) if angle > 1e-6 else part for part in (1 - t, t))
    return ([ka * x + math.copysign(kb, dot) * y for x, y in zip(a[:4], b[:4])]
            + [x + t * (y - x) for x, y in zip(a[4:], b[4:])])


def pose(model, clip_name=None, time=0):
    """Each joint's transform, as eight numbers, and each vertex's position."""
    joints = model.binds
    if clip_name is not None:
        clip, own = model.clips[clip_name], []
        frame = min(max(time * clip.rate, 0), len(clip.frames) - 1)
        for a, b, parent in zip(clip.frames[int(frame)], clip.frames[math.ceil(frame)], clip.parents):
            key, above = interpolate(a, b, frame % 1), own[parent] if parent >= 0 else (0, 0, 0, 1, 0, 0, 0, 1)
            own.append((*multiply(above[:4], key[:4]), *apply(above, key[4:7]), above[7] * key[7]))
        joints = [own[driver] for driver in clip.drivers]
    terms = ([[weight * c for c in apply(joints[j], offset)] for j, weight, offset in pulls] for pulls in model.vertices)
    return joints, [[sum(axis) for axis in zip(*vertex)] for vertex in terms]


def rest_normals(model):
    sums = model.normals
    if sums is None:
        positions, at = [tuple(round(c, 5) for c in p) for p in pose(model)[1]], {}
        for corners in ([positions[v] for v in triangle] for triangle in model.triangles):
            u, v = ([q - p for p, q in zip(corners[0], corners[i])] for i in (2, 1))
            for corner in corners:
                at[corner] = [a + b for a, b in zip(at.get(corner, (0, 0, 0)), multiply((*u, 0), (*v, 0)))]
        sums = [at[p] for p in positions]
    return [[c / math.hypot(*normal) for c in normal] for normal in sums]
