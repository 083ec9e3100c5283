"""Draws docs/report.png from the demo store: `make report-picture`."""

import io
import os
import tempfile
from pathlib import Path
from unittest import mock

from PIL import Image

from browser import chromium, demo_store
from support import NOW, PROJECT

with tempfile.TemporaryDirectory() as home, chromium.launch() as browser:
    Path(home, ".gitconfig").write_text("[user]\nname = demo\nemail = demo@example.invalid\n")
    variables = {"PATH": os.environ["PATH"], "HOME": home, "HARDWON_NOW": NOW}
    with mock.patch.dict(os.environ, variables, clear=True):
        report = demo_store.build(Path(home, "demo-shop")).json("report")["path"]
    page = browser.new_page(viewport={"width": 1280, "height": 900}, color_scheme="light")
    page.goto(Path(report).as_uri())
    page.wait_for_selector(".tile")
    shot = Image.open(io.BytesIO(page.screenshot(full_page=True))).convert("RGB")

# A palette makes the file much smaller.
paletted = shot.quantize(256, Image.Quantize.MEDIANCUT, dither=Image.Dither.NONE)
paletted.save(PROJECT / "docs" / "report.png", optimize=True)
