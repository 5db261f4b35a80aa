"""Vectors, quaternions and curves."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Vec:
    x: float
    y: float
    z: float

    def __add__(self, other: Vec) -> Vec:
        return Vec(self.x + other.x, self.y + other.y, self.z + other.z)

    def __sub__(self, other: Vec) -> Vec:
        return Vec(self.x - other.x, self.y - other.y, self.z - other.z)

    def __mul__(self, factor: float) -> Vec:
        return Vec(self.x * factor, self.y * factor, self.z * factor)

    def dot(self, other: Vec) -> float:
        return self.x * other.x + self.y * other.y + self.z * other.z

    def cross(self, other: Vec) -> Vec:
        return Vec(self.y * other.z - self.z * other.y, self.z * other.x - self.x * other.z,
                   self.x * other.y - self.y * other.x)

    def length(self) -> float:
        return math.sqrt(self.dot(self))

    def unit(self) -> Vec:
        return self * (1 / (self.length() or 1))

    def across(self, axis: Vec) -> Vec:
        """The unit vector along the part of this that is square to a unit axis."""
        return (self - axis * self.dot(axis)).unit()

    def mix(self, other: Vec, t: float) -> Vec:
        return Vec(self.x + (other.x - self.x) * t, self.y + (other.y - self.y) * t, self.z + (other.z - self.z) * t)

    def mirrored(self) -> Vec:
        return Vec(self.x, -self.y, self.z)


ZERO, FORWARD, LEFT, UP = Vec(0, 0, 0), Vec(1, 0, 0), Vec(0, 1, 0), Vec(0, 0, 1)


@dataclass(frozen=True, slots=True)
class Quat:
    v: Vec = ZERO
    w: float = 1

    def __mul__(self, other: Quat) -> Quat:
        return Quat(other.v * self.w + self.v * other.w + self.v.cross(other.v), self.w * other.w - self.v.dot(other.v))

    def inverse(self) -> Quat:
        return Quat(self.v * -1, self.w)

    def rotate(self, point: Vec) -> Vec:
        return (self * Quat(point, 0) * self.inverse()).v

    def mirrored(self) -> Quat:
        return Quat(self.v.mirrored() * -1, self.w)


def turn(axis: Vec, degrees: float) -> Quat:
    half = math.radians(degrees) / 2
    return Quat(axis.unit() * math.sin(half), math.cos(half))


def between(start: Vec, end: Vec) -> Quat:
    axis = start.cross(end)
    return turn(axis, math.degrees(math.atan2(axis.length(), start.dot(end))))


def smoothstep(low: float, high: float, value: float) -> float:
    t = min(1.0, max(0.0, (value - low) / (high - low)))
    return t * t * (3 - 2 * t)


def spline(points: Sequence[Vec], t: float) -> Vec:
    """The Catmull-Rom curve through the points, for t from 0 to 1."""
    position = t * (len(points) - 1)
    index = min(max(int(position), 0), len(points) - 2)
    s = position - index
    b, c = points[index], points[index + 1]
    a = points[index - 1] if index > 0 else b * 2 - c
    d = points[index + 2] if index + 2 < len(points) else c * 2 - b
    return b + ((c - a) + ((a * 2 - b * 5 + c * 4 - d) + ((b - c) * 3 + d - a) * s) * s) * (s / 2)


def distance_to_segment(point: Vec, start: Vec, end: Vec) -> float:
    along = end - start
    t = min(1.0, max(0.0, (point - start).dot(along) / along.dot(along)))
    return (point - start.mix(end, t)).length()
