"""Counts the regression gate's false alarms and catches on this machine, with real runs.

A copy of shaders/quat.glsl joins the quick suite as a user's shader. Runs of it alternate with runs of a copy that
does useless arithmetic, enough to make its row 25% slower. Each unchanged run is then the baseline for the next
unchanged run and for the next slowed one. Last, each is the baseline for every other run, since a stored baseline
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

QUAT = (Path(__file__).resolve().parents[2] / "shaders/quat.glsl").read_text()
SLOWDOWN = 0.25


def slowed_shader(steps: int) -> str:
    """`nothing` is never set, so it is 0, but the compiler cannot know that."""
    waste = "    waste = waste * waste.yzx + nothing;\n" * steps
    return (QUAT.replace("void qs_skin(", "void real_skin(") + "uniform float nothing;\n"
            "void qs_skin(inout vec3 position, inout vec3 normal, ivec4 joints, vec4 weights)\n{\n"
            "    real_skin(position, normal, joints, weights);\n    vec3 waste = position * nothing;\n"
            f"{waste}    position += waste;\n}}\n")


class Bench:
    def __init__(self, program: str, folder: Path) -> None:
        self.program = program
        self.folder = folder

    def run(self, name: str, shaders: dict[str, str], *options: str) -> Path:
        command = [self.program, "run", "--quick", *options]
        for shader, text in shaders.items():
            (self.folder / shader).write_text(text)
            command += ["--shader", f"{shader}={self.folder / shader}"]
        result = self.folder / f"{name}.json"
        subprocess.run([*command, "-o", str(result)], check=True, stdout=subprocess.DEVNULL)
        return result

    def slower_rows(self, old: Path, new: Path) -> list[str]:
        done = subprocess.run([self.program, "compare", "--json", str(old), str(new)], capture_output=True, text=True,
                              check=False)
        if done.returncode not in (0, 1):
            sys.exit(done.stderr)
        return [row["name"] for row in json.loads(done.stdout)["rows"] if row["verdict"] in ("slower", "vanished")]

    def catches(self, old: Path, new: Path) -> bool:
        return any("/mine/" in name for name in self.slower_rows(old, new))


def compare_every_pair(bench: Bench) -> str:
    unchanged, slowed = (list(bench.folder.glob(f"{kind}-*.json")) for kind in ("unchanged", "slowed"))
    alarms = [bool(bench.slower_rows(old, new)) for old, new in itertools.permutations(unchanged, 2)]
    catches = [bench.catches(old, new) for old, new in itertools.product(unchanged, slowed)]
    return f"every pair: {sum(alarms)} false alarms in {len(alarms)}; {sum(catches)} catches in {len(catches)}"


def slowdown(run: Path, technique: str) -> float:
    """Against quat in the same processes, so that the machine's drift cancels."""
    rows = json.loads(run.read_text())["benchmarks"]
    own, quat = ([float(row["real_time"]) for row in rows if row["name"] == f"gpu/vertex/{name}/ubo"]
                 for name in (technique, "quat"))
    return statistics.median(a / b for a, b in zip(own, quat)) - 1


def calibrate(bench: Bench, baseline: Path) -> int:
    instances = json.loads(baseline.read_text())["benchmarks"][0]["instances"]
    steps = 32
    for _ in range(3):
        run = bench.run("calibration", {"mine": slowed_shader(steps)}, "--filter", "vertex/(quat|mine)/ubo",
                        "--instances", str(instances))
        steps = max(1, round(steps * min(4.0, SLOWDOWN / max(slowdown(run, "mine"), 0.01))))
    return steps


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("qskinbench")
    parser.add_argument("--trials", type=int, default=20)
    parser.add_argument("--keep", type=Path, help="a folder in which to leave the runs")
    arguments = parser.parse_args()
    false_alarms = catches = 0
    slowdowns = []
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(arguments.qskinbench, arguments.keep or Path(folder))
        bench.folder.mkdir(parents=True, exist_ok=True)
        baseline = bench.run("unchanged-0", {"mine": QUAT})
        steps = calibrate(bench, baseline)
        step_costs = [SLOWDOWN / steps]
        for trial in range(1, arguments.trials + 1):
            slowed = bench.run(f"slowed-{trial}", {"mine": slowed_shader(steps)}, "--like", str(baseline))
            unchanged = bench.run(f"unchanged-{trial}", {"mine": QUAT}, "--like", str(baseline))
            alarms = bench.slower_rows(baseline, unchanged)
            caught = bench.catches(baseline, slowed)
            false_alarms += bool(alarms)
            catches += caught
            slowdowns.append(slowdown(slowed, "mine"))
            print(f"{trial:2}  {slowdowns[-1]:.0%} slower: {'caught' if caught else 'MISSED'};  unchanged: "
                  f"{'FALSE ALARM ' + ' '.join(alarms) if alarms else 'passed'}", flush=True)
            baseline = unchanged
            # What a step costs wanders with the machine's load, so the dose follows it.
            step_costs.append(max(slowdowns[-1], 0.01) / steps)
            steps = max(1, round(SLOWDOWN / statistics.median(step_costs[-5:])))
        print(compare_every_pair(bench))
    print(f"{false_alarms} false alarms in {arguments.trials} comparisons; {catches} catches in {arguments.trials} of "
          f"a shader {statistics.median(slowdowns):.0%} slower")
    return 0 if 20 * false_alarms <= arguments.trials and 20 * catches >= 19 * arguments.trials else 1


if __name__ == "__main__":
    sys.exit(main())
