"""Running the built tools from tests."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("QSKIN_BUILD", ROOT / "build")).resolve()
TESTDATA = ROOT / "testdata"


class ToolTest(unittest.TestCase):
    """Each test gets an empty folder, `self.scratch`, in which its tools run."""

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.scratch = Path(folder.name)

    def tool(self, name, *args, status=0, env=None, text=True, **options):
        """Runs a tool and requires its exit status."""
        if "input" not in options:
            options.setdefault("stdin", subprocess.DEVNULL)
        if "preexec_fn" in options:  # under a file size limit, a coverage build would cut its shared counts short
            env = {"GCOV_PREFIX": os.devnull, "GCOV_ERROR_FILE": os.devnull, **(env or {})}
        done = subprocess.run([BUILD / "bin" / name, *map(str, args)], capture_output=True, text=text,
                              cwd=self.scratch, env={**os.environ, **(env or {})}, timeout=300, **options)
        self.assertEqual(done.returncode, status, done.stderr)
        return done
