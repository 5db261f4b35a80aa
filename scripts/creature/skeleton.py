"""The dragon's joints in the bind pose: it faces +X, with +Y to its left and +Z up, in centimetres."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from geometry import FORWARD, LEFT, UP, ZERO, Quat, Vec, between, distance_to_segment

Weights = dict[str, float]
Rig = Callable[[Vec], Weights]


@dataclass(frozen=True)
class Joint:
    name: str
    parent: str
    position: Vec
    tip: Vec

    def orientation(self) -> Quat:
        """Lays the nearest axis along the bone. That keeps w large, which MD5 has to rebuild from x, y and z."""
        bone = self.tip - self.position
        axes = [axis * sign for axis in (FORWARD, LEFT, UP) for sign in (1, -1)]
        return between(max(axes, key=bone.dot), bone)


def chain(parent: str, names: str, points: list[Vec]) -> list[Joint]:
    """Each joint ends where the next begins, so there is one more point than there are names."""
    own = names.split()
    return [Joint(*fields) for fields in zip(own, [parent, *own], points, points[1:])]


def other_side(name: str) -> str:
    return name[:-2] + ".R" if name.endswith(".L") else name


SHOULDER, ELBOW, WRIST = Vec(10, 10, 60), Vec(-1, 31, 80), Vec(12, 50, 110)
FINGERS = [[WRIST, Vec(1, 78, 130), Vec(-24, 104, 136)],
           [WRIST, Vec(-16, 74, 111), Vec(-48, 94, 99)],
           [WRIST, Vec(-20, 56, 95), Vec(-50, 60, 70)]]
FRONT_LEG = [Vec(17, 14, 43), Vec(11, 19, 24), Vec(18, 19, 7), Vec(29, 19, 3)]
HIND_LEG = [Vec(-24, 13, 42), Vec(-14, 21, 25), Vec(-27, 21, 7), Vec(-14, 21, 3)]
EYE, GAZE = Vec(54, 11.5, 108), Vec(0.62, 0.78, 0.08).unit()

MIDDLE = [
    *chain("", "origin", [ZERO, FORWARD]),
    *chain("origin", "hips spine chest neck1 neck2 neck3 head",
           [Vec(-26, 0, 44), Vec(-9, 0, 43), Vec(8, 0, 45), Vec(25, 0, 54), Vec(33, 0, 68), Vec(37, 0, 82),
            Vec(40, 0, 96), Vec(80, 0, 99)]),
    *chain("head", "jaw", [Vec(46, 0, 94), Vec(76, 0, 87)]),
    *chain("hips", "tail1 tail2 tail3 tail4 tail5 tail6 tail7",
           [Vec(-36, 0, 42), Vec(-49, 0, 38), Vec(-62, 0, 34), Vec(-75, 0, 33), Vec(-88, 0, 36), Vec(-99, 0, 43),
            Vec(-107, 0, 53), Vec(-114, 0, 74)]),
]
LEFT_SIDE = [
    *chain("head", "eyelid.L", [EYE, EYE + GAZE * 8]),
    *chain("head", "ear.L", [Vec(38, 14, 104), Vec(20, 30, 110)]),
    *chain("chest", "arm.L forearm.L hand.L", FRONT_LEG),
    *chain("hips", "thigh.L shin.L foot.L", HIND_LEG),
    *chain("chest", "wing1.L wing2.L", [SHOULDER, ELBOW, WRIST]),
    *(joint for i, finger in enumerate(FINGERS, 1) for joint in chain("wing2.L", f"rib{i}a.L rib{i}b.L", finger)),
]
RIGHT_SIDE = [Joint(other_side(joint.name), other_side(joint.parent), joint.position.mirrored(), joint.tip.mirrored())
              for joint in LEFT_SIDE]
JOINTS = {joint.name: joint for joint in MIDDLE + LEFT_SIDE + RIGHT_SIDE}


def rigid(name: str) -> Rig:
    return lambda point: {name: 1.0}


def soft(names: str, reach: float, joints: dict[str, Joint] = JOINTS) -> Rig:
    """Shares a point among the named bones, by a bell curve of its distance from each."""
    def weigh(point: Vec) -> Weights:
        squares = {name: distance_to_segment(point, joints[name].position, joints[name].tip) ** 2
                   for name in names.split()}
        pulls = {name: math.exp((min(squares.values()) - square) / reach ** 2) for name, square in squares.items()}
        return {name: pull / sum(pulls.values()) for name, pull in pulls.items()}
    return weigh


def mix_weights(a: Weights, b: Weights, t: float) -> Weights:
    return {name: a.get(name, 0) * (1 - t) + b.get(name, 0) * t for name in {**a, **b}}
