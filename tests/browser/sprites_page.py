"""Loads a sprite sheet of several pages with PixiJS and Phaser in headless Chromium, and plays it. `make test-browser` runs this."""

import base64
import json
import os
import unittest
from pathlib import Path

from browser.chromium import Chromium
from support.png import read_stored_rows
from support.tools import TESTDATA, ToolTest

WIDTH, HEIGHT = 96, 72
WINDOW, ORIGIN = "-300,-200,300,250", [48, 40]

# The page has no server, so Pixi's loader is handed the files that it asks for by name.
PIXI = """async (files, width, height, origin) => {
    const fetchFile = url => fetch("data:;base64," + files[url.split("/").pop()]);
    PIXI.DOMAdapter.set({...PIXI.BrowserAdapter, fetch: fetchFile});
    await PIXI.Assets.init({skipDetections: true, preferences: {preferWorkers: false}});
    const sheet = await PIXI.Assets.load("file:///sheet.json");
    const app = new PIXI.Application();
    await app.init({width, height, background: "black", autoStart: false, preserveDrawingBuffer: true});
    const copy = new OffscreenCanvas(width, height).getContext("2d");
    const shown = {};
    for (const [name, frames] of Object.entries(sheet.data.animations)) {
        const sprite = app.stage.addChild(PIXI.AnimatedSprite.fromFrames(frames));
        sprite.position.set(...origin);
        shown[name] = frames.map((_, i) => {
            sprite.gotoAndStop(i);
            app.render();
            copy.drawImage(app.canvas, 0, 0);
            return Array.from(copy.getImageData(0, 0, width, height).data);
        });
        sprite.destroy();
    }
    return shown;
}"""

PHASER = """(files, width, height, origin) => new Promise(resolve => {
    const open = XMLHttpRequest.prototype.open;
    XMLHttpRequest.prototype.open = function (method, url, ...rest) {
        open.call(this, method, "data:;base64," + files[url.split("/").pop()], ...rest);
    };
    function preload() {
        this.load.multiatlas("hero", "sheet.json");
    }
    function create() {
        const canvas = this.add.renderTexture(0, 0, width, height), shown = {};
        for (const [name, frames] of Object.entries(JSON.parse(atob(files["sheet.json"])).animations)) {
            shown[name] = frames.map(frame => {
                canvas.fill(0).draw(this.make.image({x: origin[0], y: origin[1], key: "hero", frame}, false));
                return Array.from(canvas.texture.context.getImageData(0, 0, width, height).data);
            });
        }
        resolve(shown);
    }
    new Phaser.Game({type: Phaser.CANVAS, width, height, audio: {noAudio: true}, scene: {preload, create}});
})"""


class SpritesPage(ToolTest):
    def test_pixi_shows_what_qskinplay_draws(self):
        self.compare(os.environ["PIXI"], PIXI)

    def test_phaser_shows_what_qskinplay_draws(self):
        self.compare(os.environ["PHASER"], PHASER)

    def compare(self, library, play):
        flags = [TESTDATA / "spine/angler.json", "--size", f"{WIDTH}x{HEIGHT}", "--fps", 4, "--window", WINDOW]
        self.tool("qskinplay", *flags, "--all-clips", "--page-size", 100, "--sprites", "out/sheet.json")
        files = {path.name: base64.b64encode(path.read_bytes()).decode() for path in (self.scratch / "out").iterdir()}
        self.assertIn("sheet-page3.png", files)
        browser = Chromium(self.scratch / "profile")
        self.addCleanup(browser.close)
        browser.new_page()
        browser.evaluate(Path(library).read_text(encoding="utf-8") + "\n;0")
        answer = browser.call("Runtime.evaluate", expression=f"({play})({json.dumps(files)}, {WIDTH}, {HEIGHT}, {ORIGIN})",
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
