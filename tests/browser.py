"""Opens a page in a headless browser, acts on it, and prints the value of each expression in turn.

usage: browser.py chromium|firefox PAGE STEP...
A step is an expression, or one of these. A place is X,Y or the id of an element.
  key:NAME   click:PLACE   hover:PLACE   drag:PLACE>PLACE>...
   size:WIDTH,HEIGHT   open:PAGE   shot:FILE   run:SCRIPT
  touch:PLACE[>PLACE] ...   one finger for each word, which taps or is dragged
"""
import base64
import json
import os
import pathlib
import socket
import subprocess
import sys
import tempfile
import time

QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
SETTLED = """(async () => {
    const frame = () => new Promise(requestAnimationFrame);
    do await frame().then(frame); while (document.querySelector("[aria-busy=true]"));
})()"""
KEYS = {  # the name in the page, the key code, and WebDriver's character
    "Space": (" ", 32, " "), "Enter": ("Enter", 13, "\ue006"), "End": ("End", 35, "\ue010"),
    "Left": ("ArrowLeft", 37, "\ue012"), "Right": ("ArrowRight", 39, "\ue014"), "Down": ("ArrowDown", 40, "\ue015"),
    "Escape": ("Escape", 27, "\ue00c"),
}


class Chromium:
    """Driven by the DevTools protocol, over a pipe."""

    def __init__(self, profile):
        self.orders, self.replies = os.pipe(), os.pipe()
        self.count, self.unread, self.session, self.loaded = 0, b"", {}, False
        self.process = subprocess.Popen(
            ["chromium", "--headless", "--remote-debugging-pipe", "--disable-gpu", "--disable-quic", "--no-first-run",
             "--disable-background-networking", "--disable-component-update", "--disable-sync",
             "--host-resolver-rules=MAP * ~NOTFOUND", "--user-data-dir=" + profile]
            + ["--no-sandbox"] * (os.geteuid() == 0),
            preexec_fn=self.give_pipes, close_fds=False, **QUIET)
        os.close(self.replies[1])

    def give_pipes(self):
        ends = os.dup(self.orders[0]), os.dup(self.replies[1])
        for end, number in zip(ends, (3, 4)):
            os.dup2(end, number)
            os.set_inheritable(number, True)

    def connect(self):
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        self.call("Runtime.enable")
        self.call("Page.enable")

    def call(self, method, **params):
        self.count += 1
        message = {"id": self.count, "method": method, "params": params, **self.session}
        os.write(self.orders[1], json.dumps(message).encode() + b"\0")
        while True:
            while b"\0" not in self.unread:
                more = os.read(self.replies[0], 1 << 20)
                assert more, "the browser has gone"
                self.unread += more
            text, self.unread = self.unread.split(b"\0", 1)
            reply = json.loads(text)
            assert reply.get("method") != "Runtime.exceptionThrown", reply
            self.loaded |= reply.get("method") == "Page.loadEventFired"
            if reply.get("id") == self.count:
                assert "result" in reply and "exceptionDetails" not in reply["result"], reply
                return reply["result"]

    def open(self, url):
        self.loaded = False
        self.call("Page.navigate", url=url)
        while not self.loaded:
            self.call("Browser.getVersion")
            time.sleep(0.01)

    def evaluate(self, expression):
        return self.call("Runtime.evaluate", expression=expression, awaitPromise=True)["result"].get("value", "")

    def size(self, width, height):
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1,
                  mobile=width < 600)

    def key(self, name):
        key, code, _ = KEYS[name]
        text = {"Space": " ", "Enter": "\r"}.get(name, "")
        self.call("Input.dispatchKeyEvent", type="keyDown", key=key, windowsVirtualKeyCode=code, text=text)
        self.call("Input.dispatchKeyEvent", type="keyUp", key=key, windowsVirtualKeyCode=code)

    def mouse(self, place, click):
        self.call("Input.dispatchMouseEvent", type="mouseMoved", **place)
        for kind in ("mousePressed", "mouseReleased") * click:
            self.call("Input.dispatchMouseEvent", type=kind, button="left", clickCount=1, **place)

    def drag(self, places):
        self.mouse(places[0], False)
        self.call("Input.dispatchMouseEvent", type="mousePressed", button="left", clickCount=1, **places[0])
        for place in places[1:]:
            self.call("Input.dispatchMouseEvent", type="mouseMoved", button="left", buttons=1, **place)
        self.call("Input.dispatchMouseEvent", type="mouseReleased", button="left", clickCount=1, **places[-1])

    def touch(self, fingers):
        for kind, places in zip(("touchStart", "touchMove"), zip(*fingers)):
            self.call("Input.dispatchTouchEvent", type=kind, touchPoints=[{"id": i, **p} for i, p in enumerate(places)])
        self.call("Input.dispatchTouchEvent", type="touchEnd", touchPoints=[])

    def shot(self):
        return self.call("Page.captureScreenshot")["data"]


