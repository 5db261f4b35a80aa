"""Real runs, as short as they can be. No speed is asserted."""

import json
import os
import re
import signal
import struct
import subprocess
import time
from pathlib import Path

from support.tools import BUILD, ROOT, TESTDATA, ToolTest

BRIEF = ["--row-time", "0.0001"]
ONE_ROW = ["--filter", "cpu/skin/simd$", "--instances", "1"]
SOFTWARE = {"LIBGL_ALWAYS_SOFTWARE": "1"}
MESH, CLIP = TESTDATA / "creature/creature.md5mesh", TESTDATA / "creature/walk.md5anim"
ANGLER = TESTDATA / "spine/angler.json"


def triangle(buffer):
    return {"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
            "buffers": [{"uri": buffer, "byteLength": 36}], "bufferViews": [{"buffer": 0, "byteLength": 36}],
            "accessors": [{"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 3}]}


def spoilt(statement, tangents=False):
    """The matrix shader, with a statement after its work. `before` is the normal or tangent that it was given."""
    kept, extra = ("tangent", "tangent, ") if tangents else ("normal", "")
    return (ROOT / "shaders/mat3x4.glsl").read_text().replace("void qs_skin(", "void real_skin(") + f"""
uniform float unset;
void qs_skin(inout vec3 position, inout vec3 normal, {extra and "inout vec3 " + extra}ivec4 joints, vec4 weights)
{{
    vec3 before = {kept};
    real_skin(position, normal, {extra}joints, weights);
    {statement};
}}
"""


class Run(ToolTest):
    def run_rows(self, *args, **options):
        """Returns the run, and the first sample of each timed row that the filter names. The controls that come with
        those are left out of the run's not_timed too."""
        run = json.loads(self.tool("qskinbench", "run", *args, *BRIEF, "--json", **options).stdout)
        named = re.compile(args[args.index("--filter") + 1] if "--filter" in args else "")
        run["not_timed"] = [row for row in run["not_timed"] if named.search(row["name"])]
        return run, {row["name"]: row for row in reversed(run["benchmarks"]) if named.search(row["name"])}

    def test_every_stage_and_cpu_job(self):
        run, rows = self.run_rows("--suite", "full", "--filter", "/(quat|yardstick)/ubo|cpu", "--instances", 2, "--untuned",
                                  "-o", "run.html")
        self.assertEqual((len(rows), len(run["benchmarks"]), run["not_timed"]), (24, 44 * 9, []))
        for row in rows.values():
            self.assertLess(row["max_error"], 2e-6)
            self.assertAlmostEqual(row["items_per_second"] * row["real_time"] / 1e9, 2 * run["context"]["vertices"], 2)
        self.assertEqual([rows[f"gpu/{stage}/{name}/ubo"]["version"] for stage in ("vertex", "compute")
                          for name in ("quat", "yardstick")], [3, 3, 2, 2])
        self.assertEqual(rows["gpu/upload/quat/ubo"]["upload_bytes"], 2 * 48 * 32)
        self.assertGreater(rows["gpu/vertex/quat/ubo"]["exact_error"], 1e-3)  # the creature has five weights
        self.assertEqual([(entry["bytes_per_joint"], entry["max_joints"] >= 512) for entry in run["uniforms"]],
                         [(64, True), (32, True)])
        self.assertEqual((self.scratch / "run.html").read_text().count("data:image/png;base64,iVBOR"), 2)
        self.assertGreater(len(run["character_png"]), 50000)  # a plain background takes 2,000 characters
        if "compiled_for_gpu" in run:
            self.assertIn("a real one (navi21)", run["advice"]["text"])

    def test_a_wrong_shader_is_not_timed_and_the_rest_are(self):
        """With no clip, too, where the bind pose would hide both faults."""
        right = (ROOT / "shaders/mat3x4.glsl").read_text()
        (self.scratch / "right").write_text(right, encoding="utf-8-sig", newline="\r\n")
        (self.scratch / "moved").write_text(spoilt("position *= 1.001"))
        (self.scratch / "unlit").write_text(spoilt("normal = before"))
        shaders = [f"--shader={name}={name}" for name in ("moved", "unlit", "right")]
        run, rows = self.run_rows(MESH, *shaders, "--quick", "--untuned", "--instances", 1,
                                  "--filter", "vertex/(moved|unlit|right)/ubo", status=1)
        self.assertEqual(list(rows), ["gpu/vertex/right/ubo"])
        self.assertEqual([(row["status"], row["reason"][:24]) for row in run["not_timed"]],
                         [("failed", "wrong output: a position"), ("failed", "wrong output: a normal i")])

    def test_a_shader_that_does_not_compile_is_bad_input(self):
        quat = (ROOT / "shaders/quat.glsl").read_text()
        interface = "bad.glsl: the file must define void qs_skin("
        for text, words in (("\n\nnot glsl\n", "bad.glsl:3: the shader does not compile"), ("", interface),
                            ("#version 330\n" + quat, interface), (quat + "void main() {}\n", interface),
                            (quat.replace("ivec4 joints", "inout uvec4 joints"), interface)):
            (self.scratch / "bad.glsl").write_text(text.replace("joints.", "ivec4(joints)."))
            done = self.tool("qskinbench", "--shader", "bad=bad.glsl", "--filter", "bad", status=2, env=SOFTWARE)
            self.assertIn(words, done.stderr)

    def test_a_shader_may_use_everyday_names(self):
        names = "".join(f"uniform float {name};\n" for name in ("view", "place", "grid", "range", "source", "target"))
        (self.scratch / "mine.glsl").write_text(names + (ROOT / "shaders/quat.glsl").read_text())
        _, rows = self.run_rows("--shader=mine=mine.glsl", "--filter", "(vertex|compute)/mine/ubo", "--instances", 1,
                                "--untuned", env=SOFTWARE)
        self.assertEqual(len(rows), 2)

    def test_posing_is_not_timed_without_a_clip(self):
        run, rows = self.run_rows(MESH, "--filter", "cpu/(skin/simd$|pose)", "--instances", 1)
        self.assertEqual(list(rows), ["cpu/skin/simd"])
        self.assertEqual([row["reason"] for row in run["not_timed"]],
                         ["there is no clip to sample"] * 2 + ["no other row of its stage and storage can be timed"])

    def test_a_budget_splits_matrices_first(self):
        run, rows = self.run_rows("--uniform-budget", "4,128", "--instances", 1, "--api", "gles",
                                  "--filter", "vertex/(mat4|quat)/uniform")
        self.assertEqual([rows[f"gpu/vertex/{name}/uniform/budget:128"]["draws"] for name in ("mat4", "quat")], [2, 1])
        self.assertEqual([row["status"] for row in run["not_timed"]], ["skipped", "skipped"])
        self.assertIn("OpenGL ES", run["context"]["driver"])

    def test_softpipe_skips_what_it_lacks_and_takes_spine(self):
        run, rows = self.run_rows(ANGLER, "--suite", "full", "--filter", "(feedback|compute)/(mat4|quat-exact)/ubo",
                                  "--device", "softpipe", env={**SOFTWARE, "GALLIUM_DRIVER": "softpipe"})
        self.assertCountEqual(rows, ["gpu/feedback/mat4/ubo", "gpu/feedback/quat-exact/ubo"])
        self.assertLess(rows["gpu/feedback/mat4/ubo"]["exact_error"], 1e-5)
        self.assertIn("need OpenGL 4.3", run["not_timed"][0]["reason"])

    def test_vulkan_runs_every_stage_but_feedback_and_its_validation_layer_is_silent(self):
        (self.scratch / "vk_layer_settings.txt").write_text(
            "khronos_validation.enables = VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT\n"
            "khronos_validation.report_flags = error,warn\n")
        (self.scratch / "suite.json").write_text(json.dumps({"sets": [
            {"stages": ["feedback", "upload", "frame"], "techniques": ["mine"], "storages": ["ubo"]},
            {"stages": ["vertex"], "techniques": ["quat-exact"], "storages": ["uniform", "ssbo"]},
            {"stages": ["compute", "passes"], "techniques": ["quat-packed"], "storages": ["texture"]},
            {"stages": ["preskin"], "techniques": ["quat-fold"], "storages": ["ssbo"]}]}))
        (self.scratch / "mine").write_text(spoilt("position += unset"))
        done = self.tool("qskinbench", ANGLER, "--api", "vulkan", "--suite", "suite.json", "--shader=mine=mine",
                         "--instances", 1, "--untuned", "--json", *BRIEF, "-o", "run.json",
                         env={"VK_INSTANCE_LAYERS": "VK_LAYER_KHRONOS_validation", "VK_LOADER_DEBUG": "layer"})
        self.assertIn('Insert instance layer "VK_LAYER_KHRONOS_validation"', done.stderr)
        self.assertEqual(re.findall(".*Validation (?:Error|Warning).*", done.stderr)[:1], [])
        run = json.loads(done.stdout)
        self.assertEqual({row["reason"] for row in run["not_timed"]} - {"no other row of its stage and storage can be timed"},
                         {"Vulkan has no transform feedback", "Vulkan has no plain uniforms"})
        self.assertEqual({row["name"].split("/")[1] for row in run["benchmarks"]},
                         {"vertex", "compute", "upload", "frame", "passes", "preskin"})
        self.assertTrue(all(row["gpu_time"] > 0 and row["submit_time"] > 0 for row in run["benchmarks"]))
        again, _ = self.run_rows("--like", "run.json", "--filter", "compute/mat4/")
        self.assertEqual((run["context"]["api"], again["context"]["api"]), ("vulkan", "vulkan"))

    def test_without_vulkan_only_that_api_is_refused(self):
        nowhere = {"VK_ICD_FILENAMES": str(self.scratch / "none"), "VK_DRIVER_FILES": str(self.scratch / "none")}
        for verb in ("devices", "run"):
            done = self.tool("qskinbench", verb, "--api", "vulkan", env=nowhere, status=3)
            self.assertIn("mesa-vulkan-drivers", done.stderr)
        self.tool("qskinbench", "devices", env=nowhere)
        self.assertNotIn(b"libvulkan", subprocess.check_output(["ldd", BUILD / "bin/qskinbench"]))

    def test_zink(self):
        zink = {**SOFTWARE, "GALLIUM_DRIVER": "zink", "XDG_RUNTIME_DIR": str(self.scratch)}
        if b"zink" not in subprocess.run([BUILD / "bin/qskinbench", "devices"], env={**os.environ, **zink},
                                         capture_output=True).stdout:
            self.skipTest("zink needs mesa-vulkan-drivers")
        run, rows = self.run_rows(ANGLER, "--filter", "(vertex|compute)/quat/ubo", "--instances", 1, env=zink)
        self.assertEqual((len(rows), run["context"]["software_renderer"]), (2, True))

    def test_like_repeats_a_packed_model_through_the_ci_script(self):
        self.tool("qskinpack", "pack", MESH, CLIP, "-o", "packed.qsk")
        path = {"PATH": f"{BUILD}/bin:{os.environ['PATH']}"}
        gate = [ROOT / "bench/ci/gate.sh", "old/run.json"]
        self.tool(*gate, "old", "packed.qsk", "--filter", "cpu/skin/simd$", "--instances", 3, *BRIEF, env=path)
        old = json.loads((self.scratch / "old/run.json").read_text())
        for row in old["benchmarks"]:
            row["items_per_second"] *= 1 if "yardstick" in row["name"] else 1000
        (self.scratch / "old/run.json").write_text(json.dumps(old))
        self.assertIn("cpu/skin/simd is", self.tool(*gate, "new", "packed.qsk", env=path, status=1).stdout)
        new = json.loads((self.scratch / "new/run.json").read_text())
        self.assertEqual({(row["name"], row["instances"]) for row in new["benchmarks"]},
                         {(f"cpu/skin/{name}", 3) for name in ("simd", "yardstick", "yardstick-simd")})
        self.assertIn("another model", self.tool("qskinbench", MESH, CLIP, "--like", "old/run.json", status=2).stderr)

    def test_like_finds_the_model_and_its_clips_here_or_where_they_were(self):
        for folder in ("first", "checkout"):
            (self.scratch / folder).mkdir()
        for file in (MESH, CLIP):
            (self.scratch / "first" / file.name).write_bytes(file.read_bytes())

        def run_in(folder, *args):
            done = subprocess.run([BUILD / "bin/qskinbench", *args, *BRIEF, "--json"], cwd=self.scratch / folder,
                                  capture_output=True, check=True)
            return json.loads(done.stdout)["context"]

        old = run_in("first", MESH.name, f"stroll={CLIP.name}", *ONE_ROW, "-o", "../old.json")
        elsewhere = run_in("checkout", "--like", "../old.json")
        self.assertEqual((elsewhere["model_hash"], elsewhere["clip"]), (old["model_hash"], "stroll"))
        (self.scratch / "first").rename(self.scratch / "checkout")
        self.assertEqual(run_in("checkout", "--like", "../old.json")["model_files"], old["model_files"])

    def test_like_remembers_the_root(self):
        (self.scratch / "first/art").mkdir(parents=True)
        (self.scratch / "first/a.bin").write_bytes(struct.pack("9f", 0, 0, 0, 1, 0, 0, 0, 1, 0))
        (self.scratch / "first/art/a.gltf").write_text(json.dumps(triangle("../a.bin")))
        subprocess.run([BUILD / "bin/qskinbench", "art/a.gltf", "--root", ".", *ONE_ROW, *BRIEF, "-o", "../old.json"],
                       cwd=self.scratch / "first", capture_output=True, check=True)
        run, _ = self.run_rows("--like", "old.json")
        self.assertEqual(Path(run["context"]["root"]), self.scratch.resolve() / "first")

    def test_the_ci_script_takes_the_same_options_with_and_without_a_baseline(self):
        path = {"PATH": f"{BUILD}/bin:{os.environ['PATH']}"}
        gate = [ROOT / "bench/ci/gate.sh", "old/run.json"]
        options = ["--suite", "suite.json", *BRIEF]
        (self.scratch / "suite.json").write_text('{"sets": [{"cpu": ["skin/simd"]}]}')
        self.tool(*gate, "old", *options, "--instances", 3, env=path)
        old = json.loads((self.scratch / "old/run.json").read_text())
        for row in old["benchmarks"]:
            row["items_per_second"] /= 1 if "yardstick" in row["name"] else 1000  # so that no noise can fail it
        (self.scratch / "old/run.json").write_text(json.dumps(old))
        (self.scratch / "suite.json").write_text('{"sets": [{"cpu": ["skin/simd", "skin/simd-mat3x4"]}]}')
        self.assertRegex(self.tool(*gate, "new", *options, env=path).stdout, r"(?m)^cpu/skin/simd-mat3x4 .* new$")
        new = json.loads((self.scratch / "new/run.json").read_text())
        self.assertEqual({(row["name"], row["instances"]) for row in new["benchmarks"]},
                         {(f"cpu/skin/{name}", 3) for name in ("simd", "simd-mat3x4", "yardstick", "yardstick-simd")})

    def test_like_refuses_a_hardware_baseline_before_measuring(self):
        run, _ = self.run_rows(*ONE_ROW)
        run["context"].update(renderer="A real GPU", software_renderer=False)
        (self.scratch / "old.json").write_text(json.dumps(run))
        done = self.tool("qskinbench", "--like", "old.json", "--stage", "vertex", "-o", "new.json", env=SOFTWARE, status=2)
        self.assertIn("A real GPU", done.stderr)
        self.assertFalse(done.stdout or (self.scratch / "new.json").exists())

    def test_tangents_are_skinned_checked_and_repeated(self):
        run, rows = self.run_rows("--tangents", "--suite", "full", "--untuned",
                                  "--filter", "(vertex|passes|preskin)/quat/ubo|compute/quat-exact/ubo|cpu/skin/s",
                                  "--instances", 1, "-o", "old.json")
        self.assertEqual((len(rows), run["not_timed"], run["context"]["tangents"]), (9, [], True))
        self.assertTrue(self.run_rows("--like", "old.json", "--filter", "simd$")[0]["context"]["tangents"])
        flat = spoilt("tangent = before", tangents=True)
        (self.scratch / "flat").write_text(flat)
        run, _ = self.run_rows("--tangents", "--shader=flat=flat", "--filter", "vertex/flat/ubo", "--untuned", status=1)
        self.assertIn("a tangent is off", run["not_timed"][0]["reason"])
        self.assertIn("no tangents", self.tool("qskinbench", ANGLER, "--tangents", status=2).stderr)

    def test_a_stretched_and_morphed_gltf_with_its_buffer_beside_it(self):
        arrays = [("VEC3", [0, 0, 0, 1, 0, 0, 0, 1, 1]), ("VEC3", [0, 0, 1] * 3), ("SCALAR", [0, 1]),
                  ("VEC3", [1, 1, 1, 1, 3, 1])]
        (self.scratch / "art").mkdir()
        (self.scratch / "art/a.bin").write_bytes(b"".join(struct.pack("9f", *(a + [0] * 9)[:9]) for _, a in arrays))
        (self.scratch / "art/a.gltf").write_text(json.dumps({
            "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0, "translation": [5, 0, 0]}],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "targets": [{"POSITION": 1}]}], "weights": [1]}],
            "animations": [{"samplers": [{"input": 2, "output": 3}],
                            "channels": [{"sampler": 0, "target": {"node": 0, "path": "scale"}}]}],
            "buffers": [{"uri": "a.bin", "byteLength": 144}], "bufferViews": [{"buffer": 0, "byteLength": 144}],
            "accessors": [{"bufferView": 0, "byteOffset": 36 * i, "componentType": 5126, "type": kind,
                           "count": len(a) // (3 if kind == "VEC3" else 1)} for i, (kind, a) in enumerate(arrays)]}))
        run, rows = self.run_rows("art/a.gltf", "--tangents", "--filter", "(vertex|frame)/quat/ubo|cpu/.*/[sc]",
                                  "--instances", 2)
        self.assertEqual((len(rows), run["not_timed"]), (9, []))
        self.assertGreater(run["context"]["stretch"], 0.1)
        self.assertLess(rows["gpu/vertex/quat/ubo"]["exact_error"], 1e-5)  # so its bind form has the morph
        (self.scratch / "old.json").write_text(json.dumps(run))
        self.run_rows("art/a.gltf", "--like", "old.json", "--filter", "simd$")
        (self.scratch / "art/a.bin").write_bytes(struct.pack("f", 0.5) + (self.scratch / "art/a.bin").read_bytes()[4:])
        self.assertIn("another model", self.tool("qskinbench", "art/a.gltf", "--like", "old.json", status=2).stderr)

        arrays[3] = ("VEC3", [-1, -1, -1, -2, -2, -2])  # a folded scale needs another shader when it mirrors
        (self.scratch / "art/a.bin").write_bytes(b"".join(struct.pack("9f", *(a + [0] * 9)[:9]) for _, a in arrays))
        self.assertEqual(len(self.run_rows("art/a.gltf", "--filter", "vertex/quat-fold/ubo", "--instances", 2)[1]), 1)

    def test_the_hash_covers_every_buffer_whatever_its_name_but_no_image_or_folder(self):
        def hash_of(folder, buffer, height, pixel):
            (self.scratch / folder).mkdir()
            (self.scratch / folder / buffer).write_bytes(struct.pack("9f", 0, 0, 0, 1, 0, 0, 0, height, 0))
            (self.scratch / folder / "skin.bin").write_bytes((TESTDATA / "creature/creature.png").read_bytes() + pixel)
            (self.scratch / folder / "a.gltf").write_text(json.dumps({
                **triangle(buffer), "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]}],
                "materials": [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}],
                "textures": [{"source": 0}], "images": [{"uri": "skin.bin"}]}))
            run, _ = self.run_rows(f"{folder}/a.gltf", *ONE_ROW)
            return run["context"]["model_hash"]

        for number, buffer in enumerate(("m.dat", "m.png")):
            first = hash_of(f"first{number}", buffer, 1, b"")
            self.assertEqual(hash_of(f"repainted{number}", buffer, 1, b"\0"), first)
            self.assertNotEqual(hash_of(f"taller{number}", buffer, 2, b""), first)

    def test_a_device_without_desktop_gl_3_3_uses_es(self):
        old_gl = {**SOFTWARE, "MESA_GL_VERSION_OVERRIDE": "3.1"}
        run, rows = self.run_rows("--filter", "(passes|preskin)/(quat|yardstick)/ubo", "--suite", "full", "--instances", 1,
                                  "--untuned",
                                  "--device", "llvmpipe", env=old_gl)
        self.assertEqual((len(rows), run["context"]["api"]), (4, "gles"))
        self.assertEqual(rows["gpu/passes/quat/ubo"]["palettes"], 1)
        self.tool("qskinbench", "--api", "gl", "--device", "llvmpipe", env=old_gl, status=3)

    def test_the_hash_ignores_how_the_text_was_saved(self):
        piped = MESH.read_text().replace("\n", "\r\n").encode("utf-16")
        runs = [self.run_rows(*ONE_ROW, *files, input=piped, text=False)[0]
                for files in ([], ["-", CLIP])]
        self.assertEqual(runs[0]["context"]["model_hash"], runs[1]["context"]["model_hash"])

    def cut_short(self, cut, *args, env=None):
        """Calls `cut` with the process once some samples are in, and returns its exit status and messages."""
        command = [BUILD / "bin/qskinbench", *args, "--repetitions", "100", "-o", "run.json"]
        (self.scratch / "run.json").write_text("a finished baseline")
        with subprocess.Popen(command, cwd=self.scratch, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True,
                              env={**os.environ, **(env or {})},
                              preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as bench:
            children = Path(f"/proc/{bench.pid}/task/{bench.pid}/children")
            if not children.exists():
                bench.kill()
                self.skipTest("this kernel does not list a process's children")
            workers = set()
            while len(workers) < 3 and bench.poll() is None:  # the checks and one repetition have then ended
                workers.update(children.read_text().split())
                time.sleep(0.005)
            cut(bench)
            messages = bench.stderr.read()
        self.assertIn("run.partial.json", messages)
        self.assertEqual((self.scratch / "run.json").read_text(), "a finished baseline")
        run = json.loads((self.scratch / "run.partial.json").read_text())
        self.assertTrue(run["context"]["interrupted"])
        self.assertIn(len(run["benchmarks"]), range(1, 300))
        return bench.returncode, messages

    def test_ctrl_c_keeps_what_was_measured(self):
        status, _ = self.cut_short(lambda bench: bench.send_signal(signal.SIGINT), "--filter", "cpu/skin/simd$")
        self.assertEqual(status, -signal.SIGINT)

    def test_a_device_that_goes_away_leaves_what_was_measured(self):
        driver = self.scratch / "mesa.json"
        driver.write_text('{"file_format_version": "1.0.0", "ICD": {"library_path": "libEGL_mesa.so.0"}}')
        status, messages = self.cut_short(lambda _: driver.unlink(), "--filter", "cpu/skin/simd$", "--device", "llvmpipe",
                                          env={**SOFTWARE, "__EGL_VENDOR_LIBRARY_FILENAMES": str(driver)})
        self.assertEqual(status, 3)
        self.assertIn("no usable EGL device", messages)

    def test_devices_and_their_absence(self):
        devices = json.loads(self.tool("qskinbench", "devices", "--json").stdout)["devices"]
        usable = [device for device in devices if device["usable"]]
        self.assertIn(usable[0]["renderer"], self.tool("qskinbench", "devices").stdout)
        if all(device["software_renderer"] for device in usable):
            self.assertIn("software renderer", self.tool("qskinbench", "--require-hardware", status=3).stderr)
        nowhere = {"__EGL_VENDOR_LIBRARY_FILENAMES": str(self.scratch / "none")}
        for verb in ("devices", "run"):
            self.assertIn("libgl1-mesa-dri", self.tool("qskinbench", verb, env=nowhere, status=3).stderr)
