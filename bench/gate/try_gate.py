"""Counts the regression gate's false alarms and catches on this machine, with real runs.

Each run is the quick suite with a slowed copy of each of its shaders, which does enough useless arithmetic to take 25%
longer. It then stands for three: the unchanged code, without the copies' rows; one slower shader, whose rows the copy's
replace; and all shaders slower. Every unchanged run is the baseline for every other run, since a stored baseline
seldom met the same load as the run that it judges.
"""

import argparse
import itertools
import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

SHADERS = Path(__file__).resolve().parents[2] / "shaders"
TECHNIQUES = ("quat", "quat-fold", "mat4", "mat3x4")
SLOWDOWN = 0.25
ROWS = "^(cpu|gpu/vertex|gpu/frame/[^s])"  # slowed frames would double the time, and on llvmpipe are hardly slower
MOST_FALSE_ALARMS, FEWEST_CATCHES = 0.01, 0.95


def slowed_shader(technique: str, steps: int) -> str:
    """`nothing` is never set, so it is 0, but the compiler cannot know that."""
    waste = "    waste = waste * waste.yzx + nothing;\n" * steps
    return ((SHADERS / f"{technique}.glsl").read_text().replace("void qs_skin(", "void real_skin(") +
            "uniform float nothing;\n"
            "void qs_skin(inout vec3 position, inout vec3 normal, ivec4 joints, vec4 weights)\n{\n"
            "    real_skin(position, normal, joints, weights);\n    vec3 waste = position * nothing;\n"
            f"{waste}    position += waste;\n}}\n")


def measure(program: Path, result: Path, steps: dict[str, int], *options: str) -> None:
    command = [str(program), "run", "--quick", *options, "-o", str(result)]
    for technique, count in steps.items():
        shader = result.parent / f"slow-{technique}.glsl"
        shader.write_text(slowed_shader(technique, count))
        command += ["--shader", f"{shader.stem}={shader}"]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)


def slowdown(run: Path, technique: str) -> float:
    """Against the original in the same processes, so that the machine's drift cancels."""
    rows = json.loads(run.read_text())["benchmarks"]
    slow, usual = ([float(row["items_per_second"]) for row in rows if row["name"] == f"gpu/vertex/{name}/ubo"]
                   for name in (f"slow-{technique}", technique))
    return statistics.median(a / b for a, b in zip(usual, slow)) - 1


def measure_all(program: Path, folder: Path, count: int) -> None:
    """What a step costs wanders with the machine's load, so the dose follows the last few runs."""
    folder.mkdir(parents=True, exist_ok=True)
    for stale in folder.glob("run-*.json"):
        stale.unlink()
    steps = dict.fromkeys(TECHNIQUES, 32)
    costs: dict[str, list[float]] = {technique: [] for technique in TECHNIQUES}
    for number in range(-3, count):
        run = folder / ("calibration.json" if number < 0 else f"run-{number:02}.json")
        if number < 0:
            measure(program, run, steps, "--filter", "vertex/(slow-)?(quat|quat-fold|mat4|mat3x4)/ubo")
        else:
            measure(program, run, steps, "--filter", ROWS,
                    *(["--like", str(folder / "run-00.json")] if number else []))
            print(f"run {number + 1} of {count}", flush=True)
        for technique, seen in costs.items():
            seen.append(max(slowdown(run, technique), SLOWDOWN / 4) / steps[technique])
            steps[technique] = max(1, round(SLOWDOWN / statistics.median(seen[-1:] if number < 0 else seen[-5:])))


def with_slower(run: Path, techniques: tuple[str, ...], path: Path) -> Path:
    """The run as it would be had these shaders been the slowed ones. mat4-again shares mat4's shader."""
    stored = json.loads(run.read_text())
    samples = {(row["name"], row["repetition_index"]): row for row in stored["benchmarks"]}
    rows = []
    for (name, process), row in samples.items():
        parts = name.split("/")
        shader = parts[2].removesuffix("-again")
        if shader in techniques and parts[1] == "vertex":
            row = {**samples["/".join([*parts[:2], f"slow-{shader}", *parts[3:]]), process], "name": name,
                   "version": row["version"]}
        if not shader.startswith("slow-"):
            rows.append(row)
    path.write_text(json.dumps({"context": stored["context"], "benchmarks": rows}))
    return path


def failing_rows(program: Path, old: Path, new: Path) -> list[str]:
    done = subprocess.run([program, "compare", "--json", old, new], capture_output=True, text=True, check=False)
    if done.returncode not in (0, 1):
        sys.exit(done.stderr)
    return [row["name"] for row in json.loads(done.stdout)["rows"] if row["verdict"] in ("slower", "vanished")]


def judge_all(program: Path, runs: list[Path], scratch: Path) -> bool:
    cases = [(), TECHNIQUES, *((technique,) for technique in TECHNIQUES)]
    files = {(run, case): with_slower(run, case, scratch / f"{run.stem}-{index}.json")
             for run in runs for index, case in enumerate(cases)}

    def catches(old: Path, new: Path, case: tuple[str, ...]) -> bool:
        return any(name.split("/")[2] in case for name in failing_rows(program, files[old, ()], files[new, case]))

    pairs = list(itertools.permutations(runs, 2))
    alarms = one = every = 0
    for (old, new), technique in zip(pairs, itertools.cycle(TECHNIQUES)):
        if names := failing_rows(program, files[old, ()], files[new, ()]):
            alarms += 1
            print(f"false alarm from {old.stem} to {new.stem}: {' '.join(names)}")
        one += catches(old, new, (technique,))
        every += catches(old, new, TECHNIQUES)
    reached = ", ".join(f"{technique} {statistics.median(slowdown(run, technique) for run in runs):.0%}"
                        for technique in TECHNIQUES)
    print(f"{len(pairs)} pairs of {len(runs)} runs; median slowdowns: {reached}\n"
          f"false alarms: {alarms}\ncatches of one slower shader: {one}\ncatches of all shaders slower: {every}")
    return alarms <= MOST_FALSE_ALARMS * len(pairs) and min(one, every) >= FEWEST_CATCHES * len(pairs)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("qskinbench", type=Path)
    parser.add_argument("--runs", type=int, default=25)
    parser.add_argument("--folder", type=Path, help="where the runs are kept (default: bench/gate in the build folder)")
    parser.add_argument("--reuse", action="store_true", help="judge the runs that are there, and measure nothing")
    arguments = parser.parse_args()
    program = arguments.qskinbench.resolve()
    folder = arguments.folder or program.parents[1] / "bench/gate"
    if not arguments.reuse:
        measure_all(program, folder, arguments.runs)
    runs = sorted(folder.glob("run-*.json"))
    if len(runs) < 2:
        parser.error(f"{folder} has fewer than two runs")
    with tempfile.TemporaryDirectory() as scratch:
        return 0 if judge_all(program, runs, Path(scratch)) else 1


if __name__ == "__main__":
    sys.exit(main())
