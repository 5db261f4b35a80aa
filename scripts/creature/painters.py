"""The colour of each kind of surface, as red, green and blue from 0 to 255."""

import math

from geometry import Vec, smoothstep
from skeleton import EYE, GAZE
from surfaces import Painter, Spot

DEEP, TEAL, MINT = Vec(16, 104, 128), Vec(34, 170, 160), Vec(120, 214, 172)
CREAM, TAN, IVORY = Vec(255, 232, 170), Vec(208, 150, 88), Vec(255, 248, 226)
CRIMSON, CORAL, AMBER = Vec(190, 48, 66), Vec(246, 104, 68), Vec(255, 190, 84)
INK, WHITE = Vec(22, 20, 34), Vec(255, 255, 255)


def scales(spot: Spot, count: int, towards: int) -> float:
    """The brightness of overlapping round scales, `count` to a girth, with their free edges `towards` a tube's end."""
    u, v = spot.girths * count * 2 * towards, spot.around * count / 2
    for row in (math.floor(u), math.floor(u) + 1):
        column = round(v - row % 2 / 2)
        distance = math.hypot((u - row) / 2, v - row % 2 / 2 - column)
        if distance < 0.56:
            tone = math.sin(row * 12.9898 + column % count * 78.233) * 0.035
            return 0.93 + tone + 0.16 * smoothstep(0.1, 0.9, u - row + 0.3) - 0.2 * smoothstep(0.42, 0.56, distance)
    return 0.9


def hide(spot: Spot) -> Vec:
    side = abs(spot.around)
    return DEEP.mix(TEAL, smoothstep(0.02, 0.4, side)).mix(MINT, smoothstep(0.42, 0.85, side))


def body(spot: Spot) -> Vec:
    side = abs(spot.around)
    stripe = smoothstep(0.1, 0.3, math.sin(spot.girths * 26) * 0.5 + 0.62 - side * 2.2)
    back = hide(spot).mix(DEEP * 0.85, stripe * 0.6) * scales(spot, 26, -1)
    plate = spot.girths * 17 % 1
    belly = CREAM.mix(TAN, 0.25 * plate + 0.6 * smoothstep(0.8, 1, plate))
    edge = 0.7 + 0.1 * (plate - 0.5) ** 2
    return back.mix(belly, smoothstep(edge - 0.008, edge + 0.008, side))


def head(spot: Spot) -> Vec:
    point = Vec(spot.position.x, abs(spot.position.y), spot.position.z)
    snout = smoothstep(52, 76, point.x)
    colour = hide(spot).mix(MINT, snout * 0.55) * (1 + (scales(spot, 28, -1) - 1) * (0.8 - 0.8 * snout))
    colour = colour.mix(DEEP * 0.8, smoothstep(10.5, 7.5, (point - EYE).length()) * 0.7)
    colour = colour.mix(INK, smoothstep(2.3, 1.5, (point - Vec(80, 5.2, 102.4)).length()))
    return colour.mix(CRIMSON * 0.6, smoothstep(0.8, 0.86, abs(spot.around)) * smoothstep(50, 56, point.x)
                      * smoothstep(79, 76, point.x))


def jaw(spot: Spot) -> Vec:
    tongue = CORAL.mix(CRIMSON * 0.7, smoothstep(0.1, 0.18, abs(spot.around)))
    return CREAM.mix(tongue, smoothstep(0.33, 0.28, abs(spot.around)) * smoothstep(77, 75, spot.position.x))


def eye(spot: Spot) -> Vec:
    direction = (spot.position - EYE).unit()
    radius = (direction - (GAZE + Vec(0.16, 0, 0)).unit()).length()
    iris = CORAL.mix(AMBER, smoothstep(0.3, -0.4, direction.z))
    colour = INK.mix(iris, smoothstep(0.38, 0.41, radius)).mix(INK, smoothstep(0.6, 0.66, radius))
    colour = colour.mix(IVORY, smoothstep(0.67, 0.7, radius))
    glint = (direction - (GAZE + Vec(0.3, -0.05, 0.24)).unit()).length()
    return colour.mix(WHITE, smoothstep(0.15, 0.12, glint))


def eyelid(spot: Spot) -> Vec:
    return INK.mix(TEAL.mix(DEEP, spot.along), smoothstep(0.05, 0.12, spot.along))


def leg(spot: Spot) -> Vec:
    return TEAL.mix(DEEP, smoothstep(30, 4, spot.position.z) * 0.6) * scales(spot, 14, 1)


def horn(spot: Spot) -> Vec:
    ridges = 1 - 0.12 * smoothstep(0.5, 1, math.sin(spot.along * 44)) * (1 - spot.along)
    return TAN.mix(IVORY, smoothstep(0, 0.8, spot.along)) * ridges


def wing(spot: Spot) -> Vec:
    across = (spot.around + 1) * 2 % 1
    from_rib = min(across, 1 - across)
    colour = CRIMSON.mix(CORAL, smoothstep(0.05, 0.55, spot.along)).mix(AMBER, smoothstep(0.5, 1.05, spot.along))
    vein = smoothstep(0.9, 1, math.sin((spot.along - from_rib * 0.45) * 42)) * smoothstep(0.5, 0.1, from_rib)
    colour = colour.mix(CRIMSON, 0.45 * smoothstep(0.3, 0, from_rib) + 0.18 * vein)
    return colour.mix(CRIMSON, 0.6 * smoothstep(0.965, 0.985, spot.along))


def gradient(start: Vec, end: Vec) -> Painter:
    return lambda spot: start.mix(end, spot.along)


fin, bone, claw = gradient(CRIMSON.mix(CORAL, 0.5), AMBER), gradient(TEAL, DEEP), gradient(CREAM, IVORY)
