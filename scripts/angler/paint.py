"""Painting with signed distances. Points are complex numbers with y up, and one unit is one pixel."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

Color = tuple[float, ...]  # red, green, blue and alpha from 0 to 1, not premultiplied
Shape = Callable[[complex], float]  # negative inside
Brush = Callable[[complex], Color]
Layer = tuple[Shape, Brush]


def clamp(value: float) -> float:
    return min(1.0, max(0.0, value))


def ramp(value: float, start: float, end: float) -> float:
    t = clamp((value - start) / (end - start))
    return t * t * (3 - 2 * t)


def rgb(code: str, alpha: float = 1) -> Color:
    return (*(byte / 255 for byte in bytes.fromhex(code)), alpha)


def mix(a: Color, b: Color, t: float) -> Color:
    return tuple(p + (q - p) * t for p, q in zip(a, b))


def flat(code: str, alpha: float = 1) -> Brush:
    color = rgb(code, alpha)
    return lambda _: color


def fade(start: complex, first: Color, end: complex, last: Color) -> Brush:
    return lambda p: mix(first, last, ramp(((p - start) / (end - start)).real, 0, 1))


def disc(center: complex, radius: float) -> Shape:
    return lambda p: abs(p - center) - radius


def ellipse(center: complex, width: float, height: float) -> Shape:
    def distance(p: complex) -> float:
        x, y = (p - center).real / width, (p - center).imag / height
        reach, slope = abs(complex(x, y)), abs(complex(x / width, y / height))
        return reach * (reach - 1) / slope if slope else -min(width, height)
    return distance


def taper(start: complex, start_radius: float, end: complex, end_radius: float) -> Shape:
    def distance(p: complex) -> float:
        t = clamp(((p - start) / (end - start)).real)
        return abs(p - start - (end - start) * t) - start_radius - (end_radius - start_radius) * t
    return distance


def left_of(start: complex, end: complex) -> Shape:
    return lambda p: -((p - start) / (end - start)).imag * abs(end - start)


def union(shapes: Sequence[Shape]) -> Shape:
    return lambda p: min(shape(p) for shape in shapes)


def both(a: Shape, b: Shape) -> Shape:
    return lambda p: max(a(p), b(p))


def without(a: Shape, b: Shape) -> Shape:
    return lambda p: max(a(p), -b(p))


def melt(a: Shape, b: Shape, width: float) -> Shape:
    def distance(p: complex) -> float:
        first, second = a(p), b(p)
        return min(first, second) - width / 4 * clamp(1 - abs(first - second) / width) ** 2
    return distance


def grown(shape: Shape, margin: float) -> Shape:
    return lambda p: shape(p) - margin


def rim(shape: Shape, width: float) -> Shape:
    return lambda p: abs(shape(p)) - width / 2


@dataclass
class Sprite:
    """Layers, bottom first, within the box from `low` to `high`."""
    name: str
    low: complex
    high: complex
    layers: Sequence[Layer]

    @property
    def size(self) -> tuple[int, int]:
        return round((self.high - self.low).real), round((self.high - self.low).imag)

    def pixel(self, p: complex) -> bytes:
        total, cover = [0.0, 0.0, 0.0], 0.0
        for shape, brush in self.layers:
            inside = clamp(0.5 - shape(p) / 1.3)
            if inside > 0:
                *color, alpha = brush(p)
                alpha *= inside
                total = [under + (over - under) * alpha for under, over in zip(total, color)]
                cover += (1 - cover) * alpha
        if cover < 0.5 / 255:
            return bytes(4)
        return bytes(round(255 * clamp(value)) for value in (*(channel / cover for channel in total), cover))

    def rows(self) -> list[list[bytes]]:
        width, height = self.size
        return [[self.pixel(complex(self.low.real + x + 0.5, self.high.imag - y - 0.5)) for x in range(width)]
                for y in range(height)]
