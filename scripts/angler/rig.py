"""The angler's setup: bones, slots, constraints and skins, in the JSON of Spine 4.2."""

from cmath import phase, rect
from dataclasses import dataclass
from itertools import accumulate
from math import degrees, pi

from art import BUBBLE_FRAMES, EYE, HINGE, LURE, PREY, STALK
from paint import Sprite, taper

Json = dict[str, object]


@dataclass
class Bone:
    """Its ends are given where they lie in the setup pose."""
    parent: str | None
    start: complex
    end: complex

    @property
    def angle(self) -> float:
        return phase(self.end - self.start)

    def local(self, point: complex) -> complex:
        return (point - self.start) * rect(1, -self.angle)

    def distance(self, point: complex) -> float:
        return taper(self.start, 0, self.end, 0)(point)


BONES = {
    "root": Bone(None, 0j, 0j),
    "body": Bone("root", -30 + 0j, 120 + 0j),
    "tail1": Bone("body", -70 + 0j, -140 + 2j),
    "tail2": Bone("tail1", -140 + 2j, -210 + 4j),
    "tail3": Bone("tail2", -210 + 4j, -265 + 4j),
    "tail4": Bone("tail3", -265 + 4j, -320 + 4j),
    "jaw": Bone("body", HINGE, 195 - 23j),
    "crest": Bone("body", -38 + 50j, -92 + 130j),
    "flipper": Bone("body", -22 - 42j, -78 - 78j),
    "pupil": Bone("body", EYE, EYE + 9),
    "lid": Bone("body", EYE + 22j, EYE + 22j),
    **{f"stalk{i + 1}": Bone(f"stalk{i}" if i else "body", STALK[i], STALK[i + 1]) for i in range(4)},
    "lure": Bone("stalk4", STALK[4], LURE),
    "glow": Bone("root", LURE, LURE),
    "prey": Bone("root", PREY, PREY + 20),
}
TAIL = ["body", "tail1", "tail2", "tail3", "tail4"]
# Sprite: the bones that it bends with, and its columns and rows of quads.
MESHES = {"body": (TAIL[:4], 9, 4), "tail": (TAIL[2:], 4, 4), "crest": (["crest"], 3, 3),
          "stalk": (["body", "stalk1", "stalk2", "stalk3", "stalk4"], 8, 6)}
# Slot: its bone. Back to front.
SLOTS = {"route": "root", "bubbles": "root", "tail": "tail3", "crest": "crest", "stalk": "stalk1", "throat": "body",
         "prey": "prey", "body": "body", "jaw": "jaw", "flipper": "flipper", "eye": "body", "socket": "body",
         "pupil": "pupil", "lid": "lid", "lure": "lure", "glow": "glow", "hitbox": "body", "bite": "jaw"}


def numbers(*points: complex) -> list[float]:
    return [round(part, 2) + 0 for point in points for part in (point.real, point.imag)]


def placed(bone: Bone, point: complex, angle: float) -> Json:
    x, y = numbers(bone.local(point))
    rotation = round((degrees(angle - bone.angle) + 180) % 360 - 180, 2)
    return {key: value for key, value in {"x": x, "y": y, "rotation": rotation}.items() if value}


def bone_json(name: str, bone: Bone) -> Json:
    if not bone.parent:
        return {"name": name}
    return {"name": name, "parent": bone.parent, "length": round(abs(bone.end - bone.start), 2),
            **placed(BONES[bone.parent], bone.start, bone.angle)}


def region(sprite: Sprite, slot: str) -> Json:
    width, height = sprite.size
    return {**placed(BONES[SLOTS[slot]], (sprite.low + sprite.high) / 2, 0), "width": width, "height": height}


def influences(point: complex, names: list[str]) -> list[float]:
    """The two nearest bones share the vertex."""
    (first_pull, first), (second_pull, second) = sorted(
        (((BONES[name].distance(point) + 12) ** -4, name) for name in names), reverse=True)[:2]
    share = round(second_pull / (first_pull + second_pull), 2)
    shares = {first: round(1 - share, 2), second: share} if share > 0.02 else {first: 1}
    return [len(shares), *(value for name, weight in shares.items()
                           for value in (list(BONES).index(name), *numbers(BONES[name].local(point)), weight))]


