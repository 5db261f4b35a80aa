"""The angler's images, each drawn where it lies in the setup pose. The fish faces +x."""

from cmath import rect
from math import radians

from paint import (Brush, Color, Layer, Shape, Sprite, both, disc, ellipse, fade, flat, grown, left_of, melt, mix, ramp,
                   rgb, rim, taper, union, without)

HINGE = 25 - 28j
EYE = 78 + 52j
STALK = [70 + 108j, 92 + 178j, 152 + 222j, 222 + 214j, 262 + 168j]
LURE = 268 + 146j
PREY = 330 + 20j
BUBBLE_FRAMES = 6
INK = "15183d"


def inked(shape: Shape, brush: Brush, width: float = 3.5) -> list[Layer]:
    return [(grown(shape, width), flat(INK)), (shape, brush)]


def hide(outline: Shape, back: str, flank: str, belly: str) -> Brush:
    """Dark above and pale below, lit along the top edge and shaded along the bottom one."""
    def brush(p: complex) -> Color:
        color = mix(mix(rgb(belly), rgb(flank), ramp(p.imag, -105, -15)), rgb(back), ramp(p.imag, -10, 115))
        color = mix(color, rgb("bff6ff"), 0.4 * ramp(outline(p + 5 + 9j), -2, 1))
        return mix(color, rgb(INK), 0.22 * ramp(outline(p - 5 - 15j), -2, 1))
    return brush


def body(name: str, back: str, flank: str, belly: str) -> Sprite:
    outline = melt(ellipse(20 + 2j, 150, 122), taper(-70 + 0j, 62, -218 + 4j, 19), 60)
    gape = both(left_of(200 + 30j, HINGE), left_of(HINGE, 200 - 110j))
    shape = without(outline, gape)
    freckles = union([disc(center, radius) for center, radius in (
        (-18 + 84j, 11), (-52 + 62j, 8), (-22 + 54j, 6), (14 + 98j, 6), (-84 + 58j, 6), (-80 + 34j, 8),
        (-116 + 30j, 6), (-146 + 20j, 5), (-174 + 14j, 4), (132 + 58j, 3), (143 + 46j, 3))])
    gills = both(union([rim(disc(complex(x, -8), 62), 3) for x in (38, 22)]), disc(-42 - 2j, 44))
    lip = both(taper(HINGE, 3, 168 + 24j, 8), grown(outline, 4))
    return Sprite(name, -246 - 130j, 186 + 134j, [
        *inked(shape, hide(outline, back, flank, belly)), (freckles, flat(belly, 0.4)), (gills, flat(INK, 0.45)),
        *inked(lip, flat(belly), 2.5)])


def fangs(roots: list[tuple[complex, complex]]) -> list[Layer]:
    shape = union([taper(root, 3 + abs(reach) / 7, root + reach, 0.6) for root, reach in roots])
    return inked(shape, flat("fff8e4"), 2)


def jaw(name: str, back: str, flank: str, belly: str) -> Sprite:
    outline = ellipse(104 - 30j, 94, 80)
    shape = both(outline, left_of(200 - 22j, 10 - 32j))
    teeth = fangs([(78 - 28j, -1 + 17j), (104 - 27j, -2 + 25j), (132 - 25j, -2 + 21j), (160 - 24j, -3 + 34j),
                   (186 - 22j, -4 + 50j)])
    return Sprite(name, 0 - 120j, 212 + 36j, [
        *teeth, *inked(shape, hide(outline, back, flank, belly)),
        *inked(taper(14 - 31j, 4, 195 - 23j, 8), flat(belly), 2.5)])


def fin(name: str, root: complex, length: float, angles: list[float], low: complex, high: complex) -> Sprite:
    """A fan of rays, whose ends make a scalloped edge."""
    tips = [root + rect(length, radians(angle)) for angle in angles]
    lobe = 0.66 * abs(tips[1] - tips[0])
    shape = union([taper(root, 11, tip, lobe) for tip in tips])
    rays = union([taper(root, 0.4, tip + (tip - root) * 0.05, 1.3) for tip in tips])

    def membrane(p: complex) -> Color:
        return mix(rgb("7a4fd0"), rgb("ff9d7a"), ramp(abs(p - root), 0.15 * length, length + lobe))
    return Sprite(name, low, high, [*inked(shape, membrane, 3), (rays, flat(INK, 0.4))])


