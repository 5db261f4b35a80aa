"""What is asked of every installation, wherever it came from."""

import os
import shlex
import subprocess

from support.tools import ToolTest

PNG_SIGNATURE = b"\x89PNG"


class InstallationTest(ToolTest):
    def shell(self, command, cwd=None, env=None, status=0):
        """Runs a command as a user's shell would, knowing nothing of the make that started the tests."""
        inherited = {name: value for name, value in os.environ.items()
                     if name in ("PATH", "HOME", "TMPDIR") or name.startswith(("GIT_", "LIBGL_", "GALLIUM_"))}
        done = subprocess.run(["bash", "-eo", "pipefail", "-c", command], cwd=cwd or self.scratch, text=True,
                              env={**inherited, **(env or {})}, stdin=subprocess.DEVNULL, capture_output=True)
        self.assertEqual(done.returncode, status, f"{command}\n{done.stdout}{done.stderr}")
        return done.stdout

    def assert_png(self, path):
        self.assertEqual((self.scratch / path).read_bytes()[:4], PNG_SIGNATURE)

    def assert_tools_work(self, prefix):
        """Each tool's main job, on nothing but what was installed."""
        def run(command):
            return self.shell(command, env={"PATH": f"{prefix}/bin:/usr/bin:/bin"})

        for line in run("ldd \"$(which qskinplay)\" | grep libqskin").splitlines():
            self.assertIn(str(prefix), line)
        creature = shlex.quote(f"{prefix}/share/qskin/creature")
        model = f"{creature}/creature.md5mesh {creature}/walk.md5anim"
        run(f"qskinpack pack {model} -o dragon.qsk --tolerance 1e-3 && qskinpack verify dragon.qsk {model}")
        run(f"qskinplay render {model} -o walk --size 64x64 --frames 0:2")
        self.assert_png("walk/frame_00001.png")
        hero = shlex.quote(f"{prefix}/share/qskin/hero.glb")
        run(f"qskinpack {hero} -o hero.qsk --reorder && qskinpack export hero.qsk -o hero.glb && qskinplay info hero.glb")
        (self.scratch / "drag.csv").write_text("time,phase,x,y\n0,down,200,200\n0.1,move,240,200\n0.2,up,280,200\n")
        run("qrotsim replay drag.csv --viewport 400x400 -o spin --size 64x64 --frames 0:2")
        self.assert_png("spin/frame_00001.png")
        self.assertIn("quat", run("qskinbench run --quick --filter '^gpu/vertex/quat/ubo$'"))
