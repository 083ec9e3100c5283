"""The browsers on PATH, and one page in them, driven through Selenium."""

import os
import shutil
import time
from contextlib import contextmanager
from pathlib import Path

from selenium import webdriver
from selenium.webdriver.common.by import By

# The names that each browser goes by, and its driver.
PROGRAMS = {
    "chromium": (("chromium", "chromium-browser", "google-chrome", "chrome"), "chromedriver"),
    "firefox": (("firefox", "firefox-esr"), "geckodriver"),
}
_CHROMIUM_FLAGS = (
    "--headless --disable-gpu --disable-quic --disable-lcd-text --no-first-run --disable-sync "
    "--disable-background-networking --disable-component-update"
)


class NotInstalledError(Exception):
    pass


@contextmanager
def launch(name, dark=False):
    names, driver_name = PROGRAMS[name]
    browser, driver = next(filter(None, map(shutil.which, names)), None), shutil.which(driver_name)
    if not (browser and driver):
        raise NotInstalledError(f"{name} and {driver_name} are not both on PATH")
    if name == "chromium":
        start, service = webdriver.Chrome, webdriver.ChromeService(driver)
        options = webdriver.ChromeOptions()
        options.arguments.extend(_CHROMIUM_FLAGS.split())
        options.add_argument(f"--blink-settings=preferredColorScheme={int(not dark)}")
        if hasattr(os, "geteuid") and os.geteuid() == 0:
            options.add_argument("--no-sandbox")  # or it will not start
    else:
        start, service = webdriver.Firefox, webdriver.FirefoxService(driver)
        options = webdriver.FirefoxOptions()
        options.add_argument("-headless")
        options.set_preference("network.dns.disabled", True)
        options.set_preference("layout.css.prefers-color-scheme.content-override", int(not dark))
        # conda-forge has a link on PATH, and keeps the program with its files.
        beside = Path(browser).with_name("FirefoxApp") / "firefox"
        browser = str(beside) if beside.exists() else browser
    options.binary_location = browser
    options.enable_bidi = True
    with start(options=options, service=service) as session:
        yield Page(session)


class Page:
    """`trouble` gathers the page's errors, and whatever it writes to the console."""

    def __init__(self, driver):
        self.driver = driver
        self.trouble = []
        driver.script.add_console_message_handler(self.trouble.append)
        driver.script.add_javascript_error_handler(self.trouble.append)

    def open(self, report, address="", size=(1280, 900)):
        self.driver.get("about:blank")
        self.resize(*size)
        self.driver.get(Path(report).as_uri() + address)
        return self

    def resize(self, width, height):
        self.driver.browsing_context.set_viewport(
            context=self.driver.current_window_handle, viewport={"width": width, "height": height}
        )

    def run(self, expression, *arguments):
        return self.driver.execute_script(f"return {expression}", *arguments)

    def texts(self, selector):
        found = "[...document.querySelectorAll(arguments[0])].filter((e) => e.checkVisibility())"
        return self.run(f"{found}.map((e) => e.textContent)", selector)

    def find(self, selector, text=""):
        """The first visible element that holds `text`, once there is one."""

        def found():
            elements = self.driver.find_elements(By.CSS_SELECTOR, selector)
            shown = (each for each in elements if each.is_displayed())
            return next((e for e in shown if text in e.get_property("textContent")), None)

        return eventually(found, f"no {selector} with {text!r}")

    def count(self, selector, count):
        eventually(lambda: len(self.texts(selector)) == count, f"not {count} of {selector}")

    def press(self, *keys):
        self.driver.switch_to.active_element.send_keys(*keys)

    def focused(self, element):
        eventually(lambda: self.driver.switch_to.active_element == element, "not focused")


def eventually(condition, message="it never held"):
    deadline = time.monotonic() + 15
    while not (value := condition()):
        assert time.monotonic() < deadline, message
        time.sleep(0.05)
    return value
