"""Where the console listens, and which requests it answers."""

import errno
import hmac
import io
import ipaddress
import os
import re
import secrets
import socket
import stat
from dataclasses import dataclass
from pathlib import Path

import segno
from tornado.httputil import HTTPServerRequest

from maps_core.errors import UserError

DEFAULT_PORT = 8765
SECRET_FILE = ".console-secret"
_SPARE_PORTS = 20  # after the default, for further consoles
_LOOPBACK = frozenset({"localhost", "127.0.0.1", "[::1]"})
_HOST = re.compile(r"(\[[0-9a-f:]+\]|[a-z0-9._-]+)(:[0-9]{1,5})?")
_SECRET = re.compile(r"[A-Za-z0-9_-]{22}")


@dataclass(frozen=True)
class Access:
    host: str  # as in a URL
    port: int
    secret: str  # empty if the console was given no address, and so listens on loopback

    @property
    def link(self) -> str:
        return f"http://{self.host}:{self.port}/" + (f"?secret={self.secret}" if self.secret else "")

    @property
    def cookie(self) -> str:
        """The name of the cookie that holds the secret. Browsers share cookies between a host's ports."""
        return f"maps-console-{self.port}"

    def is_secret(self, text: str) -> bool:
        return bool(self.secret) and hmac.compare_digest(text.encode(errors="replace"), self.secret.encode())

    def refusal(self, request: HTTPServerRequest, *offered: str) -> str:
        """Why a request is refused, or "". `offered` are the secrets that it came with."""
        headers, hosts = request.headers, _LOOPBACK if self.host in _LOOPBACK else {self.host}
        # Another name for this address is how DNS rebinding reaches a server. A tunnel may change the port.
        host = _HOST.fullmatch(headers.get("Host", "").lower())
        if not host or host[1] not in hosts:
            return "That host name is not the console's. Open the link that 'maps console' printed."
        own = f"http://{host[0]}"
        site = headers.get("Sec-Fetch-Site", "none")
        if headers.get("Origin", own).lower() != own or site not in ("none", "same-origin"):
            return "The console refuses requests from other sites. Paste its link into the address bar."
        if self.secret and not any(map(self.is_secret, offered)):
            return (
                "The secret is missing or wrong. Open the link that 'maps console' printed, or its QR code."
            )
        # A form on another site can post to any address, but not with this type.
        if request.method == "POST" and headers.get("Content-Type", "").split(";")[0] != "application/json":
            return "The console takes only JSON."
        return ""


def listen(address: str | None, port: int | None) -> socket.socket:
    """A listening socket. With no `port` it takes the default, or the next that is free."""
    option = f"the console's address {address}"
    try:
        family, *_, bound = socket.getaddrinfo(address or "127.0.0.1", None, type=socket.SOCK_STREAM)[0]
    except (OSError, UnicodeError):
        raise UserError(f"{option}: not an address; 'hostname -I' lists this machine's") from None
    if ipaddress.ip_address(bound[0]).is_unspecified:
        cure = "give this machine's address on the tablet's network, which 'hostname -I' lists"
        raise UserError(f"{option}: that would open the console to every network; {cure}")
    for number in range(DEFAULT_PORT, DEFAULT_PORT + _SPARE_PORTS) if port is None else [port]:
        try:
            return socket.create_server((bound[0], number), family=family)
        except OSError as error:
            if error.errno == errno.EADDRNOTAVAIL:
                raise UserError(
                    f"{option}: not an address of this machine; 'hostname -I' lists them"
                ) from None
            problem = os.strerror(error.errno or 0).lower()
    raise UserError(
        f"the console's port {port or DEFAULT_PORT}: {problem}; give another, or 0 for any free one"
    )


def access_for(address: str | None, port: int, folder: Path, *, new_secret: bool = False) -> Access:
    """Loopback with no secret, unless an `address` is given."""
    if address is None:
        return Access("127.0.0.1", port, "")
    host = f"[{ipaddress.ip_address(address)}]" if ":" in address else address.lower()
    path = folder / SECRET_FILE
    return Access(host, port, (None if new_secret else _stored_secret(path)) or _new_secret(path))


def qr_code(link: str) -> str:
    """The link as a QR code for a terminal. The colours are set, so that it scans on any background."""
    text = io.StringIO()
    segno.make(link, micro=False).terminal(text, compact=True)
    return "\n".join(f"\x1b[97;40m{line}\x1b[0m" for line in text.getvalue().splitlines())


def _stored_secret(path: Path) -> str | None:
    """The secret is kept so that open pages survive a restart. One that others could know is not used."""
    if not os.path.lexists(path):
        return None
    status = path.lstat()
    private = stat.S_ISREG(status.st_mode) and status.st_uid == os.getuid() and not status.st_mode & 0o077
    text = path.read_text("ascii", errors="replace").strip() if private and status.st_size < 100 else ""
    return text if _SECRET.fullmatch(text) else None


def _new_secret(path: Path) -> str:
    secret = secrets.token_urlsafe(16)
    path.unlink(missing_ok=True)
    with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w") as file:
        file.write(secret + "\n")
    return secret
