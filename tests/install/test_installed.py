"""The installation that `make stage` puts in the build folder, as a programmer meets it."""

import json
import re
import shlex
import shutil
import unittest

from installation import InstallationTest
from support.tools import BUILD, ROOT

STAGE = BUILD / "stage"
MODEL = "$STAGE/share/qskin/creature/creature.md5mesh $STAGE/share/qskin/creature/walk.md5anim"
RELEASE_1_1 = "9377b83b68a359518c85827b938ca99d0d791c2e"
TOOLS = sorted(path.parent.name for path in ROOT.glob("tools/*/main.c"))


class Installed(InstallationTest):
    def staged(self, command):
        return self.shell(command, env={"STAGE": str(STAGE), "EXAMPLES": f"{STAGE}/share/doc/qskin/examples",
                                        "PKG_CONFIG_PATH": f"{STAGE}/lib/pkgconfig", "LD_LIBRARY_PATH": f"{STAGE}/lib"})

    def test_exports_are_the_public_api(self):
        for library, of_gl in (("libqskin", False), ("libqskin-gl", True)):
            headers = [path for path in STAGE.glob("include/qskin/*.h")
                       if path.name.startswith(("gl", "vulkan")) == of_gl]
            declared = {name for path in headers for name in re.findall(r"^QS_API[^;(]*?(\w+)\(", path.read_text(), re.M)}
            exported = self.staged(f"nm -D --defined-only --format=just-symbols $STAGE/lib/{library}.so").split()
            self.assertEqual(set(exported), declared)
            self.assertIn(f"soname: [{library}.so.2]", self.staged(f"readelf -d $STAGE/lib/{library}.so"))

    def test_the_runtime_exports_a_part_of_that(self):
        runtime, whole = (set(self.staged(f"nm -D --defined-only --format=just-symbols $STAGE/lib/{name}.so").split())
                          for name in ("libqskin-runtime", "libqskin"))
        self.assertLess(runtime, whole)
        for name in ("instance.h", "pose.h", "skin.h", "transform.h", "build.h", "player.h", "spinner.h"):
            declared = re.findall(r"^QS_API[^;(]*?(\w+)\(", (STAGE / "include/qskin" / name).read_text(), re.M)
            self.assertEqual(set(declared) - runtime, set(), name)

    def test_static_libraries_keep_to_their_prefix(self):
        """The weak copies of C++'s inline functions, which Draco's headers bring, merge with a program's own."""
        symbols = re.findall(r"^(\S+) (\w) ", self.staged("nm -g --defined-only --format=posix $STAGE/lib/*.a"), re.M)
        self.assertIn(("qs_skin", "T"), symbols)
        self.assertEqual([name for name, kind in symbols if not name.startswith(("qs_", "__"))
                          and not (kind in "VW" and name.startswith(("_Z", "DW.ref.")))], [])

    def test_the_core_needs_no_gl(self):
        self.assertNotRegex(self.staged("ldd $STAGE/bin/qskinpack"), "epoxy|EGL|qskin-gl")

    def test_the_runtime_needs_only_libm_zstd_and_zlib(self):
        needed = re.findall(r"NEEDED.*\[(\w+)", self.staged("readelf -d $STAGE/lib/libqskin-runtime.so"))
        self.assertEqual(set(needed) - {"libc", "ld"}, {"libm", "libzstd", "libz"})
        self.assertEqual(self.staged("pkg-config --static --libs-only-l qskin-runtime").split(),
                         ["-lqskin-runtime", "-lzstd", "-lz", "-lm"])
        self.staged("cc $EXAMPLES/runtime.c $(pkg-config --cflags --libs qskin-runtime) -o shared")
        self.assertNotRegex(self.staged("ldd shared"), r"libqskin\.|cjson|png|yaml|webp|meshopt|nettle|stdc")
        # The whole archive, so that no part of it may need more.
        self.staged("cc $EXAMPLES/runtime.c -I$STAGE/include -Wl,--whole-archive $STAGE/lib/libqskin-runtime.a "
                    "-Wl,--no-whole-archive -lzstd -lz -lm -o alone")
        mesh = MODEL.split()[0]
        self.staged(f"$STAGE/bin/qskinpack {mesh} -o dragon.qsk && $STAGE/bin/qskinpack {MODEL} --clips-only -o walk.qsk")
        self.staged("cc $EXAMPLES/skin.c $(pkg-config --cflags --libs qskin) -o skin")
        want = [float(z) for z in re.findall(r"z = (\S+)", self.staged(f"./skin {MODEL}"))]
        for program in ("shared", "alone"):
            got = [float(z) for z in re.findall(r"to \S+ \S+ (\S+)", self.staged(f"./{program} dragon.qsk walk.qsk"))]
            self.assertEqual(len(got), len(want))
            for a, b in zip(got, want):
                self.assertAlmostEqual(a, b, delta=0.1)
        self.assertIn("not a .qsk", self.staged(f"! ./alone {mesh} 2>&1"))

    def test_the_spine_part_adds_only_cjson(self):
        needed = re.findall(r"NEEDED.*\[(\w+)", self.staged("readelf -d $STAGE/lib/libqskin-spine.so"))
        self.assertEqual(set(needed) - {"libc", "ld"}, {"libm", "libzstd", "libz", "libcjson"})
        (self.scratch / "slots.c").write_text("""#include <stdio.h>
            #include <qskin/spine.h>
            int main(int argc, char **argv) {
                qs_model *model = qs_model_load_spine(&(qs_source){ .path = argv[1] }, NULL, NULL);
                return !model || puts(qs_spine_slot_name(model, 0)) < 0;
            }""")
        skeleton = ROOT / "testdata/spine/angler.json"
        first_slot = json.loads(skeleton.read_text())["slots"][0]["name"]
        for flags in ("$(pkg-config --cflags --libs qskin-spine)", "$(pkg-config --cflags --libs qskin-runtime qskin-spine)",
                      "$(pkg-config --cflags --libs --static qskin-spine | sed s/-lqskin-spine/-l:libqskin-spine.a/)"):
            self.assertEqual(self.staged(f"cc slots.c {flags} -o slots && ./slots {shlex.quote(str(skeleton))}"),
                             first_slot + "\n")

    def test_a_static_link_drops_what_it_does_not_call(self):
        def symbols_of(example):
            return self.staged(f"cc $EXAMPLES/{example}.c -I$STAGE/include $STAGE/lib/libqskin-runtime.a -Wl,--gc-sections "
                               f"-lzstd -lz -lm -o {example} && nm {example}")

        spinner, runtime = symbols_of("spinner"), symbols_of("runtime")
        self.assertIn("qs_spinner_state", spinner)
        self.assertNotRegex(spinner, "qs_(skin|model|player|spine|pose|qsk)_|ZSTD|crc32")
        self.assertIn("qs_model_load_packed", runtime)
        self.assertNotRegex(runtime, "qs_(spinner|player|spine)_|qs_model_build|qs_mesh_buffers")

    def test_skin_example_as_c_and_cpp_and_static(self):
        self.staged("cc $EXAMPLES/skin.c $(pkg-config --cflags --libs qskin) -o skin")
        shown = self.staged(f"./skin {MODEL}")
        heights = [float(z) for z in re.findall(r"z = (\S+)", shown)]
        self.assertEqual(len(set(heights)), 5)
        self.assertTrue(all(125 < z < 155 for z in heights), shown)
        self.staged("c++ -xc++ $EXAMPLES/skin.c $(pkg-config --cflags --libs qskin) -o skin++")
        self.assertEqual(self.staged(f"./skin++ {MODEL}"), shown)

    def test_static_linking(self):
        self.staged("cc $EXAMPLES/shader.c $(pkg-config --static --cflags --libs qskin-gl | "
                    r"sed -E 's/-l(qskin[-gl]*)/-l:lib\1.a/g') -o shader")
        self.assertNotIn("libqskin", self.shell("ldd shader"))
        self.staged(f"./shader {MODEL} > dragon.png")
        self.assert_png("dragon.png")

    def test_shader_example_draws_the_pose(self):
        self.staged("cc $EXAMPLES/shader.c $(pkg-config --cflags --libs qskin-gl epoxy) -o shader")
        self.staged(f"./shader {MODEL} > walk.png && ./shader {MODEL.replace('walk', 'fly')} > fly.png")
        self.assert_png("walk.png")
        self.assertNotEqual((self.scratch / "walk.png").read_bytes(), (self.scratch / "fly.png").read_bytes())

    def test_spinner_example_turns_with_the_finger(self):
        self.staged("cc $EXAMPLES/spinner.c $(pkg-config --cflags --libs qskin) -lm -o spinner")
        shown = self.staged("./spinner")
        angles = [float(angle) for angle in re.findall(r"turned +(\S+)", shown)]
        self.assertEqual(angles, sorted(angles))
        self.assertTrue(170 < angles[-1] < 210, shown)

    def test_build_example_bends_its_own_model(self):
        self.staged("cc $EXAMPLES/build.c $(pkg-config --cflags --libs qskin) -lm -o build")
        self.assertIn("1.0 s: the tip is at (-1.000, 1.000)", self.staged("./build"))

    def test_every_header_is_installed(self):
        self.assertEqual(*({path.name for path in folder.glob("include/qskin/*.h")} for folder in (STAGE, ROOT / "lib")))

    @unittest.skipUnless(shutil.which("cmake"), "CMake is not installed")
    def test_cmake_package(self):
        self.staged("cmake -S $EXAMPLES -B out -DCMAKE_PREFIX_PATH=$STAGE && cmake --build out")
        self.assertIn("libqskin-runtime", self.shell("ldd out/runtime"))
        built = {path.name for path in (self.scratch / "out").iterdir()}
        self.assertEqual({path.stem for path in ROOT.glob("examples/*.c")} - built, set())
        self.assertIn("vertices", self.shell("out/skin " + MODEL.replace("$STAGE", str(STAGE))))

    @unittest.skipUnless(shutil.which("cmake"), "CMake is not installed")
    def test_the_examples_of_1_1_compile_and_run_untouched(self):
        if not self.shell(f"git -C {shlex.quote(str(ROOT))} archive {RELEASE_1_1} examples | tar x && echo found || true"):
            self.skipTest("this copy has no history")
        self.staged("cmake -S examples -B out -DCMAKE_PREFIX_PATH=$STAGE -DCMAKE_C_FLAGS=-Werror && cmake --build out")
        self.staged(f"$STAGE/bin/qskinpack {MODEL} -o dragon.qsk")
        for command, shown in ((f"skin {MODEL}", "vertices"), ("runtime dragon.qsk", "1.00 s: from"), ("spinner", "turned"),
                               ("build", "1.0 s: the tip is at (-1.000, 1.000)")):
            self.assertIn(shown, self.staged(f"out/{command}"))
        for command in (f"shader {MODEL}", f"render {MODEL} $STAGE/share/qskin/creature/creature.png",
                        "game $STAGE/share/qskin/hero.glb"):
            self.staged(f"out/{command} > picture.png")
            self.assert_png("picture.png")

    def test_man_pages_and_completion_have_every_option(self):
        for tool in TOOLS:
            options = set(re.findall(r"^  (?:-\w, )?(--[\w-]+)", self.tool(tool, "--help").stdout, re.M))
            self.assertIn("--version", options)
            page = (STAGE / f"share/man/man1/{tool}.1").read_text().replace("\\-", "-")
            script = (STAGE / f"share/bash-completion/completions/{tool}").read_text()
            self.assertEqual([option for option in options if option not in page or option not in script], [])
            self.assertIn(f"_{tool}", self.shell(f"{script}\ncomplete -p {tool}"))
            if shutil.which("groff"):
                self.assertEqual(self.staged(f"groff -man -ww -z $STAGE/share/man/man1/{tool}.1 2>&1"), "")

    def test_uninstall_removes_only_what_was_installed(self):
        make = f"make -s -C {shlex.quote(str(ROOT))} -o all BUILD={BUILD} DESTDIR=\"$PWD/a b\" PREFIX=/opt/q"
        self.shell(f"umask 077; {make} install")
        root = self.scratch / "a b/opt/q"
        for path in ("bin/qrotsim", "share/qskin/record.html", "share/qskin/shaders/quat.glsl", "lib/libqskin.so.2"):
            self.assertTrue((root / path).stat().st_mode & 0o004, path)
        self.assertIn("prefix=/opt/q\n", (root / "lib/pkgconfig/qskin.pc").read_text())
        (root / "share/qskin/mine").touch()
        self.shell(f"{make} uninstall")
        self.assertEqual(self.shell("find . ! -type d"), "./a b/opt/q/share/qskin/mine\n")