def mesh(sprite: Sprite) -> Json:
    bones, columns, rows = MESHES[sprite.name]
    uvs = [complex(column / columns, row / rows) for row in range(rows + 1) for column in range(columns + 1)]
    points = [complex(sprite.low.real + uv.real * sprite.size[0], sprite.high.imag - uv.imag * sprite.size[1])
              for uv in uvs]
    corners = [row * (columns + 1) + column for row in range(rows) for column in range(columns)]
    return {
        "type": "mesh",
        "uvs": [round(part, 4) for uv in uvs for part in (uv.real, uv.imag)],
        "triangles": [corner + step for corner in corners for step in (0, 1, columns + 2, columns + 2, columns + 1, 0)],
        "vertices": ([value for point in points for value in influences(point, bones)] if len(bones) > 1
                     else numbers(*map(BONES[bones[0]].local, points))),
    }


def polygon(kind: str, bone: str, points: list[complex]) -> Json:
    return {"type": kind, "vertexCount": len(points), "vertices": numbers(*map(BONES[bone].local, points))}


def route() -> Json:
    """A loop in front of the mouth, for the prey."""
    knots = [(235 + 30j, 34j), (315 + 84j, 46), (385 + 10j, -44j), (305 - 44j, -44)]
    points = [knot + side * handle for knot, handle in knots for side in (-1, 0, 1)]
    chords = (1.1 * abs(a - b) for (a, _), (b, _) in zip(knots, knots[1:] + knots[:1]))
    return {**polygon("path", "root", points), "closed": True, "lengths": [round(end, 2) for end in accumulate(chords)]}


def skins(sprites: dict[str, Sprite]) -> list[Json]:
    shown = {name: mesh(sprites[name]) if name in MESHES else region(sprites[name], name)
             for name in SLOTS if name in sprites}
    shown["bubbles"] = {**region(sprites["bubbles1"], "bubbles"), "sequence": {"count": BUBBLE_FRAMES}}
    shown["route"] = route()
    shown["socket"] = {**polygon("clipping", "body", [EYE + rect(30, i * pi / 10) for i in range(20)]), "end": "lid"}
    outline = [-230 + 0j, -30 + 120j, 130 + 90j, 200 - 20j, 100 - 115j, -50 - 105j]
    shown["hitbox"] = polygon("boundingbox", "body", outline)
    shown["bite"] = {"type": "point", **placed(BONES["jaw"], 170 + 0j, 0)}
    ember: dict[str, Json] = {"body": {"type": "linkedmesh", "path": "ember/body", "parent": "body"},
                       "jaw": shown["jaw"] | {"path": "ember/jaw"}}
    return [{"name": name, "attachments": {slot: {slot: attachment} for slot, attachment in attachments.items()}}
            for name, attachments in (("default", shown), ("ember", ember))]


def setup(sprites: dict[str, Sprite]) -> Json:
    extras: dict[str, Json] = {"glow": {"blend": "additive"}, "lure": {"dark": "000000"}}
    return {
        "skeleton": {"spine": "4.2.43"},
        "bones": [bone_json(name, bone) for name, bone in BONES.items()],
        "slots": [dict(name=name, bone=bone, attachment=name, **extras.get(name, {}))
                  for name, bone in SLOTS.items()],
        "ik": [{"name": "watch", "order": 1, "bones": ["pupil"], "target": "prey"}],
        "transform": [{"name": "shine", "order": 4, "bones": ["glow"], "target": "lure", "x": 23, "mixRotate": 0,
                       "mixScaleX": 0, "mixShearY": 0}],
        "path": [{"name": "circle", "bones": ["prey"], "target": "route", "position": 0.3}],
        "physics": [{"name": bone, "order": 2 + i, "bone": bone, "rotate": 1, "inertia": 0.5, "strength": 70,
                     "damping": 0.88} for i, bone in enumerate(("stalk3", "stalk4"))],
        "skins": skins(sprites),
        "events": {"bite": {"int": 1, "string": "missed"}},
    }
