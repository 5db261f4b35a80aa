"""Run by `make test-install`, and not by `make test`, since it builds the project twice more."""

import os
import shlex
import shutil

from installation import InstallationTest
from support.tools import ROOT

SOURCE = shlex.quote(str(ROOT))
MAKE = f"make -j{len(os.sched_getaffinity(0))} CFLAGS=-O0"  # optimising would treble the time and show nothing more


class Releases(InstallationTest):
    def test_tarball(self):
        self.shell(f"make -C {SOURCE} dist BUILD={self.scratch}/out && tar -xf out/qskin-*.tar.gz && mv qskin-* source")
        self.shell(f"{MAKE} -C source install PREFIX='{self.scratch}/my apps' LIBDIR='{self.scratch}/my apps/lib64'")
        self.assertEqual(self.shell("make -s -C source dist >/dev/null && tar -tf source/build/qskin-*.tar.gz"),
                         self.shell("tar -tf out/qskin-*.tar.gz"))
        shutil.rmtree(self.scratch / "source")
        self.assert_tools_work(self.scratch / "my apps")

    def test_clone_and_its_package(self):
        if not (ROOT / ".git").exists() or not shutil.which("dpkg-shlibdeps"):
            self.skipTest("needs a git checkout and dpkg-dev")
        self.shell(f"git clone -q {SOURCE} source && {MAKE} -C source install deb PREFIX={self.scratch}/local")
        self.shell("mv source/build/qskin_*.deb qskin.deb && rm -rf source && dpkg-deb --extract qskin.deb root")
        self.assert_tools_work(self.scratch / "local")
        self.shell("rm -r local walk spin dragon.qsk")
        self.assert_tools_work(self.scratch / "root/usr")
        depends = self.shell("dpkg-deb --field qskin.deb Depends")
        for package in ("libc6", "libcjson1", "libwebp", "libmeshoptimizer", "libepoxy0", "libegl1", "libgl1-mesa-dri"):
            self.assertIn(package, depends)
