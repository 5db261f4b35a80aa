"""Runs every ```sh block of the README and the docs, a page at a time, and follows their links."""

import os
import re
import shlex
import shutil
import subprocess

from support.tools import BUILD, ROOT, ToolTest

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/**/*.md"))]
STAGE = BUILD / "stage"
OPTIONAL_PROGRAMS = ("assimp", "cmake", "convert", "ffmpeg", "glslangValidator", "jq", "parallel")
# The targets are these tests themselves, or install packages, or time things; so make only plans them here.
STAND_INS = {"make": f'exec {shutil.which("make")} --dry-run -C {shlex.quote(str(ROOT))} "$@" >/dev/null',
             "sudo": 'exec "$@"'}


class Docs(ToolTest):
    def furnish(self, page):
        """A guide must work with only what is installed."""
        top = STAGE / "share/doc/qskin" if page.parent.name == "guides" else ROOT
        for name in ("testdata", "bench", "shaders", "examples"):
            shutil.copytree(top / name, self.scratch / name)
        (self.scratch / "build").mkdir()
        for name in ("bin", "lib"):
            (self.scratch / "build" / name).symlink_to(BUILD / name)
        (self.scratch / ".bin").mkdir()
        for name, script in STAND_INS.items():
            (self.scratch / ".bin" / name).write_text(f"#!/bin/sh\n{script}\n")
            (self.scratch / ".bin" / name).chmod(0o755)

    def run_page(self, page):
        blocks = re.findall(r"^ *```sh\n(.*?)^ *```", page.read_text(), re.M | re.S)
        self.furnish(page)
        environment = {name: value for name, value in os.environ.items() if not name.startswith(("MAKE", "MFLAGS"))}
        environment.update(PATH=f"{self.scratch}/.bin:{BUILD}/bin:{os.environ['PATH']}", HOME=str(self.scratch),
                           PKG_CONFIG_PATH=f"{STAGE}/lib/pkgconfig", LD_LIBRARY_PATH=f"{STAGE}/lib",
                           CMAKE_PREFIX_PATH=str(STAGE))
        done = subprocess.run(["bash", "-exc", "".join(blocks)], cwd=self.scratch, env=environment, text=True,
                              errors="replace", stdin=subprocess.DEVNULL, capture_output=True, timeout=600)
        absent = re.search(r"(\S+): command not found", done.stderr)
        if absent and absent[1] in OPTIONAL_PROGRAMS:
            self.skipTest(f"{absent[1]} is not installed")
        self.assertEqual(done.returncode, 0, done.stderr[-3000:])

    def test_the_first_example_of_the_library_loads_every_kind_of_character(self):
        example = re.search(r"```c\n(.*?)```", (ROOT / "docs/library.md").read_text(), re.S)[1]
        (self.scratch / "first.c").write_text(example + "int main(int n, char **v) { return !skinned_positions(v[n - 1], NULL); }")
        subprocess.run(["cc", "-Wall", "-Werror", "first.c", f"-I{STAGE}/include", f"-L{STAGE}/lib", f"-Wl,-rpath,{STAGE}/lib",
                        "-lqskin", "-o", "first"], cwd=self.scratch, check=True)
        models = [path for kind in ("gltf/*.glb", "creature/*.md5mesh", "spine/angler.json", "bvh/*.bvh", "qsk/*.qsk")
                  for path in ROOT.glob(f"testdata/{kind}")]
        self.assertGreater(len(models), 5)
        self.assertEqual([path for path in models if subprocess.run([self.scratch / "first", path]).returncode], [])
        self.assertEqual(subprocess.run([self.scratch / "first", ROOT / "LICENSE"]).returncode, 1)

    def test_links_lead_somewhere_in_the_source_and_once_installed(self):
        for top in (ROOT, STAGE / "share/doc/qskin"):
            broken = []
            for page in (top / page.relative_to(ROOT) for page in PAGES):
                prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.S)
                for path, anchor in re.findall(r"(?:\]\(|src=\")(?!\w+:)([^)#\"]*)#?([^)\"]*)[)\"]", prose):
                    target = page.parent / path if path else page
                    if not target.exists() or (anchor and anchor not in anchors(target)):
                        broken.append(f"{page}: {path}#{anchor}")
            self.assertEqual(broken, [])


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def add_test(page):
    setattr(Docs, "test_" + re.sub(r"\W", "_", str(page.relative_to(ROOT))), lambda self: self.run_page(page))


for each in PAGES:
    if "```sh\n" in each.read_text():
        add_test(each)
