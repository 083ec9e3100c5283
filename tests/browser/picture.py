"""Draws docs/report.png from the demo store: `make report-picture`."""

import io
import os
import tempfile
from pathlib import Path
from unittest import mock

from PIL import Image

from browser import browsers, demo_store
from support import NOW, PROJECT

with tempfile.TemporaryDirectory() as home, browsers.launch("chromium") as page:
    Path(home, ".gitconfig").write_text("[user]\nname = demo\nemail = demo@example.invalid\n")
    variables = {"PATH": os.environ["PATH"], "HOME": home, "HARDWON_NOW": NOW}
    with mock.patch.dict(os.environ, variables, clear=True):
        report = demo_store.build(Path(home, "demo-shop")).json("report")["path"]
    page.open(report).find(".tile")
    page.run("document.documentElement.style.scrollbarWidth = 'none'")
    page.resize(1280, page.run("document.documentElement.scrollHeight"))
    shot = Image.open(io.BytesIO(page.driver.get_screenshot_as_png())).convert("RGB")

# A palette makes the file much smaller.
paletted = shot.quantize(256, Image.Quantize.MEDIANCUT, dither=Image.Dither.NONE)
paletted.save(PROJECT / "docs" / "report.png", optimize=True)
