"""The page, in headless Chromium: seconds from an edit of the stock `pool` game to its answer on screen."""

import shutil
import statistics
import subprocess
import sys

from playwright.sync_api import sync_playwright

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


def after_an_edit(view: str) -> float:
    """The median over five edits, each to a number of dice that no weapon has had."""
    command = [sys.executable, "-m", "tiltyard", "serve", "pool", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server, sync_playwright() as driver:
        try:
            assert server.stdout
            address = next(word for word in server.stdout.readline().split() if word.startswith("http"))
            page = driver.chromium.launch(executable_path=shutil.which("chromium")).new_page()
            page.goto(f"{address.rstrip('.')}#{view}")
            cell, times = page.get_by_label("Broadsword: dice", exact=True), []
            for dice in range(14, 19):
                page.wait_for_selector(IDLE, timeout=120_000)
                times.append(float(cell.evaluate(TYPE_AND_WAIT, str(dice))))
            return statistics.median(times)
        finally:
            server.terminate()
