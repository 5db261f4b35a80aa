"""Prints the sizes and packing times of every MD5 model below a folder: measure.py QSKINPACK FOLDER."""

import gzip
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any


def pack(tool: str, *arguments: object) -> tuple[Any, float]:
    """The tool's report, and its wall time in seconds."""
    start = time.perf_counter()
    done = subprocess.run([tool, "pack", "--json", *map(str, arguments)], stdout=subprocess.PIPE, check=False)
    seconds = time.perf_counter() - start
    if not done.stdout:
        sys.exit(done.returncode)
    return json.loads(done.stdout), seconds


def measure(tool: str, sources: list[Path], output: Path) -> tuple[list[int], float, float]:
    """The sizes, the worst error at the default tolerance, and the best of three times."""
    report, seconds = min((pack(tool, *sources, "-o", output) for _ in range(3)), key=lambda run: run[1])
    coarse, bare = (pack(tool, *files, "-o", output, "--tolerance", 1e-3)[0]["bytes"] for files in (sources, sources[:1]))
    plain = pack(tool, *sources, "-o", output, "--compress", "none")[0]["bytes"]
    zipped = sum(len(gzip.compress(path.read_bytes())) for path in sources)
    return [report["source_bytes"], zipped, plain, report["bytes"], coarse - bare], report["worst"]["error"], seconds


def print_row(name: str, sizes: list[int], error: float, seconds: float) -> None:
    cells = " | ".join(f"{size:,}" for size in sizes)
    print(f"| {name} | {cells} | {sizes[0] / sizes[3]:.1f} | {error:.2e} | {seconds:.2f} |")


def main(tool: str, root: str) -> None:
    print("| Model | Text | gzip | `--compress none` | .qsk | Clips alone at 1e-3 | Ratio | Worst error | Seconds |")
    print("| --- |" + " ---: |" * 8)
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        for model in pack(tool, root, "-o", scratch)[0]["models"]:
            sources = [Path(path) for path in model["sources"]]
            rows.append(measure(tool, sources, Path(scratch, "timed.qsk")))
            print_row(str(sources[0].relative_to(root).with_suffix("")), *rows[-1])
    if len(rows) > 1:
        sizes, errors, times = zip(*rows)
        print_row("all", [sum(column) for column in zip(*sizes)], max(errors), sum(times))


if __name__ == "__main__":
    main(*sys.argv[1:])
