"""The ABI check passes what the API allows and fails what it does not, shown on a small library."""

import shutil
import subprocess
import sys
import unittest

from support.tools import ROOT, ToolTest

LIBRARY = """
#define QS_API __attribute__((visibility("default")))
typedef unsigned uint32_t;
enum { QS_ONE = 1, QS_TWO = 2 };
typedef struct opts { uint32_t size; int count; double rate; } opts;
typedef struct info { double span; int joints; } info;
typedef struct point { float x, y; } point;
typedef struct handle handle;
QS_API const info *describe(handle *h, const opts *o);
QS_API const point *move(point by, int times);
--- the source
#include "include/api.h"
struct handle { info shown; int secret; };
const info *describe(handle *h, const opts *o) { return &h->shown; }
const point *move(point by, int times) { return 0; }
"""


@unittest.skipUnless(shutil.which("abidiff"), "libabigail is not installed")
class Abi(ToolTest):
    def abi(self, action, text):
        header, source = text.split("--- the source")
        (self.scratch / "include").mkdir(exist_ok=True)
        (self.scratch / "include/api.h").write_text(header)
        (self.scratch / "api.c").write_text(source)
        subprocess.run("gcc -g -shared -fPIC api.c -o libapi.so".split(), cwd=self.scratch, check=True)
        return subprocess.run([sys.executable, "-B", ROOT / "scripts/abi.py", action, "abi", "include", "libapi.so"],
                              cwd=self.scratch, capture_output=True, text=True)

    def check(self, status, changes):
        self.assertEqual(self.abi("record", LIBRARY).returncode, 0)
        for old, new in changes:
            with self.subTest(new):
                self.assertIn(old, LIBRARY)
                done = self.abi("check", LIBRARY.replace(old, new))
                self.assertEqual((done.returncode, done.stderr), (status, ""), done.stdout)

    def test_growth_passes(self):
        self.check(0, [("double rate;", "double rate; long more;"), ("int joints;", "int joints, meshes;"),
                       ("{ return 0; }", "{ return 0; } int added(void) { return 1; }"),
                       ("QS_TWO = 2", "QS_TWO = 2, QS_THREE = 3"),
                       ("{ return 0; }", "{ return 0; } struct new { int i; }; int made(struct new *n) { return n->i; }"),
                       ("int secret;", "double secret[9];")])

    def test_breaks_fail(self):
        self.check(1, [("int count;", "long inserted; int count;"), ("double rate;", "long rate; long more;"),
                       ("float x, y;", "float x, y, z;"), ("int times", "double times"), ("move(", "shift("),
                       ("QS_TWO = 2", "QS_TWO = 3")])
