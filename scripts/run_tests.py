"""Runs cmocka programs and unittest modules side by side, shows the failures, and prints the totals."""

import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass


@dataclass
class Outcome:
    passed: int
    failed: int
    skipped: int
    output: str


def total(pattern: str, output: str) -> int:
    return sum(int(number) for number in re.findall(pattern, output, re.MULTILINE))


def run(test: str) -> Outcome:
    is_python = test.endswith(".py")
    command = [sys.executable, "-B", "-m", "unittest", test] if is_python else [test]
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(["tests", os.path.dirname(test)])}
    done = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                          text=True, errors="replace", env=environment, check=False)
    if is_python:
        failed = total(r"[( ](?:failures|errors)=(\d+)", done.stdout)
        skipped = total(r"[( ]skipped=(\d+)", done.stdout)
        passed = max(0, total(r"^Ran (\d+) test", done.stdout) - failed - skipped)
    else:
        passed, failed, skipped = (total(rf"^\[ +{word} +\] (?:\w+: )?(\d+) test", done.stdout)
                                   for word in ("PASSED", "FAILED", "SKIPPED"))
    if done.returncode != 0 or passed + skipped == 0:
        failed = max(failed, 1)
    return Outcome(passed, failed, skipped, done.stdout)


def main(tests: list[str]) -> int:
    passed = failed = skipped = 0
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        for test, outcome in zip(tests, pool.map(run, tests)):
            print(f"{outcome.output}\nFAIL  {test}" if outcome.failed else f"ok    {test} ({outcome.passed})", flush=True)
            passed += outcome.passed
            failed += outcome.failed
            skipped += outcome.skipped
    print(f"{passed} passed, {failed} failed, {skipped} skipped")
    return 0 if passed and not failed else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
