"""A stand-in for GitHub's API, which serves review comments to the real `gh` on a Unix socket."""

import json
import socketserver
import threading
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler
from tempfile import TemporaryDirectory
from typing import NamedTuple
from urllib.parse import parse_qsl, urlencode, urlsplit


def comment(number, body="Use the logger.", request=1, days_ago=1, **fields):
    """Return a review comment as GitHub sends it. `request` is the number of its pull request."""
    written_at = datetime.now(UTC) - timedelta(days=days_ago)
    timestamp = f"{written_at:%Y-%m-%dT%H:%M:%SZ}"
    return {
        "id": number,
        "body": body,
        "path": "src/cart.py",
        "diff_hunk": "@@ -1,2 +1,2 @@\n def total():\n-    pass\n+    print(cart)",
        "line": None,
        "original_line": 2,
        "user": {"login": "reviewer", "type": "User"},
        "author_association": "MEMBER",
        "created_at": timestamp,
        "updated_at": timestamp,
        "html_url": f"https://github.com/team/shop/pull/{request}#discussion_r{number}",
    } | fields


class Request(NamedTuple):
    host: str
    path: str
    query: dict


class Server(socketserver.UnixStreamServer):
    """A test sets `comments` and `errors_by_page`, and reads `requests`."""

    def __init__(self, socket_path):
        super().__init__(socket_path, Handler)
        self.comments = []
        self.errors_by_page = {}  # An error is an HTTP status and a message.
        self.requests = []


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        host = self.headers["Host"]
        url = urlsplit(self.path)
        query = dict(parse_qsl(url.query))
        self.server.requests.append(Request(host, url.path, query))

        page = int(query.get("page", 1))
        if page in self.server.errors_by_page:
            status, message = self.server.errors_by_page[page]
            self.send_json(status, {"message": message})
            return

        comments = [row for row in self.server.comments if row["updated_at"] >= query["since"]]
        page_size = int(query["per_page"])
        end = page * page_size
        link = None
        if end < len(comments):
            next_query = urlencode(query | {"page": page + 1})
            link = f'<https://{host}{url.path}?{next_query}>; rel="next"'
        self.send_json(200, comments[end - page_size : end], link)

    def send_json(self, status, value, link=None):
        body = json.dumps(value).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        if link:
            self.send_header("Link", link)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextmanager
def serving(world, gh):
    """Give the world a remote on GitHub, and a `gh` whose every request goes to the stand-in."""
    # A socket's path must be short, and a test's own folder may have too long a name.
    with TemporaryDirectory() as folder:
        socket_path = f"{folder}/socket"
        gh_folder = world.root / "gh"
        world.write("config.yml", f'version: "1"\nhttp_unix_socket: {socket_path}\n', gh_folder)
        (gh_folder / "gh").symlink_to(gh)
        world.env |= {
            "GH_CONFIG_DIR": gh_folder,
            "GH_TOKEN": "dummy",
            "GH_ENTERPRISE_TOKEN": "dummy",
            "GH_NO_UPDATE_NOTIFIER": "1",
            "GH_TELEMETRY": "0",
            "DO_NOT_TRACK": "1",
            "PATH": f"{gh_folder}:{world.env['PATH']}",
        }
        world.git("remote", "add", "origin", "git@github.com:team/shop.git")

        server = Server(socket_path)
        threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.01}).start()
        try:
            yield server
        finally:
            server.shutdown()
            server.server_close()
