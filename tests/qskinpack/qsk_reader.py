"""A reader of .qsk version 1 that follows docs/qsk-format.md and shares nothing with the library."""

import io
import math
import struct
import zlib
from bisect import bisect_right
from itertools import accumulate, islice
from types import SimpleNamespace

PLAIN, PLANES, BITS = range(3)
ROTATION, TRANSLATION, SCALE, MORPH, ONE_SCALE = range(5)
STEP, LINEAR, CUBIC = range(3)
TAGS = b"INFO SKEL MESH TEXC SKIN NORM TANG COLR MATL SURF UVST META KEYD IMAG NODE MRPH CLIP ANIM".split()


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
        if tag not in TAGS:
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
    if space:
        weights, offsets = skin.reals(len(joints)), skin.rows(3, len(joints))
    else:
        positions, excess = skin.rows(3, point_count), skin.reals(point_count)
        later, loose = iter(skin.reals(len(joints) - point_count)), skin.column(point_count)
        shifts = iter(skin.rows(3, sum(count * flag for count, flag in zip(counts, loose))))
        weights, offsets = [], []
        for p, count in enumerate(counts):
            others = list(islice(later, count - 1))
            weights += [1 + excess[p] - sum(others), *others]
            offsets += [[a + b for a, b in zip(positions[p], next(shifts) if loose[p] else (0, 0, 0))]
                        for _ in range(count)]
    if space != 1:
        offsets = [unapply(binds[joint], place) for joint, place in zip(joints, offsets)]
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


def read_curve(chunk, timelines, target, kind, interpolation, timeline, moving, step, slope_step, *base):
    """Each key is (slope before, value, slope after)."""
    times, step, slope_step = timelines[timeline] if moving else [0], as_float(step << 20), as_float(slope_step << 20)
    projected = kind == ROTATION and interpolation != CUBIC and step != 0
    one, zeros, channels = kind in (SCALE, ONE_SCALE), [0] * len(times), []
    for c in range(3 if projected else (4, 3, 3, 1, 1)[kind]):
        before, values, after = (chunk.column(len(times)) if moving >> c & 1 and (part == 1 or interpolation == CUBIC)
                                 else zeros for part in range(3))
        if not projected:
            values = [one + base[c] * step / 8 + v * step if step else as_float(base[c] + v) for v in values]
        before, after = ([v * slope_step if slope_step else as_float(v) for v in slopes] for slopes in (before, after))
        channels.append(zip(before, values, after))
    keys = [[part * (3 if kind == ONE_SCALE else 1) for part in zip(*key)] for key in zip(*channels)]
    if projected:
        keys = [(None, multiply(unproject(base, step / 8), unproject(key[1], step)), None) for key in keys]
    return SimpleNamespace(target=target, kind=SCALE if one else kind, interpolation=interpolation, times=times, keys=keys)


def read_curves(chunk):
    clip = SimpleNamespace(name=chunk.string(), duration=chunk.field("d"), bounds=[chunk.field("f") for _ in range(6)])
    timelines, count = [chunk.reals(keys) for keys in chunk.column(chunk.field("I"))], chunk.field("I")
    clip.curves = [read_curve(chunk, timelines, *head) for head in list(zip(*[chunk.column(count) for _ in range(11)]))]
    return clip


def read_nodes(chunk, model):
    count, flags = len(model.names), chunk.field("B") if chunk else 0
    model.y_up, model.nodes = bool(flags & 1), chunk.column(count) if chunk else [-1] * count
    model.rest = chunk.rows(8, count) if flags & 2 else [
        bind if parent < 0 else (*multiply(conjugate(model.binds[parent][:4]), bind[:4]),
                                 *unapply(model.binds[parent], bind[4:7]), bind[7] / model.binds[parent][7])
        for bind, parent in zip(model.binds, model.parents)]
    model.stretches = chunk.rows(3, count) if flags & 4 else [(1, 1, 1)] * count


