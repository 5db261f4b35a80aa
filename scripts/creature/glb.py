"""Writes a .glb. It shares no code with qskin's own exporter, so that tests can set one against the other."""

import json
import struct
from collections.abc import Sequence
from typing import Any

from geometry import Quat, Vec

TYPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}
COMPONENTS = {"B": 5121, "H": 5123, "f": 5126}
VERTICES, INDICES = 34962, 34963


def y_up(v: Vec) -> list[float]:
    """From facing +X with +Z up to facing +Z with +Y up. Rounding hides the last bits of the system's sine."""
    return [round(value, 6) + 0.0 for value in (v.y, v.z, v.x)]


def rotation(q: Quat) -> list[float]:
    return [*y_up(q.v), round(q.w, 6) + 0.0]


class Document:
    def __init__(self, generator: str) -> None:
        self.json: dict[str, Any] = {"asset": {"version": "2.0", "generator": generator}}
        self.buffer = bytearray()

    def add(self, kind: str, item: dict[str, Any]) -> int:
        self.json.setdefault(kind, []).append(item)
        return len(self.json[kind]) - 1

    def view(self, data: bytes, target: int = 0) -> int:
        view = {"buffer": 0, "byteOffset": len(self.buffer), "byteLength": len(data)}
        self.buffer += data + bytes(-len(data) % 4)
        return self.add("bufferViews", view | ({"target": target} if target else {}))

    def accessor(self, rows: Sequence[Sequence[float]], code: str = "f", target: int = 0, bounded: bool = False) -> int:
        layout = struct.Struct(f"<{len(rows[0])}{code}")
        data = b"".join(layout.pack(*row) for row in rows)
        columns = list(zip(*layout.iter_unpack(data)))
        bounds = {"min": [min(c) for c in columns], "max": [max(c) for c in columns]} if bounded else {}
        return self.add("accessors", {"bufferView": self.view(data, target), "componentType": COMPONENTS[code],
                                      "count": len(rows), "type": TYPES[len(rows[0])]} | bounds)

    def to_bytes(self) -> bytes:
        text = json.dumps(self.json | {"buffers": [{"byteLength": len(self.buffer)}]}, separators=(",", ":")).encode()
        text += b" " * (-len(text) % 4)
        chunks = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(self.buffer), b"BIN") + self.buffer
        return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks
