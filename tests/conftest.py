import os
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import pytest

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="session")
def shared():
    """The folder of real data and known answers, which is not part of the project."""
    folder = ROOT / os.environ.get("FADERS_TEST_DATA", "../shared")
    if not (folder / "expected").is_dir():
        pytest.skip("no test data: set FADERS_TEST_DATA to the folder that holds expected/")
    return folder.resolve()


@pytest.fixture
def server():
    """An HTTP server on loopback for `files`; it cuts the first `cuts` transfers short."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            httpd.requests.append(self.path)
            content = httpd.files.get(self.path[1:])
            if content is None:
                self.send_error(404)
                return
            self.send_response(200)
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            is_cut = len(httpd.requests) <= httpd.cuts
            self.wfile.write(content[: len(content) // 2] if is_cut else content)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as httpd:
        httpd.files, httpd.requests, httpd.cuts = {}, [], 0
        httpd.url = f"http://127.0.0.1:{httpd.server_port}"
        Thread(target=httpd.serve_forever, args=[0.01], daemon=True).start()
        yield httpd
        httpd.shutdown()