def read_morphs(chunk, model):
    """A move is (morph, vertex, which of its weights, how far in the joint's space)."""
    model.morph_names = [chunk.string() for _ in range(chunk.field("I"))]
    model.morph_joints, model.morphs = chunk.column(len(model.morph_names)), chunk.reals(len(model.morph_names))
    for first in list(accumulate((mesh.vertices for mesh in model.meshes), initial=0))[:-1]:
        for _ in range(chunk.field("I")):
            morph, flags = chunk.field("I"), chunk.field("B")
            vertices = [first + v for v in chunk.column(chunk.field("I"))]
            places = [(i, v, w) for i, v in enumerate(vertices) for w in range(len(model.vertices[v]))]
            moves = chunk.rows(3, len(places if flags & 1 else vertices))
            for k, (i, v, w) in enumerate(places):
                bind = model.binds[model.vertices[v][w][0]]
                model.moves.append((morph, v, w, unapply((*bind[:4], 0, 0, 0, bind[7]), moves[k if flags & 1 else i])))
            for turns in 2, 4:
                if flags & turns:
                    chunk.rows(3, len(vertices))


def read_surfaces(one, model):
    count = len(model.meshes)
    for name, tag in (("tangents", "TANG"), ("colors", "COLR")):
        has = one[tag].column(count) if tag in one else [0] * count
        rows = iter(one[tag].rows(4, sum(mesh.vertices * flag for mesh, flag in zip(model.meshes, has))) if any(has) else ())
        for mesh, flag in zip(model.meshes, has):
            setattr(mesh, name, list(islice(rows, mesh.vertices)) if flag else None)
    if chunk := one.get("MATL"):
        for mesh, *row in zip(model.meshes, *[chunk.column(count) for _ in range(5)], chunk.rows(4, count), chunk.reals(count)):
            mesh.surface = dict(zip(("alpha", "image", "wrap_u", "wrap_v", "double_sided", "color", "cutoff"), row))
    chunk = one.get("IMAG")
    model.images = [(chunk.string(), chunk.bytes(chunk.field("I"))) for _ in range(chunk.field("I"))] if chunk else []


def read_material(chunk):
    names = "metallic roughness red green blue emissive_strength normal_scale occlusion_strength".split()
    material = {"unlit": chunk.field("B"), **{name: chunk.field("f") for name in names}, "extensions": chunk.string()}
    names = "image uv_set wrap_u wrap_v mag min offset_u offset_v rotation scale_u scale_v".split()
    material["maps"] = [dict(zip(names, struct.unpack("<iI4B5f", chunk.bytes(32)))) for _ in range(chunk.field("I"))]
    return material


def read_whole_materials(one, model):
    count, first = len(model.meshes), 0
    if chunk := one.get("SURF"):
        materials = [read_material(chunk) for _ in range(chunk.field("I"))]
        for mesh, place, flat in zip(model.meshes, chunk.column(count), chunk.column(count)):
            mesh.surface, mesh.flat = mesh.surface | (materials[place] if place >= 0 else {}), bool(flat)
    for mesh in model.meshes:
        own, chunk = model.uvs[first:first + mesh.vertices], one.get("UVST")
        sets = [own if chunk.field("B") else chunk.rows(2, mesh.vertices) for _ in range(chunk.field("I"))] if chunk else []
        mesh.uv_sets, first = sets or [own], first + mesh.vertices
    chunk = one.get("META")
    model.faces_back, model.copyright = (bool(chunk.field("B") & 1), chunk.string()) if chunk else (False, "")
    model.labels = [chunk.string() if chunk else "" for _ in model.meshes]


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
    model.morphs, model.moves = [], []
    read_nodes(one.get("NODE"), model)
    read_surfaces(one, model)
    read_whole_materials(one, model)
    if "MRPH" in one:
        read_morphs(one["MRPH"], model)
    clips = (read_clip(chunk, model.names, model.parents) if tag == "CLIP" else read_curves(chunk)
             for tag, chunk in every if tag in ("CLIP", "ANIM"))
    model.clips = {clip.name: clip for clip in clips}
    if chunk := one.get("KEYD"):
        counts = chunk.column(chunk.field("I"))
        codes = iter(chunk.column(sum(counts)))
        for clip, count in zip(model.clips.values(), counts):
            clip.keyed = dict(divmod(next(codes), 8) for _ in range(count))
    return model


