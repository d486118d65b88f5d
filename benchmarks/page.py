"""The page, in headless Chromium: seconds from an edit of the stock `pool` game to its answer on screen."""

import re
import shutil
import statistics
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import TemporaryDirectory

from playwright.sync_api import Page, sync_playwright

# Ends when the first panel has worked again, and the frame with its new answer has been drawn.
TYPE_AND_WAIT = """(cell, text) => new Promise((resolve) => {
    const panel = document.querySelector("#answers .panel");
    const began = performance.now();
    const drawn = () => setTimeout(() => resolve((performance.now() - began) / 1000));
    new MutationObserver((_, observer) => {
        if (panel.dataset.state !== "done") return;
        observer.disconnect();
        requestAnimationFrame(drawn);
    }).observe(panel, { attributeFilter: ["data-state"] });
    cell.value = text;
    cell.dispatchEvent(new InputEvent("input", { bubbles: true }));
})"""
IDLE = "#answers:has([data-state=done]):not(:has([data-state=working]))"


def _on_the_desktop() -> list[str]:
    return ["tiltyard", "serve", "pool", "--port", "0"]


def _as_a_site(folder: str) -> list[str]:
    subprocess.run([sys.executable, "-m", "tiltyard", "site", folder], check=True, capture_output=True)
    return ["http.server", "--bind", "127.0.0.1", "--directory", folder, "0"]


@contextmanager
def _opened(view: str, is_site: bool) -> Iterator[Page]:
    """In a new profile, once its first answer is in."""
    with TemporaryDirectory() as folder, sync_playwright() as driver:
        command = [sys.executable, "-u", "-m", *(_as_a_site(folder) if is_site else _on_the_desktop())]
        with subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
        ) as server:
            try:
                assert server.stdout
                (address,) = re.findall(r"http://[\d.:]+/", server.stdout.readline())
                browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
                # Keeping the site for offline use would take a core while the edits are being timed.
                page = browser.new_page(service_workers="block")
                page.goto(f"{address}#{view}")
                page.wait_for_selector(IDLE, timeout=120_000)
                yield page
            finally:
                server.terminate()


def first_answer(view: str) -> float:
    """On a first visit to a site. Only the overview's answer comes with the site."""
    with _opened(view, is_site=True) as page:
        return float(page.evaluate("performance.now()")) / 1000


def after_an_edit(view: str, is_site: bool = False) -> float:
    """The median over five edits, each to a number of dice that no weapon has had."""
    with _opened(view, is_site) as page:
        cell, times = page.get_by_label("Broadsword: dice", exact=True), []
        for dice in range(14, 19):
            page.wait_for_selector(IDLE, timeout=120_000)
            times.append(float(cell.evaluate(TYPE_AND_WAIT, str(dice))))
        return statistics.median(times)
