import html
import json
import os
import re
import shutil
import subprocess

import pytest

import oddsbox as ob

BROWSER = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --dump-dom"
)
# The report goes in frames, because a browser's window cannot be as narrow as a phone.
MEASURE = """<script>onload = () => {
  document.body.textContent = JSON.stringify([...document.querySelectorAll("iframe")].map(frame => {
    const page = frame.contentDocument;
    return {
      overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
      figures: [...page.images].filter(image => image.naturalWidth > 0).length,
      verdict: page.querySelector(".verdict").innerText,
    };
  }));
}</script>"""


@pytest.mark.skipif(BROWSER is None, reason="no Chromium or Chrome on PATH")
def test_the_report_fits_a_phone_a_tablet_and_a_desktop(tmp_path):
    table = ob.Table(54, 68, 14, 51, ("<b>A&B</b>", "unbroken" * 9), "$5% v $10%")
    report = html.escape(ob.analyze(table).report())
    frames = "".join(f'<iframe width="{width}" srcdoc="{report}"></iframe>' for width in (340, 860, 1280))
    page = tmp_path / "frames.html"
    page.write_text(f'<!doctype html><meta charset="utf-8">{MEASURE}<body>{frames}', encoding="utf-8")
    command = [BROWSER, *FLAGS.split(), f"--user-data-dir={tmp_path / 'profile'}", page.as_uri()]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        command.append("--no-sandbox")  # Chromium will not start as root without it
    shown = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120, check=True).stdout
    views = json.loads(html.unescape(re.search("<body>(.*)</body>", shown, re.DOTALL)[1]))
    assert [(view["overflow"], view["figures"]) for view in views] == [(0, 5)] * 3
    assert "$5% v $10%, <b>A&B</b> against" in views[0]["verdict"]
