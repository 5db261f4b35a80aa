"""The hero, a small traveller with a lantern: joints and shapes in metres, facing +X with +Y to the left and +Z up."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

from geometry import FORWARD, LEFT, UP, ZERO, Quat, Vec, between, smoothstep, spline, turn
from skeleton import Joint, Rig, chain, other_side, rigid, soft

Paint = Callable[[Vec], Vec]
Profile = Callable[[float], Vec]  # from the bottom to the top: x is the radius and z the height

ARM = [Vec(0, 0.135, 0.765), Vec(-0.012, 0.225, 0.635), Vec(0, 0.305, 0.515), Vec(0.004, 0.345, 0.455)]
LEG = [Vec(0, 0.072, 0.47), Vec(0.018, 0.076, 0.27), Vec(0, 0.08, 0.075), Vec(0.12, 0.08, 0.03)]
HEAD, GRIP = Vec(0.005, 0, 0.99), Vec(0.004, 0.333, 0.47)
MIDDLE = [
    *chain("", "root", [ZERO, FORWARD * 0.1]),
    *chain("root", "hips spine chest neck head",
           [Vec(0, 0, 0.49), Vec(0, 0, 0.58), Vec(0, 0, 0.68), Vec(0, 0, 0.8), Vec(0, 0, 0.86), Vec(0, 0, 1.12)]),
    *chain("chest", "scarf1 scarf2", [Vec(-0.09, -0.04, 0.82), Vec(-0.15, -0.06, 0.72), Vec(-0.17, -0.07, 0.58)]),
]
LEFT_SIDE = [*chain("chest", "arm.L forearm.L hand.L", ARM), *chain("hips", "thigh.L shin.L foot.L", LEG)]
RIGHT_SIDE = [Joint(other_side(j.name), other_side(j.parent), j.position.mirrored(), j.tip.mirrored()) for j in LEFT_SIDE]
JOINTS = {j.name: j for j in MIDDLE + LEFT_SIDE + RIGHT_SIDE + chain("hand.L", "lantern", [GRIP, GRIP - UP * 0.2])}

SKIN, BLUSH, HAIR, INK = Vec(250, 200, 160), Vec(245, 140, 125), Vec(120, 62, 36), Vec(36, 28, 44)
BLUE, CREAM, ORANGE, GOLD = Vec(44, 128, 190), Vec(244, 230, 196), Vec(236, 92, 48), Vec(245, 196, 70)
LEATHER, FELT, SLATE = Vec(128, 80, 48), Vec(206, 158, 84), Vec(62, 66, 92)


@dataclass(frozen=True)
class Part:
    """A profile spun about z, then scaled, turned and moved."""
    profile: Profile
    origin: Vec
    rig: Rig
    paint: Paint
    rows: int = 8
    columns: int = 12
    size: Vec = Vec(1, 1, 1)
    rotation: Quat = Quat()
    paired: bool = False  # it has a mirror image on the right
    blinks: bool = False

    def point(self, u: float, v: float) -> Vec:
        ring, angle = self.profile(v), 2 * math.pi * (u - 0.5)
        return self.origin + self.rotation.rotate(Vec(
            ring.x * math.cos(angle) * self.size.x, ring.x * math.sin(angle) * self.size.y, ring.z * self.size.z))

    def normal(self, u: float, v: float) -> Vec:
        v = min(max(v, 1e-3), 1 - 1e-3)
        return (self.point(u + 1e-4, v) - self.point(u - 1e-4, v)).unit().cross(
            (self.point(u, v + 1e-4) - self.point(u, v - 1e-4)).unit()).unit()


def through(*rings: tuple[float, float]) -> Profile:
    points = [Vec(radius, 0, height) for radius, height in rings]
    return lambda v: spline(points, v)


def sphere(v: float) -> Vec:
    return Vec(math.sin(math.pi * v), 0, -math.cos(math.pi * v))


def hoop(radius: float, width: float, height: float) -> Profile:
    return lambda v: Vec(radius - width * math.cos(2 * math.pi * v), 0, -height * math.sin(2 * math.pi * v))


def plain(colour: Vec) -> Paint:
    return lambda point: colour


def banded(colour: Vec, trim: Vec, *bands: tuple[float, float]) -> Paint:
    """With the trim between each pair of heights."""
    return lambda p: colour.mix(trim, sum(smoothstep(low - 0.002, low + 0.002, p.z) - smoothstep(high - 0.002, high + 0.002, p.z)
                                          for low, high in bands))


def ball(centre: Vec, size: Vec, joint: str, colour: Vec, rotation: Quat = Quat(), paired: bool = False) -> Part:
    return Part(sphere, centre, rigid(joint), plain(colour), 6, 10, size, rotation, paired)


def face(point: Vec) -> Vec:
    cheek = (Vec(point.x, abs(point.y), point.z) - Vec(0.125, 0.1, 0.94)).length()
    smile = abs(math.hypot(point.y, point.z - 0.958) - 0.045) + max(0.0, point.z - 0.926) + max(0.0, 0.1 - point.x)
    return SKIN.mix(BLUSH, 0.7 * smoothstep(0.045, 0.01, cheek)).mix(Vec(140, 50, 44), smoothstep(0.007, 0.003, smile))


def tunic(point: Vec) -> Vec:
    seam = smoothstep(0.016, 0.012, abs(point.y)) * (point.x > 0)
    button = min(math.hypot(point.y, point.z - height) for height in (0.62, 0.675, 0.73))
    cloth = banded(BLUE, CREAM, (0.3, 0.415), (0.427, 0.436))(point)
    return cloth.mix(CREAM, seam).mix(LEATHER, smoothstep(0.011, 0.008, button) * seam)


def head() -> list[Part]:
    on_head, tilt = rigid("head"), turn(LEFT, -13)
    hat = through((0, 0), (0.15, -0.004), (0.255, -0.006), (0.27, 0.012), (0.19, 0.014), (0.158, 0.03), (0.146, 0.09),
                  (0.11, 0.15), (0, 0.165))
    crown = HEAD + Vec(-0.025, 0, 0.105)
    fringe = [ball(HEAD + Vec(0.128 - 4.2 * y * y, y, 0.082), Vec(0.03, 0.046, 0.04), "head", HAIR, turn(FORWARD, 30))
              for y in (-0.1, -0.04, 0.025, 0.09)]
    return [
        Part(sphere, HEAD, on_head, face, 16, 24, Vec(0.158, 0.168, 0.152)),
        Part(sphere, HEAD + Vec(-0.036, 0, 0.014), on_head, plain(HAIR), 10, 18, Vec(0.148, 0.174, 0.146)),
        Part(hat, crown, on_head, lambda p: banded(FELT, ORANGE, (0.022, 0.06))(tilt.inverse().rotate(p - crown)), 20, 24,
             rotation=tilt),
        ball(crown + Vec(-0.07, 0.15, 0.125), Vec(0.03, 0.007, 0.11), "head", CREAM, turn(Vec(0.3, 1, 0), -32)),
        *fringe,
        ball(HEAD + Vec(0.156, 0, -0.028), Vec(0.018, 0.02, 0.015), "head", SKIN.mix(BLUSH, 0.35)),
        ball(HEAD + Vec(0.02, 0.168, -0.015), Vec(0.022, 0.016, 0.032), "head", SKIN, paired=True),
        Part(sphere, HEAD + Vec(0.141, 0.062, 0.002), on_head,
             lambda p: INK.mix(Vec(255, 255, 255), smoothstep(0.009, 0.006, math.hypot(p.y - 0.066, p.z - 1.004))), 8, 12,
             Vec(0.012, 0.02, 0.031), turn(UP, 21), paired=True, blinks=True),
    ]


def trunk() -> list[Part]:
    spine, slim = soft("hips spine chest", 0.06, JOINTS), Vec(0.82, 1, 1)
    coat = through((0, 0.43), (0.12, 0.41), (0.172, 0.395), (0.165, 0.45), (0.132, 0.54), (0.134, 0.63), (0.142, 0.72),
                   (0.115, 0.795), (0, 0.825))
    tail = JOINTS["scarf1"].position

    def skirt(point: Vec) -> dict[str, float]:
        swing, left = 0.6 * smoothstep(0.52, 0.38, point.z), smoothstep(-0.08, 0.08, point.y)
        return {name: share * (1 - swing) for name, share in spine(point).items()} | {
            "thigh.L": swing * left, "thigh.R": swing * (1 - left)}

    return [
        Part(coat, ZERO, skirt, tunic, 20, 24, slim),
        Part(hoop(0.132, 0.01, 0.024), UP * 0.55, spine, plain(LEATHER), 6, 20, slim),
        Part(hoop(0.021, 0.007, 0.007), Vec(0.119, 0, 0.55), spine, plain(GOLD), 5, 10, rotation=turn(LEFT, 90)),
        Part(hoop(0.082, 0.036, 0.036), UP * 0.825, soft("chest neck", 0.05, JOINTS), plain(ORANGE), 8, 18,
             rotation=turn(LEFT, 9)),
        Part(through((0, -0.01), (0.6, 0.02), (0.85, 0.12), (1, 0.23), (0.9, 0.265), (0, 0.27)), tail,
             soft("scarf1 scarf2", 0.05, JOINTS), banded(ORANGE, CREAM, (0.6, 0.615), (0.63, 0.645)), 12, 10,
             Vec(0.012, 0.048, 1), turn(LEFT, 200)),
    ]


def limbs() -> list[Part]:
    arm, leg = between(UP, ARM[2] - ARM[0]), soft("thigh.L shin.L", 0.045, JOINTS)
    sleeve = through((0, -0.05), (0.045, -0.028), (0.053, 0.03), (0.045, 0.12), (0.042, 0.2), (0.047, 0.275), (0.04, 0.295),
                     (0, 0.29))
    boot = through((0, 0.03), (0.05, 0.045), (0.052, 0.1), (0.055, 0.16), (0.066, 0.185), (0.064, 0.215), (0, 0.21))
    parts = [
        Part(sleeve, ARM[0], soft("arm.L forearm.L", 0.04, JOINTS),
             lambda p: banded(BLUE, CREAM, (0.255, 0.4))(arm.inverse().rotate(p - ARM[0])), 16, 12, rotation=arm),
        ball(ARM[2].mix(ARM[3], 0.5), Vec(0.04, 0.033, 0.05), "hand.L", SKIN, arm),
        ball(ARM[2].mix(ARM[3], 0.3) + FORWARD * 0.04, Vec(0.026, 0.015, 0.016), "hand.L", SKIN),
        Part(through((0, 0.15), (0.044, 0.17), (0.05, 0.27), (0.06, 0.38), (0.06, 0.47), (0, 0.51)), Vec(0.006, 0.076, 0), leg,
             plain(SLATE), 12),
        Part(boot, Vec(0.004, 0.08, 0), soft("shin.L foot.L", 0.03, JOINTS), banded(LEATHER, FELT, (0.172, 0.3)), 12),
        Part(through((0, 0), (0.85, 0), (1, 0.018), (0.92, 0.055), (0.55, 0.085), (0, 0.095)), Vec(0.04, 0.08, 0),
             rigid("foot.L"), banded(LEATHER, INK, (-1, 0.016)), 10, 14, Vec(0.1, 0.06, 1)),
    ]
    return [replace(part, paired=True) for part in parts]


def lantern() -> list[Part]:
    def panes(point: Vec) -> Vec:
        offset = point - GRIP
        glass = smoothstep(-0.205, -0.2, offset.z) * smoothstep(-0.11, -0.115, offset.z)
        return SLATE.mix(Vec(255, 226, 110), glass * smoothstep(0.003, 0.007, min(abs(offset.x), abs(offset.y))))

    case = through((0, -0.225), (0.046, -0.223), (0.044, -0.2), (0.052, -0.16), (0.046, -0.118), (0.054, -0.108), (0.02, -0.08),
                   (0, -0.07))
    return [Part(case, GRIP, rigid("lantern"), panes, 16, 14),
            Part(hoop(0.036, 0.005, 0.005), GRIP - UP * 0.04, rigid("lantern"), plain(GOLD), 5, 14, rotation=turn(FORWARD, 90))]


BODY, PROP = head() + trunk() + limbs(), lantern()
