"""The site, built once and served from a sub-path by a plain file server."""

import shutil
import threading
from contextlib import ExitStack
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from web.conftest import browser, game_file, opened, page, serve, stock  # noqa: F401

from tiltyard.cli import main

PATH = "designer/blog post/workbench"


class Handler(SimpleHTTPRequestHandler):
    def log_request(self, code="-", size="-"):
        if code == 200:
            self.server.sent.append(self.translate_path(self.path))

    def log_error(self, *_):
        pass


class Host(ThreadingHTTPServer):
    def __init__(self, root):
        super().__init__(("127.0.0.1", 0), partial(Handler, directory=root))
        self.folder, self.sent = root / PATH, []
        self.address = f"http://127.0.0.1:{self.server_port}/{PATH}/"
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def handle_error(self, *_):
        """A browser that closes may leave a download unfinished."""

    def stop(self):
        self.shutdown()
        self.server_close()


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    root = tmp_path_factory.mktemp("site")
    assert main(["site", str(root / PATH)]) == 0
    return root


@pytest.fixture(scope="module")
def host(built):
    """For the tests that change nothing on it."""
    yield (server := Host(built))
    server.stop()


@pytest.fixture
def new_host():
    with ExitStack() as stack:

        def start(root):
            stack.callback((server := Host(root)).stop)
            return server

        yield start


@pytest.fixture
def own_host(built, new_host, tmp_path):
    return new_host(shutil.copytree(built, tmp_path / "copy"))
