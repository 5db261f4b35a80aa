"""The dragon's parts. Those of the left side are mirrored to make the right."""

import painters
from geometry import FORWARD, LEFT, UP, Vec
from skeleton import (ELBOW, EYE, FINGERS, FRONT_LEG, GAZE, HIND_LEG, SHOULDER, WRIST, Rig, mix_weights, rigid, soft)
from surfaces import Painter, Station, Surface, dome, membrane, rings_through, tube


def profile(*rows: tuple[float, float, float, float]) -> list[Station]:
    """Stations on the middle plane, from x, z, half width and half height."""
    return [(Vec(x, 0, z), width, height) for x, z, width, height in rows]


def rounded(points: list[Vec], radii: list[float]) -> list[Station]:
    return list(zip(points, radii, radii))


BODY = profile((-108, 55, 1.8, 1.8), (-99, 43, 2.8, 3), (-86, 35, 4.2, 4.6), (-70, 33, 6.2, 6.8), (-54, 36.5, 9, 9.8),
               (-38, 41.5, 13, 14), (-22, 43, 17.5, 18.5), (-5, 42, 20.5, 22), (12, 45, 19.5, 22), (25, 55, 15.5, 17),
               (33, 69, 11.8, 12.5), (37, 83, 10.2, 10.5), (41, 99, 10, 10))
HEAD = profile((42, 104, 16.5, 15), (49, 104, 17, 15), (57, 101.5, 14.2, 11.5), (65, 99, 11.4, 7.8),
               (72, 98.6, 11.4, 7.2), (77, 98.8, 10.8, 7))
JAW = profile((46, 94, 12.5, 7), (56, 91.5, 11.4, 5), (66, 89, 9.4, 3.8), (74, 87.6, 8, 3.3))
TRUNK = soft("hips spine chest neck1 neck2 neck3 head tail1 tail2 tail3 tail4 tail5 tail6 tail7", 9.5)
SKULL = rigid("head")


def spike(base: Vec, tip: Vec, bend: Vec, radius: float, rig: Rig, paint: Painter = painters.claw) -> Surface:
    stations = rounded([base, base.mix(tip, 0.55) + bend, tip], [radius, radius * 0.72, 0])
    return tube(stations, (3, 5), rig, paint, caps=(0, 0))


def fin(base: Vec, outward: Vec, size: float, rig: Rig) -> Surface:
    back = outward.cross(LEFT)
    stations = [(base + (outward * height + back * sweep) * size, thickness * size, length * size)
                for height, sweep, thickness, length in ((-0.2, 0, 0.17, 0.5), (0.45, 0.1, 0.13, 0.38), (1, 0.45, 0, 0))]
    return tube(stations, (4, 6), rig, painters.fin, caps=(0, 0))


def crest() -> list[Surface]:
    rings = rings_through(BODY, 16)[1:-1]
    outward = [ring.tangent.cross(LEFT) for ring in rings]
    fins = [fin(ring.centre + up * ring.height, up, 4.5 + ring.height * 0.42, TRUNK) for ring, up in zip(rings, outward)]
    return fins + [fin(Vec(45, 0, 118.5), UP, 8, SKULL), fin(Vec(35, 0, 117), Vec(-0.5, 0, 0.87), 10, SKULL)]


def middle() -> list[Surface]:
    spade = profile((-107, 53, 1.6, 1.6), (-109, 58, 2.2, 9), (-112, 66, 1.6, 6), (-114, 78, 0, 0))
    face = tube(HEAD, (9, 22), SKULL, painters.head, caps=(5, 4))
    face.texels_per_cm = 4
    return [tube(BODY, (40, 20), TRUNK, painters.body, caps=(0, 0)), face,
            tube(JAW, (4, 12), rigid("jaw"), painters.jaw, caps=(2, 3)),
            tube(spade, (8, 8), TRUNK, painters.fin, caps=(0, 0)), *crest()]


def features() -> list[Surface]:
    eye = dome(EYE, GAZE, 7, 100, (6, 12), SKULL, painters.eye)
    eye.texels_per_cm = 7
    horn = rounded([Vec(43, 8, 114), Vec(36, 11.5, 124), Vec(25, 14, 130), Vec(16, 14.5, 139)], [4.4, 3.6, 2.3, 0.4])
    ear = [(Vec(40, 13, 103), 1.6, 2.5), (Vec(34, 20, 104.5), 1.5, 5.4), (Vec(27, 25.5, 107), 1, 4),
           (Vec(19, 29, 112), 0, 0)]
    lid = (UP - GAZE * 0.72).unit()
    return [eye, dome(EYE, lid, 7.6, 88, (5, 12), rigid("eyelid.L"), painters.eyelid),
            tube(horn, (7, 8), SKULL, painters.horn),
            tube(ear, (6, 6), soft("head ear.L", 8), painters.fin, caps=(0, 0)),
            spike(Vec(73, 8.2, 95.5), Vec(73.5, 8.8, 89), FORWARD * 0.3, 1.7, SKULL)]


def leg(joints: list[Vec], names: str, radii: list[float]) -> list[Surface]:
    top, knee, ankle, _ = joints
    foot = rigid(names.split()[-1])
    sole = Vec(ankle.x, ankle.y, 4.6)
    path = [top + Vec(0, -1, 1), top.mix(knee, 0.5) + LEFT, knee, knee.mix(ankle, 0.55), sole + UP]
    parts = [tube(rounded(path, radii), (9, 10), soft(names, 6), painters.leg, caps=(3, 2)),
             tube([(sole - FORWARD * 1.5, 6.4, 4.6), (sole + Vec(7, 0, -0.6), 7.6, 4)], (2, 10), foot,
                  painters.gradient(painters.TEAL.mix(painters.DEEP, 0.6), painters.TEAL), caps=(2, 3))]
    for toe in (-1, 0, 1):
        base = sole + Vec(9.2 - abs(toe) * 1.6, toe * 4.2, -1.4)
        parts.append(spike(base, base + Vec(6.4, toe * 1.2, -3), UP * 0.9, 2.2, foot))
    return parts


def wing() -> list[Surface]:
    arm = soft("chest wing1.L wing2.L", 6)
    fingers = [(finger, soft(f"wing2.L rib{i}a.L rib{i}b.L", 8)) for i, finger in enumerate(FINGERS, 1)]
    flank = Vec(-24, 8, 57)

    def fold(point: Vec) -> dict[str, float]:
        return mix_weights(arm(point), TRUNK(flank), min(1, (point - WRIST).length() / (flank - WRIST).length()) ** 3)

    ribs = [*fingers, ([WRIST, Vec(-12, 32, 80), flank], fold), ([WRIST, ELBOW, SHOULDER], arm)]
    return [*membrane(ribs, [0.24, 0.24, 0.2, 0], (7, 7), painters.wing),
            tube(rounded([SHOULDER - Vec(0, 3, 4), ELBOW, WRIST], [5.6, 3.3, 3]), (9, 7), arm, painters.leg, caps=(0, 2)),
            *(tube(rounded(finger, [2.3, 1.6, 0.7]), (7, 5), rig, painters.bone) for finger, rig in fingers),
            spike(WRIST, WRIST + Vec(9, 0, 8), UP * 1.5, 2.3, rigid("wing2.L"))]


def left_side() -> list[Surface]:
    return [*features(), *wing(), *leg(FRONT_LEG, "chest arm.L forearm.L hand.L", [9, 8.6, 6.6, 5.8, 5.4]),
            *leg(HIND_LEG, "hips thigh.L shin.L foot.L", [12, 12, 8.6, 6.2, 5.4])]
