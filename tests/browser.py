"""Opens a page in headless Chromium, and prints the value of each expression in turn.

usage: browser.py PAGE [EXPRESSION | shot:FILE | run:PROGRAM]...
"""
import base64
import json
import os
import pathlib
import subprocess
import sys
import tempfile

to_browser, from_browser = os.pipe(), os.pipe()


def connect():
    ends = os.dup(to_browser[0]), os.dup(from_browser[1])
    for end, number in zip(ends, (3, 4)):
        os.dup2(end, number)
        os.set_inheritable(number, True)


def call(method, **params):
    call.count += 1
    message = {"id": call.count, "method": method, "params": params, **call.session}
    os.write(to_browser[1], json.dumps(message).encode() + b"\0")
    while True:
        while b"\0" not in call.unread:
            more = os.read(from_browser[0], 1 << 20)
            assert more, "the browser has gone"
            call.unread += more
        text, call.unread = call.unread.split(b"\0", 1)
        reply = json.loads(text)
        assert reply.get("method") != "Runtime.exceptionThrown", reply
        call.loaded |= reply.get("method") == "Page.loadEventFired"
        if reply.get("id") == call.count:
            assert "result" in reply and "exceptionDetails" not in reply["result"], reply
            return reply["result"]


call.count, call.unread, call.session, call.loaded = 0, b"", {}, False
with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
    browser = subprocess.Popen(
        ["chromium", "--headless", "--no-sandbox", "--remote-debugging-pipe", "--disable-background-networking",
         "--disable-component-update", "--host-resolver-rules=MAP * ~NOTFOUND", "--user-data-dir=" + profile],
        preexec_fn=connect, close_fds=False, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    os.close(from_browser[1])
    try:
        target = call("Target.createTarget", url="about:blank")
        call.session = call("Target.attachToTarget", flatten=True, **target)
        call("Emulation.setDeviceMetricsOverride", width=900, height=700, deviceScaleFactor=1, mobile=False)
        call("Runtime.enable")
        call("Page.enable")
        call.loaded = False
        call("Page.navigate", url=pathlib.Path(sys.argv[1]).resolve().as_uri())
        while not call.loaded:
            call("Runtime.evaluate", expression="0")
        for step in sys.argv[2:]:
            if step.startswith("shot:"):
                pathlib.Path(step[5:]).write_bytes(base64.b64decode(call("Page.captureScreenshot")["data"]))
            elif step.startswith("run:"):
                subprocess.run(["sh", step[4:]], check=True)
            else:
                print(call("Runtime.evaluate", expression=step, awaitPromise=True)["result"].get("value", ""))
    finally:
        browser.terminate()
        browser.wait()