class Firefox:
    """Driven by WebDriver BiDi, over a WebSocket on loopback."""

    OFFLINE = {
        "network.dns.disabled": True, "network.trr.mode": 5, "network.proxy.type": 0,
        "network.captive-portal-service.enabled": False, "network.connectivity-service.enabled": False,
        "services.settings.server": "data:,", "app.normandy.enabled": False, "app.update.enabled": False,
        "datareporting.policy.dataSubmissionEnabled": False, "datareporting.healthreport.uploadEnabled": False,
        "extensions.update.enabled": False, "media.gmp-manager.updateEnabled": False, "dom.push.enabled": False,
        "browser.region.network.url": "", "browser.safebrowsing.malware.enabled": False,
        "browser.safebrowsing.phishing.enabled": False, "browser.newtabpage.enabled": False,
        "dom.ipc.processPrelaunch.enabled": False,
    }

    def __init__(self, profile):
        self.profile, self.count = pathlib.Path(profile), 0
        (self.profile / "user.js").write_text(
            "".join(f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in self.OFFLINE.items()))
        self.process = subprocess.Popen(
            ["firefox-esr", "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0",
             "about:blank"], env={**os.environ, "HOME": profile}, **QUIET)

    def connect(self):
        address = self.profile / "WebDriverBiDiServer.json"
        while not (address.exists() and address.stat().st_size):
            assert self.process.poll() is None, "the browser has gone"
            time.sleep(0.05)
        port = json.loads(address.read_text())["ws_port"]
        self.stream = socket.create_connection(("127.0.0.1", port), timeout=120).makefile("rwb")
        self.send(f"GET /session HTTP/1.1\r\nHost: 127.0.0.1:{port}\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
                  f"Sec-WebSocket-Key: {'A' * 22}==\r\nSec-WebSocket-Version: 13\r\n\r\n".encode())
        while self.stream.readline().strip():
            pass
        self.call("session.new", capabilities={})
        self.call("session.subscribe", events=["log.entryAdded"])
        self.tab = {"context": self.call("browsingContext.getTree")["contexts"][0]["context"]}

    def send(self, data):
        self.stream.write(data)
        self.stream.flush()

    def receive(self):
        size = self.stream.read(2)[1]
        if size >= 126:
            size = int.from_bytes(self.stream.read(2 if size == 126 else 8), "big")
        return json.loads(self.stream.read(size))

    def call(self, method, **params):
        self.count += 1
        text = json.dumps({"id": self.count, "method": method, "params": params}).encode().ljust(126)
        self.send(b"\x81\xfe" + len(text).to_bytes(2, "big") + b"\xff" * 4 + bytes(byte ^ 0xFF for byte in text))
        while True:
            reply = self.receive()
            assert reply.get("params", {}).get("level") != "error", reply
            if reply.get("id") == self.count:
                assert "result" in reply and "exceptionDetails" not in reply["result"], reply
                return reply["result"]

    def open(self, url):
        self.call("browsingContext.navigate", url=url, wait="complete", **self.tab)

    def evaluate(self, expression):
        reply = self.call("script.evaluate", expression=expression, awaitPromise=True, target=self.tab)
        return reply["result"].get("value", "")

    def size(self, width, height):
        self.call("browsingContext.setViewport", viewport={"width": width, "height": height}, **self.tab)

    def act(self, *sources):
        self.call("input.performActions", actions=sources, **self.tab)

    def key(self, name):
        presses = [{"type": kind, "value": KEYS[name][2]} for kind in ("keyDown", "keyUp")]
        self.act({"type": "key", "id": "keys", "actions": presses})

    @staticmethod
    def pointer(name, kind, places, press):
        moves = [{"type": "pointerMove", **place} for place in places]
        down, up = ([{"type": what, "button": 0}] * press for what in ("pointerDown", "pointerUp"))
        actions = moves[:1] + down + moves[1:] + up
        return {"type": "pointer", "id": name, "parameters": {"pointerType": kind}, "actions": actions}

    def mouse(self, place, click):
        self.act(self.pointer("mouse", "mouse", [place], click))

    def drag(self, places):
        self.act(self.pointer("mouse", "mouse", places, True))

    def touch(self, fingers):
        self.act(*(self.pointer(f"finger {i}", "touch", places, True) for i, places in enumerate(fingers)))

    def shot(self):
        return self.call("browsingContext.captureScreenshot", **self.tab)["data"]


def locate(browser, place):
    if "," not in place:
        place = browser.evaluate(f"""{{ const box = document.getElementById("{place}").getBoundingClientRect();
            [box.x + box.width / 2, box.y + box.height / 2].map(Math.round).join() }}""")
    return dict(zip("xy", map(int, place.split(","))))


def take(browser, step):
    action, _, rest = step.partition(":")
    if action == "open":
        browser.open(pathlib.Path(rest).resolve().as_uri())
    elif action == "size":
        browser.size(*map(int, rest.split(",")))
    elif action == "key":
        browser.key(rest)
    elif action in ("click", "hover"):
        browser.mouse(locate(browser, rest), action == "click")
    elif action == "drag":
        browser.drag([locate(browser, place) for place in rest.split(">")])
    elif action == "touch":
        browser.touch([[locate(browser, place) for place in finger.split(">")] for finger in rest.split()])
    elif action == "shot":
        pathlib.Path(rest).write_bytes(base64.b64decode(browser.shot()))
    elif action == "run":
        subprocess.run(["sh", rest], check=True)
    else:
        return print(browser.evaluate(step))
    browser.evaluate(SETTLED)


with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
    started = {"chromium": Chromium, "firefox": Firefox}[sys.argv[1]](folder)
    try:
        started.connect()
        for given in ["size:900,700", "open:" + sys.argv[2], *sys.argv[3:]]:
            take(started, given)
    finally:
        started.process.terminate()
        started.process.wait()
