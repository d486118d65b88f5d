import gc
import signal
import subprocess
import sys

import pytest

from tiltyard import process

process.take_over()  # the settings that make the command quick

# A shell's background job ignores Ctrl-C, and so would the commands that tests start and interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)

FIRST_FIGHTS = (
    "tiltyard.duel('stagger', 'conan', 'knight').to_json(); tiltyard.battle('hitpoints', 'troll', "
    "'troll', runs=1)",
    "[tiltyard.battle('healer', 'cleric', '2*goblin', simulate=each).to_json() for each in (True, False)]",
)


@pytest.hookimpl(tryfirst=True)
def pytest_sessionstart(session):
    """Compile the kernels once, before several workers each do so while a page's test waits for them."""
    if getattr(session.config.option, "numprocesses", 0):
        fights = [
            subprocess.Popen([sys.executable, "-c", f"import tiltyard; {each}"]) for each in FIRST_FIGHTS
        ]
        for each in fights:
            each.wait(timeout=600)


def pytest_collection_finish():
    gc.freeze()  # so that no collection of garbage goes through the tests themselves
