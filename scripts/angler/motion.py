"""The angler's two clips."""

from math import cos, pi, sin

from rig import MESHES, Json

DURATION = 2


def eased(*keys: tuple[float, ...]) -> list[Json]:
    """Keys of (time, value) or (time, x, y) that start and stop gently."""
    timeline: list[Json] = []
    for (time, *values), following in zip(keys, [*keys[1:], None]):
        timeline.append({"time": time, **dict(zip(("x", "y") if len(values) == 2 else ("value",), values))})
        if following:
            third = (following[0] - time) / 3
            timeline[-1]["curve"] = [round(number, 4) for value, goal in zip(values, following[1:])
                                     for number in (time + third, value, following[0] - third, goal)]
    return timeline


def wave(size: float, cycles: int, delay: float, middle: float = 0) -> list[Json]:
    """A sine wave over the clip, a bezier for each quarter of a cycle. The delay is in cycles."""
    step, speed = DURATION / cycles / 4, 2 * pi * cycles / DURATION
    angles = [i * pi / 2 - 2 * pi * delay for i in range(4 * cycles + 1)]
    points = [(i * step, middle + size * sin(a), size * speed * cos(a) * step / 3) for i, a in enumerate(angles)]
    timeline: list[Json] = [{"time": round(time, 4), "value": round(value, 3)} for time, value, _ in points]
    for key, (time, value, rise), (_, goal, last_rise) in zip(timeline, points, points[1:]):
        key["curve"] = [round(n, 3) for n in (time + step / 3, value + rise, time + 2 * step / 3, goal - last_rise)]
    return timeline


def ripple() -> list[Json]:
    """The crest's upper rows sway more than its lower ones."""
    _, columns, rows = MESHES["crest"]
    return [{"time": key / 4, "vertices": [
        value for row in range(rows) for column in range(columns + 1)
        for value in (0, round(7 * (1 - row / rows) * sin(key * pi / 2 + column), 2))]}
        for key in range(4 * DURATION + 1)]


def clip(bones: dict[str, Json], **sections: object) -> Json:
    """What both clips share, with further keys laid over it."""
    swimming: dict[str, Json] = {
        "body": {"translatey": wave(9, 1, 0), "rotate": wave(2.5, 1, 0.2)},
        **{f"tail{i}": {"rotate": wave(3 + 2.5 * i, 2, 0.12 * i)} for i in range(1, 5)},
        "jaw": {"rotate": wave(4, 1, 0.4, -4)},
        "flipper": {"rotate": wave(16, 2, 0.3), "scaley": wave(0.18, 2, 0.05, 0.9)},
        "stalk1": {"rotate": wave(5, 1, 0.35)},
        "stalk2": {"rotate": wave(5, 1, 0.5)},
        "glow": {"scalex": wave(0.12, 2, 0, 1), "scaley": wave(0.12, 2, 0, 1)},
        "pupil": {"translatex": [{"value": 7}]},
    }
    return {
        "bones": {**swimming, **bones},
        "path": {"circle": {"position": [{"value": 0.3}, {"time": DURATION, "value": 1.3}]}},
        "attachments": {"default": {
            "crest": {"crest": {"deform": ripple()}},
            "bubbles": {"bubbles": {"sequence": [{"mode": "loop", "delay": 0.0833}]}}}},
        **sections,
    }


def animations() -> Json:
    blink: Json = {"translate": eased((1.2, 0, 0), (1.3, 0, -52), (1.45, 0, 0))}
    lunge: dict[str, Json] = {
        "body": {"translate": eased((0, 0, 0), (0.8, -45, 6), (1.1, 62, -6), (1.3, 56, -4), (2, 0, 0)),
                 "rotate": eased((0, 0), (0.85, 9), (1.15, -5), (2, 0)),
                 "scale": eased((0, 1, 1), (0.8, 0.93, 1.06), (1.02, 1.08, 0.95), (1.3, 1, 1))},
        "jaw": {"rotate": eased((0, -4), (0.85, -30), (1.02, -30), (1.1, 11), (1.45, 9), (2, -4))},
        "lid": {"translate": eased((0.2, 0, 0), (0.7, 0, -17), (1.2, 0, -17), (1.4, 0, 6), (2, 0, 0))},
    }
    flash = [{"time": time, "light": light, "dark": dark} for time, light, dark in (
        (0.3, "ffffffff", "000000"), (0.8, "ff7060ff", "600020"), (1.6, "ffffffff", "000000"))]
    return {
        "swim": clip({"lid": blink}),
        "snap": clip(lunge, slots={"lure": {"rgba2": flash}}, events=[{"time": 1.1, "name": "bite"}],
                     drawOrder=[{"time": 1.05, "offsets": [{"slot": "prey", "offset": 2}]}, {"time": 1.9}]),
    }
