"""The clips, as functions of a phase that runs from 0 to 1 and then repeats."""

import math

from geometry import FORWARD, LEFT, UP, Vec, smoothstep, turn
from pose import Pose
from skeleton import GAZE, JOINTS


def wave(phase: float) -> float:
    return math.sin(math.tau * phase)


def step(phase: float) -> tuple[Vec, float]:
    """A foot's shift and tilt: it moves back evenly along the ground, then swings forward."""
    stride, grounded = 19, 0.62
    phase %= 1
    swing = max(0, (phase - grounded) / (1 - grounded))
    lift = math.sin(math.pi * swing) ** 2
    return Vec(stride * (0.5 + (smoothstep(0, 1, swing) - phase) / grounded), 0, 8 * lift), 28 * lift


def beat_wings(pose: Pose, phase: float, lift: float, swing: float) -> None:
    pose.turn_both("wing1.L", turn(FORWARD, lift + swing * wave(phase)) * turn(UP, 0.2 * swing * wave(phase - 0.25)))
    pose.turn_both("wing2.L", turn(FORWARD, 0.5 * swing * wave(phase - 0.12)))
    for rib in (1, 2, 3):
        pose.turn_both(f"rib{rib}a.L", turn(FORWARD, 0.4 * swing * wave(phase - 0.18 - 0.02 * rib)))
        pose.turn_both(f"rib{rib}b.L", turn(FORWARD, 0.35 * swing * wave(phase - 0.28 - 0.02 * rib)))


def walk(phase: float) -> Pose:
    pose = Pose(JOINTS, Vec(0, 1.2 * wave(phase), -2.4 + 0.9 * wave(2 * phase)))
    pose.turns["hips"] = turn(UP, 4 * wave(phase - 0.25)) * turn(FORWARD, 2.5 * wave(phase))
    for name in ("spine", "chest"):
        pose.turns[name] = turn(UP, -3.5 * wave(phase - 0.25)) * turn(FORWARD, -2 * wave(phase))
    for i, name in enumerate(("neck1", "neck2", "neck3")):
        pose.turns[name] = turn(LEFT, 2 * wave(2 * phase - 0.1 * i - 0.1)) * turn(UP, 3 * wave(phase - 0.1 * i - 0.2))
    pose.turns["head"] = turn(LEFT, -3 - 4 * wave(2 * phase - 0.25)) * turn(FORWARD, 4 * wave(phase - 0.4))
    pose.turns["jaw"] = turn(LEFT, 3 + 4 * wave(phase))
    for i in range(1, 8):
        pose.turns[f"tail{i}"] = turn(UP, 8 * wave(phase - 0.3 - 0.09 * i)) * turn(LEFT, 2 * wave(2 * phase - 0.12 * i))
    blink = smoothstep(0.1, 0.02, abs(phase - 0.78))
    pose.turn_both("eyelid.L", turn(UP.cross(GAZE), 85 * blink))
    pose.turn_both("ear.L", turn(FORWARD, 8 * wave(2 * phase - 0.45)))
    beat_wings(pose, phase, 2, 8)
    for names, delay in (("thigh shin foot", 0), ("arm forearm hand", 0.3)):
        for side, half in ((".L", 0), (".R", 0.5)):
            pose.plant([name + side for name in names.split()], *step(phase - delay - half))
    return pose


def fly(phase: float) -> Pose:
    pose = Pose(JOINTS, Vec(0, 0, 26 - 7 * wave(phase - 0.05)))
    pose.turns["hips"] = turn(LEFT, -10 + 3 * wave(phase - 0.2))
    for i, name in enumerate(("spine", "chest", "neck1", "neck2", "neck3")):
        pose.turns[name] = turn(LEFT, (12 if name == "neck1" else 2) + 2.5 * wave(phase - 0.3 - 0.08 * i))
    pose.turns["head"] = turn(LEFT, -14 - 8 * wave(phase - 0.5))
    pose.turns["jaw"] = turn(LEFT, 11 + 6 * wave(phase - 0.1))
    for i in range(1, 8):
        pose.turns[f"tail{i}"] = turn(LEFT, -2 + 8 * wave(phase - 0.2 - 0.1 * i)) * turn(UP, 3 * wave(phase - 0.1 * i))
    pose.turn_both("ear.L", turn(FORWARD, 14 * wave(phase - 0.3)))
    beat_wings(pose, phase + 0.1, -16, 32)
    for i, (name, bend) in enumerate((("arm", 12), ("forearm", -48), ("hand", 85), ("thigh", 38), ("shin", 8),
                                      ("foot", 35))):
        pose.turn_both(name + ".L", turn(LEFT, bend + 7 * wave(phase - 0.3 - 0.1 * (i % 3))))
    return pose
