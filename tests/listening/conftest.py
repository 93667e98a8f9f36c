"""Chromium and Firefox, driven as an examiner drives them."""

import os
import re
import shutil
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest

from forensic_spk.sources.times import parse_time

# Notes every sample that is handed to the sound card, and every error.
SPY = """
window.played = [];
window.errors = [];
addEventListener("error", (event) => errors.push(event.message));
addEventListener("unhandledrejection", (event) => errors.push(String(event.reason)));
addEventListener("securitypolicyviolation", (event) => errors.push(event.blockedURI));
const start = AudioBufferSourceNode.prototype.start;
AudioBufferSourceNode.prototype.start = function (when, offset, length) {
  const [from, to] = [offset, offset + length].map((t) => Math.round(t * this.buffer.sampleRate));
  played.push({ when, length, samples: this.buffer.getChannelData(0).slice(from, to) });
  start.call(this, when, offset, length);
};
"""


def program(*names):
    if found := next(filter(None, map(shutil.which, names)), None):
        return found
    # Every system has Chromium and its driver as packages, so CI may not go without.
    stop = pytest.fail if os.environ.get("CI") and "chrom" in names[0] else pytest.skip
    return stop(f"needs {names[0]} on the PATH")


def eventually(condition, patience_s=60):
    deadline = time.monotonic() + patience_s
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)
    return value


@contextmanager
def chromium(downloads):
    from selenium import webdriver

    options = webdriver.ChromeOptions()
    options.binary_location = program("chromium", "chromium-browser")
    flags = "headless mute-audio disable-gpu disable-background-networking disable-component-update"
    as_root = hasattr(os, "geteuid") and os.geteuid() == 0
    for flag in flags.split() + ["no-sandbox"] * as_root:
        options.add_argument(f"--{flag}")
    options.add_experimental_option("prefs", {"download.default_directory": str(downloads)})
    with webdriver.Chrome(options, webdriver.ChromeService(program("chromedriver"))) as driver:
        yield driver


@contextmanager
def firefox(downloads):
    from selenium import webdriver

    options = webdriver.FirefoxOptions()
    options.binary_location, gecko = program("firefox-esr", "firefox"), program("geckodriver")
    options.add_argument("-headless")
    options.set_preference("browser.download.folderList", 2)
    options.set_preference("browser.download.dir", str(downloads))
    options.set_preference("browser.download.alwaysOpenPanel", False)
    with sound_card() as address:
        service = webdriver.FirefoxService(gecko, env=os.environ | {"PULSE_SERVER": address})
        with webdriver.Firefox(options, service) as driver:
            yield driver


@contextmanager
def sound_card():
    """A silent one of our own: without any, Firefox's audio clock stands still."""
    with tempfile.TemporaryDirectory() as folder:
        socket = Path(folder, "socket")
        listen = f"module-native-protocol-unix auth-anonymous=1 socket={socket}"
        sink = "module-null-sink norewinds=1"
        words = [program("pulseaudio"), "-n", "--exit-idle-time=-1", "-L", sink, "-L", listen]
        own = {"HOME": folder, "XDG_RUNTIME_DIR": folder}
        with subprocess.Popen(words, env=own, stderr=subprocess.DEVNULL) as server:
            try:
                eventually(socket.exists)
                yield f"unix:{socket}"
            finally:
                server.terminate()


class Page:
    def __init__(self, driver, downloads):
        self.driver, self.downloads = driver, downloads
        self.run = driver.execute_script
        self.eventually = eventually

    def open(self, path):
        self.driver.get("about:blank")
        self.driver.get(path.as_uri())
        self.run(SPY)
        self.drawn()

    def drawn(self):
        eventually(lambda: self.find("#timeline").get_attribute("aria-busy") == "false")

    def find(self, selector):
        return self.driver.find_element("css selector", selector)

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map((e) => e.textContent)"
        return self.run(script, selector)

    def text(self, selector):
        return self.texts(selector)[0]

    def value(self, selector):
        return self.find(selector).get_property("value")

    def actions(self):
        from selenium.webdriver import ActionChains

        return ActionChains(self.driver, duration=0)

    def press(self, *keys):
        """Text, or a key as Selenium names it, or a chord such as CONTROL+z."""
        from selenium.webdriver import Keys

        actions = self.actions()
        for key in keys:
            *held, last = (getattr(Keys, name, name) for name in re.split(r"(?<=[A-Z])\+", key))
            for one in held:
                actions.key_down(one)
            actions.send_keys(last)
            for one in held:
                actions.key_up(one)
        actions.perform()

    def fill(self, selector, text):
        self.run("arguments[0].focus(); arguments[0].select()", self.find(selector))
        self.press(text, "ENTER")

    def view(self):
        return tuple(map(parse_time, self.text("#view").split("–")))

    def place(self, selector, time_s, down):
        """The pixel at that time, and that share of the element's height."""
        box, (start_s, end_s) = self.find(selector).rect, self.view()
        x = box["x"] + box["width"] * (time_s - start_s) / (end_s - start_s)
        return round(x), round(box["y"] + down * box["height"])

    def drag(self, selector, *points):
        """Press at the first place and let go at the last."""
        actions = self.actions()
        mouse = actions.w3c_actions.pointer_action
        for number, point in enumerate(points):
            mouse.move_to_location(*self.place(selector, *point))
            if not number:
                mouse.pointer_down()
        mouse.pointer_up()
        actions.perform()

    def heard(self):
        """Every sample that is played until the sound stops by itself."""
        eventually(lambda: self.text("[data-command=play]") == "Play")
        return np.array(self.run("return played.splice(0).flatMap((one) => [...one.samples])"))

    def save(self, reason):
        before = set(self.downloads.glob("*.json"))
        self.press("w")
        self.fill("#reason", reason)
        self.find("#confirm").click()
        return eventually(
            lambda: {p for p in self.downloads.glob("*.json") if p.stat().st_size} - before
        ).pop()


@pytest.fixture(scope="session", params=[chromium, firefox], ids=["chromium", "firefox"])
def browser(request, tmp_path_factory):
    downloads = tmp_path_factory.mktemp("downloads")
    with request.param(downloads) as driver:
        driver.set_window_size(1400, 1000)
        yield Page(driver, downloads)


@pytest.fixture
def page(browser):
    yield browser
    assert browser.run("return errors") == []
