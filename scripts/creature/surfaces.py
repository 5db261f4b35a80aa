"""Grids of skinned points, and the two shapes that the dragon is made of: tubes and membranes."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field

from geometry import LEFT, Vec, spline
from skeleton import Rig, Weights, mix_weights


@dataclass(frozen=True, slots=True)
class Spot:
    """A place on a surface, as a painter sees it."""
    along: float  # from 0 at the first row to 1 at the last
    around: float  # from -1 to 1 across the columns; 0 is the top of a tube
    girths: float  # the distance along, in units of the local girth, so that patterns shrink where a tube does
    position: Vec


Painter = Callable[[Spot], Vec]


@dataclass
class Surface:
    """Seen from outside, the step to the next row, crossed with the step to the next column, points at the viewer."""
    points: list[list[Vec]]
    weights: list[list[Weights]]
    paint: Painter
    texels_per_cm: float = 3
    balls: list[tuple[Vec, float]] = field(default_factory=list)  # fill it roughly, to cast soft shadows
    facing: int = 1  # -1 turns it inside out

    def normal(self, row: int, column: int) -> Vec:
        rows, ring = self.points, self.points[row]
        along = rows[min(row + 1, len(rows) - 1)][column] - rows[max(row - 1, 0)][column]
        return along.cross(ring[min(column + 1, len(ring) - 1)] - ring[max(column - 1, 0)]).unit() * self.facing


@dataclass(frozen=True)
class Ring:
    centre: Vec
    tangent: Vec
    width: float
    height: float


Station = tuple[Vec, float, float]  # a centre, a half width and a half height


def round_end(ring: Ring, direction: int, steps: int) -> list[Ring]:
    angles = [math.pi / 2 * step / steps for step in range(1, steps + 1)]
    depth = min(ring.width, ring.height) * direction
    return [Ring(ring.centre + ring.tangent * (depth * math.sin(angle)), ring.tangent, ring.width * math.cos(angle),
                 ring.height * math.cos(angle)) for angle in angles]


def rings_through(stations: list[Station], count: int) -> list[Ring]:
    path = [centre for centre, _, _ in stations]
    sizes = [Vec(width, height, 0) for _, width, height in stations]
    steps = [row / (count - 1) for row in range(count)]
    return [Ring(spline(path, t), (spline(path, t + 1e-3) - spline(path, t - 1e-3)).unit(), spline(sizes, t).x,
                 spline(sizes, t).y) for t in steps]


def skin_rings(rings: list[Ring], sides: int, side: Vec, rig: Rig, paint: Painter) -> Surface:
    points = []
    for ring in rings:
        side = side.across(ring.tangent)
        top = ring.tangent.cross(side)
        angles = [math.tau * (column % sides / sides - 0.5) for column in range(sides + 1)]
        points.append([ring.centre + top * (ring.height * math.cos(angle)) + side * (ring.width * math.sin(angle))
                       for angle in angles])
    return Surface(points, [[rig(point) for point in row] for row in points], paint,
                   balls=[(ring.centre, min(ring.width, ring.height)) for ring in rings])


def tube(stations: list[Station], grid: tuple[int, int], rig: Rig, paint: Painter, *, caps: tuple[int, int] = (0, 1),
         side: Vec = LEFT) -> Surface:
    """`grid` counts rings and sides, and `caps` the further rings that close each end. Widths lie along `side`."""
    rings = rings_through(stations, grid[0])
    rings = round_end(rings[0], -1, caps[0])[::-1] + rings + round_end(rings[-1], 1, caps[1])
    return skin_rings(rings, grid[1], side, rig, paint)


def dome(centre: Vec, pole: Vec, radius: float, degrees: float, grid: tuple[int, int], rig: Rig,
         paint: Painter) -> Surface:
    """The part of a sphere within so many degrees of its pole, which is the last row."""
    angles = [math.radians(degrees) * row / (grid[0] - 1) for row in reversed(range(grid[0]))]
    rings = [Ring(centre + pole * (radius * math.cos(angle)), pole, radius * math.sin(angle), radius * math.sin(angle))
             for angle in angles]
    return skin_rings(rings, grid[1], LEFT, rig, paint)


def membrane(ribs: list[tuple[list[Vec], Rig]], scallops: list[float], grid: tuple[int, int],
             paint: Painter) -> list[Surface]:
    """Both faces of a skin between ribs that fan out from one point. `grid` counts rows, and columns a panel."""
    rows, columns = grid
    points: list[list[Vec]] = [[] for _ in range(rows)]
    weights: list[list[Weights]] = [[] for _ in range(rows)]
    for column in range(columns * len(scallops) + 1):
        panel = min(column // columns, len(scallops) - 1)
        across = column / columns - panel
        (first, first_rig), (second, second_rig) = ribs[panel:panel + 2]
        for row in range(rows):
            t = row / (rows - 1) * (1 - scallops[panel] * 4 * across * (1 - across))
            a, b = spline(first, t), spline(second, t)
            points[row].append(a.mix(b, across))
            weights[row].append(mix_weights(first_rig(a), second_rig(b), across))
    middle = Surface(points, weights, paint)

    def face(direction: int) -> Surface:
        """Set off from the middle, or a loader would weld the two faces and their normals would cancel."""
        moved = [[point + middle.normal(row, column) * (0.2 * direction) if row else point
                  for column, point in enumerate(ring)] for row, ring in enumerate(points)]
        return Surface(moved, weights, paint, texels_per_cm=1.4, facing=direction)
    return [face(1), face(-1)]
