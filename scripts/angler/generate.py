"""Writes the project's own Spine figure, an anglerfish, into the folder given: a skeleton, an atlas and its page."""

import json
import sys
from pathlib import Path

import art
import atlas
import motion
import rig


def spell(value: object, indent: str = "") -> str:
    """JSON with a line for each bone, key or array of numbers."""
    text, inner = json.dumps(value), indent + "\t"
    if len(text) > 150 and isinstance(value, dict):
        members = (f"{inner}{json.dumps(key)}: {spell(item, inner)}" for key, item in value.items())
        return "{\n" + ",\n".join(members) + f"\n{indent}}}"
    if len(text) > 150 and isinstance(value, list) and isinstance(value[0], dict):
        return "[\n" + ",\n".join(inner + spell(item, inner) for item in value) + f"\n{indent}]"
    return text


def main(folder: Path) -> None:
    sprites = art.sprites()
    text, page = atlas.pack(sprites.values(), {*rig.MESHES, "ember/body"}, "angler.png")
    skeleton = rig.setup(sprites)
    skeleton["animations"] = motion.animations()
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "angler.json").write_text(spell(skeleton) + "\n")
    (folder / "angler.atlas").write_text(text)
    (folder / "angler.png").write_bytes(page)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit("usage: generate.py FOLDER")
    main(Path(sys.argv[1]))
