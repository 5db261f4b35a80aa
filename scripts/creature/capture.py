"""Writes kick.bvh into the folder given: a tall figure that crouches and kicks, as motion capture would record it.

Its joints have Mixamo's names and a T-pose, in centimetres, so it has little in common with the hero's rig."""

import math
import sys
from pathlib import Path

Triple = tuple[float, float, float]
FRAMES, RATE = 37, 24
ANKLE_HEIGHT = 9.0

TRUNK: list[tuple[str, str, Triple]] = [
    ("Hips", "", (0, 0, 0)), ("Spine", "Hips", (0, 9, 0)), ("Spine1", "Spine", (0, 14, 0)),
    ("Spine2", "Spine1", (0, 14, 0)), ("Neck", "Spine2", (0, 15, 0)), ("Head", "Neck", (0, 9, 1))]
LEFT_SIDE: list[tuple[str, str, Triple]] = [
    ("LeftShoulder", "Spine2", (4, 11, 0)), ("LeftArm", "LeftShoulder", (14, 0, 0)),
    ("LeftForeArm", "LeftArm", (29, 0, 0)), ("LeftHand", "LeftForeArm", (26, 0, 0)),
    ("LeftUpLeg", "Hips", (9, -5, 0)), ("LeftLeg", "LeftUpLeg", (0, -45, 0)), ("LeftFoot", "LeftLeg", (0, -43, 0)),
    ("LeftToeBase", "LeftFoot", (0, -7, 13))]
JOINTS = TRUNK + LEFT_SIDE + [(name.replace("Left", "Right"), parent.replace("Left", "Right"), (-x, y, z))
                              for name, parent, (x, y, z) in LEFT_SIDE]
OFFSETS = {name: offset for name, _, offset in JOINTS}
ENDS: dict[str, Triple] = {"Head": (0, 18, 0), "LeftHand": (16, 0, 0), "RightHand": (-16, 0, 0),
                           "LeftToeBase": (0, 0, 7), "RightToeBase": (0, 0, 7)}


def pulse(time: float, middle: float, width: float) -> float:
    return math.cos(math.pi / 2 * min(abs(time - middle) / width, 1)) ** 2


def angles(time: float) -> dict[str, Triple]:
    """Degrees about z, x and y, which is the order of the channels."""
    crouch, lift, kick = pulse(time, 0.3, 0.3), pulse(time, 0.9, 0.55), pulse(time, 0.9, 0.25)
    bend, lean = 8 + 32 * crouch + 6 * lift, 9 * crouch - 6 * lift
    return {
        "Spine": (0, lean, -7 * lift), "Spine1": (0, lean, -7 * lift), "Spine2": (0, lean / 2, -6 * lift),
        "Head": (0, -1.8 * lean, 16 * lift),
        "LeftArm": (-65 + 30 * lift, 0, -25 * crouch - 45 * lift), "LeftForeArm": (0, 0, -25 - 60 * crouch - 55 * lift),
        "RightArm": (65 - 40 * lift, 0, 25 * crouch - 40 * lift), "RightForeArm": (0, 0, 25 + 60 * crouch + 15 * lift),
        "LeftUpLeg": (0, -bend, 0), "LeftLeg": (0, 2 * bend, 0), "LeftFoot": (0, -bend, 0),
        "RightUpLeg": (0, -bend - 78 * lift, 0), "RightLeg": (0, 2 * bend + 105 * lift - 125 * kick, 0),
        "RightFoot": (0, -bend + 35 * lift, 0)}


def hips(pose: dict[str, Triple]) -> Triple:
    """Where they must be for the left foot to stay where it stands."""
    thigh = math.radians(pose["LeftUpLeg"][1])
    shin = thigh + math.radians(pose["LeftLeg"][1])
    upper, lower = -OFFSETS["LeftLeg"][1], -OFFSETS["LeftFoot"][1]
    return (0, ANKLE_HEIGHT - OFFSETS["LeftUpLeg"][1] + upper * math.cos(thigh) + lower * math.cos(shin),
            upper * math.sin(thigh) + lower * math.sin(shin))


def numbers(values: list[float] | Triple) -> str:
    return " ".join(f"{round(value, 2) + 0:g}" for value in values)


def describe(name: str, depth: int, order: list[str]) -> list[str]:
    order.append(name)
    channels = "3" if depth else "6 Xposition Yposition Zposition"
    inside = [f"OFFSET {numbers(OFFSETS[name])}", f"CHANNELS {channels} Zrotation Xrotation Yrotation"]
    for child, parent, _ in JOINTS:
        inside += describe(child, depth + 1, order) if parent == name else []
    if name in ENDS:
        inside += ["End Site", "{", f"\tOFFSET {numbers(ENDS[name])}", "}"]
    return [f"{'JOINT' if depth else 'ROOT'} {name}", "{", *("\t" + line for line in inside), "}"]


def main(folder: Path) -> None:
    order: list[str] = []
    lines = ["HIERARCHY", *describe("Hips", 0, order), "MOTION", f"Frames: {FRAMES}", f"Frame Time: {1 / RATE:.7f}"]
    for frame in range(FRAMES):
        pose = angles(frame / RATE)
        lines.append(numbers([*hips(pose), *(angle for name in order for angle in pose.get(name, (0, 0, 0)))]))
    (folder / "kick.bvh").write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
