"""Writes the project's own character, a small dragon, into the folder given: a mesh, a texture and two clips."""

import sys
from pathlib import Path

import anatomy
import md5
import motion
import texture
from skeleton import JOINTS


def main(folder: Path) -> None:
    middle = anatomy.middle()
    charts = texture.lay_out(middle + anatomy.left_side())
    mesh = md5.Mesh(JOINTS)
    for chart in charts:
        mesh.add(chart, mirror=False)
    for chart in charts[len(middle):]:
        mesh.add(chart, mirror=True)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "creature.md5mesh").write_text(md5.mesh_text(mesh, "creature.png"))
    (folder / "walk.md5anim").write_text(md5.clip_text(mesh, lambda phase: motion.walk(phase % 1), 36))
    (folder / "fly.md5anim").write_text(md5.clip_text(mesh, lambda phase: motion.fly(phase % 1), 30))
    (folder / "creature.png").write_bytes(texture.paint_png(charts))


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit("usage: generate.py FOLDER")
    main(Path(sys.argv[1]))
