"""The web server: the page's files, its requests, and the socket on which it follows the running surveys."""

import asyncio
import contextlib
import json
import signal
import socket
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from urllib.parse import quote

from tornado.httpserver import HTTPServer
from tornado.web import Application, HTTPError, RequestHandler
from tornado.websocket import WebSocketClosedError, WebSocketHandler

from maps_console.access import Access
from maps_console.api import REQUESTS, Api
from maps_console.arguments import Arguments
from maps_console.backend import Backend
from maps_console.downloads import Download
from maps_console.feed import Feed
from maps_console.folder import RunsFolder
from maps_console.jobs import Pending
from maps_core.errors import UserError
from maps_core.runtime.failures import EXPECTED, explain_error

_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}
_MAX_BODY = 4_000_000  # bytes, which holds a truth file of the largest size
_COOKIE_DAYS = 30
_FEED_PERIOD = 0.2  # s at most between two messages to a page


class _Guarded(RequestHandler):
    """The base of every handler. Nothing is done for a request that `Access` refuses."""

    def set_default_headers(self) -> None:
        self.clear_header("Server")
        for name, value in _HEADERS.items():
            self.set_header(name, value)

    def compute_etag(self) -> None:
        return None

    def prepare(self) -> None:
        access: Access = self.settings["access"]
        in_link = self.request.query_arguments.get("secret", [b""])[0].decode(errors="replace")
        if refusal := access.refusal(self.request, in_link, self.get_cookie(access.cookie) or ""):
            self.refuse(403, refusal)
        elif access.is_secret(in_link):
            self.set_cookie(
                access.cookie, in_link, expires_days=_COOKIE_DAYS, httponly=True, samesite="Strict"
            )

    def refuse(self, status: int, words: str) -> None:
        self.set_status(status)
        self.set_header("Content-Type", "text/plain; charset=utf-8")
        self.finish(words.encode(errors="replace"))

    def write_error(self, status_code: int, **_: Any) -> None:
        failed = "The console has failed at this; its terminal shows why."
        self.refuse(status_code, failed if status_code == 500 else self._reason)


class _File(_Guarded):
    """The page's own files, which are looked up by name among those read at the start."""

    def get(self, name: str) -> None:
        files: Mapping[str, bytes] = self.settings["files"]
        if (name := name or "index.html") not in files:
            raise HTTPError(404)
        self.set_header("Content-Type", f"{_TYPES[Path(name).suffix]}; charset=utf-8")
        self.finish(files[name])


class _Request(_Guarded):
    async def get(self, name: str) -> None:
        await self._answer(
            name, {key: self.get_query_argument(key, strip=False) for key in self.request.query_arguments}
        )

    async def post(self, name: str) -> None:
        try:
            values = json.loads(self.request.body)
        except (ValueError, RecursionError):
            values = None
        if not isinstance(values, dict):
            raise HTTPError(400)
        await self._answer(name, values)

    async def _answer(self, name: str, values: Mapping[str, Any]) -> None:
        if not (request := REQUESTS[str(self.request.method)].get(name)):
            raise HTTPError(404)
        try:
            answer = await request(self.settings["api"], Arguments(values))
        except Pending:
            self.set_status(202)
        except asyncio.CancelledError:
            self.refuse(503, "The console is closing.")
        except EXPECTED as error:
            self.refuse(400 if isinstance(error, UserError) else 503, explain_error(error))
        else:
            self._send(answer)

    def _send(self, answer: Mapping[str, Any] | Download) -> None:
        if isinstance(answer, Download):
            # A run from elsewhere may have any HTML as its report, so no download is shown as a page of ours.
            self.set_header("Content-Type", "application/octet-stream")
            name = quote(answer.name, safe="", errors="replace")
            self.set_header("Content-Disposition", f"attachment; filename*=UTF-8''{name}")
            self.finish(answer.content)
        else:
            self.set_header("Content-Type", "application/json")
            self.finish(json.dumps(answer, allow_nan=False))


class _Socket(_Guarded, WebSocketHandler):
    """Answers each of the page's messages with one from its `Feed`, as soon as there is news."""

    def open(self, *_: str, **__: str) -> None:
        self.set_nodelay(True)
        self._feed, self._version = Feed(self.settings["api"].surveys), -1

    async def on_message(self, message: str | bytes) -> None:
        """`message` is the id of the survey whose map the page shows, or empty."""
        surveys = self.settings["api"].surveys
        with contextlib.suppress(WebSocketClosedError, asyncio.CancelledError):  # the page or console closes
            await surveys.news(self._version, _FEED_PERIOD)
            self._version = surveys.version
            await self.write_message(json.dumps(self._feed.message(str(message)), allow_nan=False))


def serve(listener: socket.socket, access: Access, folder: RunsFolder, backend: Backend) -> int:
    """Serve until SIGINT or SIGTERM, and return that signal's number."""
    sys.setswitchinterval(0.001)  # so that a thread that reads a large map cannot hold up the loop

    async def until_signal() -> int:
        serving, caught = asyncio.create_task(run(listener, access, folder, backend)), list[int]()

        def end(number: int) -> None:
            caught.append(number)
            serving.cancel()

        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, end, number)
        with contextlib.suppress(asyncio.CancelledError):
            await serving
        return caught[0]

    return asyncio.run(until_signal())


async def run(listener: socket.socket, access: Access, folder: RunsFolder, backend: Backend) -> None:
    """Serve until cancelled."""
    static = Path(__file__).with_name("static")
    api = Api(folder, backend)
    application = Application(
        [(r"/feed", _Socket), (r"/api/(\w+)", _Request), (r"/(.*)", _File)],
        access=access,
        api=api,
        files={path.name: path.read_bytes() for path in static.iterdir() if path.suffix in _TYPES},
        log_function=lambda _: None,  # a log of the requests would hold the secret
        websocket_max_message_size=1000,
        websocket_ping_interval=20,
    )
    server = HTTPServer(application, max_body_size=_MAX_BODY)
    listener.setblocking(False)
    server.add_socket(listener)
    try:
        await api.surveys.follow()
    finally:
        server.stop()
        api.jobs.close()
