"""The hero's clips, as functions of a phase from 0 to 1. Walking and running carry the root forward."""

import math
from collections.abc import Callable

from geometry import FORWARD, LEFT, UP, Vec, smoothstep, turn
from hero_body import JOINTS
from pose import Pose


def swing(phase: float, cycles: int = 1) -> float:
    return math.sin(2 * math.pi * cycles * phase)


def plant(pose: Pose, side: str, shift: Vec, tilt: float = 0) -> None:
    pose.plant([f"thigh.{side}", f"shin.{side}", f"foot.{side}"], pose.travel + shift, tilt)


def hang_lantern(pose: Pose, degrees: float) -> Pose:
    pose.turns["lantern"] = pose.placed("hand.L")[0].inverse() * turn(LEFT, degrees)
    return pose


def idle(phase: float) -> Pose:
    pose = Pose(JOINTS, Vec(0, 0.008 * swing(phase), -0.012 + 0.004 * swing(phase, 2)))
    pose.turns |= {"chest": turn(LEFT, 1.5 * swing(phase, 2)), "head": turn(UP, 9 * swing(phase)),
                   "scarf1": turn(LEFT, 4 + 3 * swing(phase, 2)), "scarf2": turn(FORWARD, 6 * swing(phase - 0.1, 2))}
    pose.turn_both("arm.L", turn(FORWARD, -9 + 1.5 * swing(phase, 2)))
    pose.turn_both("forearm.L", turn(LEFT, -22))
    for side in "LR":
        plant(pose, side, Vec(0, 0, 0))
    return hang_lantern(pose, 3 * swing(phase - 0.1, 2))


def stride(phase: float, distance: float, stance: float, effort: float) -> Pose:
    """The left foot lands at phase 0, and stays where it is for `stance` of the cycle."""
    bounce = swing(phase - stance / 2 + 0.125, 2) * (0.01 - 0.032 * effort)
    pose = Pose(JOINTS, Vec(0, 0, bounce - 0.035 - 0.005 * effort), FORWARD * (distance * phase))
    twist = swing(phase + 0.25) * (6 + 5 * effort)
    pose.turns |= {"hips": turn(UP, -twist) * turn(LEFT, 2 + 8 * effort), "chest": turn(UP, 2 * twist),
                   "head": turn(UP, -twist) * turn(LEFT, -7 * effort),
                   "scarf1": turn(LEFT, 14 + 36 * effort + 8 * swing(phase, 2)),
                   "scarf2": turn(LEFT, 10 + (10 + 12 * effort) * swing(phase - 0.12, 2))}
    for side, sign, offset in (("L", 1, 0.0), ("R", -1, 0.5)):
        own = (phase + offset) % 1
        flight = max(0.0, own - stance) / (1 - stance)
        lift = math.sin(math.pi * flight)
        ahead = distance * (stance / 2 - own + smoothstep(0, 1, flight))
        plant(pose, side, Vec(ahead * (1 - 0.25 * effort * lift), 0, lift * (0.05 + 0.11 * effort)),
              (20 + 25 * effort) * lift * (1 - 1.5 * flight))
        reach = swing(own + 0.25) * (22 + 22 * effort) * (0.6 if side == "L" else 1)
        pose.turns[f"arm.{side}"] = turn(LEFT, reach) * turn(FORWARD, -10 * sign)
        pose.turns[f"forearm.{side}"] = turn(LEFT, -25 - 45 * effort)
    return hang_lantern(pose, 14 * effort + (8 + 6 * effort) * swing(phase + 0.1))


def wave(phase: float) -> Pose:
    pose = idle(phase)
    pose.turns |= {"chest": turn(FORWARD, -5), "head": turn(FORWARD, 7 + 2 * swing(phase, 2)),
                   "arm.R": turn(UP, 22) * turn(FORWARD, -62), "forearm.R": turn(FORWARD, -42 + 20 * swing(phase, 2)),
                   "hand.R": turn(FORWARD, 14 * swing(phase - 0.06, 2))}
    return hang_lantern(pose, 3 * swing(phase - 0.1, 2))


# Each with its number of intervals, at 30 a second.
CLIPS: dict[str, tuple[Callable[[float], Pose], int]] = {
    "walk": (lambda phase: stride(phase, 0.56, 0.58, 0), 28),
    "run": (lambda phase: stride(phase, 1.0, 0.34, 1), 18),
    "idle": (idle, 72),
    "wave": (wave, 36),
}
# The keys of the "blink" morph, as seconds and weights.
BLINKS = {"idle": [(0.0, 0.0), (1.5, 0.0), (1.58, 1.0), (1.72, 0.0)]}
