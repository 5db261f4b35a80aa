"""Runs one platform's programs, and compares their results with those of the library that make built.

Usage: compare.py FOLDER [COMMAND THAT RUNS A PROGRAM...]
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from support.tools import BUILD, ROOT

FOLDER, RUNNER = Path(sys.argv[1]).resolve(), sys.argv[2:]
# Of a model's diagonal. Kernels differ in their width and in whether they fuse multiplication and addition.
TOLERANCE = 1e-5


def run(command, folder, stdin=b""):
    done = subprocess.run(command, cwd=folder, input=stdin, capture_output=True)
    if done.returncode:
        sys.exit(f"{command[:len(RUNNER) + 1]} exits with {done.returncode}:\n"
                 f"{(done.stdout[-500:] + done.stderr).decode(errors='replace')}")
    return done.stdout.decode().splitlines()


def program(name):
    return next((RUNNER + [str(path)] for path in (FOLDER / name, FOLDER / f"{name}.exe") if path.exists()), None)


def gather_inputs(folder):
    for pattern in "qsk/*.qsk", "spine/*.json", "spine/*.atlas":
        for path in (ROOT / "testdata").glob(pattern):
            shutil.copy(path, folder)
    names = sorted(path.name for path in folder.iterdir() if "clips" not in path.name)
    shutil.copy(BUILD / "portable/hero.qsk", folder / "héros-勇者.qsk")
    return names + ["-"]


def compare(wanted, got):
    worst, place = 0.0, ""
    for number, (want, have) in enumerate(zip(wanted, got, strict=True), 1):
        place = want if want.startswith("same file") else place
        if want.startswith("near"):
            want_values, have_values = ([float(word) for word in line.split()[2:]] for line in (want, have))
            errors = [abs(a - b) / want_values[0] for a, b in zip(want_values, have_values, strict=True)]
            worst = max(worst, *errors)
            if not all(error <= TOLERANCE for error in errors):
                sys.exit(f"{FOLDER.name}: line {number}, after '{place}', is {max(errors):.2g} of the diagonal off")
        elif want != have:
            sys.exit(f"{FOLDER.name}: line {number} differs from Linux's:\n{want}\n{have}")
    return worst


def main():
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        inputs, piped = gather_inputs(folder), (BUILD / "portable/hero.qsk").read_bytes()
        wanted = run([BUILD / "portable/results", *inputs], folder, piped)
        worst = compare(wanted, run(program("results") + inputs, folder, piped))
        kernels = run(program("kernels"), folder) if program("kernels") else []
    poses, spins = (sum(line.startswith(start) for line in wanted) for start in ("near", "same spin"))
    assert poses > 100 and spins > 800
    print(f"{FOLDER.name}: {poses} poses are within {worst:.1g} of Linux's, and {spins} spins have its bits", *kernels,
          sep="; ")


main()
