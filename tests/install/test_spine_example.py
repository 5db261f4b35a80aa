"""examples/spine.c, built from the installation that `make stage` makes, draws what qskinplay draws."""

import re
import shlex
import unittest

from installation import InstallationTest
from support.tools import BUILD, TESTDATA

STAGE = BUILD / "stage"
ANGLER = TESTDATA / "spine/angler"


class SpineExample(InstallationTest):
    def test_its_picture_is_qskinplay_s(self):
        env = {"STAGE": str(STAGE), "PKG_CONFIG_PATH": f"{STAGE}/lib/pkgconfig", "LD_LIBRARY_PATH": f"{STAGE}/lib"}
        self.shell("cc $STAGE/share/doc/qskin/examples/spine.c $(pkg-config --cflags --libs qskin-spine egl glesv2 libpng) "
                   "-o spine && mkdir drawn", env=env)
        self.assertEqual(re.findall(r"libqskin[-\w]*(?=\.so\S* =>)", self.shell("ldd spine", env=env)), ["libqskin-spine"])
        angler = shlex.quote(str(ANGLER))
        for clip, other in ("swim", "snap"), ("snap", "swim"):
            said = self.shell(f"./spine {angler}.json {clip} 0.5 {angler}.atlas {angler}.png 2>&1 >drawn/frame_00001.png",
                              env=env)
            flags = [f"{ANGLER}.json", "--window", re.search(r"window (\S+)", said)[1], "--background", "333366",
                     "--supersample", 1, "--fps", 2, "--frames", "1:2", "--expect", "drawn", "--expect-levels", 2,
                     "--expect-pixels", 20]
            self.tool("qskinplay", *flags, "--clip", clip)
            self.tool("qskinplay", *flags, "--clip", other, status=1)


if __name__ == "__main__":
    unittest.main()
