"""Times `qrotsim --log` on an hour of 120 Hz input, and exits 1 if it takes over 2 s or 100 MB.
Then times `qrotsim fit` on a minute of it.

Usage: hour.py QROTSIM
"""

import math
import subprocess
import sys
import tempfile
from pathlib import Path

from measure import median_of_three

RATE = 120
STROKE_SAMPLES = 2 * RATE
MAX_SECONDS = 2.0
MAX_MEGABYTES = 100.0
CASES = [
    ["--drag", "torque"],
    ["--drag", "grip"],
    ["--drag", "fling"],
    ["--drag", "direct"],
    ["--drag", "per-frame"],
    ["--drag", "orbit"],
    ["--turntable"],
    ["--drag", "grip", "--body", "box"],
]
# The last three need the wider search, and no model fits the very last, since fit takes the body to be a sphere.
FITTED = [
    "--drag torque --damping 2",
    "--drag fling --damping 2",
    "--drag orbit",
    "--drag orbit --pitch-limits=-20deg,60deg",
    "--drag fling --ball-radius 300",
    "--drag torque --body box",
]


def write_trace(path: Path, seconds: int) -> None:
    """Two-second scribbles back to back: a moving finger is the costliest input."""
    with path.open("w", encoding="ascii") as out:
        out.write("# viewport: 1000x1000\ntime,phase,x,y\n")
        for i in range(seconds * RATE):
            t = i / RATE
            phase = {0: "down", STROKE_SAMPLES - 1: "up"}.get(i % STROKE_SAMPLES, "move")
            out.write(f"{t:.6f},{phase},{500 + 280 * math.sin(4.1 * t):.2f},{500 + 260 * math.cos(2.9 * t):.2f}\n")


def time_fit(qrotsim: str, folder: Path) -> None:
    trace, log = folder / "minute.csv", str(folder / "log.csv")
    write_trace(trace, 60)
    print("A minute of it, fitted to a log of each model")
    for flags in FITTED:
        subprocess.run([qrotsim, trace, *flags.split(), "--log", log], capture_output=True, check=True)
        seconds, megabytes = median_of_three([qrotsim, "fit", str(trace), "--to", log])
        print(f"{flags:40} {seconds:5.2f} s {megabytes:4.0f} MB")


def main() -> int:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    met = True
    with tempfile.TemporaryDirectory() as folder:
        trace = Path(folder, "hour.csv")
        write_trace(trace, 3600)
        print(f"An hour at {RATE} Hz, logged at 60 fps to a file; the median of three runs")
        for flags in CASES:
            command = [sys.argv[1], str(trace), "--log", str(Path(folder, "log.csv")), *flags]
            seconds, megabytes = median_of_three(command)
            within = seconds < MAX_SECONDS and megabytes < MAX_MEGABYTES
            print(f"{' '.join(flags):24} {seconds:5.2f} s {megabytes:4.0f} MB{'' if within else '  OVER'}")
            met = met and within
        time_fit(sys.argv[1], Path(folder))
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
