"""Loads a sprite sheet with PixiJS in headless Chromium, and plays it. `make test-browser` runs this."""

import base64
import json
import os
import unittest
from pathlib import Path

from browser.chromium import Chromium
from support.png import read_stored_rows
from support.tools import TESTDATA, ToolTest

WIDTH, HEIGHT = 96, 72

# The page has no server, so Pixi's loader is handed the files that it asks for by name.
PLAY = """async (files, width, height) => {
    const fetchFile = url => fetch("data:;base64," + files[url.split("/").pop()]);
    PIXI.DOMAdapter.set({...PIXI.BrowserAdapter, fetch: fetchFile});
    await PIXI.Assets.init({skipDetections: true, preferences: {preferWorkers: false}});
    const sheet = await PIXI.Assets.load("file:///sheet.json");
    const app = new PIXI.Application();
    await app.init({width, height, background: "black", autoStart: false, preserveDrawingBuffer: true});
    const copy = new OffscreenCanvas(width, height).getContext("2d");
    const shown = {};
    for (const [name, textures] of Object.entries(sheet.animations)) {
        const sprite = app.stage.addChild(new PIXI.AnimatedSprite(textures));
        shown[name] = textures.map((_, i) => {
            sprite.gotoAndStop(i);
            app.render();
            copy.drawImage(app.canvas, 0, 0);
            return Array.from(copy.getImageData(0, 0, width, height).data);
        });
        sprite.destroy();
    }
    return shown;
}"""


class SpritesPage(ToolTest):
    def test_pixi_shows_what_qskinplay_draws(self):
        flags = [TESTDATA / "spine/angler.json", "--size", f"{WIDTH}x{HEIGHT}", "--fps", 4, "--window", "-300,-200,300,250"]
        self.tool("qskinplay", *flags, "--all-clips", "--sprites", "out/sheet.json")
        files = {path.name: base64.b64encode(path.read_bytes()).decode() for path in (self.scratch / "out").iterdir()}
        browser = Chromium(self.scratch / "profile")
        self.addCleanup(browser.close)
        browser.new_page()
        browser.evaluate(Path(os.environ["PIXI"]).read_text(encoding="utf-8") + "\n;0")
        answer = browser.call("Runtime.evaluate", expression=f"({PLAY})({json.dumps(files)}, {WIDTH}, {HEIGHT})",
                              returnByValue=True, awaitPromise=True)
        self.assertNotIn("exceptionDetails", answer)
        shown = answer["result"]["value"]

        clips = json.loads(self.tool("qskinplay", "info", flags[0], "--json").stdout)["clips"]
        self.assertEqual(list(shown), [clip["name"] for clip in clips])
        for name, pictures in shown.items():
            self.tool("qskinplay", *flags, "--clip", name, "--background", "black", "-o", name)
            paths = sorted((self.scratch / name).iterdir())
            self.assertEqual(len(pictures), len(paths))
            for picture, path in zip(pictures, paths):
                want = [level for row in read_stored_rows(path) for pixel in row for level in (*pixel, 255)]
                self.assertGreater(max(want[0::4]), 100)
                self.assertLessEqual(max(abs(a - b) for a, b in zip(picture, want, strict=True)), 3, path)


if __name__ == "__main__":
    unittest.main()
