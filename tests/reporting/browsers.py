"""One way to use a page in Chromium, through Playwright, and in Firefox, through WebDriver BiDi.

Playwright drives only its own build of Firefox, and not the one that is installed.
"""

import itertools
import json
import os
import re
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

DRAWN = "await new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"
HEIGHT = 800


class Tab:
    """What a reader does. A subclass gives `open`, `reload`, `press`, `evaluate` and `click_at`.

    `events` collects each address that the page asks for, and each error and message that it logs.
    """

    def run(self, expression):
        """An expression's value, once the page has drawn. JSON carries it, to keep lone surrogates."""
        return json.loads(
            self.evaluate(f"(async () => {{ {DRAWN}; return JSON.stringify(await ({expression}) ?? null) }})()")
        )

    def texts(self, selector):
        return self.run(f"{find(selector)}.map((node) => node.textContent)")

    def shows(self, selector):
        return self.run(f"{find(selector)}[0].checkVisibility()")

    def click(self, selector, text=""):
        """Click the first match that has this text, with the mouse."""
        middle = """((node) => {
            node.scrollIntoView({block: "nearest"});
            const {left, top, width, height} = node.getClientRects()[0];
            return [left + width / 2, top + height / 2].map(Math.floor);
        })"""
        self.click_at(*self.run(f"{middle}({find(selector)}.find((node) => node.textContent.includes({text!r})))"))

    def set(self, label, text):
        """Type in a box, or choose from a list."""
        choose = """((control, text) => {
            if (!control.checkVisibility()) throw Error("It is hidden");
            control.focus();
            control.value = control.options ? [...control.options].find((each) => each.text === text).value : text;
            for (const type of ["input", "change"]) control.dispatchEvent(new Event(type, {bubbles: true}));
        })"""
        self.run(f"{choose}({find(f'[aria-label={label!r}]')}[0], {json.dumps(text)})")

    def back(self):
        self.run("new Promise((done) => (addEventListener('hashchange', () => done(), {once: true}), history.back()))")


def find(selector):
    return f"[...document.querySelectorAll({json.dumps(selector)})]"


class ChromiumTab(Tab):
    def __init__(self, page):
        self.page, self.events = page, []
        self.evaluate, self.reload = page.evaluate, page.reload
        self.click_at, self.press = page.mouse.click, page.keyboard.press
        page.on("pageerror", lambda error: self.events.append(str(error)))
        page.on("console", lambda message: self.events.append(message.text))
        page.on("request", lambda request: self.events.append(request.url))

    def open(self, url, width):
        self.page.set_viewport_size({"width": width, "height": HEIGHT})
        self.page.goto(url)


class FirefoxTab(Tab):
    KEYS = {"Tab": "\ue004", "Enter": "\ue006", "ArrowUp": "\ue013", "ArrowDown": "\ue015"}

    def __init__(self, socket):
        self.socket, self.events, self.ids = socket, [], itertools.count()
        self.send("session.new", capabilities={})
        self.context = self.send("browsingContext.create", type="tab")["context"]
        self.send("session.subscribe", events=["log.entryAdded", "network.beforeRequestSent"], contexts=[self.context])

    def send(self, method, **params):
        self.socket.send(json.dumps({"id": next(self.ids), "method": method, "params": params}))
        while (reply := json.loads(self.socket.recv(timeout=60)))["type"] == "event":
            self.events.append(reply["params"].get("text") or reply["params"]["request"]["url"])
        assert reply["type"] == "success", reply
        return reply["result"]

    def open(self, url, width):
        self.send("browsingContext.setViewport", context=self.context, viewport={"width": width, "height": HEIGHT})
        self.send("browsingContext.navigate", context=self.context, url=url, wait="complete")

    def reload(self):
        self.send("browsingContext.reload", context=self.context, wait="complete")

    def evaluate(self, expression):
        reply = self.send("script.evaluate", expression=expression, target={"context": self.context}, awaitPromise=True)
        assert reply["type"] == "success", reply["exceptionDetails"]["text"]
        return reply["result"]["value"]

    def click_at(self, x, y):
        buttons = [{"type": step, "button": 0} for step in ("pointerDown", "pointerUp")]
        self.perform("pointer", "click", [{"type": "pointerMove", "x": x, "y": y}, *buttons])

    def press(self, key):
        self.perform("key", "keyup", [{"type": step, "value": self.KEYS[key]} for step in ("keyDown", "keyUp")])

    def perform(self, device, event, actions):
        """Act, and wait for the event that the page gets from it."""
        listen = f"addEventListener('{event}', () => done('done'), {{capture: true, once: true}})"
        self.evaluate(f"(window.acted = new Promise((done) => {listen}), 'listening')")
        source = {"type": device, "id": device, "actions": actions}
        self.send("input.performActions", context=self.context, actions=[source])
        self.evaluate("window.acted")


@contextmanager
def chromium():
    api = pytest.importorskip("playwright.sync_api")
    program = shutil.which("chromium") or pytest.skip("needs chromium on PATH")
    with api.sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=program,
            chromium_sandbox=not (hasattr(os, "geteuid") and os.geteuid() == 0),
            args=["--disable-gpu", "--disable-background-networking", "--disable-component-update"],
        )
        yield ChromiumTab(browser.new_page())


@contextmanager
def firefox():
    client = pytest.importorskip("websockets.sync.client")
    program = shutil.which("firefox-esr") or shutil.which("firefox") or pytest.skip("needs firefox on PATH")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        # Firefox would otherwise call its maker's servers.
        Path(profile, "user.js").write_text(
            'user_pref("network.dns.disabled", true); user_pref("network.proxy.type", 0);'
        )
        command = [program, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port=0"]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:
            try:
                url = next(found[0] for line in process.stderr if (found := re.search(r"ws://\S+", line)))
                with client.connect(f"{url}/session", max_size=None, proxy=None, open_timeout=60) as socket:
                    yield FirefoxTab(socket)
            finally:
                process.terminate()


BROWSERS = {"chromium": chromium, "firefox": firefox}