def interpolate(a, b, t):
    dot = sum(x * y for x, y in zip(a[:4], b[:4]))
    angle = math.acos(min(abs(dot), 1))
    ka, kb = (math.sin(angle * part) / math.sin(angle) if angle > 1e-6 else part for part in (1 - t, t))
    return ([ka * x + math.copysign(kb, dot) * y for x, y in zip(a[:4], b[:4])]
            + [x + t * (y - x) for x, y in zip(a[4:], b[4:])])


def sample(curve, time):
    k = bisect_right(curve.times, struct.unpack("f", struct.pack("f", time))[0]) - 1
    if k < 0 or k == len(curve.times) - 1 or curve.interpolation == STEP:
        return curve.keys[max(k, 0)][1]
    (_, a, leaving), (arriving, b, _), span = curve.keys[k], curve.keys[k + 1], curve.times[k + 1] - curve.times[k]
    t = (time - curve.times[k]) / span
    if curve.interpolation == CUBIC:
        return [(2 * t**3 - 3 * t**2 + 1) * p + span * (t**3 - 2 * t**2 + t) * m + (3 * t**2 - 2 * t**3) * q
                + span * (t**3 - t**2) * n for p, m, q, n in zip(a, leaving, b, arriving)]
    return interpolate(a, b, t) if curve.kind == ROTATION else [p + t * (q - p) for p, q in zip(a, b)]


def place(matrix, point, origin=1):
    """A matrix is its three axes and its origin."""
    return [x * point[0] + y * point[1] + z * point[2] + o * origin for x, y, z, o in zip(*matrix)]


def pose(model, clip_name=None, time=0):
    """Each joint's matrix, and each vertex's position."""
    clip, keys, morphs = model.clips.get(clip_name), model.rest, list(model.morphs)
    parents, drivers, stretches = model.parents, range(len(keys)), model.stretches
    if hasattr(clip, "frames"):
        frame = min(max(time * clip.rate, 0), len(clip.frames) - 1)
        keys = [interpolate(a, b, frame % 1) for a, b in zip(clip.frames[int(frame)], clip.frames[math.ceil(frame)])]
        parents, drivers = clip.parents, clip.drivers
        same = parents == model.parents and list(drivers) == list(range(len(parents)))
        stretches = stretches if same else [(1, 1, 1)] * len(keys)
    local = [[key[:4], key[4:7], [key[7] * s for s in stretch]] for key, stretch in zip(keys, stretches)]
    for curve in getattr(clip, "curves", ()):
        value = sample(curve, min(max(time, 0), clip.duration))
        if curve.kind == MORPH:
            morphs[curve.target] = value[0]
        else:
            local[curve.target][curve.kind] = value
    own = []
    for (rotation, translation, scale), parent in zip(local, parents):
        unit = [c / math.hypot(*rotation) for c in rotation] if any(rotation) else [0, 0, 0, 1]
        matrix = [turn(unit, [scale[i] * (i == axis) for i in range(3)]) for axis in range(3)] + [translation]
        own.append(matrix if parent < 0 else [place(own[parent], v, i == 3) for i, v in enumerate(matrix)])
    joints = [own[driver] for driver in drivers]
    offsets = [[offset for _, _, offset in pulls] for pulls in model.vertices]
    for morph, v, w, move in model.moves:
        offsets[v][w] = [p + morphs[morph] * m for p, m in zip(offsets[v][w], move)]
    terms = ([[weight * c for c in place(joints[j], offset)] for (j, weight, _), offset in zip(pulls, moved)]
             for pulls, moved in zip(model.vertices, offsets))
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
