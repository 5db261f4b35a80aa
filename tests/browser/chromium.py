"""Drives headless Chromium with the DevTools protocol, over a pair of pipes."""

import json
import os
import select
import shutil
import subprocess

PROGRAM = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, ("chromium", "google-chrome"))), "chromium")
FLAGS = ["--headless", "--remote-debugging-pipe", "--disable-gpu", "--disable-dev-shm-usage", "--no-first-run",
         "--disable-background-networking", "--disable-component-update", "--host-resolver-rules=MAP * ~NOTFOUND"]
# WebGL in software, for a page that the test serves itself.
WEBGL_FLAGS = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader",
               "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
PATIENCE_SECONDS = 120


class Chromium:
    def __init__(self, profile, with_webgl=False):
        # Chromium's sandbox does not start for root, nor in most containers. The only page opened is our own.
        command = [PROGRAM, *FLAGS, *(WEBGL_FLAGS if with_webgl else []), "--no-sandbox", f"--user-data-dir={profile}"]
        # It takes commands on descriptor 3 and answers on 4.
        self.process = subprocess.Popen(["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null', "sh", *command],
                                        stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL,
                                        bufsize=0)
        self.unread, self.events, self.last_id, self.session = b"", [], 0, None

    def close(self):
        self.process.terminate()
        self.process.communicate(timeout=PATIENCE_SECONDS)

    def receive(self):
        while b"\0" not in self.unread:
            ready = select.select([self.process.stdout], [], [], PATIENCE_SECONDS)[0]
            more = self.process.stdout.read(1 << 16) if ready else b""
            if not more:
                raise RuntimeError(f"{PROGRAM} does not answer; `make deps PACKAGES=browser` installs it")
            self.unread += more
        message, _, self.unread = self.unread.partition(b"\0")
        return json.loads(message)

    def call(self, method, **params):
        self.last_id += 1
        request = {"id": self.last_id, "method": method, "params": params}
        if not method.startswith(("Browser.", "Target.")):
            request["sessionId"] = self.session
        self.process.stdin.write(json.dumps(request).encode() + b"\0")
        while (message := self.receive()).get("id") != self.last_id:
            self.events.append(message)
        if "error" in message:
            raise RuntimeError(f"{method}: {message['error']}")
        return message["result"]

    def wait_for(self, method, **params):
        """Takes the first such event, and leaves the others."""
        while True:
            for event in self.events:
                if event.get("method") == method and params.items() <= event["params"].items():
                    self.events.remove(event)
                    return
            self.events.append(self.receive())

    def new_page(self):
        target = self.call("Target.createTarget", url="about:blank")["targetId"]
        self.session = self.call("Target.attachToTarget", targetId=target, flatten=True)["sessionId"]
        self.call("Page.enable")
        self.call("Runtime.enable")
        self.events.clear()

    def evaluate(self, expression):
        return self.call("Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True)["result"].get("value")
