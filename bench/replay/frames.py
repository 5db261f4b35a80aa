"""Times qrotsim's 512x512 frames against drawing and then encoding with libpng's defaults on one thread. Exits 1 if
it is not twice as fast, or if its memory grows with the number of frames.

Usage: frames.py QROTSIM PLAIN_FRAMES TRACE
"""

import sys
import tempfile
from pathlib import Path

from measure import Cost, median_of_three, run_once

FRAMES = 241
MIN_SPEEDUP = 2.0
MAX_GROWTH = 1.05


def show(name: str, frames: int, cost: Cost, folder: Path) -> None:
    kilobytes = sum(path.stat().st_size for path in folder.iterdir()) / frames / 1000
    print(f"{name:16} {frames:4} frames {cost.seconds:5.2f} s {1000 * cost.seconds / frames:5.1f} ms/frame "
          f"{kilobytes:4.0f} kB/frame {cost.megabytes:4.0f} MB")


def main() -> int:
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    qrotsim, plain, trace = sys.argv[1:]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        rival = median_of_three([plain, trace, str(FRAMES), name])
        show("libpng defaults", FRAMES, rival, folder)
        ours = median_of_three([qrotsim, trace, "-o", name, "--duration", str((FRAMES - 1) / 60)])
        show("qrotsim", FRAMES, ours, folder)
        longer = run_once([qrotsim, trace, "-o", name, "--duration", str((FRAMES - 1) / 60), "--fps", "240"])
        show("qrotsim", 4 * FRAMES - 3, longer, folder)
    speedup = rival.seconds / ours.seconds
    print(f"{speedup:.1f} times as fast, start-up included")
    return 0 if speedup >= MIN_SPEEDUP and longer.megabytes <= MAX_GROWTH * ours.megabytes else 1


if __name__ == "__main__":
    sys.exit(main())
