"""A stand-in for GitHub's API on a Unix socket, for the real `gh`; and comments of our own."""

import json
import socketserver
import threading
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler
from tempfile import TemporaryDirectory
from urllib.parse import parse_qsl, urlencode, urlsplit


def comment(number, body="Use the logger.", request=1, days_ago=1, **fields):
    time = f"{datetime.now(UTC) - timedelta(days=days_ago):%Y-%m-%dT%H:%M:%SZ}"
    return {
        "id": number,
        "body": body,
        "path": "src/cart.py",
        "diff_hunk": "@@ -1,2 +1,2 @@\n def total():\n-    pass\n+    print(cart)",
        "line": None,
        "original_line": 2,
        "user": {"login": "reviewer", "type": "User"},
        "author_association": "MEMBER",
        "created_at": time,
        "updated_at": time,
        "html_url": f"https://github.com/team/shop/pull/{request}#discussion_r{number}",
    } | fields


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        query = dict(parse_qsl(url.query))
        self.server.asked.append((self.headers["Host"], url.path, query))
        page, size = int(query.get("page", 1)), int(query["per_page"])
        if error := self.server.errors.get(page):
            return self.answer(error[0], {"message": error[1]})
        rows = [row for row in self.server.comments if row["updated_at"] >= query["since"]]
        later = f"https://{self.headers['Host']}{url.path}?{urlencode(query | {'page': page + 1})}"
        link = f'<{later}>; rel="next"' if page * size < len(rows) else None
        return self.answer(200, rows[(page - 1) * size : page * size], link)

    def answer(self, status, value, link=None):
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
    """Send all that a world's `gh` asks to a server. Its `errors` are by page."""
    with TemporaryDirectory() as folder:  # a socket's path must be short
        server = socketserver.UnixStreamServer(f"{folder}/socket", Handler)
        server.comments, server.errors, server.asked = [], {}, []
        settings = f'version: "1"\nhttp_unix_socket: {folder}/socket\n'
        world.env |= {
            "GH_CONFIG_DIR": world.write("gh/config.yml", settings, world.root).parent,
            "GH_TOKEN": "dummy",
            "GH_ENTERPRISE_TOKEN": "dummy",
            "GH_NO_UPDATE_NOTIFIER": "1",
            "GH_TELEMETRY": "0",
            "DO_NOT_TRACK": "1",
            "PATH": f"{world.root}/gh:{world.env['PATH']}",
        }
        (world.root / "gh/gh").symlink_to(gh)
        world.git("remote", "add", "origin", "git@github.com:team/shop.git")
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield server
        finally:
            server.shutdown()
            server.server_close()
