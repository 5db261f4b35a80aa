"""Usage: coverage.py PERCENT OBJECT... Prints gcov's line coverage of lib/ by folder, and fails under PERCENT."""

import json
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

Lines = dict[tuple[str, int], bool]


def read_lines(objects: list[str]) -> Lines:
    """A header's line counts once, and as run if any file ran it."""
    reports = subprocess.run(["gcov", "--json-format", "--stdout", *objects], capture_output=True, text=True, check=True)
    lines: Lines = defaultdict(bool)
    for report in reports.stdout.splitlines():
        for file in json.loads(report)["files"]:
            if file["file"].startswith("lib/"):
                for line in file["lines"]:
                    lines[file["file"], line["line_number"]] |= line["count"] > 0
    return lines


def show(name: str, lines: list[bool]) -> float:
    percent = 100 * sum(lines) / len(lines)
    print(f"{name:16}{percent:6.1f}% of {len(lines):5} lines")
    return percent


def main(required: float, objects: list[str]) -> int:
    lines = read_lines(objects)
    folders = defaultdict(list)
    for (file, _), ran in sorted(lines.items()):
        folders["/".join(file.split("/")[:2])].append(ran)
    for folder, own in folders.items():
        show(folder, own)
    percent = show("total", list(lines.values()))

    listing = Path(objects[0].partition("/obj/")[0]) / "lines-not-run.txt"
    listing.write_text("".join(f"{file}:{number}\n" for (file, number), ran in sorted(lines.items()) if not ran))
    print(f"The lines that no test runs are listed in {listing}.")
    if percent < required:
        print(f"Coverage is under {required:g}%.", file=sys.stderr)
    return int(percent < required)


if __name__ == "__main__":
    sys.exit(main(float(sys.argv[1]), sys.argv[2:]))
