"""The Chromium that is installed: the one that CHROMIUM names, or one on PATH."""

import os
import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

_NAMES = ("chromium", "chromium-browser", "google-chrome", "chrome")


@contextmanager
def launch():
    named = os.environ.get("CHROMIUM")
    path = next(filter(None, map(shutil.which, [named] if named else _NAMES)), None)
    if not path:
        raise RuntimeError("Chromium was not found: put it on PATH, or set CHROMIUM to its path")
    with sync_playwright() as playwright:
        # Playwright itself turns off the background networking, updates and sync.
        yield playwright.chromium.launch(
            executable_path=path, args=["--disable-gpu", "--disable-quic", "--disable-lcd-text"]
        )