def stalk() -> Sprite:
    points = STALK
    for _ in range(3):
        cut = [a + (b - a) * t for a, b in zip(points, points[1:]) for t in (0.25, 0.75)]
        points = [points[0], *cut, points[-1]]
    radii = [7 - 4.5 * i / len(points) for i in range(len(points))]
    shape = union([taper(a, r, b, s) for a, r, b, s in zip(points, radii, points[1:], radii[1:])])
    return Sprite("stalk", 54 + 92j, 274 + 236j, inked(shape, fade(STALK[0], rgb("3a4bb0"), LURE, rgb("7fe3e0")), 3))


def lure() -> Sprite:
    bulb = melt(disc(LURE, 17), disc(LURE - 5 + 19j, 5), 12)
    return Sprite("lure", LURE - 36 - 36j, LURE + 36 + 36j, [
        *inked(bulb, fade(LURE + 14j, rgb("fffbd0"), LURE - 17j, rgb("ffc53d")), 3),
        (disc(LURE + 6 + 6j, 4), flat("ffffff"))])


def glow() -> Sprite:
    return Sprite("glow", LURE - 84 - 84j, LURE + 84 + 84j,
                  [(disc(LURE, 82), lambda p: rgb("ffd970", 0.8 * ramp(abs(p - LURE), 82, -20) ** 2))])


def eye() -> list[Sprite]:
    low, high, ball = EYE - 38 - 38j, EYE + 38 + 38j, disc(EYE, 29)
    return [
        Sprite("eye", low, high, inked(ball, fade(EYE - 5j, rgb("ffffff"), EYE + 30j, rgb("b9c8ee")))),
        Sprite("pupil", low, high, [(disc(EYE, 17), fade(EYE + 12j, rgb("e07b1a"), EYE - 14j, rgb("ffd34d"))),
                                    (disc(EYE, 11), flat(INK)), (disc(EYE + 6 + 6j, 4.5), flat("ffffff"))]),
        Sprite("lid", EYE - 42 + 12j, EYE + 42 + 90j, inked(left_of(EYE + 22j, EYE + 40 + 19j), flat("4656b8"), 3)),
    ]


def prey() -> Sprite:
    tail = both(taper(PREY - 10, 0, PREY - 34, 13), left_of(PREY - 30 + 1j, PREY - 30))
    return Sprite("prey", PREY - 40 - 24j, PREY + 40 + 24j, [
        *inked(tail, flat("ff6f61"), 2.5),
        *inked(ellipse(PREY + 2, 21, 12), fade(PREY + 8j, rgb("ff7f50"), PREY - 10j, rgb("ffe0a8")), 2.5),
        (disc(PREY + 12 + 2j, 4.2), flat("ffffff")), (disc(PREY + 13 + 2j, 2.4), flat(INK))])


def bubbles(frame: int) -> Sprite:
    """Three bubbles, each of which rises to the next one's place over the frames."""
    layers: list[Layer] = []
    for i in range(3):
        age = (i + frame / BUBBLE_FRAMES) / 3
        center, radius = -120 + 96j + age * (-24 + 100j) + 7 * rect(1, 9 * age).imag, 3 + 8 * age
        alpha = ramp(age, 0, 0.15) * ramp(age, 1, 0.75)
        layers += [(disc(center, radius), flat("8fdcff", 0.25 * alpha)),
                   (rim(disc(center, radius), 1.8), flat("6cc6f5", alpha)),
                   (disc(center + radius * (0.35 + 0.35j), radius / 5), flat("ffffff", alpha))]
    return Sprite(f"bubbles{frame + 1}", -166 + 86j, -102 + 214j, layers)


def sprites() -> dict[str, Sprite]:
    blue, ember = ("343f9e", "2f8fc4", "a5efdc"), ("8c2350", "e2563f", "ffd9a0")
    teeth = fangs([(90 - 4j, 2 - 14j), (118 + 6j, 2 - 21j), (147 + 15j, 1 - 27j)])
    throat = [(ellipse(78 - 26j, 84, 66), fade(40 - 30j, rgb("240b2c"), 165 - 30j, rgb("a12f5c")))]
    return {sprite.name: sprite for sprite in [
        body("body", *blue), jaw("jaw", *blue), body("ember/body", *ember), jaw("ember/jaw", *ember),
        Sprite("throat", -10 - 96j, 168 + 44j, [*throat, *teeth]),
        fin("tail", -205 + 4j, 98, [140, 156, 172, 188, 204, 220], -332 - 88j, -186 + 96j),
        fin("crest", -38 + 50j, 96, [92, 108, 124, 140, 156], -152 + 30j, -10 + 172j),
        fin("flipper", -22 - 42j, 66, [186, 204, 222, 240], -110 - 122j, -2 - 22j),
        stalk(), lure(), glow(), *eye(), prey(), *map(bubbles, range(BUBBLE_FRAMES))]}
